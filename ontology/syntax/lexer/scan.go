package lexer

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
)

// at returns a byte of the window, or 0 past its end.
func (l *Lexer) at(i int) byte {
	if i < len(l.window) {
		return l.window[i]
	}
	l.starved = true
	return 0
}

// invalid stands for bytes that are not a character.
const invalid rune = -1

// decode returns the character at i and its length.
func (l *Lexer) decode(i int) (rune, int) {
	if c := l.at(i); c < utf8.RuneSelf {
		return rune(c), 1
	}
	r, size := utf8.DecodeRuneInString(l.window[i:])
	if size == 1 {
		l.at(i + utf8.UTFMax - 1)
		return invalid, 1
	}
	return r, size
}

// scan fills in the Kind, Text and Prefix of the token at l.pos and returns where it ends.
func (l *Lexer) scan(tok *Token) (int, error) {
	i := l.pos
	switch c := l.at(i); c {
	case '<':
		return l.scanIRI(tok, i)
	case '"', '\'':
		return l.scanString(tok, i)
	case ',', ';', '(', ')', '[', ']', '{', '}':
		return l.take(tok, Punct, i, i+1)
	case '.', '+', '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		if kind, end := l.number(i); end > i {
			return l.take(tok, kind, i, end)
		}
		if c == '.' || l.sparql {
			return l.take(tok, Punct, i, i+1)
		}
	case '@':
		return l.scanLangTag(tok, i)
	case '_':
		return l.scanBlankLabel(tok, i)
	case '^':
		if l.at(i+1) == '^' {
			return l.take(tok, Punct, i, i+2)
		}
		fallthrough
	case '?', '$', '|', '&', '!', '=', '>', '*', '/':
		if l.sparql {
			return l.scanOperator(tok, i)
		}
	default:
		if i >= len(l.window) {
			return l.take(tok, EOF, i, i)
		}
		return l.scanName(tok, i)
	}
	return l.stray(i)
}

func (l *Lexer) take(tok *Token, kind Kind, start, end int) (int, error) {
	tok.Kind, tok.Text, tok.Prefix = kind, l.window[start:end], ""
	return end, nil
}

func (l *Lexer) stray(i int) (int, error) {
	r, _ := l.decode(i)
	if r == invalid {
		return l.fail(i, "the byte 0x%02X is not UTF-8; save the text as UTF-8", l.window[i])
	}
	return l.fail(i, "unexpected character %q", r)
}

func (l *Lexer) scanOperator(tok *Token, i int) (int, error) {
	c, next := l.at(i), l.at(i+1)
	if c == '?' || c == '$' {
		if end := l.variableEnd(i + 1); end > i+1 {
			return l.takeEscaped(tok, Variable, i+1, end)
		}
	}
	switch {
	case next == '=' && (c == '!' || c == '<' || c == '>'), next == c && (c == '|' || c == '&'):
		return l.take(tok, Punct, i, i+2)
	case c == '$' || c == '&':
		return l.stray(i)
	}
	return l.take(tok, Punct, i, i+1)
}

func (l *Lexer) scanIRI(tok *Token, start int) (int, error) {
	for i := start + 1; ; {
		i += iri.PlainPrefix(l.window[i:])
		r, size := l.decode(i)
		switch r {
		case '>':
			_, err := l.takeEscaped(tok, IRI, start+1, i)
			return i + 1, err
		case '\\':
			if r, size = l.codePoint(i); r == invalid {
				return l.fail(i, `an IRI allows only the escapes \uXXXX and \UXXXXXXXX, of a Unicode character`)
			}
		case invalid:
			return l.stray(i)
		}
		switch {
		case iri.Allows(r):
			i += size
		case l.sparql:
			return l.scanOperator(tok, start)
		case r == '<' && i == start+1:
			return l.fail(start, `"<<" is RDF-star, and gyre reads RDF 1.1`)
		case i >= len(l.window) || size == 1 && (r == '\n' || r == '\r'):
			return l.fail(start, `this IRI has no closing ">"`)
		default:
			return l.fail(i, "an IRI cannot contain %q; write it as %%%02X", r, r)
		}
	}
}

