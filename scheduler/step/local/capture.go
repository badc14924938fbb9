package local

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/store/blob"
)

// A transcript keeps this much of its start and of its end.
const (
	keptStart = 7 << 20
	keptEnd   = 1 << 20
)

// Output is cleaned a chunk at a time. The last part of a chunk waits for the next, so that a secret is seen whole.
const (
	chunkSize = 256 << 10
	heldBack  = 16 << 10
)

// capture streams output into a blob, cleaned and bounded. It is safe for concurrent use.
type capture struct {
	store *blob.Store
	clean func(string) string

	mu      sync.Mutex
	room    int64 // for the start
	pending []byte
	end     lines.Tail // what came once there was no room
	blob    *blob.Writer
	first   string     // of the cleaned output
	last    lines.Tail // of the cleaned output
	size    int64
	err     error
}

func (e *Executor) clean(text string) string { return e.secrets().Redact(lines.Plain(text)) }

func (e *Executor) capture() *capture {
	return &capture{store: e.blobs, clean: e.clean, room: keptStart, end: lines.Tail{Size: keptEnd}, last: lines.Tail{Size: step.MaxText}}
}

// capturePatch keeps every byte but secrets, and shows the start.
func (e *Executor) capturePatch() *capture {
	return &capture{store: e.blobs, clean: e.secrets().RedactCode, room: math.MaxInt64}
}

// Write never fails, so that the program runs on. A failure to store is reported by finish.
func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fits := int(min(int64(len(p)), c.room))
	c.room -= int64(fits)
	c.pending = append(c.pending, p[:fits]...)
	_, _ = c.end.Write(p[fits:])
	if len(c.pending) >= chunkSize {
		cut := cutPoint(c.pending[:len(c.pending)-heldBack])
		c.emitLocked(string(c.pending[:cut]))
		c.pending = append(c.pending[:0], c.pending[cut:]...)
	}
	return len(p), nil
}

// cutPoint returns the last place in text that is not inside a word or a private key.
func cutPoint(text []byte) int {
	if key := bytes.LastIndex(text, []byte("-----BEGIN ")); key > 0 && key > len(text)-heldBack {
		return key
	}
	if space := bytes.LastIndexAny(text, "\n \t\","); space > 0 {
		return space + 1
	}
	return len(text)
}

func (c *capture) emitLocked(text string) {
	if text = c.clean(text); text == "" || c.err != nil {
		return
	}
	if c.blob == nil {
		if c.blob, c.err = c.store.Create(); c.err != nil {
			return
		}
		c.first = lines.Cut(text, step.MaxText)
	}
	c.size += int64(len(text))
	_, _ = c.last.Write([]byte(text))
	_, c.err = c.blob.Write([]byte(text))
}

func (c *capture) flushLocked() {
	text := string(c.pending) + c.end.String()
	if dropped := c.end.Dropped(); dropped > 0 {
		text = fmt.Sprintf("%s\n[about %d bytes left out]\n%s", c.pending[:cutPoint(c.pending)], dropped, c.end.String())
	}
	c.emitLocked(text)
	c.pending, c.end, c.room = nil, lines.Tail{}, 0
}

// ending returns the last of the output, for an error message.
func (c *capture) ending(size int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushLocked()
	text := strings.TrimSpace(c.last.String())
	return strings.ToValidUTF8(text[max(0, len(text)-size):], "")
}

// finish commits the blob. The text is the end of a transcript, or the start of a patch.
func (c *capture) finish() (output step.Output, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.flushLocked(); c.err != nil || c.blob == nil {
		return output, c.err
	}
	output = step.Output{Text: strings.ToValidUTF8(c.last.String(), ""), Truncated: c.size > step.MaxText}
	if c.last.Size == 0 {
		output.Text = lines.Cut(lines.Plain(c.first), step.MaxText)
	}
	output.Blob, err = c.blob.Commit()
	return output, err
}

func (c *capture) discard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blob != nil {
		c.blob.Discard()
	}
}
