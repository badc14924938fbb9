package blob_test

import (
	"crypto/rand"
	"io"
	"testing"

	"github.com/gyre-rdf/gyre/internal/killtest"
	"github.com/gyre-rdf/gyre/store/blob"
)

func TestAKilledWriterLeavesOnlyWholeBlobs(t *testing.T) {
	const size = 1 << 20
	killtest.Run(t, func(dir string) func() string {
		return func() string {
			digest, err := blob.New(dir).Put(io.LimitReader(rand.Reader, size))
			if err != nil {
				t.Fatal(err)
			}
			return digest
		}
	}, func(t *testing.T, dir string, digests []string) {
		if _, corrupt, err := blob.New(dir).Verify(t.Context()); err != nil || len(corrupt) > 0 {
			t.Errorf("damaged: %v, %v", corrupt, err)
		}
		for _, digest := range digests {
			r, err := blob.New(dir).Open(digest)
			if err != nil {
				t.Fatal(err)
			}
			if n, err := io.Copy(io.Discard, r); r.Close() != nil || err != nil || n != size {
				t.Errorf("%s has %d bytes: %v", digest, n, err)
			}
		}
	})
}
