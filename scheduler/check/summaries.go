package check

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
)

var (
	cargoSummary    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^test result: \w+\. (\d+ passed.*)`) })
	jestSummary     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Tests:? +(.*(?:\d+ total|\(\d+\)))$`) })
	nodeSummary     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[#ℹ] (pass|fail|cancelled|skipped) (\d+)$`) })
	unittestRan     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Ran (\d+) tests? in [\d.]+s$`) })
	unittestOutcome = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[( ](failures|errors|skipped)=(\d+)`) })
)

// summaries reads the closing counts of the runners whose failures are not read one by one.
type summaries struct {
	tally
	unittests int // the number that ran, until the line that says how
}

func (s *summaries) read(line string) {
	if test, ok := listedTest(line); ok && len(s.Listed) < maxTests {
		test.Name = lines.Cut(test.Name, maxMessage)
		s.Listed = append(s.Listed, test)
	}
	if m := matchAfter(line, cargoSummary, "test result: "); m != nil {
		s.Runner = cmp.Or(s.Runner, Cargo)
		s.countAll(m[1])
	} else if m := matchAfter(line, jestSummary, "Tests"); m != nil {
		s.Runner = cmp.Or(s.Runner, Jest)
		s.countAll(m[1])
	} else if m := matchAfter(line, nodeSummary, "# ", "ℹ "); m != nil {
		s.Runner = cmp.Or(s.Runner, Node)
		s.countAll(m[2] + " " + m[1])
	} else if m := matchAfter(line, unittestRan, "Ran "); m != nil {
		s.Runner = cmp.Or(s.Runner, Unittest)
		s.unittests, _ = strconv.Atoi(m[1])
	} else if strings.HasPrefix(line, "No tests found, exiting") || strings.HasPrefix(line, "No test files found, exiting") {
		s.Runner = cmp.Or(s.Runner, Jest)
	} else if s.unittests > 0 && (strings.HasPrefix(line, "OK") || strings.HasPrefix(line, "FAILED")) {
		for _, m := range unittestOutcome().FindAllStringSubmatch(strings.Replace(line, "expected failures", "skipped", 1), -1) {
			n, _ := strconv.Atoi(m[2])
			s.count(cmp.Or(outcomeOf(m[1]), Fail), n)
			s.unittests -= n
		}
		s.count(Pass, max(s.unittests, 0))
		s.unittests = 0
	}
}
