// Package check reads what a test run printed: each test's outcome, whether the
// run is green, and failures under fingerprints that are the same from run to run.
package check

import "strings"

// Runner is a test runner whose output is understood.
type Runner string

// The known runners.
const (
	GoTest Runner = "go test"
	Pytest Runner = "pytest"
	JUnit  Runner = "junit"

	// Of these, only the closing counts and the names of tests are read.
	Cargo    Runner = "cargo test"
	Jest     Runner = "jest" // and vitest
	Node     Runner = "node --test"
	Unittest Runner = "unittest"
)

// Outcome is how one test ended.
type Outcome string

// The outcomes. An error in a test or its set-up is a Fail.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	Skip Outcome = "skip"
)

// Test is one run of one test. A test that ran twice appears twice.
type Test struct {
	Suite   string  `json:"suite,omitempty"` // the package, file or class
	Name    string  `json:"name,omitempty"`  // empty when the runner speaks only of the whole suite
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message,omitempty"` // why it failed, cut short
}

// ID names the test within its project.
func (t Test) ID() string {
	if t.Suite == "" || t.Name == "" {
		return t.Suite + t.Name
	}
	return t.Suite + "::" + t.Name
}

// Report is what a run's output says. With no Runner, it says nothing.
type Report struct {
	Runner Runner `json:"runner,omitempty"`
	Tests  []Test `json:"tests,omitempty"` // those that the output names; failures are kept first if there are too many
	// Listed holds the tests of runners that are counted by their summary. Only their names and outcomes are known.
	Listed []Test `json:"-"`

	// The counts follow the runner's summary, so they include tests that it did not name.
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Errors is the part of Failed that pytest met outside a test's body, perhaps after counting that test.
	Errors int `json:"errors,omitempty"`
}

// MaxNamed bounds the tests that a report names once it is passed on.
const MaxNamed = 2000

// Extent is how much a run covered, passing or not, in a unit that is the same whether it is red or green: packages
// for go test, which names no passing test unasked, and otherwise tests. Where failures can outnumber tests, it errs low.
func (r Report) Extent() (n int, unit string) {
	packages, failed := map[string]bool{}, map[string]bool{}
	for _, test := range r.Tests {
		ran := test.Outcome == Fail && test.Name != "" // with no name, the suite did not load
		if ran {
			failed[test.ID()] = true
		}
		if (ran || test.Outcome == Pass) && !strings.HasSuffix(test.Suite, ".py") {
			packages[test.Suite] = true
		}
	}
	switch {
	case r.Runner == "", r.Runner == GoTest && len(r.Tests) >= MaxNamed:
		return 0, ""
	case r.Runner == GoTest:
		return len(packages), "packages"
	case r.Runner == Pytest:
		return r.Passed + min(len(failed), r.Failed-r.Errors), "tests"
	}
	return r.Passed + min(r.Failed, 1), "tests"
}

// Failure is one distinct thing that went wrong in a run.
type Failure struct {
	Fingerprint string `json:"fingerprint"`    // hex; ignores paths, times, addresses and line numbers
	Summary     string `json:"summary"`        // one readable line
	Test        string `json:"test,omitempty"` // the ID of the first test that failed this way
	Count       int    `json:"count"`          // how many tests failed this way
}
