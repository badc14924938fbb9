package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/parallel"
)

const (
	// stagedPrefix begins the names of files that do not outlive their operation.
	stagedPrefix = "staged-"
	// tableBytes keeps ingested files small enough that a later compaction
	// rewrites little beside what changed.
	tableBytes = 8 << 20
	// maxBatchBytes stays clear of the 4 GiB at which Pebble panics.
	maxBatchBytes = 3 << 30
)

var errTooLarge = fault.New(fault.Input, "commit_too_large", "the commit would rewrite more than 3 GiB").
	WithFix("split it into smaller updates, or add the data with a load")

// ingest writes entries, which are in key order, as sstables, and links them all in at once.
func (s *Store) ingest(entries []entry, size int) error {
	var files [][]entry
	for rest, target := entries, min(tableBytes, size/parallel.Workers(size)+1); len(rest) > 0; {
		n := 0
		for filled := 0; n < len(rest) && filled < target; n++ {
			filled += len(rest[n].key) + len(rest[n].value)
		}
		files, rest = append(files, rest[:n]), rest[n:]
	}
	paths, errs := make([]string, len(files)), make([]error, len(files))
	parallel.Each(len(files), size, func(i int) {
		paths[i] = s.files.PathJoin(s.dir, fmt.Sprintf("%s%d.sst", stagedPrefix, i))
		errs[i] = s.writeTable(paths[i], files[i])
	})
	err := errors.Join(errs...)
	if err == nil {
		err = s.db.Ingest(context.Background(), paths)
	}
	if err != nil {
		for _, path := range paths {
			_ = s.files.Remove(path) // the next Open tries again
		}
	}
	return err
}

func (s *Store) writeTable(path string, entries []entry) error {
	file, err := s.files.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	w := sstable.NewWriter(objstorageprovider.NewFileWritable(file), s.opts.MakeWriterOptions(0, s.db.TableFormat()))
	for _, e := range entries {
		if e.value == nil {
			err = w.Delete(e.key)
		} else {
			err = w.Set(e.key, e.value)
		}
		if err != nil {
			_ = w.Close() // the first error is the one to report
			return err
		}
	}
	return w.Close()
}

// removeStaged clears away what an interrupted bulk commit or backup left.
func removeStaged(files vfs.FS, dir string) error {
	names, err := files.List(dir)
	for _, name := range names {
		if strings.HasPrefix(name, stagedPrefix) {
			err = errors.Join(err, files.RemoveAll(files.PathJoin(dir, name)))
		}
	}
	return err
}
