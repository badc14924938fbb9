package syntax

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// maxLineBytes bounds a line of N-Triples or N-Quads.
const maxLineBytes = 2 * MaxTermBytes

// chunk is whole lines of input, and what they parse to.
type chunk struct {
	buffer  []byte
	parser  lineParser
	err     error
	parsing sync.WaitGroup
}

// chunker cuts a stream at line ends.
type chunker struct {
	source io.Reader
	size   int    // of the next chunk; it grows, so that a small document needs little memory
	carry  []byte // read, but not yet in a chunk
	done   bool
}

var errLongLine = fault.New(fault.Input, "line_too_long", "a line is longer than %d MiB", maxLineBytes>>20)

// next returns the next lines, which lie in the buffer or in a larger one that replaces it.
func (c *chunker) next(buffer *[]byte) (string, error) {
	for {
		if size := max(c.size, min(2*len(c.carry), maxLineBytes+1)); len(*buffer) < size {
			*buffer = make([]byte, size)
		}
		c.size = min(8*c.size, blockBytes)
		carried := copy(*buffer, c.carry)
		n, err := io.ReadFull(c.source, (*buffer)[carried:])
		data := (*buffer)[:carried+n]
		end := len(data)
		if c.done = err != nil; !c.done { // the source itself keeps an error
			if end = bytes.LastIndexByte(data, '\n') + 1; end == 0 {
				end = bytes.LastIndexByte(data[:len(data)-1], '\r') + 1
			}
		}
		c.carry = data[end:]
		if end > 0 || c.done {
			return view(data[:end]), nil
		}
		if len(data) > maxLineBytes {
			return "", errLongLine
		}
	}
}

// readLines reads N-Triples or N-Quads. Chunks are parsed in parallel and
// merged in order, so the result does not depend on the number of cores. If
// the notation is not known, then from the first line that is neither, the
// rest is read as TriG, which includes Turtle.
func readLines(doc *document, source io.Reader, notation Notation) error {
	input := chunker{source: source, size: 8 << 10}
	var pending []*chunk
	defer func() {
		for _, c := range pending {
			c.parsing.Wait()
		}
	}()
	inFlight := 2 + min(2*runtime.GOMAXPROCS(0), 14)
	lines, sawGraph := 0, false
	for free := new(chunk); ; {
		if !input.done {
			c := free
			text, err := input.next(&c.buffer)
			c.parser.reset(doc.Name, text, notation != NTriples)
			pending = append(pending, c)
			switch {
			case err != nil:
				c.err, input.done = errLongLine.At(fault.Place{File: doc.Name, Line: 1}), true
			case input.done:
				c.err = c.parser.parse()
			default:
				c.parsing.Go(func() { c.err = c.parser.parse() })
			}
			if len(pending) < inFlight {
				free = new(chunk)
				continue
			}
		}
		if len(pending) == 0 {
			return nil
		}
		c := pending[0]
		c.parsing.Wait()
		doc.merge(&c.parser.block)
		sawGraph = sawGraph || len(c.parser.graphs) > 0
		if c.err != nil && notation == "" && !sawGraph {
			rest := []io.Reader{strings.NewReader(c.parser.text[c.parser.lineStart:])}
			for _, later := range pending[1:] {
				rest = append(rest, strings.NewReader(later.parser.text))
			}
			rest = append(rest, bytes.NewReader(input.carry), source)
			return movedDown(readTurtle(doc, io.MultiReader(rest...), TriG), lines+c.parser.lines)
		}
		if c.err != nil {
			return movedDown(c.err, lines)
		}
		lines += c.parser.lines
		free, pending = c, pending[1:]
	}
}

// movedDown corrects the place of an error in text that began after some lines.
func movedDown(err error, lines int) error {
	if e, ok := errors.AsType[*fault.Error](err); ok {
		place := e.Place
		place.Line += lines
		return e.At(place)
	}
	return err
}

// view returns bytes as a string that is valid until they change.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
