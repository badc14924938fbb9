package lines

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWritersDoNotDependOnHowOutputIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("ab\n")))).Draw(t, "pieces")
		var got, want []string
		w, tail := NewWriter(4, func(line []byte) { got = append(got, string(line)) }), Tail{Size: 5}
		for _, piece := range pieces {
			_, _ = w.Write([]byte(piece))
			_, _ = tail.Write([]byte(piece))
		}
		_ = w.Close()
		whole := strings.Join(pieces, "")
		for line := range strings.Lines(whole) {
			want = append(want, Cut(strings.TrimSuffix(line, "\n"), 4))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("lines %q, want %q", got, want)
		}
		if kept := tail.String(); !strings.HasSuffix(whole, kept) || len(kept) > 5 || len(whole) <= 5 && kept != whole {
			t.Fatalf("the tail of %q is %q", whole, kept)
		}
	})
}

func TestPlain(t *testing.T) {
	if got := Plain("\x1b[1;31mé\x1b[0m\x1b]8;;http://x\x1b\\\ta\r\n\x1bc\u009b\x00\xff\x1b"); got != "é\ta\n\ufffd" {
		t.Errorf("%q", got)
	}
}
