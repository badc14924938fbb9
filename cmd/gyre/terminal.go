package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// outputBuffer is large because a closure is millions of lines.
const outputBuffer = 256 << 10

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// interruptible lets Ctrl-C end a read that is waiting on a pipe or a terminal.
func interruptible(ctx context.Context, file *os.File) io.Reader {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file
	}
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, file)
		writer.CloseWithError(err)
	}()
	return reader
}

// harmless makes visible whatever a terminal would obey: escape sequences,
// other controls, and the marks that reorder a line.
func harmless() transform.Transformer {
	carriageReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
	return transform.Chain(runes.Remove(carriageReturn), runes.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r), '\u202a' <= r && r <= '\u202e', '\u2066' <= r && r <= '\u2069':
			return utf8.RuneError
		}
		return r
	}))
}

func neutralise(text string) string {
	safe, _, _ := transform.String(harmless(), text) // mapping runes cannot fail
	return safe
}

// output is standard output, buffered. Data reaches a file or a pipe exactly,
// and a terminal neutralised.
type output struct {
	target io.Writer
	buffer *bufio.Writer
	filter io.Closer
	used   bool
}

func (o *output) Write(data []byte) (int, error) {
	if !o.used {
		o.used = true
		target := o.target
		if file, ok := target.(*os.File); ok && isTerminal(file) {
			filter := transform.NewWriter(target, harmless())
			target, o.filter = filter, filter
		}
		o.buffer = bufio.NewWriterSize(target, outputBuffer)
	}
	return o.buffer.Write(data)
}

// Flush reports the first write that failed.
func (o *output) Flush() error {
	if !o.used {
		return nil
	}
	return o.buffer.Flush()
}

// Close flushes, and lets through the last bytes of text that ends in the middle of a character.
func (o *output) Close() error {
	err := o.Flush()
	if err == nil && o.filter != nil {
		err = o.filter.Close()
	}
	return err
}
