package reality

import (
	"crypto/rand"
	"testing"

	"github.com/gyre-rdf/gyre/internal/killtest"
)

func TestAKilledProcessLeavesTheVaultWhole(t *testing.T) {
	killtest.Run(t, func(dir string) func() string {
		w := openWorld(t, dir, nil)
		return func() string {
			a := w.start(rand.Text(), "{}")
			a.observe(1, 2)
			a.seal()
			return must(w.Verify(t.Context(), VerifyRequest{}))(t).Head
		}
	}, func(t *testing.T, dir string, heads []string) {
		w := openWorld(t, dir, nil)
		for _, head := range heads {
			if v := must(w.Verify(t.Context(), VerifyRequest{Head: head}))(t); !v.Intact || v.Seals < len(heads) {
				t.Fatalf("after %d acknowledged seals, with the head %s: %+v", len(heads), head, v)
			}
		}
	})
}
