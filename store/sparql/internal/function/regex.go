package function

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// pattern is a compiled regular expression. If it is invalid, re is nil; if it
// may be valid elsewhere but cannot run here, err says why.
type pattern struct {
	shortcuts
	source, flags string
	re            *regexp.Regexp
	err           *fault.Error
}

// patternCache keeps the patterns that one call in a query has met lately.
type patternCache [16]atomic.Pointer[pattern]

// get evaluates a pattern and, if there are any, its flags.
func (c *patternCache) get(env Env, source Func, flags []Func) *pattern {
	s, f := source(env), String("")
	if len(flags) > 0 {
		f = flags[0](env)
	}
	if s.Kind != xsd.String || f.Kind != xsd.String {
		return nil
	}
	slot := &c[xxh3.HashString(s.text)%uint64(len(c))]
	p := slot.Load()
	if p == nil || p.source != s.text || p.flags != f.text {
		p = compilePattern(s.text, f.text)
		slot.Store(p)
	}
	if p.err != nil {
		env.Fail(p.err)
	}
	if p.re == nil {
		return nil
	}
	return p
}

// CheckPattern says why a regular expression is not supported, or returns nil.
func CheckPattern(source, flags string) *fault.Error { return compilePattern(source, flags).err }

func compilePattern(source, flags string) *pattern {
	p := &pattern{source: source, flags: flags}
	if strings.Trim(flags, "smixq") != "" {
		return p
	}
	translated := regexp.QuoteMeta(source)
	if !strings.Contains(flags, "q") {
		translated = translate(source, strings.Contains(flags, "s"), strings.Contains(flags, "x"))
	}
	for _, flag := range []string{"s", "m", "i"} {
		if strings.Contains(flags, flag) {
			translated = "(?" + flag + ")" + translated
		}
	}
	var err error
	if p.re, err = regexp.Compile(translated); err == nil {
		parsed, _ := syntax.Parse(translated, syntax.Perl) // as Compile just has
		p.shortcuts = shortcutsOf(parsed)
		p.matchesEmpty = p.re.MatchString("")
		return p
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok && beyondRE2(e) {
		p.err = fault.New(fault.Input, "unsupported_regex", "the regular expression %q uses %s, which is not supported", source, e.Expr).
			WithFix("write it without back-references, look-around, Unicode block names or counts above 1000")
	}
	return p
}

func beyondRE2(e *syntax.Error) bool {
	switch e.Code {
	case syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidRepeatSize, syntax.ErrLarge, syntax.ErrNestingDepth:
		return true
	case syntax.ErrInvalidEscape:
		return strings.ContainsAny(e.Expr, "123456789")
	}
	return strings.HasPrefix(strings.ToLower(e.Expr), `\p{is`)
}

const (
	nameStart = `:A-Z_a-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}` +
		`\x{2070}-\x{218F}\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`
	nameRest = `\-.0-9\x{B7}\x{300}-\x{36F}\x{203F}\x{2040}`
)

// classOf gives the members of an escape that XPath and Go read differently.
func classOf(letter byte) string {
	switch letter {
	case 'd':
		return `\p{Nd}`
	case 'w':
		return `\p{L}\p{M}\p{N}\p{S}`
	case 's':
		return ` \t\n\r`
	case 'i':
		return nameStart
	case 'c':
		return nameStart + nameRest
	case 'D', 'W', 'S', 'I', 'C':
		return members("[^" + classOf(letter|0x20) + "]")
	}
	return ""
}

// members spells out a character class as ranges. An invalid class gives an invalid range.
func members(class string) string {
	parsed, err := syntax.Parse(class, syntax.Perl)
	if err != nil {
		return "z-a"
	}
	ranges := parsed.Rune
	switch parsed.Op {
	case syntax.OpLiteral:
		ranges = []rune{ranges[0], ranges[0]}
	case syntax.OpAnyChar:
		return `\x00-\x{10FFFF}`
	case syntax.OpAnyCharNotNL:
		return `\x00-\x09\x0B-\x{10FFFF}`
	}
	var out strings.Builder
	for i := 0; i+1 < len(ranges); i += 2 {
		fmt.Fprintf(&out, `\x{%X}-\x{%X}`, ranges[i], ranges[i+1])
	}
	return out.String()
}

func complement(class string) string {
	if rest, negated := strings.CutPrefix(class, "[^"); negated {
		return "[" + rest
	}
	return "[^" + class[1:]
}

// translate turns XPath's regular expressions into Go's.
func translate(source string, dotAll, spaced bool) string {
	var out strings.Builder
	for source != "" {
		c, rest := source[0], source[1:]
		switch {
		case c == '[':
			var class string
			class, rest = translateClass(rest, 0)
			out.WriteString(class)
		case c == '\\' && rest != "" && classOf(rest[0]) != "":
			out.WriteString("[" + classOf(rest[0]) + "]")
			rest = rest[1:]
		case c == '\\' && rest != "":
			out.WriteString(source[:2])
			rest = rest[1:]
		case c == '.' && !dotAll:
			out.WriteString(`[^\n\r]`)
		case !spaced || !strings.ContainsRune(" \t\n\r", rune(c)):
			out.WriteByte(c)
		}
		source = rest
	}
	return out.String()
}

const maxSubtractions = 16

// translateClass reads a character class from after its opening bracket.
func translateClass(source string, depth int) (class, rest string) {
	out := []byte{'['}
	for source != "" {
		switch c := source[0]; {
		case c == ']':
			return string(append(out, c)), source[1:]
		case strings.HasPrefix(source, "-[") && depth < maxSubtractions:
			removed, rest := translateClass(source[2:], depth+1)
			rest, closed := strings.CutPrefix(rest, "]")
			if !closed {
				return "[", ""
			}
			return "[^" + members(complement(string(out)+"]")) + members(removed) + "]", rest
		case c == '\\' && len(source) > 1:
			if expanded := classOf(source[1]); expanded != "" {
				out = append(out, expanded...)
			} else {
				out = append(out, source[:2]...)
			}
			source = source[2:]
		default:
			out, source = append(out, c), source[1:]
		}
	}
	return string(out), ""
}
