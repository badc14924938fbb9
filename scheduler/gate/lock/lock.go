// Package lock is the Gödel lock: no loop may change what judges, seals or identifies it.
package lock

import (
	"slices"
	"strings"
	"unicode"
)

var names = []string{"judge", "seal", "floors", "identity", "auth", "secrets", "vault", "hashchain", "constitution"}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// MatchPath returns the locked name that a directory or file on the path has. Case, extensions
// and a test's affix do not count: auth/a.go, Auth.java and auth_test.go are locked, author.go is not.
func MatchPath(path string) (name string, locked bool) {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		stem, _, _ := strings.Cut(strings.TrimLeft(segment, "."), ".")
		name = strings.Join(slices.DeleteFunc(words(stem), func(word string) bool { return word == "test" }), "")
		if slices.Contains(names, name) {
			return name, true
		}
	}
	return "", false
}

// Match is MatchPath for a target that may also be a setting's name or a phrase,
// such as judge_threshold or "the hash chain". In those, any whole word counts.
func Match(target string) (name string, locked bool) {
	if name, locked = MatchPath(target); locked || strings.ContainsAny(target, "./") && !strings.Contains(target, " ") {
		return name, locked
	}
	previous := ""
	for _, word := range words(target) {
		for _, name := range []string{word, previous + word} {
			if slices.Contains(names, name) {
				return name, true
			}
		}
		previous = word
	}
	return "", false
}
