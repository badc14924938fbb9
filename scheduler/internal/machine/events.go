package machine

import (
	"cmp"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Event is something that happened to a loop. Only the holder of the loop's lease may report one.
type Event interface{ apply(*machine) }

// Start begins a drive. A stopped loop goes on if its bound no longer holds.
type Start struct {
	// Outside marks a single step by an outside agent, who may address a loop that waits on a person.
	Outside bool
	// Concluding marks a step that only winds the loop up, which no limit bars.
	Concluding bool
}

func (e Start) apply(m *machine) {
	m.concluding = e.Concluding
	if m.l.Remote && m.l.Reserved != nil && !m.w.Cancel && !m.w.HardStop {
		m.forfeit() // the call ran on without its driver, and is counted when it is joined
	}
	m.recover()
	switch l := m.l; {
	case l.Status.Final(), l.Decision != nil:
	case l.Status == loop.Paused, l.WaitingOn == loop.WaitPerson && !e.Outside:
		if m.w.Cancel {
			m.cancel("")
		}
	default:
		m.proceed()
	}
}

// recover deals with a step that a dead driver left in flight. The step stays next, under the same key.
func (m *machine) recover() {
	if m.l.Reserved != nil {
		m.recordInterruption(step.CallResult{})
		m.forfeit()
	}
	m.l.Started = time.Time{}
	if m.l.Status == loop.Running {
		m.stand(loop.Pending, "", "")
	}
}

// Recovered returns the spend of a loop whose driver died, as the next holder of its lease will record it.
func (s State) Recovered() loop.Spend { return Next(s, Pause{}, World{}).Loop.Spend }

// Cancel ends for good a loop that no one is driving.
type Cancel struct {
	Detail string
	Facts  record.Change
}

func (e Cancel) apply(m *machine) {
	m.Facts.Merge(e.Facts)
	m.recover()
	if !m.l.Status.Final() {
		m.cancel(e.Detail)
	}
}

const unsettledEdits = "your files hold edits of the maker's that may be unchecked, and gyre loop reject undoes them"

// unsettledInPlace reports whether the user's own files hold a change that is neither kept nor reverted yet.
func (m *machine) unsettledInPlace() bool {
	return m.l.Autonomy == loop.Execute && m.it.Open() && m.it.To != m.it.From
}

func (m *machine) cancel(detail string) {
	if m.unsettledInPlace() {
		detail = cmp.Or(detail, "cancelled in mid-iteration; "+unsettledEdits)
	}
	if m.it.Open() {
		m.it.Result, m.it.Outcome = cmp.Or(m.it.Result, loop.Abandoned), cmp.Or(m.it.Outcome, loop.NotAttempted)
		m.close()
	}
	m.stand(loop.Cancelled, loop.ReasonCancelled, detail)
}

// Pause sets aside a live loop that no one is driving.
type Pause struct{}

func (Pause) apply(m *machine) {
	m.recover()
	if m.l.Status.Live() && m.l.WaitingOn != loop.WaitPerson {
		m.pause()
	}
}

// pause keeps NotBefore, so that pausing and resuming skips no wait.
func (m *machine) pause() {
	on, until := m.l.WaitingOn, m.l.NotBefore
	m.stand(loop.Paused, loop.ReasonPaused, "paused; resume it to go on")
	if !until.IsZero() {
		m.l.WaitingOn, m.l.NotBefore = on, until
	}
}

// Resume gives a loop new limits and, if it had given up, a fresh ladder.
type Resume struct{ Limits loop.Limits }

func (e Resume) apply(m *machine) {
	m.recover()
	l := m.l
	l.Limits, l.Errors, l.Fault, l.Silent = e.Limits, 0, "", ""
	l.Unreserved = min(l.Unreserved, maxUnreserved-1) // which allows one more call
	if l.Spent != "" {
		l.Spent, l.Rung, l.Ending = "", 0, ""
	}
	if (l.Status == loop.Paused || l.Status == loop.Stopped) && !m.early() {
		m.stand(loop.Pending, "", "")
	}
}

// Adopt accepts a proposed topic, which may then use a worker.
type Adopt struct {
	Worker string
	Facts  record.Change
}

func (e Adopt) apply(m *machine) {
	m.Facts = e.Facts
	if m.l.Proposed {
		m.l.Proposed, m.l.Worker = false, e.Worker
	}
}

// Decide records a person's decision on a loop's work. A live loop ends with it.
type Decide struct {
	Accepted bool
	By       string
}

func (e Decide) apply(m *machine) {
	m.recover()
	l := m.l
	l.Decision, l.Released = &loop.Decision{Accepted: e.Accepted, By: e.By, At: m.w.Now}, l.Name != ""
	if !e.Accepted {
		l.Branch = ""
	}
	switch {
	case !l.Status.Live():
	case e.Accepted:
		m.stand(loop.Completed, l.Reason, "accepted by a person")
	default:
		m.cancel("rejected by a person")
	}
}

// Released reports that the loop's private working tree was removed.
type Released struct {
	// Discarded says that its branch was too.
	Discarded bool
}

func (e Released) apply(m *machine) {
	m.l.Released = true
	if e.Discarded {
		m.l.Branch = ""
	}
}

// Interrupted reports that the step in flight was cut short. It stays next, under the same key.
type Interrupted struct {
	// Call is what a call in flight had used, as far as that is known.
	Call step.CallResult
}

func (e Interrupted) apply(m *machine) {
	m.abandonCall(e.Call)
	m.stopClock()
	if !m.signalled() {
		m.stand(loop.Pending, loop.ReasonPaused, "interrupted; drive it again to go on")
	}
}

// Overran reports that the step in flight was ended at its Cutoff. It stays next, under the same key.
type Overran struct {
	Call step.CallResult // as in Interrupted
}

func (e Overran) apply(m *machine) {
	m.abandonCall(e.Call)
	m.stopClock()
	m.proceed()
}

// Undone reports that an interrupted call's edits were taken out of the user's files.
type Undone struct {
	// Saved is the git ref that holds the files as the call left them.
	Saved string
}

func (e Undone) apply(m *machine) {
	m.l.Detail = strings.TrimPrefix(m.l.Detail+"; the edits made during the interrupted call were undone, and are saved in "+e.Saved, "; ")
}

// Failed reports that the step in flight could not be done at all.
type Failed struct {
	Message string
	Call    step.CallResult // as in Interrupted
}

func (e Failed) apply(m *machine) {
	m.abandonCall(e.Call)
	m.finish().Error = e.Message
	m.stand(loop.Stopped, loop.ReasonWorkerError, "the "+string(cmp.Or(m.l.Stage, "next"))+" step failed: "+e.Message)
}
