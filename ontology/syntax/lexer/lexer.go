// Package lexer splits Turtle, TriG, N-Triples, N-Quads and SPARQL into tokens.
// The languages spell their terms alike; SPARQL adds variables and operators.
package lexer

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// MaxTokenBytes bounds one token, and so one term.
const MaxTokenBytes = 64 << 20

// Kind classifies a token.
type Kind uint8

// The kinds of token, each with what its Text holds. Escapes are always decoded.
const (
	EOF          Kind = iota
	IRI               // what is between the angle brackets, not yet resolved
	PrefixedName      // the local part; Prefix has what comes before the colon
	BlankLabel        // what follows "_:"
	Variable          // the name, without "?" or "$"
	String            // what is between the quotes
	LangTag           // what follows "@", so also "prefix" and "base"
	Integer           // the number as written, with its sign if one touches it
	Decimal           // as for Integer
	Double            // as for Integer
	Word              // a bare word as written: a keyword, "a", "true", a function name
	Punct             // one of . , ; ( ) [ ] { } ^^ and, in SPARQL, ^ | / * + - ? ! = != < <= > >= && ||
)

// Token is one lexical unit. From a stream its strings last only until the
// next token is read; from a text they last for ever.
type Token struct {
	Kind   Kind
	Offset int    // of its first byte in the input
	Raw    string // as written
	Text   string
	Prefix string
}

// Is reports whether the token is the given punctuation.
func (t *Token) Is(punct string) bool { return t.Kind == Punct && t.Text == punct }

// IsWord reports whether the token is the given keyword, in any case.
func (t *Token) IsWord(word string) bool { return t.Kind == Word && strings.EqualFold(t.Text, word) }

// Describe names the token for an error message.
func (t *Token) Describe() string {
	if t.Kind == EOF {
		return "the end of the input"
	}
	if short := firstRunes(t.Raw, 60); len(short) < len(t.Raw) {
		return strconv.Quote(short + "…")
	}
	return strconv.Quote(t.Raw)
}

// Lexer reads tokens from a text or a stream.
type Lexer struct {
	name   string
	sparql bool

	window string // the input in hand
	pos    int    // in window
	offset int    // of window in the input
	origin cursor // of window in the input

	source  io.Reader // nil once there is no more to read
	buffer  []byte    // behind window, for a stream
	starved bool      // the scan looked past the window
}

// NewSPARQL returns a lexer for a query or an update. Errors carry name as their file.
func NewSPARQL(name, text string) *Lexer {
	return &Lexer{name: name, sparql: true, window: strings.TrimPrefix(text, "\uFEFF")}
}

// NewText returns a lexer for RDF in memory.
func NewText(name, text string) *Lexer { return &Lexer{name: name, window: text} }

// NewStream returns a lexer for RDF that holds little more than a token at a time.
func NewStream(name string, source io.Reader) *Lexer { return &Lexer{name: name, source: source} }

// Next reads a token into tok. At the end of the input it gives EOF tokens.
func (l *Lexer) Next(tok *Token) error {
	for {
		l.starved = false
		l.skipSpace()
		end, err := l.scan(tok)
		if l.starved && l.source != nil {
			if err := l.fill(); err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		if end-l.pos > MaxTokenBytes {
			return l.tooLong()
		}
		tok.Offset, tok.Raw = l.offset+l.pos, l.window[l.pos:end]
		l.pos = end
		return nil
	}
}

// Ahead skips white space and returns the input in hand, which may stop
// anywhere. With Take, it lets a parser pass over text that it knows, such
// as an IRI that it has seen before, without having it checked again.
func (l *Lexer) Ahead() string {
	l.skipSpace()
	return l.window[l.pos:]
}

// Take makes a token of raw, which begins what Ahead returned.
func (l *Lexer) Take(tok *Token, kind Kind, raw, text string) {
	tok.Kind, tok.Offset, tok.Raw, tok.Text = kind, l.offset+l.pos, raw, text
	l.pos += len(raw)
}

// MoveTo makes a text's next token the one at or after an offset.
func (l *Lexer) MoveTo(offset int) { l.pos = offset }

var isSpace = [256]bool{' ': true, '\t': true, '\n': true, '\r': true}

// skipSpace stops before a comment whose end has not been read yet.
func (l *Lexer) skipSpace() {
	s, i := l.window, l.pos
	for {
		for i < len(s) && isSpace[s[i]] {
			i++
		}
		if i == len(s) || s[i] != '#' {
			break
		}
		n := strings.IndexAny(s[i:], "\n\r")
		if n < 0 && l.source != nil {
			l.starved = true
			break
		}
		if n < 0 {
			n = len(s) - i
		}
		i += n
	}
	l.pos = i
}

const (
	minWindow = 4 << 10
	maxWindow = 128 << 10 // unless one token needs more
	lookBack  = 256       // bytes kept before a token, for an error's excerpt
)

// fill drops what has been consumed and reads more.
func (l *Lexer) fill() error {
	if len(l.window)-l.pos > MaxTokenBytes {
		return l.tooLong()
	}
	drop := max(0, l.pos-lookBack)
	l.origin = l.origin.after(l.window[:drop])
	kept := l.window[drop:]
	if size := max(minWindow, 2*len(kept), min(maxWindow, 4*len(l.buffer))); size > len(l.buffer) {
		l.buffer = make([]byte, size)
	}
	n := copy(l.buffer, kept)
	var err error
	for n < len(l.buffer) && err == nil {
		var more int
		more, err = l.source.Read(l.buffer[n:])
		n += more
	}
	l.window, l.pos, l.offset = unsafe.String(&l.buffer[0], n), l.pos-drop, l.offset+drop
	if errors.Is(err, io.EOF) {
		l.source = nil
		return nil
	}
	return err
}

func (l *Lexer) tooLong() error {
	return l.Errorf(l.offset+l.pos, "term_too_long", "a term or comment is longer than %d MiB", MaxTokenBytes>>20).
		WithFix("look for a missing closing quote")
}

// Errorf returns an input error that points at an offset, such as a token's,
// and shows its line with a caret.
func (l *Lexer) Errorf(offset int, code, format string, args ...any) *fault.Error {
	at := min(max(offset-l.offset, 0), len(l.window))
	place := l.origin.after(l.window[:at])
	err := fault.New(fault.Input, code, format, args...)
	err.Place = fault.Place{File: l.name, Line: place.line + 1, Column: place.column + 1}
	err.Excerpt = excerpt(l.window, at)
	return err
}

// Unexpected returns the syntax error for a token that is not what the grammar wants.
func (l *Lexer) Unexpected(tok *Token, want string) *fault.Error {
	return l.Errorf(tok.Offset, CodeSyntax, "expected %s, found %s", want, tok.Describe())
}

// CodeSyntax is the code of an error in the grammar or in a token.
const CodeSyntax = "syntax_error"

func (l *Lexer) fail(at int, format string, args ...any) (int, error) {
	if l.starved && l.source != nil {
		return 0, nil // the token will be scanned again
	}
	return 0, l.Errorf(l.offset+at, CodeSyntax, format, args...)
}
