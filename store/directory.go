package store

import (
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Format is the version of the layout that this package reads and writes.
const Format = 1

const formatFile = "FORMAT"

// Exists reports whether a store was ever created in dir. It creates nothing.
func Exists(dir string) bool {
	_, err := vfs.Default.Stat(vfs.Default.PathJoin(dir, formatFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// makeDir creates a private directory and any missing parents, durably.
func makeDir(files vfs.FS, dir string) error {
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := files.PathDir(dir)
	if parent != dir {
		if err := makeDir(files, parent); err != nil {
			return err
		}
	}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(files, parent)
}

func syncDir(files vfs.FS, dir string) error {
	d, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

func lockDirectory(files vfs.FS, dir string) (*pebble.Lock, error) {
	if err := makeDir(files, dir); err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(dir, files)
	if err == nil {
		return lock, nil
	}
	// Failing to create the lock file gives a PathError; a held lock, a bare
	// errno, or a plain message when the holder is this process.
	_, creating := errors.AsType[*fs.PathError](err)
	if !creating && (errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) ||
		strings.Contains(err.Error(), "lock held by current process")) {
		return nil, ErrLocked
	}
	return nil, err
}

// checkFormat refuses another format's directory, and marks a new one.
func checkFormat(files vfs.FS, dir string) error {
	path := files.PathJoin(dir, formatFile)
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return writeFormat(files, dir)
	} else if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || version < 1:
		return fault.New(fault.Failure, "store_format_unknown", "%s does not hold a gyre format version", path).
			WithFix("check that this is a gyre data directory, or restore a backup")
	case version > Format:
		return fault.New(fault.Failure, "store_format_newer",
			"the store in %s has format %d, and this gyre reads up to format %d", dir, version, Format).
			WithFix("upgrade gyre")
	}
	return nil
}

func writeFormat(files vfs.FS, dir string) error {
	path := files.PathJoin(dir, formatFile)
	file, err := files.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte(strconv.Itoa(Format) + "\n"))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+".new", path); err != nil {
		return err
	}
	return syncDir(files, dir)
}

func dirSize(files vfs.FS, dir string) (int64, error) {
	names, err := files.List(dir)
	var size int64
	for _, name := range names {
		// A compaction may remove a file after it was listed.
		if info, err := files.Stat(files.PathJoin(dir, name)); err == nil {
			size += info.Size()
		}
	}
	return size, err
}

// Backup writes a copy of the latest commit that Open can open to dir, which
// must not hold a store. The copy shares no file with the original.
func (s *Store) Backup(dir string) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.users.Done()
	files := s.opts.FS
	target := files.PathJoin(dir, pebbleDir)
	if _, err := files.Stat(target); err == nil {
		return fault.New(fault.Input, "backup_exists", "%s already holds a store", dir).WithFix("name a new directory")
	}
	if err := s.health.guard(func() error { return s.copyTo(dir, target) }); err != nil {
		_ = files.RemoveAll(target) // the first error is the one to report
		return failure("back up the store to "+dir, err)
	}
	return nil
}

func (s *Store) copyTo(dir, target string) error {
	files := s.opts.FS
	if err := makeDir(files, dir); err != nil {
		return err
	}
	if err := s.db.Checkpoint(target, pebble.WithFlushedWAL()); err != nil {
		return err
	}
	names, err := files.List(target)
	if err != nil {
		return err
	}
	for _, name := range names {
		// A checkpoint hard-links the tables, so damage to one would reach both.
		if path := files.PathJoin(target, name); strings.HasSuffix(name, ".sst") {
			if err := vfs.Copy(files, path, path+".copy"); err != nil {
				return err
			}
			if err := files.Rename(path+".copy", path); err != nil {
				return err
			}
		}
	}
	if err := syncDir(files, target); err != nil {
		return err
	}
	return writeFormat(files, dir) // last, so that an interrupted backup is not taken for a store
}
