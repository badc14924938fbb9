package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
)

const maxSummary = 300

// incidental matches, in the order that they are applied, the parts of a message that differ between runs of one failure.
var incidental = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, pattern := range []string{
		`\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`,
		`(?i)\b0x[0-9a-f]{4,}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32,}\b`,
		`(?:\b\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:]+\]|\blocalhost)(?::\d+)?`,
		`[\w./\\@+~-]*\.[A-Za-z]\w*(?::\d+(?::\d+)?|\(\d+,\d+\))`, // a place in a file
		`(?:^|[\s"'(=\[])(?:[A-Z]:\\|~?/|\.\.?/)[\w.@+~-]+(?:[/\\][\w.@+~-]*)*`,
		`\b(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|seconds?)\b`,
		`(?i)\b(?:line|column|pid|port|goroutine)[ :=]+\d+`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// Fingerprint identifies a failure by its message, leaving out paths, times, addresses and line numbers.
func Fingerprint(message string) string {
	for _, pattern := range incidental() {
		message = pattern.ReplaceAllString(message, " _")
	}
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(message), " ")))
	return hex.EncodeToString(sum[:8])
}

func oneLine(text string) string {
	return lines.Cut(strings.Join(strings.Fields(text), " "), maxSummary)
}

// Failures groups the failed tests by fingerprint, the most widespread first. Tests that fail
// with the same message share a failure; one that gives no message is known by its name.
func (r Report) Failures() []Failure {
	explained := map[string]bool{} // parents of failed subtests
	for _, test := range r.Tests {
		for i, id := 0, test.ID(); test.Outcome == Fail && i < len(id); i++ {
			if id[i] == '/' && i > len(test.Suite) {
				explained[id[:i]] = true
			}
		}
	}
	var failures []Failure
	index := map[string]int{}
	for _, test := range r.Tests {
		if test.Outcome != Fail || test.Message == "" && explained[test.ID()] {
			continue
		}
		fingerprint := Fingerprint(cmp.Or(test.Message, test.ID()))
		if _, seen := index[fingerprint]; !seen {
			index[fingerprint] = len(failures)
			summary := oneLine(cmp.Or(test.Name, test.Suite) + ": " + cmp.Or(test.Message, "failed"))
			failures = append(failures, Failure{Fingerprint: fingerprint, Summary: summary, Test: test.ID()})
		}
		failures[index[fingerprint]].Count++
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return b.Count - a.Count })
	return failures
}

var (
	complaint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)error\b|\b(?:fail(?:ed|ure)?|fatal|panic(?:ked)?|exception|not ok|not found|refused|denied|cannot|missing)\b`)
	})
	// Lines that wrap or count a failure say nothing of its cause.
	bystander = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|[>$+] |ok |[#ℹ] |✔ |raise |throw |at |File "|test .* \.\.\. ok)|\b0 (?:errors?|fail)`)
	})
)

// FailureOf describes a red run that names no failed test, by the first line of its output that
// complains, or else by its last line. A silent run is known by the description given.
func FailureOf(output, description string) Failure {
	var last string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line == "" || bystander().MatchString(line) {
			continue
		}
		if last = line; complaint().MatchString(line) {
			break
		}
	}
	message := lines.Cut(cmp.Or(last, description), maxMessage)
	return Failure{Fingerprint: Fingerprint(message), Summary: oneLine(message), Count: 1}
}
