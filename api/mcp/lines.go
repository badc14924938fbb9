package mcp

import (
	"bytes"
	"io"
)

// boundedLines leaves out what a line has past a limit, since the transport
// would gather a line of any length. What remains gets a parse error, and the
// lines after it are read as usual.
type boundedLines struct {
	in       io.Reader
	limit    int
	overflow func() // called once for each line that is cut
	length   int    // of the current line so far
}

func (b *boundedLines) Read(data []byte) (kept int, err error) {
	for kept == 0 && err == nil && len(data) > 0 {
		var n int
		n, err = b.in.Read(data)
		for line := range bytes.Lines(data[:n]) {
			text, ends := bytes.CutSuffix(line, []byte("\n"))
			room := b.limit - b.length
			if room >= 0 && len(text) > room {
				b.overflow()
			}
			kept += copy(data[kept:], text[:max(0, min(room, len(text)))])
			if b.length += len(text); ends {
				data[kept] = '\n'
				kept, b.length = kept+1, 0
			}
		}
	}
	return kept, err
}
