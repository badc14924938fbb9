package store

import (
	"errors"
	"fmt"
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

const (
	formatFile = "FORMAT"
	// creatingFile stands in for formatFile while Pebble lays out a new store, which is not atomic.
	creatingFile = "CREATING"
)

// Exists reports whether a store was ever created in dir. It creates nothing.
func Exists(dir string) bool {
	_, err := vfs.Default.Stat(vfs.Default.PathJoin(dir, pebbleDir))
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

// checkFormat refuses another format's directory. If there is no store yet, it
// prepares for one, and the caller ends with finishCreating.
func checkFormat(files vfs.FS, dir string) (creating bool, err error) {
	path := files.PathJoin(dir, formatFile)
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, startCreating(files, dir)
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return false, err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || version < 1:
		return false, unknownFormat(path)
	case version > Format:
		return false, fault.New(fault.Failure, "store_format_newer",
			"the store in %s has format %d, and this gyre reads up to format %d", dir, version, Format).
			WithFix("upgrade gyre")
	}
	return false, nil
}

func unknownFormat(path string) error {
	return fault.New(fault.Failure, "store_format_unknown", "%s should give the store's format version, and does not", path).
		WithFix("check that the directory is a whole gyre store, or restore a backup")
}

// startCreating clears away what an interrupted creation left, and nothing else.
func startCreating(files vfs.FS, dir string) error {
	_, err := files.Stat(files.PathJoin(dir, creatingFile))
	interrupted := err == nil
	names, err := files.List(files.PathJoin(dir, pebbleDir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if name == "LOCK" {
			continue
		}
		if !interrupted {
			return unknownFormat(files.PathJoin(dir, formatFile))
		}
		if err := files.RemoveAll(files.PathJoin(dir, pebbleDir, name)); err != nil {
			return err
		}
	}
	return writeVersion(files, dir, creatingFile)
}

func finishCreating(files vfs.FS, dir string) error {
	if err := files.Rename(files.PathJoin(dir, creatingFile), files.PathJoin(dir, formatFile)); err != nil {
		return err
	}
	return syncDir(files, dir)
}

func writeVersion(files vfs.FS, dir, name string) error {
	file, err := files.Create(files.PathJoin(dir, name), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte(strconv.Itoa(Format) + "\n"))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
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
	files := s.files
	target := files.PathJoin(dir, pebbleDir)
	if _, err := files.Stat(target); err == nil {
		return fault.New(fault.Input, "backup_exists", "%s already holds a store", dir).WithFix("name a new directory")
	}
	if err := s.copyTo(dir, target); err != nil {
		_ = files.RemoveAll(target) // the first error is the one to report
		return failure("back up the store to "+dir, err)
	}
	return nil
}

func (s *Store) copyTo(dir, target string) error {
	files := s.files
	if err := makeDir(files, target); err != nil {
		return err
	}
	// A checkpoint hard-links the tables, so it is cheap, but no copy. It is made
	// beside the store so that a full backup disk is no failure of Pebble's.
	checkpoint := files.PathJoin(s.dir, fmt.Sprint(stagedPrefix, "checkpoint-", s.stamps.Add(1)))
	defer files.RemoveAll(checkpoint) //nolint:errcheck // the next Open tries again
	if err := s.health.guard(func() error { return s.db.Checkpoint(checkpoint, pebble.WithFlushedWAL()) }); err != nil {
		return err
	}
	names, err := files.List(checkpoint)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := vfs.Copy(files, files.PathJoin(checkpoint, name), files.PathJoin(target, name)); err != nil {
			return err
		}
	}
	if err := syncDir(files, target); err != nil {
		return err
	}
	if err := s.readAll(target); err != nil {
		return err
	}
	return writeVersion(files, dir, formatFile) // last, so that an interrupted backup is not taken for a store
}

// readAll has Pebble check every block of a copy against its checksum.
func (s *Store) readAll(dir string) error {
	copied := Store{files: s.files, health: newHealth()}
	opts := copied.pebbleOptions()
	opts.ReadOnly = true
	return copied.health.guard(func() error {
		db, err := pebble.Open(dir, opts)
		if err != nil {
			return err
		}
		it, err := db.NewIter(nil)
		if err == nil {
			for valid := it.First(); valid; {
				valid = it.Next()
			}
			err = it.Close()
		}
		return errors.Join(err, db.Close())
	})
}
