package lexer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// cursor is a position counted from 0, in lines and characters.
type cursor struct {
	line, column int
	afterCR      bool
}

// after returns the position that follows text. LF, CRLF and a lone CR each end a line.
func (c cursor) after(text string) cursor {
	if text == "" {
		return c
	}
	c.line += countLines(text)
	if c.afterCR && text[0] == '\n' {
		c.line--
	}
	if i := strings.LastIndexAny(text, "\n\r"); i >= 0 {
		c.column, text = -1, text[i:] // the line end itself is counted below
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			c.column++
		}
	}
	c.afterCR = text[len(text)-1] == '\r'
	return c
}

// countLines counts the line ends in text: LF, CRLF and a lone CR.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if strings.IndexByte(text, '\r') >= 0 {
		n += strings.Count(text, "\r") - strings.Count(text, "\r\n")
	}
	return n
}

// excerptReach is how many characters an excerpt shows on each side of the caret.
const excerptReach = 80

// excerpt shows the line around text[at], and a caret below that place.
func excerpt(text string, at int) string {
	before := text[strings.LastIndexAny(text[:at], "\n\r")+1 : at]
	after := text[at:]
	if end := strings.IndexAny(after, "\n\r"); end >= 0 {
		after = after[:end]
	}
	if before == "" && after == "" {
		return ""
	}
	if short := lastRunes(before, excerptReach); len(short) < len(before) {
		before = "…" + short
	}
	if short := firstRunes(after, excerptReach); len(short) < len(after) {
		after = short + "…"
	}
	before, after = strings.Map(printable, before), strings.Map(printable, after)
	return before + after + "\n" + strings.Repeat(" ", Cells(before)) + "^"
}

// printable keeps a file's control characters away from the terminal.
func printable(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case unicode.IsControl(r):
		return utf8.RuneError
	}
	return r
}

// Cells is how wide a terminal shows text.
func Cells(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

func firstRunes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

func lastRunes(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}
