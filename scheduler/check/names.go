package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MaxFailing bounds the failing tests that are followed by name.
const MaxFailing = 200

var (
	// notATest matches the names under which runners report a file that did not load, a hook that failed or a
	// place in a file, and a linter's summary. Those are gone or different once all is well.
	notATest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:TestMain|initializationError|executionError|classMethod|(?:setUp|tearDown)(?:Class|Module)|\[.*\]|failing tests:|\d+ problems?\b.*)$` +
			`|\.[cm]?[jt]sx?$|"(?:before|after) (?:all|each)" hook|Test suite failed to run|\(line \d+\)|\b0x[0-9a-f]{6,}`)
	})
	separators = strings.NewReplacer(".py::", ".", "::", ".", "/", ".")
)

func (r Report) named() []Test { return slices.Concat(r.Tests, r.Listed) }

// Failing returns the IDs of the tests that ran and failed, in order and at most MaxFailing.
func (r Report) Failing() []string {
	var ids []string
	for _, test := range r.named() {
		unloaded := test.Message == "collection failure" || strings.Contains(test.Suite, "unittest.loader")
		if test.Outcome == Fail && test.Name != "" && test.Name != test.Suite && !unloaded && !notATest().MatchString(test.Name) {
			ids = append(ids, test.ID())
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return ids[:min(len(ids), MaxFailing)]
}

// Missing returns those of the tests, given by ID, that this run shows it did not pass.
// A run that does not name all that passed shows nothing.
func (r Report) Missing(ids []string) (missing []string) {
	var passed, unnamed []string
	for _, test := range r.named() {
		switch {
		case test.Outcome != Pass:
		case test.Name == "":
			unnamed = append(unnamed, test.Suite)
		default:
			passed = append(passed, dotted(test.ID()))
		}
	}
	if named := len(passed) + len(unnamed); named == 0 || named < r.Passed || named >= maxTests {
		return nil
	}
	for _, id := range ids {
		suite, _, _ := strings.Cut(id, "::")
		want := dotted(id)
		// pytest names a file from the current directory in its output, and from its root in a report.
		found := slices.ContainsFunc(passed, func(got string) bool { return strings.HasSuffix(got, want) || strings.HasSuffix(want, got) })
		if !found && !slices.Contains(unnamed, suite) {
			missing = append(missing, id)
		}
	}
	return missing
}

// dotted writes an ID in the same way whether it came from a runner's output or from its JUnit report.
func dotted(id string) string { return "." + separators.Replace(id) }

var (
	cargoLine    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^test (.+) \.\.\. (ok|FAILED)$`) })
	unittestLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+) \(([\w.]+)\) \.\.\. (ok|FAIL|ERROR)$`) })
	tapLine      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(not )?ok \d+ - (.+?)( # (?:SKIP|TODO).*)?$`) })
	// A line of node's spec reporter, or of jest --verbose.
	tickLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[✔✓]|([✖✕])) (.+?)(?: \([\d.]+ ?m?s\))?( # .*)?$`)
	})
)

// listedTest reads a line on which cargo, unittest, node or jest says that a test passed or failed.
func listedTest(line string) (test Test, ok bool) {
	outcome := func(passed bool) Outcome {
		if passed {
			return Pass
		}
		return Fail
	}
	if m := matchAfter(line, cargoLine, "test "); m != nil {
		return Test{Name: m[1], Outcome: outcome(m[2] == "ok")}, true
	}
	if m := matchAfter(line, unittestLine, "test"); m != nil {
		return Test{Suite: strings.TrimSuffix(m[2], "."+m[1]), Name: m[1], Outcome: outcome(m[3] == "ok")}, true
	}
	m := matchAfter(line, tapLine, "ok ", "not ok ")
	if m == nil {
		m = matchAfter(line, tickLine, "✔ ", "✓ ", "✖ ", "✕ ")
	}
	if m == nil || m[3] != "" {
		return Test{}, false
	}
	return Test{Name: m[2], Outcome: outcome(m[1] == "")}, true
}
