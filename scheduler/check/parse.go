package check

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
)

const (
	maxLine    = 64 << 10
	maxMessage = 600
	maxTests   = 100_000 // of each of failed and other; the counts go on
	maxXML     = 64 << 20
)

// tally collects one runner's tests.
type tally struct {
	Report
	failedKept int
}

// list names a test without counting it.
func (t *tally) list(test Test) {
	test.Message = lines.Cut(strings.TrimSpace(test.Message), maxMessage)
	switch {
	case test.Outcome == Fail && t.failedKept < maxTests:
		t.failedKept++
	case len(t.Tests)-t.failedKept >= maxTests || test.Outcome == Fail:
		return
	}
	t.Tests = append(t.Tests, test)
}

func (t *tally) count(outcome Outcome, n int) {
	switch outcome {
	case Pass:
		t.Passed += n
	case Fail:
		t.Failed += n
	case Skip:
		t.Skipped += n
	}
}

func (t *tally) add(test Test) {
	t.list(test)
	t.count(test.Outcome, 1)
}

// Parser reads a run's output as it is written, holding little of it.
type Parser struct {
	lines  *lines.Writer
	goTest goTest
	pytest pytest
	other  summaries
	xml    strings.Builder // from the start of a JUnit document
}

// NewParser returns a Parser for one run.
func NewParser() *Parser {
	p := &Parser{}
	p.lines = lines.NewWriter(maxXML, p.read)
	return p
}

func (p *Parser) Write(output []byte) (int, error) { return p.lines.Write(output) }

func (p *Parser) read(raw []byte) {
	line := lines.Plain(string(raw[:min(len(raw), maxLine)]))
	trimmed := strings.TrimSpace(line)
	opensXML := strings.HasPrefix(trimmed, "<testsuite") || strings.HasPrefix(trimmed, "<?xml") && strings.Contains(line, "<testsuite")
	if (opensXML || p.xml.Len() > 0) && p.xml.Len() < maxXML {
		p.xml.Write(raw)
		p.xml.WriteByte('\n')
	}
	p.goTest.read(line)
	p.pytest.read(line)
	p.other.read(trimmed)
}

// Report ends the parse. If several runners ran, it holds the tests of all, and names the first.
func (p *Parser) Report() Report {
	_ = p.lines.Close()
	if p.other.Runner == "" { // then they were some other program's ticks
		p.other.Listed = nil
	}
	report := p.goTest.finish().Join(p.pytest.finish()).Join(p.other.Report)
	if report.Runner == "" && p.xml.Len() > 0 {
		// Other output may follow the document, so a syntax error is no reason to drop what was read.
		report, _ = ParseJUnit(strings.NewReader(p.xml.String()))
	}
	return report
}

// Parse reads the whole output of a run.
func Parse(output io.Reader) (Report, error) {
	p := NewParser()
	_, err := io.Copy(p, output)
	return p.Report(), err
}

// Join returns the report of both runs.
func (r Report) Join(other Report) Report {
	return Report{
		Runner: cmp.Or(r.Runner, other.Runner), Tests: slices.Concat(r.Tests, other.Tests), Listed: slices.Concat(r.Listed, other.Listed),
		Passed: r.Passed + other.Passed, Failed: r.Failed + other.Failed, Skipped: r.Skipped + other.Skipped,
		Errors: r.Errors + other.Errors,
	}
}

// Limit returns the report with at most n tests named, the failures first. The counts stay.
func (r Report) Limit(n int) Report {
	if len(r.Tests) > n {
		failed := slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return t.Outcome != Fail })
		rest := slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return t.Outcome == Fail })
		r.Tests = append(failed, rest...)[:n]
	}
	return r
}
