package machine

import (
	"fmt"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Gated reports the gate's answer on the iteration's whole change.
type Gated struct {
	Result step.GateResult
	Diff   step.Diff
}

func (e Gated) apply(m *machine) {
	m.finish().Host = e.Result.Host
	m.recordGate(e.Result, e.Diff)
	if e.Result.Merge {
		m.afterGate()
		return
	}
	m.repair()
}

func (m *machine) afterGate() {
	if m.hasCheck() {
		m.then(loop.StageValidate)
		return
	}
	m.it.Outcome = loop.NotAttempted
	m.afterCheck()
}

// Checked reports a run of the check, the metric or the holdout.
type Checked struct{ Result step.ValidateResult }

func (e Checked) apply(m *machine) {
	m.finish().Host = e.Result.Host
	l, it := m.l, m.it
	switch l.Stage {
	case loop.StageBaseline:
		l.Check = m.recordCheck(e.Result, l.ID.Term(), l.Tree)
		if l.BaselineRed = !l.Check.Green; l.BaselineRed {
			l.Fewest = new(l.Check.Count())
		}
		if e.Result.Report.Failed > 0 && !l.AllowTestRemoval && m.lastLeg() {
			l.Extent, l.ExtentUnit = e.Result.Report.Extent()
			l.Failing = e.Result.Failing
		}
		m.afterBaseline()
	case loop.StageMeasure:
		m.measured(e.Result)
	case loop.StageHoldout:
		it.Holdout = checkOf(e.Result)
		it.Holdout.Failures, it.Holdout.Leading = nil, "" // they would reach makers through memory
		m.afterHoldout()
	default:
		m.validated(m.unlessShrunk(e.Result))
	}
}

// unlessShrunk turns red a green run that covers less than the failing baseline did. The gate
// sees a test that is deleted or skipped, but not one that a setting keeps the runner from finding.
func (m *machine) unlessShrunk(result step.ValidateResult) step.ValidateResult {
	extent, unit := result.Report.Extent()
	switch l := m.l; {
	case !result.Green || m.it.To == l.Base:
		return result
	case len(result.Missing) > 0:
		result.Summary = fmt.Sprintf("tests that failed at first no longer run: %s; make them run and pass under the same names", join(result.Missing))
	case unit == l.ExtentUnit && extent < l.Extent:
		result.Summary = fmt.Sprintf("only %d of the %d %s that ran at first still run; make the rest run and pass", extent, l.Extent, unit)
	default:
		return result
	}
	result.Green, result.Summary = false, result.Summary+" (the loop does not have allow_test_removal)"
	result.Failures = []check.Failure{{Fingerprint: record.Hash("shrunk", m.l.Workspace), Summary: result.Summary, Count: 1}}
	return result
}

func (m *machine) validated(result step.ValidateResult) {
	it := m.it
	run := m.recordCheck(result, it.ID, it.To)
	it.Resolved = m.resolvedBy(run)
	it.Check, it.Failures = run, run.Failures
	switch {
	case !run.Green:
		m.repair()
		return
	case it.Calls > 1:
		it.Outcome = loop.PassedRepaired
	default:
		it.Outcome = loop.PassedClean
	}
	m.afterCheck()
}

// repair sends blockers or failures back to the maker, or else names why it cannot.
func (m *machine) repair() {
	l, it := m.l, m.it
	if l.Worker != "" && l.Fault == "" && it.Result != loop.Discarded {
		if it.Exit = m.exit(); it.Exit == "" {
			m.then(loop.StageAct)
			return
		}
	}
	if it.Blocked() {
		it.Result, it.Outcome = loop.GateRefused, loop.NotAttempted
		it.Check, it.Failures, it.Resolved = nil, nil, nil
		m.then(loop.StageLearn)
		return
	}
	it.Outcome = loop.OutOfRounds
	m.afterCheck()
}

// exit returns "" if there may be another repair. The maker's calls share the
// iteration's time, and a repair is not begun with less than an equal slice of it.
func (m *machine) exit() loop.Exit {
	l, left := m.l, m.makerTimeLeft()
	out, _ := m.exhausted(true)
	switch {
	case m.it.TimedOut:
		return loop.ExitBudget
	case m.it.Calls > l.MaxRounds:
		return loop.ExitRounds
	case left <= 0 || out != "":
		return loop.ExitBudget
	case left < seconds(l.TimeoutS)/time.Duration(1+l.MaxRounds):
		return loop.ExitStarved
	}
	return ""
}

func (m *machine) makerTimeLeft() time.Duration {
	return max(0, seconds(m.l.TimeoutS)-time.Duration(m.it.MakerMS)*time.Millisecond)
}

func (m *machine) afterCheck() {
	if m.l.MetricCmd != "" && (m.it.To != m.it.From || m.l.Worker == "") {
		m.then(loop.StageMeasure)
		return
	}
	m.keep()
}

// measured keeps a change only if the number improved, and not at the price of a green check.
func (m *machine) measured(result step.ValidateResult) {
	l, it := m.l, m.it
	var value *float64
	if result.Green {
		value = result.Metric
	} else {
		m.Finished.Error = result.Summary
	}
	if !it.Open() {
		if l.Metric = value; l.Iters == 0 {
			m.then(loop.StageAct)
			return
		}
		m.begin(m.Finished.Started, l.Tree)
		it.Metric = value
		m.afterGate()
		return
	}
	it.Metric = value
	better := value != nil && (l.Metric == nil || l.MetricGoal.Better(*value, *l.Metric))
	broke := it.Check != nil && !it.Check.Green && l.Check != nil && l.Check.Green
	if l.Worker != "" && (!better || broke) {
		it.Result, it.Resolved = loop.NotImproved, nil
		m.then(loop.StageLearn)
		return
	}
	l.Metric, it.Progress = value, better
	m.keep()
}

// keep makes the iteration's tree the loop's.
func (m *machine) keep() {
	l, it := m.l, m.it
	l.Tree = it.To
	for _, file := range it.Changed {
		if file.Within != nil && len(l.CheckEdits) < maxListed {
			l.CheckEdits = union(l.CheckEdits, file.Path)
		}
	}
	if it.Result == "" {
		it.Result = loop.Kept
		if it.To == it.From {
			it.Result = loop.NoChange
		}
	}
	if l.HoldoutCmd != "" && m.candidate() {
		m.then(loop.StageHoldout)
		return
	}
	m.afterHoldout()
}
