package machine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Asking reports that a research or reality step wants to call the loop's worker.
// The effect is that call, unless a budget has run out.
type Asking struct{}

func (Asking) apply(m *machine) {
	if reason, detail := m.exhausted(true); reason != "" {
		m.stopClock()
		m.stand(loop.Stopped, reason, detail)
		return
	}
	m.Effect = &Effect{Stage: m.l.Stage, Key: m.callKey(), Iteration: m.Number(), Timeout: seconds(m.l.TimeoutS)}
	m.reserve(m.Effect, m.l.Worker, worker.Maker)
}

// callKey tells apart the calls of one step. One that was interrupted has the same key again.
func (m *machine) callKey() string {
	return fmt.Sprintf("%s-%d", m.Key(), m.l.WorkerCalls-m.l.InterruptedCalls+1)
}

// Answered reports the call that Asking began. The step goes on if the loop is still running.
type Answered struct{ Call step.CallResult }

func (e Answered) apply(m *machine) {
	l := m.l
	usage := m.settle(l.Worker, worker.Maker, e.Call)
	if classOf(e.Call) == worker.RateLimited {
		finished := m.finish()
		finished.Usage, finished.Error = usage, e.Call.Error.Message
		m.parked(e.Call)
		return
	}
	m.Facts.Add(loop.Step{
		ID: record.Child(l.ID.Term(), "call", l.WorkerCalls+1), Loop: l.ID, Iteration: m.Number(), Sequence: l.Steps + 1,
		Stage: l.Stage, Key: m.callKey(), Started: l.Started, MS: e.Call.Duration.Milliseconds(), Usage: usage,
	})
	l.WorkerCalls++
}

// Stumbled reports that a step failed because of its worker's error or reply. It is tried again.
type Stumbled struct {
	Class   worker.ErrorClass
	Message string
}

func (e Stumbled) apply(m *machine) {
	m.finish().Error = e.Message
	m.erred(m.l.Worker, e.Class, e.Message)
	if m.l.Fault != "" {
		m.stand(loop.Stopped, loop.ReasonWorkerError, m.l.Fault)
		return
	}
	m.proceed()
}

// Advanced reports a finished step of a research or reality loop.
type Advanced struct {
	loop.Advance
	// Outside is when the step began, if an outside agent took it with no drive under way.
	Outside time.Time
}

func (e Advanced) apply(m *machine) {
	l := m.l
	if !e.Outside.IsZero() {
		m.recover()
		l.Started = e.Outside
	}
	finished := m.finish()
	m.Facts.Merge(e.Facts)
	l.Errors, l.Closing = 0, e.Closing
	if e.EndsIteration {
		m.open(finished.Started)
		m.it.Summary = e.Summary
		m.close()
	}
	if e.Decision != nil {
		l.Decision = e.Decision
	}
	switch {
	case e.Status == loop.Waiting:
		m.wait(e.WaitingOn, e.Reason, time.Time{}, e.Detail)
	case e.Status != "" || !e.Outside.IsZero():
		m.stand(cmp.Or(e.Status, loop.Pending), e.Reason, e.Detail)
	default:
		l.Stage = e.Stage
		m.proceed()
		return
	}
	l.Stage = e.Stage
}
