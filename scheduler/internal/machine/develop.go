package machine

import (
	"cmp"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// opening returns the stage that the next iteration begins with. A loop with no
// worker takes a new snapshot each time, since only someone else can mend it.
func (m *machine) opening() loop.Stage {
	switch l := m.l; {
	case l.Worker == "":
		return loop.StagePrepare
	case m.goodAlready(): // an iteration with no maker puts that tree to the metric, the check and the judge
		return loop.StageMeasure
	case l.Searching:
		return loop.StageSearch
	case l.PlannerHorizon > 0 && l.PlanAt >= len(l.Plan) && m.mayPlan():
		return loop.StagePlan
	}
	return loop.StageAct
}

func (m *machine) mayPlan() bool { return m.l.PlannerHorizon > 0 && m.l.Plans <= m.l.MaxReplans }

// then goes on with a stage.
func (m *machine) then(stage loop.Stage) {
	m.l.Stage = stage
	m.proceed()
}

// minOwnTimeout keeps a short timeout, which is meant for workers and checks, from failing the engine's own steps.
const minOwnTimeout = 10 * time.Minute

// equip fills in what the effect's stage needs.
func (m *machine) equip(e *Effect) {
	l, it := m.l, m.it
	e.Tree = l.Tree
	if it.Open() {
		e.From, e.Tree = it.From, it.To
	}
	e.Cutoff, _ = m.cutoff()
	switch e.Stage {
	case loop.StagePrepare, loop.StageGate:
		e.Timeout = max(e.Timeout, minOwnTimeout)
	case loop.StageBaseline, loop.StageValidate:
		e.Command, e.Query = m.Check()
	case loop.StageMeasure:
		e.Command = l.MetricCmd
	case loop.StageHoldout:
		e.Command = l.HoldoutCmd
	case loop.StagePlan:
		m.reserve(e, l.Planner, worker.Planner)
	case loop.StageAct:
		if it.Open() {
			e.Timeout = m.makerTimeLeft()
		}
		m.reserve(e, m.Maker(), worker.Maker)
	case loop.StageJudge:
		m.reserve(e, l.Judge, worker.Judge)
	case loop.StageCheckpoint:
		e.Revert = it.Result == loop.GateRefused || it.Result == loop.NotImproved
	}
}

// Prepared reports that the loop has a place to work.
type Prepared struct{ Workspace step.Workspace }

func (e Prepared) apply(m *machine) {
	l, w := m.l, e.Workspace
	finished := m.finish()
	l.Name, l.Subdir, l.URL, l.Dir, l.Branch = w.Name, w.Subdir, w.GitRemote, w.Dir, w.Branch
	l.Base, l.Tree = string(w.Base), string(w.Base)
	switch {
	case l.Worker == "":
		m.begin(finished.Started, l.Tree)
		m.afterGate()
	case m.hasCheck():
		m.then(loop.StageBaseline)
	default:
		m.afterBaseline()
	}
}

func (m *machine) afterBaseline() {
	if m.l.MetricCmd != "" {
		m.then(loop.StageMeasure)
		return
	}
	m.then(loop.StageAct)
}

// begin opens an iteration on a tree.
func (m *machine) begin(started time.Time, tree string) {
	target := m.Target()
	m.open(started)
	m.it.Target, m.it.From, m.it.To = target, tree, tree
	if m.l.Worker != "" {
		m.it.Strategy = m.Strategy()
	}
}

// Searched reports the research loop that the ladder's search rung spawned.
type Searched struct{ Loop loop.ID }

func (e Searched) apply(m *machine) {
	m.finish()
	m.l.Search, m.l.Searching = e.Loop, false
	m.proceed()
}

// Called reports a call to the planner, the maker or the judge. A maker's call
// that failed, other than by its timeout, must have had its changes undone.
type Called struct {
	Worker string
	Call   step.CallResult
	// Recalled is what went into a maker's prompt.
	Recalled loop.Recollection
	// Trouble says why something was missing from the prompt.
	Trouble string
}

func (e Called) apply(m *machine) {
	_, role, _ := m.callee()
	usage := m.settle(e.Worker, role, e.Call)
	finished := m.finish()
	finished.Usage, finished.Refusals, finished.Error = usage, refusals(role, e.Call), e.Trouble
	m.Facts.Merge(e.Recalled.Facts)
	if e.Call.Error != nil {
		finished.Error = e.Call.Error.Message
	}
	if m.parked(e.Call) {
		return
	}
	switch role {
	case worker.Planner:
		m.planned(e)
	case worker.Judge:
		m.judged(e)
	default:
		m.acted(e)
	}
}

// read decodes a planner's or judge's reply. A failed call and an unreadable reply both count as errors.
func read[T any](m *machine, e Called, decode func(worker.Reply) (T, error)) (T, bool) {
	answer, err := decode(e.Call.Reply)
	if e.Call.Error != nil {
		err = e.Call.Error
	}
	if err != nil {
		m.Finished.Error = err.Error()
		m.erred(e.Worker, classOf(e.Call), err.Error())
		return answer, false
	}
	m.l.Errors = 0
	return answer, true
}

func (m *machine) planned(e Called) {
	l := m.l
	l.PlannerCalls++
	if steps, ok := read(m, e, worker.Reply.Plan); ok {
		l.Plan, l.PlanAt = nil, 0
		l.Plans++
		for _, s := range steps[:min(len(steps), l.PlannerHorizon)] {
			l.Plan = append(l.Plan, loop.PlanStep{Text: Clip(s.Description, maxSentence), Small: s.Bulk})
		}
	}
	m.proceed()
}

func (m *machine) acted(e Called) {
	l, it, call := m.l, m.it, e.Call
	if !it.Open() {
		m.begin(m.Finished.Started, string(call.Before))
		m.creditSkills(e.Recalled.Skills)
	}
	l.WorkerCalls++
	it.Calls++
	it.MakerMS += m.Finished.MS
	it.Makers = union(it.Makers, *m.Finished.Agent)
	it.Refusals = union(it.Refusals, m.Finished.Refusals...)
	it.TimedOut = classOf(call) == worker.Timeout

	if call.Error != nil && !it.TimedOut {
		it.Error = call.Error.Message
		m.erred(e.Worker, call.Error.Class, call.Error.Message)
		if it.Calls > 1 {
			m.repair()
			return
		}
		it.Result, it.Outcome = loop.WorkerError, loop.NotAttempted
		m.close()
		m.proceed()
		return
	}
	l.Errors = 0
	it.To, it.Claim = string(call.Tree), claim(call.Reply)
	it.Summary = cmp.Or(Line(call.Reply.Text, maxSummary), it.Summary)
	if len(call.Refused) > 0 {
		it.Result = loop.Discarded
	}
	if it.To != it.From || len(it.Gates) > 0 {
		m.then(loop.StageGate)
		return
	}
	m.afterGate()
}

// Learned reports what memory took from the iteration.
type Learned struct {
	Facts record.Change
	// Trouble says why nothing could be learned.
	Trouble string
}

func (e Learned) apply(m *machine) {
	m.finish().Error = e.Trouble
	m.Facts.Merge(e.Facts)
	m.then(loop.StageCheckpoint)
}

// Checkpointed reports that the iteration's tree was made durable, or reverted.
type Checkpointed struct{ Commit string }

func (e Checkpointed) apply(m *machine) {
	m.finish()
	l, it := m.l, m.it
	it.Commit = e.Commit
	if m.stands() {
		l.Check = it.Check
	}
	m.close()
	switch {
	case !it.Achieved:
		m.climb()
		m.then(loop.StageAct)
	case m.mayMerge():
		m.then(loop.StageMerge)
	default:
		m.complete("")
	}
}

// Merged reports an auto-merge. Refusal says why it did not happen, if it did not.
type Merged struct{ Refusal string }

func (e Merged) apply(m *machine) {
	m.finish().Error = e.Refusal
	if e.Refusal != "" {
		m.complete("it was not merged: " + e.Refusal)
		return
	}
	m.l.Decision = &loop.Decision{Accepted: true, By: "auto-merge", At: m.w.Now}
	m.complete("it was merged into the working tree")
}
