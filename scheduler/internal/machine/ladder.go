package machine

import (
	"fmt"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// ladder is what is tried after each failure in a row. Rung 0 is the first attempt.
var ladder = [...]loop.Strategy{"", loop.Refine, loop.Refine, loop.Pivot, loop.Pivot, loop.Search, loop.Pivot, loop.Pivot}

// maxDeadEnds bounds those that the loop's own record links to; its iterations keep the rest.
const maxDeadEnds = len(ladder)

// Strategy returns the kind of rung that the loop is on.
func (s State) Strategy() loop.Strategy { return ladder[min(s.Loop.Rung, len(ladder)-1)] }

// stands reports whether the iteration's tree became the loop's.
func (m *machine) stands() bool {
	return m.it.Result != loop.GateRefused && m.it.Result != loop.NotImproved
}

// progressed moves the marks that a kept iteration beat, and reports whether it
// made verified progress. A mark is the best so far, so going back and forth earns nothing.
func (m *machine) progressed() bool {
	l, it := m.l, m.it
	progress := false
	if run := it.Check; run != nil && (l.Fewest == nil && !run.Green || l.Fewest != nil && run.Count() < *l.Fewest) {
		progress, l.Fewest = l.Fewest != nil, new(run.Count())
	}
	if v := it.Verdict; v != nil && (l.BestScore == nil || v.Score > *l.BestScore) {
		progress, l.BestScore = progress || l.BestScore != nil, new(v.Score)
	}
	worse := it.Check != nil && l.Check != nil && it.Check.Count() > l.Check.Count()
	return progress || m.PlanStep() != nil && it.Result == loop.Kept && !worse || m.skillDone()
}

// skillDone reports whether the iteration finished a skill that is not its workflow's last.
func (m *machine) skillDone() bool {
	return !m.lastLeg() && m.stands() && m.it.Result != loop.Discarded && (m.it.Check == nil || m.it.Check.Green)
}

// climb prepares the next iteration, after one that did not meet the goal.
func (m *machine) climb() {
	l, it := m.l, m.it
	ending := m.ending()
	stalled := ending == l.Ending
	l.Ending = ending
	if m.stands() && m.PlanStep() != nil {
		l.PlanAt++
	}
	if m.skillDone() {
		l.SkillAt, l.Check, l.Fewest = l.SkillAt+1, nil, nil
	}
	switch {
	case it.Result == loop.Discarded:
		l.Spent = loop.ReasonCeiling
		return
	case it.Progress:
		l.Rung = 0
		return
	case it.Result == loop.Kept && it.Check == nil && it.Verdict == nil:
		return // nothing has looked at it yet
	}
	m.recordDeadEnd()
	switch {
	case !stalled:
		m.mount(l.Rung+1, loop.ReasonHandoff)
	case m.mayPlan():
		l.Plan, l.PlanAt = nil, 0
	default:
		l.Plan, l.PlanAt = nil, 0
		next := max(l.Rung, 1)
		for kind := ladder[next]; next < len(ladder) && ladder[next] == kind; {
			next++
		}
		m.mount(next, loop.ReasonStalled)
	}
}

// mount moves to a rung, or past the top gives up for a reason.
func (m *machine) mount(rung int, reason loop.Reason) {
	if rung >= len(ladder) {
		m.l.Spent = reason
		return
	}
	m.l.Rung, m.l.Searching = rung, ladder[rung] == loop.Search && m.l.Worker != ""
}

// ending fingerprints the tree that the iteration made, and how it failed.
func (m *machine) ending() string {
	parts := []string{m.it.To}
	for _, failure := range sortedByID(m.it.Failures) {
		parts = append(parts, string(failure.ID))
	}
	return record.Hash(parts...)
}

func (m *machine) recordDeadEnd() {
	l, it := m.l, m.it
	if l.Worker == "" {
		return
	}
	tried := "changed nothing"
	if len(it.Changed) > 0 {
		var paths []string
		for _, file := range it.Changed {
			paths = append(paths, file.Path)
		}
		tried = "changed " + join(paths)
	}
	if it.Summary != "" {
		tried += fmt.Sprintf(" (%s)", it.Summary)
	}
	end := loop.DeadEnd{
		ID: ontology.IRI(it.ID.Value() + "/deadEnd"), Of: it.ID, Iteration: it.Number,
		Summary: tried + "; " + Line(Shortfall(*it), maxSummary),
	}
	l.DeadEnds = appended(l.DeadEnds[max(0, len(l.DeadEnds)-maxDeadEnds+1):], end)
}

// Shortfall says why an iteration did not meet the goal.
func Shortfall(it loop.Iteration) string {
	switch {
	case it.Result == loop.WorkerError:
		return "the worker failed: " + it.Error
	case len(it.Blockers()) > 0:
		return "the gate refused it: " + it.Blockers()[0].String()
	case it.Result == loop.NotImproved:
		return "the metric did not improve with the check intact"
	case it.Result == loop.Discarded:
		return "the ceiling refused its changes"
	case it.Check != nil && !it.Check.Green:
		return "the check still failed: " + strings.TrimSpace(it.Check.Leading)
	case it.Holdout != nil && !it.Holdout.Green:
		return "a hidden check failed"
	case it.Verdict != nil && !it.Verdict.Approved:
		return fmt.Sprintf("the judge said %s, scoring %.2f", it.Verdict.Reason, it.Verdict.Score)
	}
	return "the goal is not met yet"
}
