package check

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	pytestSummary = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:=+ )?(no tests ran|\d+ (?:subtests )?[a-z]+(?:, \d+ (?:subtests )?[a-z]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	})
	// A line of -v, and one of the short summary or of xdist.
	pytestNameFirst = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\S+\.py)::(.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: |$)`)
	})
	pytestOutcomeFirst = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\[gw\d+\] (?:\[ *\d+%\] )?)?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) (\S+\.py)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - (.*))? *$`)
	})
	pytestHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^_+ (?:ERROR (?:collecting|at \w+ of) )?(.+?) _+$`)
	})
	counted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+) ([a-z]+)`) })
)

// outcomeOf maps the words that runners use. Any other word gives "".
func outcomeOf(word string) Outcome {
	switch strings.ToLower(word) {
	case "pass", "passed", "xpass", "xpassed":
		return Pass
	case "fail", "failed", "error", "errors", "cancelled":
		return Fail
	case "skipped", "xfail", "xfailed", "ignored", "todo":
		return Skip
	}
	return ""
}

// countAll counts a summary such as "2 failed, 3 passed".
func (t *tally) countAll(summary string) {
	for _, match := range counted().FindAllStringSubmatch(summary, -1) {
		n, _ := strconv.Atoi(match[1])
		t.count(outcomeOf(match[2]), n)
		if strings.HasPrefix(match[2], "error") {
			t.Errors += n
		}
	}
}

// pytest reads pytest's output. One run can name a test twice, so tests wait for the run's summary.
type pytest struct {
	tally
	pending []Test
	index   map[string]int    // into pending, by ID
	errors  map[string]string // the first "E" line of each section, by its heading
	heading string
}

func (p *pytest) read(line string) {
	if p.index == nil {
		p.index, p.errors = map[string]int{}, map[string]string{}
	}
	if match := matchAfter(line, pytestHeading, "_"); match != nil && strings.Trim(match[1], "_ ") != "" {
		p.heading = match[1]
		return
	}
	switch {
	case strings.HasPrefix(line, "E  ") && p.heading != "" && len(p.errors) < maxTests:
		p.errors[p.heading], p.heading = strings.TrimSpace(line[1:]), ""
	case strings.Contains(line, ".py"):
		if m := pytestOutcomeFirst().FindStringSubmatch(line); m != nil {
			p.note(Test{Suite: m[2], Name: m[3], Outcome: outcomeOf(m[1]), Message: m[4]})
		} else if m := pytestNameFirst().FindStringSubmatch(line); m != nil {
			p.note(Test{Suite: m[1], Name: m[2], Outcome: outcomeOf(m[3])})
		}
	case strings.Contains(line, " in "):
		m := pytestSummary().FindStringSubmatch(line)
		if m == nil {
			return
		}
		var run tally
		if run.countAll(m[1]); run.Passed+run.Failed+run.Skipped > 0 || m[1] == "no tests ran" || strings.Contains(m[1], "deselected") || strings.Contains(m[1], "warning") && line[0] == '=' {
			p.countAll(m[1])
			p.endRun(p.list)
		}
	}
}

func (p *pytest) note(test Test) {
	i, seen := p.index[test.ID()]
	switch {
	case seen && test.Outcome == Fail:
		p.pending[i] = test
	case !seen && (len(p.pending) < maxTests || test.Outcome == Fail):
		p.index[test.ID()] = len(p.pending)
		p.pending = append(p.pending, test)
	}
}

func (p *pytest) endRun(keep func(Test)) {
	p.Runner = Pytest
	for _, test := range p.pending {
		// The short summary cuts a message to the terminal's width; the section has all of it.
		section := cmp.Or(strings.ReplaceAll(test.Name, "::", "."), test.Suite)
		if test.Outcome == Fail {
			test.Message = cmp.Or(p.errors[section], test.Message)
		} else {
			test.Message = ""
		}
		keep(test)
	}
	p.pending, p.index = nil, nil
}

// finish counts the tests of a run that stopped before its summary.
func (p *pytest) finish() Report {
	if len(p.pending) > 0 {
		p.endRun(p.add)
	}
	return p.Report
}