func (l *Lexer) scanString(tok *Token, start int) (int, error) {
	quote, quotes := l.window[start], 1
	if l.at(start+1) == quote && l.at(start+2) == quote {
		quotes = 3
	}
	for i := start + quotes; ; {
		s := l.window
		for i < len(s) && s[i] != quote && s[i] != '\\' && s[i]-' ' < utf8.RuneSelf-' ' {
			i++
		}
		r, size := l.decode(i)
		switch {
		case i >= len(s):
			return l.fail(start, "this string has no closing quote")
		case r == rune(quote) && (quotes == 1 || l.at(i+1) == quote && l.at(i+2) == quote):
			_, err := l.takeEscaped(tok, String, start+quotes, i)
			return i + quotes, err
		case r == '\\' && strings.IndexByte(escapeLetters, l.at(i+1)) >= 0:
			size = 2
		case r == '\\':
			if r, size = l.codePoint(i); r == invalid {
				return l.fail(i, `this is not an escape of a Unicode character; write a backslash as \\`)
			}
		case r == invalid:
			return l.stray(i)
		case quotes == 1 && (r == '\n' || r == '\r'):
			return l.fail(start, `this string has no closing quote on its line; write a line break as \n`)
		}
		i += size
	}
}

// A string's single-letter escapes, and what each stands for.
const (
	escapeLetters = "tbnrf\"'\\"
	escapeValues  = "\t\b\n\r\f\"'\\"
)

// codePoint decodes the \u or \U escape at i.
func (l *Lexer) codePoint(i int) (rune, int) {
	size := len(`\uXXXX`)
	if c := l.at(i + 1); c == 'U' {
		size = len(`\UXXXXXXXX`)
	} else if c != 'u' {
		return invalid, 1
	}
	if l.at(i+size-1) == 0 {
		return invalid, 1
	}
	n, err := strconv.ParseUint(l.window[i+2:i+size], 16, 31)
	if err != nil || !utf8.ValidRune(rune(n)) {
		return invalid, 1
	}
	return rune(n), size
}

// takeEscaped is take for text whose escapes have been checked but not decoded.
func (l *Lexer) takeEscaped(tok *Token, kind Kind, start, end int) (int, error) {
	if strings.IndexByte(l.window[start:end], '\\') < 0 {
		return l.take(tok, kind, start, end)
	}
	var text strings.Builder
	text.Grow(end - start)
	for i := start; i < end; {
		plain, _, escaped := strings.Cut(l.window[i:end], `\`)
		text.WriteString(plain)
		if i += len(plain); !escaped {
			break
		}
		r, size := l.codePoint(i)
		if r == invalid {
			r, size = rune(l.window[i+1]), 2
			if letter := strings.IndexRune(escapeLetters, r); letter >= 0 {
				r = rune(escapeValues[letter])
			}
		}
		text.WriteRune(r)
		i += size
	}
	tok.Kind, tok.Text, tok.Prefix = kind, text.String(), ""
	return end, nil
}

// number returns the kind and end of the number at start; the end is start if there is none.
func (l *Lexer) number(start int) (Kind, int) {
	first := l.afterSign(start)
	kind, end := Integer, l.digitsEnd(first)
	if l.at(end) == '.' {
		if fraction := l.digitsEnd(end + 1); fraction > end+1 || end > first && l.exponentEnd(fraction) > fraction {
			kind, end = Decimal, fraction
		}
	}
	if end == first {
		return EOF, start
	}
	if exponent := l.exponentEnd(end); exponent > end {
		return Double, exponent
	}
	return kind, end
}

func (l *Lexer) afterSign(i int) int {
	if c := l.at(i); c == '+' || c == '-' {
		return i + 1
	}
	return i
}

func (l *Lexer) digitsEnd(i int) int {
	for isDigit(rune(l.at(i))) {
		i++
	}
	return i
}

func (l *Lexer) exponentEnd(i int) int {
	if c := l.at(i); c == 'e' || c == 'E' {
		first := l.afterSign(i + 1)
		if end := l.digitsEnd(first); end > first {
			return end
		}
	}
	return i
}

func (l *Lexer) scanLangTag(tok *Token, start int) (int, error) {
	end := start + 1 + langTagLength(l.window[start+1:])
	if l.at(end) == '-' {
		l.at(end + 1)
	}
	if end == start+1 {
		return l.fail(start, `expected a language tag after "@"`)
	}
	return l.take(tok, LangTag, start+1, end)
}

// IsLangTag reports whether text is a language tag as RDF's grammars define it.
func IsLangTag(text string) bool { return text != "" && langTagLength(text) == len(text) }

func langTagLength(s string) int {
	i := 0
	for i < len(s) && isLetter(rune(s[i])) {
		i++
	}
	for i > 0 && i+1 < len(s) && s[i] == '-' && isAlphanumeric(rune(s[i+1])) {
		for i++; i < len(s) && isAlphanumeric(rune(s[i])); {
			i++
		}
	}
	return i
}
