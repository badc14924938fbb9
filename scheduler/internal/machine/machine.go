// Package machine decides what a loop does next. Next does no I/O and reads no
// clock: it takes a loop's state, an event and a view of the world, and returns
// the state to commit and the one effect to perform once it is committed.
package machine

import (
	"fmt"
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// State is all that a decision needs. Its size does not grow with the loop's history.
type State struct {
	Loop loop.Loop
	// Iteration is the latest one, open or not; its ID is empty before the first.
	Iteration loop.Iteration
}

// World is what lies outside the loop at the moment of an event.
type World struct {
	Now                     time.Time
	HardStop, Cancel, Pause bool
	Ceiling                 loop.Autonomy
	// Unmet lists the dependencies that have not completed.
	Unmet []loop.ID
	// Pools are the budgets that the loop shares with others.
	Pools []Pool
	// MergeAt is the score that auto-merge needs, or nil if that is off.
	MergeAt *float64
	// YieldAt, if positive, ends the drive once that many iterations are over.
	YieldAt int
}

// Pool is a budget that several loops draw on.
type Pool struct {
	Name       string // as a sentence calls it
	Spent, Cap money.USD
	CapSet     bool // a person chose Cap for these loops
	Sharers    int  // the calls that may be in flight at once
}

// Transition is the answer to an event.
type Transition struct {
	State
	// Facts are committed with the state.
	Facts record.Change
	// Charge is added to every pool in the same commit. It is negative when a call cost less than its reservation.
	Charge money.USD
	// Finished is the step that the event ended, if it ended one.
	Finished *loop.Step
	// Effect is nil when the drive is over.
	Effect *Effect
}

// Effect is a step to perform.
type Effect struct {
	Stage     loop.Stage
	Key       string
	Iteration int
	Timeout   time.Duration
	// Cutoff, if positive, is what max_time_s leaves the step. One that takes longer has no result: it Overran.
	Cutoff time.Duration
	// Tree is the tree to work on. A gate compares it with From; a checkpoint goes back to From if Revert is set.
	Tree, From string
	Revert     bool
	// Worker, Role and MaxCost are set for a call.
	Worker  string
	Role    loop.Role
	MaxCost money.USD
	// Command and Query are what a check runs; both must hold.
	Command, Query string
}

// Next applies an event. It leaves s, and everything that s points to, as it is.
func Next(s State, e Event, w World) Transition {
	m := &machine{Transition: Transition{State: s}, w: w}
	m.l, m.it = &m.Loop, &m.Iteration
	e.apply(m)
	m.showCost()
	if m.Finished != nil {
		m.Facts.Add(m.Finished)
	}
	return m.Transition
}

// machine is a transition being worked out. Its slices and pointers are shared
// with the state before, so they are replaced and never written through.
type machine struct {
	Transition
	w  World
	l  *loop.Loop
	it *loop.Iteration

	concluding bool
}

// proceed starts the loop's next step, unless something bars it.
func (m *machine) proceed() {
	if m.l.Kind.Edits() && m.between() {
		m.l.Stage = m.opening()
	}
	if m.signalled() || m.barred() {
		return
	}
	if m.w.YieldAt > 0 && m.l.Iters >= m.w.YieldAt && m.between() {
		m.stand(loop.Pending, "", m.idleDetail())
		return
	}
	m.stand(loop.Running, "", "")
	m.l.Started, m.l.Released = m.w.Now, false // a step makes the working tree again
	m.Effect = &Effect{Stage: m.l.Stage, Key: m.Key(), Iteration: m.Number(), Timeout: seconds(m.l.TimeoutS)}
	if m.l.Kind.Edits() {
		m.equip(m.Effect)
	}
}

// Number returns the number of the iteration that the next step belongs to.
func (s State) Number() int {
	if s.Iteration.Open() {
		return s.Iteration.Number
	}
	return s.Loop.Iters + 1
}

// between reports whether the loop's next step would begin an iteration.
func (m *machine) between() bool {
	if !m.l.Kind.Edits() {
		return !m.l.Closing && !m.concluding
	}
	if m.l.Stage == loop.StagePrepare {
		return m.l.Worker == ""
	}
	if m.l.Stage == loop.StageMeasure {
		return !m.it.Open() && m.l.Iters > 0 // the first is the baseline's
	}
	return !m.it.Open() && slices.Contains([]loop.Stage{loop.StageSearch, loop.StagePlan, loop.StageAct}, m.l.Stage)
}

// Key returns the next step's key. It includes the time of creation, so that it is unique across data directories.
func (s State) Key() string {
	nonce := record.Hash(string(s.Loop.ID), s.Loop.Created.UTC().Format(time.RFC3339Nano))
	return fmt.Sprintf("%s-%d", nonce[:16], s.Loop.Steps+1)
}

// finish ends the step in flight and returns its record.
func (m *machine) finish() *loop.Step {
	l := m.l
	m.Finished = &loop.Step{
		ID: record.Child(l.ID.Term(), "step", l.Steps+1), Loop: l.ID, Sequence: l.Steps + 1,
		Iteration: m.Number(), Stage: l.Stage, Key: m.Key(), Started: l.Started,
	}
	if l.Kind.Edits() && l.Iters == 0 && l.Worker != "" && !m.between() {
		m.Finished.Iteration = 0
	}
	m.Finished.MS = m.stopClock()
	l.Steps++
	l.Advanced = m.w.Now.UTC()
	return m.Finished
}

// stopClock adds the time of the step in flight to the loop's, and returns it in milliseconds.
func (m *machine) stopClock() int64 {
	ms := max(0, m.w.Now.Sub(m.l.Started).Milliseconds())
	m.l.ElapsedMS += ms
	m.l.Started = time.Time{}
	return ms
}

func (m *machine) stand(status loop.Status, reason loop.Reason, detail string) {
	l := m.l
	l.Status, l.Reason, l.Detail, l.WaitingOn, l.NotBefore = status, reason, detail, "", time.Time{}
	if status.Final() {
		l.Stage = ""
	}
}

func (m *machine) wait(on loop.Wait, reason loop.Reason, until time.Time, detail string) {
	m.stand(loop.Waiting, reason, detail)
	m.l.WaitingOn, m.l.NotBefore = on, until
}

// open begins the next iteration, which is when it counts.
func (m *machine) open(started time.Time) {
	m.l.Iters++
	*m.it = loop.Iteration{ID: loop.IterationID(m.l.ID, m.l.Iters), Loop: m.l.ID, Number: m.l.Iters, Started: started}
	m.l.Latest = m.it.ID
}

// close ends the open iteration.
func (m *machine) close() {
	m.showCost()
	m.it.Ended = m.w.Now
	m.l.Tab, m.l.TabUnknown = money.USD{}, false
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// appended returns a new slice, so that the state before keeps its own.
func appended[T any](list []T, more ...T) []T { return slices.Concat(list, more) }
