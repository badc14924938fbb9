package local_test

import (
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

func TestWhatIsGreen(t *testing.T) {
	t.Parallel()
	const failedReport = `<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>`
	l := start(t, gittest.Repository(t, files{"junit.xml": failedReport}), step.Propose)
	for _, c := range []struct {
		command, summary string
		green            bool
	}{
		{"true", "exited with code 0", true}, // the report is from an earlier run
		{"exit 3", "exited with code 3", false},
		{`printf 'ok  \tp\t0.1s\n?   \tq\t[no test files]\n'`, "1 passed, 0 failed, 0 skipped", true},
		{`printf 'ok  \tp\t0.1s\n'; exit 1`, "exited with code 1", false},
		{`printf '?   \tq\t[no test files]\n'`, "no tests ran: 0 passed, 0 failed, 0 skipped", false},
		{`printf 'ok  \tp\t0.1s [no tests to run]\n'`, "no tests ran: 0 passed, 0 failed, 0 skipped", false},
		{"echo '=== 2 skipped in 0.01s ==='", "no tests ran: 0 passed, 0 failed, 2 skipped", false},
		{"echo '1 failed, 2 passed in 0.01s'", "2 passed, 1 failed, 0 skipped, although the command exited with code 0", false},
		{"cp junit.xml out.xml", "0 passed, 1 failed, 0 skipped, although the command exited with code 0", false},
	} {
		result := l.validate(c.command)
		if result.Green != c.green || result.Summary != c.summary || c.green != (len(result.Failures) == 0) {
			t.Errorf("%s: %+v", c.command, result)
		}
	}
	timed := gittest.Must(l.Validate(t.Context(), step.ValidateRequest{Workspace: l.Workspace, Tree: l.tree, Command: "sleep 600", Timeout: 50 * time.Millisecond}))(t)
	if timed.Green || !timed.TimedOut || len(timed.Failures) != 1 {
		t.Errorf("a timeout: %+v", timed)
	}
	if a, b := l.validate("test -e a"), l.validate("test -e b"); a.Failures[0].Fingerprint == b.Failures[0].Fingerprint {
		t.Error("silent failures of different checks share a fingerprint")
	}
}

func TestMetric(t *testing.T) {
	t.Parallel()
	l := start(t, gittest.Repository(t, nil), step.Propose)
	for command, want := range map[string]*float64{
		"echo 42": new(42.0), "echo 'run 1: p99=-1.5e2ms'; echo 7 >&2": new(-150.0), "echo size: 1,234,567 bytes": new(1234567.0),
		"echo none": nil, "echo 5; false": nil, "echo 1e999": nil,
	} {
		result := gittest.Must(l.Validate(t.Context(), step.ValidateRequest{Workspace: l.Workspace, Tree: l.tree, Command: command, Metric: true}))(t)
		same(t, command, result.Metric, want)
		same(t, command, result.Green, want != nil)
	}
}
