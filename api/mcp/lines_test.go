package mcp

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLongLinesAreCut(t *testing.T) {
	const text, want = "abc\nabcdefgh\n\nabcd\nab\nabcde", "abc\nabcd\n\nabcd\nab\nabcd"
	for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		cut := 0
		got, err := io.ReadAll(&boundedLines{in: in, limit: 4, overflow: func() { cut++ }})
		if err != nil || string(got) != want || cut != 2 {
			t.Errorf("got %q with %d lines cut: %v", got, cut, err)
		}
	}
}
