// Package blob keeps transcripts and patches as files named by their SHA-256.
// A blob appears whole or not at all, so any number of processes can share a store.
package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// MaxSize is the size of the largest blob.
const MaxSize = 1 << 30

// Errors to match with errors.Is.
var (
	ErrNotFound = fault.New(fault.NotFound, "blob_not_found", "no such blob")
	ErrCorrupt  = fault.New(fault.Failure, "blob_corrupt", "a blob does not match its digest")
	ErrTooLarge = fault.New(fault.Input, "blob_too_large", "a transcript or patch is larger than 1 GiB")
)

const unfinishedPrefix = "unfinished-"

// Store is the blobs of one data directory. A digest is 64 lower-case hex digits.
type Store struct{ dir string }

// New returns the store in a data directory. Nothing is created until the first write.
func New(dataDir string) *Store { return &Store{dir: filepath.Join(dataDir, "blobs")} }

func isDigest(name string) bool {
	return len(name) == 2*sha256.Size && strings.Trim(name, "0123456789abcdef") == ""
}

func (s *Store) path(digest string) string { return filepath.Join(s.dir, digest[:2], digest) }

// Put stores all that r holds and returns its digest.
func (s *Store) Put(r io.Reader) (string, error) {
	w, err := s.Create()
	if err != nil {
		return "", err
	}
	defer w.Discard()
	if _, err := io.Copy(w, r); err != nil {
		return "", err
	}
	return w.Commit()
}

// Writer streams one blob to disk. After a failed write, Commit fails too.
type Writer struct {
	store *Store
	file  *os.File
	hash  hash.Hash
	size  int64
	err   error
}

// Create starts a blob. The caller must Discard the writer, also after Commit.
func (s *Store) Create() (*Writer, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, writeError(err)
	}
	file, err := os.CreateTemp(s.dir, unfinishedPrefix)
	if err != nil {
		return nil, writeError(err)
	}
	return &Writer{store: s, file: file, hash: sha256.New()}, nil
}

func writeError(err error) error {
	return fault.New(fault.Failure, "blob_write", "cannot store a transcript or patch: %w", err).
		WithFix("check that the data directory is writable and that its disk has room")
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.size += int64(len(p)); w.size > MaxSize {
		w.err = ErrTooLarge
	}
	if w.err != nil {
		return 0, w.err
	}
	w.hash.Write(p)
	n, err := w.file.Write(p)
	if err != nil {
		w.err = writeError(err)
	}
	return n, w.err
}

// Commit makes the blob durable and returns its digest. It replaces an earlier
// copy, which mends a damaged one and makes it recent for Collect.
func (w *Writer) Commit() (string, error) {
	if w.err != nil {
		return "", w.err
	}
	digest := hex.EncodeToString(w.hash.Sum(nil))
	path := w.store.path(digest)
	if err := errors.Join(w.file.Sync(), w.file.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return "", writeError(err)
	}
	if err := os.Rename(w.file.Name(), path); err != nil {
		return "", writeError(err)
	}
	// Each of these directories may have gained an entry.
	for _, dir := range []string{filepath.Dir(path), w.store.dir, filepath.Dir(w.store.dir)} {
		if err := syncDir(dir); err != nil {
			return "", writeError(err)
		}
	}
	return digest, nil
}

// Discard drops what was not committed.
func (w *Writer) Discard() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Open reads a blob. At the end of a damaged one, the reader returns ErrCorrupt in place of io.EOF.
func (s *Store) Open(digest string) (io.ReadCloser, error) {
	missing := fault.New(fault.NotFound, ErrNotFound.Code, "there is no blob %.80q", digest).
		WithFix("gyre gc may have dropped it, or it is on the machine that ran the step")
	if !isDigest(digest) {
		return nil, missing
	}
	file, err := os.Open(s.path(digest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	return &reader{file: file, hash: sha256.New(), digest: digest}, nil
}

type reader struct {
	file   *os.File
	hash   hash.Hash
	digest string
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(r.hash.Sum(nil)) != r.digest {
		err = fault.New(fault.Failure, ErrCorrupt.Code, "the blob does not match its digest").
			At(fault.Place{File: r.file.Name()}).WithFix("restore it from a backup, or delete it")
	}
	return n, err
}

func (r *reader) Close() error { return r.file.Close() }
