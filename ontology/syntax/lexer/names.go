package lexer

import (
	"strings"
	"unicode/utf8"
)

func isDigit(r rune) bool        { return '0' <= r && r <= '9' }
func isLetter(r rune) bool       { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isAlphanumeric(r rune) bool { return isLetter(r) || isDigit(r) }
func isHex(c byte) bool          { return isDigit(rune(c)) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// isNameBase is the grammars' PN_CHARS_BASE.
func isNameBase(r rune) bool {
	if r < 0xC0 {
		return isLetter(r)
	}
	return r <= 0x2FF && r != 0xD7 && r != 0xF7 || 0x370 <= r && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D || 0x2070 <= r && r <= 0x218F || 0x2C00 <= r && r <= 0x2FEF ||
		0x3001 <= r && r <= 0xD7FF || 0xF900 <= r && r <= 0xFDCF || 0xFDF0 <= r && r <= 0xFFFD ||
		0x10000 <= r && r <= 0xEFFFF
}

// startsName reports whether a label, a variable or a local name can begin with r.
func startsName(r rune) bool { return isNameBase(r) || r == '_' || isDigit(r) }

// isNameChar is the grammars' PN_CHARS.
func isNameChar(r rune) bool {
	return startsName(r) || r == '-' || r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

var asciiNameChar = func() (table [256]bool) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = isNameChar(c)
	}
	return table
}()

// asciiNameEnd passes quickly over the name characters that most names are made of.
func (l *Lexer) asciiNameEnd(i int) int {
	for s := l.window; i < len(s) && asciiNameChar[s[i]]; {
		i++
	}
	return i
}

// endsName reports whether the byte at i is one of the usual ones that no name can go on with.
func (l *Lexer) endsName(i int) bool {
	c := l.at(i)
	return c <= ' ' || c == ',' || c == ';' || c == ')' || c == ']'
}

// nameRune is decode, but in SPARQL a name may also spell a character as \uXXXX.
func (l *Lexer) nameRune(i int) (rune, int) {
	if l.sparql && l.at(i) == '\\' {
		return l.codePoint(i)
	}
	return l.decode(i)
}

// dottedEnd returns the end of the name characters and inner dots from i.
func (l *Lexer) dottedEnd(i int) int {
	i = l.asciiNameEnd(i)
	for end := i; ; {
		r, size := l.nameRune(i)
		i += size
		if isNameChar(r) {
			end = i
		} else if r != '.' {
			return end
		}
	}
}

func (l *Lexer) variableEnd(start int) int {
	for i := start; ; {
		r, size := l.nameRune(i)
		if r == '-' || !isNameChar(r) || i == start && !startsName(r) {
			return i
		}
		i += size
	}
}

func (l *Lexer) scanBlankLabel(tok *Token, start int) (int, error) {
	if l.at(start+1) != ':' {
		return l.stray(start)
	}
	if r, _ := l.nameRune(start + 2); !startsName(r) {
		return l.fail(start, `expected a blank node label after "_:"`)
	}
	return l.takeEscaped(tok, BlankLabel, start+2, l.dottedEnd(start+2))
}

// scanName scans a prefixed name or a bare word.
func (l *Lexer) scanName(tok *Token, start int) (int, error) {
	colon := l.asciiNameEnd(start)
	if l.at(colon) == ':' && l.at(colon+1) != '-' { // scan has dealt with a digit, "_" or "-" at the start
		if end := l.asciiNameEnd(colon + 1); l.endsName(end) {
			tok.Kind, tok.Prefix, tok.Text = PrefixedName, l.window[start:colon], l.window[colon+1:end]
			return end, nil
		}
	}
	colon = start
	if r, _ := l.nameRune(start); isNameBase(r) {
		colon = l.dottedEnd(start)
	}
	if l.at(colon) != ':' {
		end := start
		for end < colon && (isAlphanumeric(rune(l.window[end])) || l.window[end] == '_') {
			end++
		}
		if end == start {
			return l.stray(start)
		}
		return l.take(tok, Word, start, end)
	}
	prefix := l.window[start:colon]
	if l.sparql {
		_, _ = l.takeEscaped(tok, PrefixedName, start, colon)
		prefix = tok.Text
	}
	end, err := l.takeEscaped(tok, PrefixedName, colon+1, l.localEnd(colon+1))
	tok.Prefix = prefix
	return end, err
}

// localEnd returns the end of the local part of a prefixed name.
func (l *Lexer) localEnd(start int) int {
	for i, end := start, start; ; {
		if plain := l.asciiNameEnd(i); plain > i && (i > start || l.window[i] != '-') {
			i, end = plain, plain
		}
		r, size := l.nameRune(i)
		switch {
		case r == ':' || startsName(r) || i > start && isNameChar(r):
		case r == '%' && isHex(l.at(i+1)) && isHex(l.at(i+2)):
			size = 3
		case l.at(i) == '\\' && strings.IndexByte(`_~.-!$&'()*+,;=/?#@%`, l.at(i+1)) >= 0:
			size = 2
		case r == '.' && i > start:
			i += size
			continue
		default:
			return end
		}
		i += size
		end = i
	}
}

// IsLabel reports whether text can follow "_:".
func IsLabel(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && startsName(first) && NewText("", text).dottedEnd(0) == len(text)
}

// IsPrefix reports whether text can come before the colon of a prefixed name.
func IsPrefix(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text == "" || isNameBase(first) && IsLabel(text)
}

// IsLocalName reports whether text can follow a prefix's colon with no escape.
func IsLocalName(text string) bool {
	return !strings.Contains(text, `\`) && NewText("", text).localEnd(0) == len(text)
}

// IsNCName reports whether text is an XML name without a colon.
func IsNCName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && !isDigit(first) && IsLabel(strings.TrimRight(text, "."))
}

// BareKind returns Integer, Decimal or Double if text is such a token, and otherwise EOF.
func BareKind(text string) Kind {
	if kind, end := NewText("", text).number(0); end == len(text) {
		return kind
	}
	return EOF
}
