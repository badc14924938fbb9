// Package store keeps RDF in Pebble as packed, sorted relations of term IDs.
//
// A Snapshot reads one commit. A Txn builds the next; there is one at a time.
// The store holds the asserted quads, and has room for a closure that package
// reasoner maintains. docs/architecture.md gives the format.
package store

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dgraph-io/ristretto/v2"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

var (
	// ErrLocked is returned by Open while another Store has the directory.
	ErrLocked = fault.New(fault.Retryable, "store_locked", "the store is in use by another process")
	// ErrClosed is returned by any use of a closed Store.
	ErrClosed = fault.New(fault.Retryable, "store_closed", "the store is closed")
)

const (
	pebbleDir    = "pebble"
	memTableSize = 16 << 20
	decodedBytes = 256 << 20 // of decoded blocks that the cache keeps
	// replayBytes is the longest log that Close leaves for the next Open to replay.
	replayBytes = 256 << 10
)

// Options tune a Store. The zero value is the default.
type Options struct {
	// FS is the file system, if not the operating system's.
	FS vfs.FS
	// IngestBytes is the size from which a commit is written as sstables
	// instead of through the log. The default is 1 MiB.
	IngestBytes int
}

// Store is an open data directory. It is safe for concurrent use.
type Store struct {
	dir     string
	files   vfs.FS
	opts    *pebble.Options
	db      *pebble.DB
	lock    io.Closer
	health  *health
	decoded *ristretto.Cache[uint64, *decodedBlock]

	ingestBytes  int
	stamps       atomic.Uint64 // the last block stamp handed out; never reused, even after an abort
	hits, misses atomic.Int64

	writer chan struct{}  // holds a token while a Txn is open
	users  sync.WaitGroup // snapshots and transactions in use
	mu     struct {
		sync.Mutex
		closed bool
		commit uint64
		idle   []*Snapshot // of the latest commit, kept for what they have memoised
	}
}

// Open opens the store in dir, creating it, private to the user, if need be.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{health: newHealth(), writer: make(chan struct{}, 1), ingestBytes: options.IngestBytes}
	if s.ingestBytes == 0 {
		s.ingestBytes = 1 << 20
	}
	if s.files = options.FS; s.files == nil {
		s.files = vfs.Default
	}
	s.opts = s.pebbleOptions()
	err := s.open(dir, options.FS == nil)
	if err == nil {
		return s, nil
	}
	if s.db != nil {
		_ = s.Close() // the first error is the one to report
	} else if s.lock != nil {
		_ = s.lock.Close()
	}
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return nil, err
	}
	return nil, failure("open the store in "+dir, err)
}

func (s *Store) pebbleOptions() *pebble.Options {
	opts := &pebble.Options{
		FS:                 logGuard{s.files, s.health},
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		CacheSize:          64 << 20,
		MemTableSize:       memTableSize,
		// A small base level keeps a short command from waiting for a compaction of the whole store.
		LBaseMaxBytes:              4 << 20,
		L0StopWritesThreshold:      64,
		CompactionConcurrencyRange: func() (int, int) { return 1, 2 },
		Logger:                     s.health,
		EventListener:              s.health.listener(),
	}
	opts.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionFastest })
	opts.EnsureDefaults()
	return opts
}

func (s *Store) open(dir string, onDisk bool) (err error) {
	fs := s.files
	if err := makeDir(fs, dir); err != nil {
		return err
	}
	if onDisk {
		// Within a process Pebble tells directories apart by their spelling.
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return err
		}
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	s.dir = dir
	if s.opts.Lock, err = lockDirectory(fs, fs.PathJoin(dir, pebbleDir)); err != nil {
		return err
	}
	s.lock = s.opts.Lock
	creating, err := checkFormat(fs, dir)
	if err != nil {
		return err
	}
	s.opts.ErrorIfNotExists = !creating
	if err := removeStaged(fs, dir); err != nil {
		return err
	}
	s.decoded, err = ristretto.NewCache(&ristretto.Config[uint64, *decodedBlock]{
		NumCounters: 1 << 18, MaxCost: decodedBytes, BufferItems: 64,
	})
	if err != nil {
		return err
	}
	var db *pebble.DB
	if err := s.health.guard(func() (err error) {
		db, err = pebble.Open(fs.PathJoin(dir, pebbleDir), s.opts)
		return err
	}); err != nil {
		s.decoded.Close()
		return err
	}
	if s.db = db; creating {
		if err := finishCreating(fs, dir); err != nil {
			return err
		}
	}
	snapshot, err := s.Snapshot()
	if err != nil {
		return err
	}
	s.mu.commit = snapshot.meta.Commit
	s.stamps.Store(snapshot.meta.Stamp)
	snapshot.Release()
	return nil
}

// enter registers a user of the database, who must call s.users.Done.
func (s *Store) enter() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mu.closed {
		return ErrClosed
	}
	if err := s.health.err(); err != nil {
		return err
	}
	s.users.Add(1)
	return nil
}

// Close waits for open snapshots and transactions, then frees the directory.
// After a fatal failure the directory stays locked until the process ends.
func (s *Store) Close() error {
	s.mu.Lock()
	again := s.mu.closed
	s.mu.closed = true
	s.mu.Unlock()
	if again {
		return nil
	}
	s.users.Wait()
	s.dropIdle()
	s.decoded.Close()
	err := s.health.guard(func() error {
		if s.db.Metrics().WAL.Size > replayBytes {
			if err := s.db.Flush(); err != nil {
				return err
			}
		}
		return errors.Join(s.db.Close(), s.lock.Close())
	})
	if err != nil {
		return failure("close the store", err)
	}
	return nil
}

// Metrics are counters since the store was opened.
type Metrics struct {
	CacheHits, CacheMisses, Flushes, Compactions, MemtableBytes int64
	ReadAmp                                                     int
	DiskBytes                                                   int64
}

// Metrics reads the counters and measures the files.
func (s *Store) Metrics() (Metrics, error) {
	if err := s.enter(); err != nil {
		return Metrics{}, err
	}
	defer s.users.Done()
	size, err := dirSize(s.files, s.files.PathJoin(s.dir, pebbleDir))
	if err != nil {
		return Metrics{}, fmt.Errorf("measure the store: %w", err)
	}
	m := s.db.Metrics()
	return Metrics{
		CacheHits: s.hits.Load(), CacheMisses: s.misses.Load(),
		Flushes: m.Flush.Count, Compactions: m.Compact.Count,
		MemtableBytes: int64(m.MemTable.Size), ReadAmp: m.ReadAmp(), DiskBytes: size,
	}, nil
}
