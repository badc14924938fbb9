package syntax

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// source is a document's text: decompressed, and without a byte order mark.
// It keeps the first error, so that a parser's complaint about the text that
// was cut short does not hide the cause.
type source struct {
	ctx     context.Context
	text    *bufio.Reader
	release func()
	recoded bool // from UTF-16, so that an XML declaration no longer describes it
	err     error
}

func openSource(ctx context.Context, r io.Reader) *source {
	s := &source{ctx: ctx, release: func() {}}
	s.readFrom(r)
	if magic := s.peek(4); bytes.HasPrefix(magic, []byte("\x1f\x8b")) {
		inflated, err := gzip.NewReader(bufio.NewReaderSize(s.text, 64<<10))
		s.readFrom(inflated)
		s.err = err
	} else if string(magic) == "\x28\xb5\x2f\xfd" {
		inflated, err := zstd.NewReader(s.text, zstd.WithDecoderConcurrency(1))
		s.readFrom(inflated)
		s.release, s.err = inflated.Close, err
	}
	if mark := s.peek(3); string(mark) == "\uFEFF" {
		_, s.err = s.text.Discard(len(mark))
	} else if bytes.HasPrefix(mark, []byte("\xff\xfe")) || bytes.HasPrefix(mark, []byte("\xfe\xff")) {
		s.readFrom(unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Reader(s.text))
		s.recoded = true
	}
	return s
}

func (s *source) readFrom(r io.Reader) { s.text = bufio.NewReaderSize(r, headBytes) }

func (s *source) peek(n int) []byte {
	if s.err != nil {
		return nil
	}
	head, err := s.text.Peek(n)
	s.note(err)
	return head
}

func (s *source) note(err error) {
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
}

func (s *source) Read(p []byte) (int, error) {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.text.Read(p)
	s.note(err)
	return n, err
}

// readFault explains why a file could not be opened or read to its end.
func readFault(name string, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	place := fault.Place{File: name}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.Input, "unreadable_file", "cannot read the file: %w", path.Err).At(place)
	}
	return fault.New(fault.Input, "damaged_input", "the input is damaged or cut short: %w", err).At(place).
		WithFix("get a complete copy")
}

// meter reports how much of a reader has been consumed.
type meter struct {
	io.Reader
	read, total int64
	report      func(read, total int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.read += int64(n)
	m.report(m.read, m.total)
	return n, err
}
