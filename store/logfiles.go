package store

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// logGuard reports a failure of Pebble's write-ahead log as fatal before Pebble
// sees it. One that Pebble meets while starting a new log ends the process, beyond recovery.
type logGuard struct {
	vfs.FS
	health *health
}

func (g logGuard) wrap(file vfs.File, err error) (vfs.File, error) {
	return guardedFile{file, g.health}, g.health.fatalIf(err)
}

func (g logGuard) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if !strings.HasSuffix(name, ".log") {
		return g.FS.Create(name, category)
	}
	return g.wrap(g.FS.Create(name, category))
}

func (g logGuard) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return g.wrap(g.FS.ReuseForWrite(old, name, category))
}

// OpenDir is guarded because a new log's directory is synced.
func (g logGuard) OpenDir(name string) (vfs.File, error) {
	dir, err := g.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return guardedFile{dir, g.health}, nil
}

func (g logGuard) Unwrap() vfs.FS { return g.FS }

type guardedFile struct {
	vfs.File
	health *health
}

func (f guardedFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.health.fatalIf(err)
}

func (f guardedFile) SyncTo(length int64) (bool, error) {
	full, err := f.File.SyncTo(length)
	return full, f.health.fatalIf(err)
}

func (f guardedFile) Sync() error     { return f.health.fatalIf(f.File.Sync()) }
func (f guardedFile) SyncData() error { return f.health.fatalIf(f.File.SyncData()) }
func (f guardedFile) Close() error    { return f.health.fatalIf(f.File.Close()) }

// Preallocate does nothing: it would give the smallest store a log the size of a memtable.
func (guardedFile) Preallocate(int64, int64) error { return nil }

func (h *health) fatalIf(err error) error {
	if err != nil {
		h.Fatalf("%v", err)
	}
	return nil
}
