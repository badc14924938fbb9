// Package lines handles the output of other programs, which can be of any size and hold any bytes.
package lines

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Writer calls a function for each line written to it. Close delivers a last line that has no newline.
type Writer struct {
	limit   int
	each    func(line []byte)
	pending []byte
}

// NewWriter returns a Writer that cuts lines to limit bytes. A line is valid only during the call.
func NewWriter(limit int, each func(line []byte)) *Writer { return &Writer{limit: limit, each: each} }

func (w *Writer) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		text, ended := bytes.CutSuffix(line, []byte("\n"))
		w.pending = append(w.pending, text[:min(len(text), w.limit-len(w.pending))]...)
		if ended {
			w.deliver()
		}
	}
	return len(p), nil
}

func (w *Writer) deliver() {
	w.each(bytes.TrimSuffix(w.pending, []byte("\r")))
	w.pending = w.pending[:0]
}

// Close implements io.Closer. It never fails.
func (w *Writer) Close() error {
	if len(w.pending) > 0 {
		w.deliver()
	}
	return nil
}

// Tail keeps the last Size bytes written to it.
type Tail struct {
	Size  int
	kept  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.kept = append(t.kept, p[max(0, len(p)-t.Size):]...)
	if len(t.kept) > 2*t.Size {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.Size:]...)
	}
	return len(p), nil
}

// Dropped is the number of bytes that were written but not kept.
func (t *Tail) Dropped() int64 { return max(0, t.total-int64(t.Size)) }

// String returns what was kept. After a cut it starts at white space, so that no part of a secret leads it.
func (t *Tail) String() string {
	text := string(t.kept[max(0, len(t.kept)-t.Size):])
	if t.Dropped() > 0 {
		text = text[max(0, strings.IndexAny(text, " \n")):]
	}
	return text
}

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)?|[ -/]*[0-~])`)
})

// Plain returns text as valid UTF-8 with no escape sequence, and no control character but tab and newline.
func Plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapeSequence().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Cut returns at most the first limit bytes of text, and no part of a character.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
