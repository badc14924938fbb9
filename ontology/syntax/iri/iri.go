// Package iri checks IRIs and resolves references as RFC 3986 section 5 does.
// Unlike net/url it never changes case or percent-encoding, since RDF compares
// IRIs character by character.
package iri

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// plain has 1 for each ASCII character that an IRI can hold.
var plain = func() (table [256]uint8) {
	for c := '!'; c < utf8.RuneSelf; c++ {
		if !strings.ContainsRune("<>\"{}|^`\\", c) {
			table[c] = 1
		}
	}
	return table
}()

// Allows reports whether RDF's syntaxes let an IRI hold r.
func Allows(r rune) bool { return r >= utf8.RuneSelf || r >= 0 && plain[r] != 0 }

// PlainPrefix returns the length of the run of allowed ASCII characters that begins s.
func PlainPrefix(s string) int {
	rest := s
	for len(rest) >= 8 && plain[rest[0]]&plain[rest[1]]&plain[rest[2]]&plain[rest[3]]&
		plain[rest[4]]&plain[rest[5]]&plain[rest[6]]&plain[rest[7]] != 0 {
		rest = rest[8:]
	}
	i := len(s) - len(rest)
	for i < len(s) && plain[s[i]] != 0 {
		i++
	}
	return i
}

// IndexInvalid returns the offset of the first byte that an IRI cannot hold, or -1.
func IndexInvalid(s string) int {
	for i := 0; ; {
		if i += PlainPrefix(s[i:]); i == len(s) {
			return -1
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 {
			return i
		}
		i += size
	}
}

// IsAbsolute reports whether s begins with a scheme.
func IsAbsolute(s string) bool { return schemeEnd(s) > 0 }

// schemeEnd returns the offset that follows the scheme's colon, or 0.
func schemeEnd(s string) int {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i > 0 && ('0' <= c && c <= '9' || c == '+' || c == '-' || c == '.'):
		case i > 0 && c == ':':
			return i + 1
		default:
			return 0
		}
	}
	return 0
}

// parts holds each component with its delimiter, so that absent and empty differ.
type parts struct{ scheme, authority, path, query, fragment string }

func split(s string) (p parts) {
	if i := strings.IndexByte(s, '#'); i >= 0 {
		s, p.fragment = s[:i], s[i:]
	}
	if i := strings.IndexByte(s, '?'); i >= 0 {
		s, p.query = s[:i], s[i:]
	}
	n := schemeEnd(s)
	p.scheme, p.path = s[:n], s[n:]
	if rest, ok := strings.CutPrefix(p.path, "//"); ok {
		host, _, _ := strings.Cut(rest, "/")
		p.authority, p.path = p.path[:2+len(host)], rest[len(host):]
	}
	return p
}

// Resolve returns the IRI that ref names in a document at base. An absolute
// ref comes back as it is. It reports false if ref needs a base and base is
// not absolute.
func Resolve(base, ref string) (string, bool) {
	if IsAbsolute(ref) {
		return ref, true
	}
	if !IsAbsolute(base) {
		return ref, false
	}
	b, r := split(base), split(ref)
	switch {
	case r.authority != "":
		b.authority, b.path, b.query = r.authority, removeDots(r.path), r.query
	case r.path == "":
		if r.query != "" {
			b.query = r.query
		}
	case r.path[0] == '/':
		b.path, b.query = removeDots(r.path), r.query
	case b.authority != "" && b.path == "":
		b.path, b.query = removeDots("/"+r.path), r.query
	default:
		b.path, b.query = removeDots(b.path[:strings.LastIndexByte(b.path, '/')+1]+r.path), r.query
	}
	return b.scheme + b.authority + b.path + b.query + r.fragment, true
}

// removeDots interprets the "." and ".." segments of a path.
func removeDots(path string) string {
	if !strings.HasPrefix(path, ".") && !strings.Contains(path, "/.") {
		return path
	}
	rest, rooted := strings.CutPrefix(path, "/")
	segments := strings.Split(rest, "/")
	var kept []string
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 0 {
			kept, rooted = kept[:len(kept)-1], rooted || len(kept) == 1
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	if rooted {
		return "/" + strings.Join(kept, "/")
	}
	return strings.Join(kept, "/")
}

// FromPath returns the file: IRI of a path.
func FromPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
	return (&url.URL{Scheme: "file", Path: slashed}).String(), nil
}
