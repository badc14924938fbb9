package blob

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

func put(t *testing.T, s *Store, text string) string {
	t.Helper()
	digest, err := s.Put(strings.NewReader(text))
	if err != nil {
		t.Error(err)
	}
	return digest
}

func read(s *Store, digest string) (string, error) {
	r, err := s.Open(digest)
	if err != nil {
		return "", err
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	return string(content), err
}

func TestConcurrentWritersOfOneContentShareABlob(t *testing.T) {
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			s := New(dir)
			if got, err := read(s, put(t, s, "abc")); got != "abc" || err != nil {
				t.Errorf("read %q, %v", got, err)
			}
		})
	}
	writers.Wait()
	if files, _ := filepath.Glob(dir + "/blobs/*/*"); len(files) != 1 || filepath.Base(files[0]) != abc {
		t.Errorf("files: %v", files)
	}
}

func TestReadingCreatesNothingAndStaysInside(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	s := New(dir)
	for _, digest := range []string{"", "../config.toml", strings.Repeat("0", 64)} {
		if _, err := s.Open(digest); !errors.Is(err, ErrNotFound) {
			t.Errorf("Open(%q): %v", digest, err)
		}
	}
	if n, _, err := s.Verify(t.Context()); n != 0 || err != nil {
		t.Errorf("Verify: %d, %v", n, err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the data directory was created")
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	s := New(t.TempDir())
	if _, err := s.Put(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil {
		t.Fatal("no error")
	}
	if left, _ := os.ReadDir(s.dir); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestDamageIsFoundAndMendedByWritingAgain(t *testing.T) {
	s := New(t.TempDir())
	put(t, s, "sound")
	damaged := put(t, s, "original")
	if err := os.WriteFile(s.path(damaged), []byte("0riginal"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := read(s, damaged); !errors.Is(err, ErrCorrupt) {
		t.Errorf("read: %v", err)
	}
	if n, corrupt, err := s.Verify(t.Context()); n != 2 || !slices.Equal(corrupt, []string{damaged}) || err != nil {
		t.Errorf("Verify: %d, %v, %v", n, corrupt, err)
	}
	backup := New(t.TempDir())
	if err := s.CopyTo(t.Context(), backup); !errors.Is(err, ErrCorrupt) {
		t.Errorf("CopyTo: %v", err)
	}
	put(t, s, "original")
	if err := s.CopyTo(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	if got, err := read(backup, damaged); got != "original" || err != nil {
		t.Errorf("the copy holds %q, %v", got, err)
	}
}

func TestCollectSparesWhatIsKeptRecentOrBeingWritten(t *testing.T) {
	s := New(t.TempDir())
	kept, old, recent := put(t, s, "kept"), put(t, s, "old"), put(t, s, "recent")
	live, _ := s.Create()
	defer live.Discard()
	crashed, _ := s.Create()
	defer crashed.Discard()
	longAgo := time.Now().Add(-2 * abandonedAfter)
	for _, path := range []string{s.path(kept), s.path(old), crashed.file.Name()} {
		if err := os.Chtimes(path, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	removed, bytes, err := s.Collect(t.Context(), time.Now().Add(-time.Hour), func(digest string) bool { return digest == kept })
	if removed != 2 || bytes != 3 || err != nil {
		t.Errorf("Collect: %d, %d, %v", removed, bytes, err)
	}
	for digest, want := range map[string]error{kept: nil, recent: nil, old: ErrNotFound} {
		if _, err := read(s, digest); !errors.Is(err, want) {
			t.Errorf("read: %v, want %v", err, want)
		}
	}
	if _, err := live.Commit(); err != nil {
		t.Error(err)
	}
}
