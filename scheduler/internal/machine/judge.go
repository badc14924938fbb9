package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// holdoutHint stands in for the hint of a judge who has seen the holdout fail, and might give it away.
const holdoutHint = "A check that you cannot see fails. Meet the goal in general, not only for the visible tests."

// verifiable reports whether something other than a judge can say that the goal is met.
func (m *machine) verifiable() bool { return m.hasCheck() || m.l.MetricTarget != nil }

// candidate reports whether nothing but a judge stands between the iteration and completion.
func (m *machine) candidate() bool {
	l, it := m.l, m.it
	switch {
	case !m.lastLeg(), it.Check != nil && !it.Check.Green, it.Holdout != nil && !it.Holdout.Green:
		return false
	case l.MetricTarget != nil:
		return m.onTarget()
	case l.MetricCmd != "" && l.Worker != "":
		return l.Tree != l.Base
	}
	return true
}

// onTarget reports whether the metric of the loop's tree has reached metric_target.
func (m *machine) onTarget() bool {
	l := m.l
	return l.MetricTarget != nil && l.Metric != nil && !l.MetricGoal.Better(*l.MetricTarget, *l.Metric)
}

// goodAlready reports whether the maker could not improve on a tree that is green
// and on target, and with which no judge or holdout has found fault.
func (m *machine) goodAlready() bool {
	l := m.l
	return m.it.Result == loop.NotImproved && m.onTarget() && m.lastLeg() && (l.Check == nil || l.Check.Green) &&
		l.BestScore == nil && l.Hint == ""
}

// judging reports whether the loop is judged at all. One that only a judge can end always is.
func (m *machine) judging() bool {
	l := m.l
	switch {
	case l.Judge == "" || !m.lastLeg():
		return false
	case !m.verifiable():
		return true
	case l.Checker == loop.CheckerOff:
		return false
	case l.CheckerMinCost == nil && l.CheckerMinPriority == nil:
		return true
	}
	return l.CheckerMinCost != nil && (l.UnmeteredCalls > 0 || l.Charged.Cmp(*l.CheckerMinCost) >= 0) ||
		l.CheckerMinPriority != nil && l.Priority >= *l.CheckerMinPriority
}

// binding reports whether completion needs the judge's approval.
func (m *machine) binding() bool {
	return m.judging() && (m.l.Checker == loop.CheckerEnforce || !m.verifiable())
}

func (m *machine) afterHoldout() {
	l, it := m.l, m.it
	mayComplete := m.candidate() && (m.verifiable() || it.Number >= l.MaxIters || it.Claim != nil && *it.Claim)
	due := m.judging() && (mayComplete || it.Number%l.JudgeEvery == 0)
	out, _ := m.exhausted(true)
	// A verdict that could complete the loop is worth stopping for; any other is skipped when it cannot be had.
	if due && (out == "" && l.Fault == "" || m.candidate() && m.binding()) {
		m.then(loop.StageJudge)
		return
	}
	m.assess()
}

func (m *machine) judged(e Called) {
	l, it := m.l, m.it
	l.JudgeCalls++
	it.Refusals = union(it.Refusals, m.Finished.Refusals...)
	answer, ok := read(m, e, worker.Reply.Verdict)
	if !ok {
		it.Error = m.Finished.Error
		if m.binding() {
			m.proceed() // the judge is asked again, not the maker
			return
		}
		l.Errors, l.Fault = 0, ""
		m.assess()
		return
	}
	v := loop.Verdict{
		Iteration: it.Number, Done: answer.Done, Reason: string(answer.Reason), Score: answer.Score,
		Hint: Clip(answer.NextActionHint, maxSentence), Approved: answer.Done && answer.Score >= l.JudgeThreshold,
		Judge: *m.Finished.Agent,
	}
	if it.Claim != nil {
		v.Disagrees = new(*it.Claim != v.Approved)
	} else if it.Check != nil {
		v.Disagrees = new(it.Check.Green != v.Approved)
	}
	it.Verdict, l.Hint = &v, v.Hint
	m.assess()
}

// assess says whether the kept iteration met the goal, and whether it made progress.
func (m *machine) assess() {
	l, it := m.l, m.it
	if it.Holdout != nil && !it.Holdout.Green {
		l.Hint = holdoutHint
	}
	switch {
	case !m.candidate():
	case m.binding():
		it.Achieved = it.Verdict != nil && it.Verdict.Approved
	default:
		// A check that was green from the start says nothing of work that is cut short or still planned.
		unfinished := it.Result == loop.Discarded || !l.BaselineRed && (l.PlanAt+1 < len(l.Plan) || it.TimedOut && l.Tree == l.Base)
		it.Achieved = m.verifiable() && !unfinished
	}
	it.Progress = m.progressed() || it.Progress || it.Achieved
	m.then(loop.StageLearn)
}

// mayMerge needs a branch that is gated and green on the check as it was given, and a high score from a worker that had no hand in it.
func (m *machine) mayMerge() bool {
	l, v := m.l, m.it.Verdict
	return m.w.MergeAt != nil && l.Autonomy == loop.Branch && l.Tree != l.Base && m.it.Outcome.Passed() && len(l.CheckEdits) == 0 &&
		v != nil && v.Approved && v.Score >= *m.w.MergeAt &&
		!slices.Contains([]string{l.Worker, l.CheapWorker, l.FrontierWorker}, l.Judge)
}

func (m *machine) complete(note string) {
	l, v := m.l, m.it.Verdict
	l.Unjudged, l.Unchanged = v == nil, l.Tree == l.Base
	var said []string
	switch {
	case v == nil:
		said = append(said, "the check is green; unjudged")
	case !v.Approved:
		said = append(said, "the check is green; the advisory judge did not approve")
	case m.verifiable():
		said = append(said, "the check is green and the judge approved")
	default:
		said = append(said, "the judge approved")
	}
	if l.Unchanged {
		said = append(said, "nothing was changed")
	}
	if l.Unchanged && l.BaselineRed {
		said = append(said, "the same files were red at first, so the check is flaky or rests on something that git does not track")
	}
	if len(l.CheckEdits) > 0 {
		said = append(said, "the check itself was edited: "+join(l.CheckEdits))
	}
	if note = cmp.Or(note, m.idleDetail()); note != "" {
		said = append(said, note)
	}
	m.stand(loop.Completed, loop.ReasonGoalMet, strings.Join(said, "; "))
}
