package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// abandonedAfter is how long an unfinished blob may go unwritten before its writer is taken for dead.
const abandonedAfter = 7 * 24 * time.Hour

// walk visits every file. One that another process removes meanwhile is passed over.
func (s *Store) walk(ctx context.Context, visit func(path string, file fs.FileInfo) error) error {
	return filepath.Walk(s.dir, func(path string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			err = visit(path, file)
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotFound) {
			return ctx.Err()
		}
		return err
	})
}

func (s *Store) readEach(ctx context.Context, read func(digest string, r io.Reader) error) error {
	return s.walk(ctx, func(_ string, file fs.FileInfo) error {
		if !isDigest(file.Name()) {
			return nil
		}
		r, err := s.Open(file.Name())
		if err != nil {
			return err
		}
		defer r.Close()
		return read(file.Name(), r)
	})
}

// Verify reads every blob. It returns their number, and the digests of the damaged ones.
func (s *Store) Verify(ctx context.Context) (checked int, corrupt []string, err error) {
	err = s.readEach(ctx, func(digest string, r io.Reader) error {
		checked++
		_, err := io.Copy(io.Discard, r)
		if errors.Is(err, ErrCorrupt) {
			corrupt = append(corrupt, digest)
			return nil
		}
		return err
	})
	return checked, corrupt, err
}

// CopyTo copies every blob into another store, for a backup or a restore. It stops at a damaged one.
func (s *Store) CopyTo(ctx context.Context, other *Store) error {
	return s.readEach(ctx, func(_ string, r io.Reader) error {
		_, err := other.Put(r)
		return err
	})
}

// Collect removes the blobs last written before a time, except those to keep, and what crashed writers left.
// The time must be earlier than the start of any running step, whose blobs nothing refers to yet.
func (s *Store) Collect(ctx context.Context, before time.Time, keep func(digest string) bool) (removed int, bytes int64, err error) {
	err = s.walk(ctx, func(path string, file fs.FileInfo) error {
		unwanted := isDigest(file.Name()) && file.ModTime().Before(before) && !keep(file.Name())
		abandoned := strings.HasPrefix(file.Name(), unfinishedPrefix) && time.Since(file.ModTime()) > abandonedAfter
		if !unwanted && !abandoned {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		removed++
		bytes += file.Size()
		return nil
	})
	return removed, bytes, err
}
