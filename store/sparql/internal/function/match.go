package function

import (
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// shortcuts spare most texts the regular expression engine, which is slow to search and to start.
type shortcuts struct {
	matchesEmpty bool
	// required is a text that every match holds. If folded, it is lower-case ASCII that may be in either case.
	required string
	folded   bool
	// class has the ranges of a pattern that is one character of a class or, if repeated, a run of them.
	class    []rune
	repeated bool
}

func shortcutsOf(parsed *syntax.Regexp) (s shortcuts) {
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat && parsed.Sub[0].Op != syntax.OpBeginText { // an anchored search is short
		parts = parsed.Sub
	}
	for _, part := range parts {
		text, folded := string(part.Rune), part.Flags&syntax.FoldCase != 0
		if part.Op == syntax.OpLiteral && len(text) > len(s.required) && isASCII(text) {
			if s.required, s.folded = text, folded; folded {
				s.required = strings.ToLower(text)
			}
		}
	}
	if s.repeated = parsed.Op == syntax.OpPlus && parsed.Flags&syntax.NonGreedy == 0; s.repeated {
		parsed = parsed.Sub[0]
	}
	switch {
	case parsed.Op == syntax.OpCharClass:
		s.class = parsed.Rune
	case parsed.Op == syntax.OpLiteral && len(parsed.Rune) == 1 && parsed.Flags&syntax.FoldCase == 0:
		s.class = []rune{parsed.Rune[0], parsed.Rune[0]}
	}
	return s
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func (s shortcuts) mayMatch(text string) bool {
	if !s.folded {
		return strings.Contains(text, s.required)
	}
	// Beyond ASCII, only the Kelvin sign and the long s fold to it, and ToLower leaves the second as it is.
	return strings.Contains(strings.ToLower(text), s.required) || strings.Contains(text, "ſ")
}

func (s shortcuts) inClass(r rune) bool {
	at, isBound := slices.BinarySearch(s.class, r)
	return isBound || at%2 == 1
}

// all yields the bounds of each match and of its groups. The slice may be reused.
func (p *pattern) all(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if !p.mayMatch(text) {
			return
		}
		if p.class == nil {
			slices.Values(p.re.FindAllStringSubmatchIndex(text, -1))(yield)
			return
		}
		match := []int{0, 0}
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			if match[0], at = at, at+size; !p.inClass(r) {
				continue
			}
			if p.repeated {
				at = len(text) - len(strings.TrimLeftFunc(text[at:], p.inClass))
			}
			if match[1] = at; !yield(match) {
				return
			}
		}
	}
}

func matches(args []Func) Func {
	cache := new(patternCache)
	return func(env Env) Value {
		v, p := args[0](env), cache.get(env, args[1], args[2:])
		if p == nil || !v.isText() {
			return Value{}
		}
		return boolean(p.mayMatch(v.text) && p.re.MatchString(v.text))
	}
}

// piece is literal text of a replacement, and then a group of the match unless that is -1.
type piece struct {
	text  string
	group int
}

func parseReplacement(s string, groups int) (pieces []piece, ok bool) {
	isDigit := func(i int) bool { return i < len(s) && s[i] >= '0' && s[i] <= '9' }
	for {
		i := strings.IndexAny(s, `\$`)
		switch {
		case i < 0:
			return append(pieces, piece{s, -1}), true
		case strings.HasPrefix(s[i:], `\\`) || strings.HasPrefix(s[i:], `\$`):
			pieces, s = append(pieces, piece{s[:i] + s[i+1:i+2], -1}), s[i+2:]
		case s[i] == '\\' || !isDigit(i+1):
			return nil, false
		default:
			group, end := int(s[i+1]-'0'), i+2
			for ; isDigit(end) && group*10+int(s[end]-'0') <= groups; end++ {
				group = group*10 + int(s[end]-'0')
			}
			if group > groups {
				group = -1
			}
			pieces, s = append(pieces, piece{s[:i], group}), s[end:]
		}
	}
}

func replace(args []Func) Func {
	cache := new(patternCache)
	return func(env Env) Value {
		v, p, replacement := args[0](env), cache.get(env, args[1], args[3:]), args[2](env)
		if p == nil || !v.isText() || replacement.Kind != xsd.String || p.matchesEmpty {
			return Value{}
		}
		pieces, ok := []piece{{replacement.text, -1}}, true
		if !strings.Contains(p.flags, "q") {
			pieces, ok = parseReplacement(replacement.text, p.re.NumSubexp())
		}
		// The list of matches may take far more room than the text that it points into.
		const bytesPerMatch = 64
		if !ok || !env.Fits(len(v.text)*bytesPerMatch) {
			return Value{}
		}
		var out strings.Builder
		copied := 0
		for match := range p.all(v.text) {
			out.WriteString(v.text[copied:match[0]])
			for _, piece := range pieces {
				if out.WriteString(piece.text); piece.group >= 0 && match[2*piece.group] >= 0 {
					out.WriteString(v.text[match[2*piece.group]:match[2*piece.group+1]])
				}
				if !env.Fits(out.Len()) {
					return Value{}
				}
			}
			copied = match[1]
		}
		return v.withText(out.String() + v.text[copied:])
	}
}
