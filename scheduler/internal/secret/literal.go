package secret

import (
	"regexp"
	"strings"
	"sync"
)

var literals = sync.OnceValue(func() (p struct{ named, inside, word *regexp.Regexp }) {
	p.named = regexp.MustCompile(`(?i)(?:(passw(?:or)?d|passphrase|secret)|token|key|credentials?)(?: string)?(?:"\]?\s*[=:,]|\s*(?::=|[!=]?=|:))\s*(?:\[\]byte\()?$`)
	p.inside = regexp.MustCompile(`(?i)((?:^|://)[\w.-]*:)[^/\s@%$<{"][^/\s@]*(@)|(\b(?:password|pwd)=)[^\s;&%$<{][^\s;&]*`)
	p.word = regexp.MustCompile(`[^\s"'\\]{16,}`)
	return p
})

const (
	shortestPassword = 6
	// nameReach is how far before a literal its name is looked for.
	nameReach = 32
)

// RedactLiteral returns the inside of a string literal less whatever may be a secret, given the code before its quote.
// It is for code that is kept only to be read, so unlike Find it takes checksums for keys. Line breaks stay.
func RedactLiteral(before, text string) string {
	if len(text) < shortestPassword {
		return text
	}
	p := literals()
	if name := p.named.FindStringSubmatch(before[max(0, len(before)-nameReach):]); name != nil && !strings.Contains(text, "\n") {
		// Tokens and keys are as often a lexer's and a map's, but those seldom have digits.
		if name[1] != "" || len(text) >= 2*shortestPassword && strings.ContainsAny(text, "0123456789") {
			return Mask
		}
	}
	if strings.ContainsAny(text, "@=") {
		text = p.inside.ReplaceAllString(text, "${1}${3}"+Mask+"${2}")
	}
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return p.word.ReplaceAllStringFunc(text, func(word string) string {
		if random(word) {
			return Mask
		}
		return word
	})
}
