package machine

import (
	"fmt"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

const (
	// maxErrors in a row stop a loop.
	maxErrors = 3
	// maxUnreserved calls, interrupted before any cost was reported, stop a loop whose cap a person set.
	maxUnreserved = 5
	// defaultPark is the wait after a rate limit that names no reset, and minPark the least after one that does.
	defaultPark = time.Minute
	minPark     = time.Second
	// remoteGrace is how far past max_time_s a remote call may take to fetch its tree and send its work back.
	remoteGrace = time.Minute
)

// reserve makes e a call: it caps the call at what is left, and charges the
// loop's dearest call so far, so that a crash cannot lose the spend.
func (m *machine) reserve(e *Effect, name string, role loop.Role) {
	l := m.l
	e.Worker, e.Role, e.MaxCost = name, role, l.MaxCost.Sub(l.Charged)
	for _, pool := range m.w.Pools {
		left := pool.Cap.Sub(pool.Spent)
		if share := left.Share(max(1, pool.Sharers)); share.Sign() > 0 {
			left = share
		}
		if left.Cmp(e.MaxCost) < 0 {
			e.MaxCost = left
		}
	}
	if l.MaxTimeS > 0 {
		e.Timeout = min(e.Timeout, m.timeLeft())
		if l.Remote { // its timeout runs only once a machine has taken it up
			e.Cutoff = m.timeLeft() + remoteGrace
		}
	}
	l.Reserved = new(l.Dearest)
	l.Unconfirmed = l.Unconfirmed.Add(l.Dearest)
	m.charge(l.Dearest)
}

func (m *machine) charge(amount money.USD) {
	m.l.Charged, m.l.Tab, m.Charge = m.l.Charged.Add(amount), m.l.Tab.Add(amount), m.Charge.Add(amount)
}

// confirm replaces the reservation with the call's real cost.
func (m *machine) confirm(cost money.USD) {
	l := m.l
	reserved := *l.Reserved
	l.Reserved, l.Unconfirmed = nil, l.Unconfirmed.Sub(reserved)
	m.charge(cost.Sub(reserved))
	if Day(l.Started) != Day(m.w.Now) {
		m.Charge = m.Charge.Add(reserved) // the reservation is on another day's ledger
	}
	if cost.Cmp(l.Dearest) > 0 {
		l.Dearest = cost
	}
}

// Day names the UTC day whose ledger is charged at a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// forfeit leaves the reservation standing, for a call whose cost never arrived.
func (m *machine) forfeit() {
	m.l.TabUnknown = m.l.TabUnknown || m.l.Reserved.IsZero()
	m.l.Reserved = nil
	m.l.LostCalls++
}

// chargeUnconfirmed charges for a call whose cost will never be known.
func (m *machine) chargeUnconfirmed(amount money.USD) {
	m.l.Unconfirmed = m.l.Unconfirmed.Add(amount)
	m.charge(amount)
}

// price confirms a cost that a worker reported. The first one also stands for the calls that were interrupted with nothing reserved.
func (m *machine) price(role loop.Role, cost money.USD) {
	l := m.l
	m.confirm(cost)
	if role == worker.Judge {
		l.JudgeCost = l.JudgeCost.Add(cost)
	}
	for ; l.Unreserved > 0; l.Unreserved-- {
		m.chargeUnconfirmed(cost)
	}
}

// callee returns whom the call in flight went to, and the count of such calls.
func (m *machine) callee() (name string, role loop.Role, calls *int) {
	switch l := m.l; {
	case l.Kind.Edits() && l.Stage == loop.StagePlan:
		return l.Planner, worker.Planner, &l.PlannerCalls
	case l.Kind.Edits() && l.Stage == loop.StageJudge:
		return l.Judge, worker.Judge, &l.JudgeCalls
	}
	return m.Maker(), worker.Maker, &m.l.WorkerCalls
}

// recordInterruption counts an attempt at the call in flight that ended with no result.
func (m *machine) recordInterruption(call step.CallResult) {
	l := m.l
	name, role, calls := m.callee()
	*calls++
	l.InterruptedCalls++
	if call.Reply.Usage.Cost == nil && l.Reserved.IsZero() {
		l.Unreserved++
	}
	m.Facts.Add(loop.Interruption{
		ID: record.Child(l.ID.Term(), "interruption", l.InterruptedCalls), Loop: l.ID,
		Iteration: m.Number(), Stage: l.Stage, Started: l.Started, Usage: usageOf(name, role, call),
	})
}

// count adds a call's tokens, and a reservation for each attempt at it that was lost on another machine.
func (m *machine) count(call step.CallResult) {
	m.l.Tokens += call.Reply.Usage.Total()
	for range call.LostAttempts {
		m.l.LostCalls++
		m.recordInterruption(step.CallResult{})
		m.chargeUnconfirmed(*m.l.Reserved)
	}
}

// abandonCall accounts for a call that was cut short, if one was in flight.
func (m *machine) abandonCall(call step.CallResult) {
	switch {
	case m.l.Reserved == nil:
	case call.Duration == 0 && !m.l.Remote: // the worker was never started
		m.confirm(money.USD{})
	default:
		m.count(call)
		m.recordInterruption(call)
		if _, role, _ := m.callee(); call.Reply.Usage.Cost != nil {
			m.price(role, *call.Reply.Usage.Cost)
		} else {
			m.forfeit()
		}
	}
}

// settle accounts for a call that returned. It must run before the step's clock is stopped.
func (m *machine) settle(name string, role loop.Role, call step.CallResult) loop.Usage {
	m.count(call)
	l, usage := m.l, usageOf(name, role, call)
	switch class := classOf(call); {
	case usage.Cost != nil:
		m.price(role, *usage.Cost)
	case class == worker.RateLimited, class == worker.Auth: // turned away before any work
		usage.Cost = &money.USD{}
		m.confirm(*usage.Cost)
	case class == worker.Other, class == worker.Timeout && !l.Reserved.IsZero():
		m.forfeit()
	default:
		m.confirm(money.USD{})
		l.UnmeteredCalls++
		l.TabUnknown, l.Silent, l.Unreserved = true, name, 0
		if class == "" && call.Metering != worker.Optional {
			l.Fault = fmt.Sprintf("the worker %s reported no cost, and no price is configured for the model %q; "+
				"add one, or set unmetered = true, and resume", name, call.Reply.Usage.Model)
		}
	}
	return usage
}

func usageOf(name string, role loop.Role, call step.CallResult) loop.Usage {
	usage := call.Reply.Usage
	return loop.Usage{
		Role: role, Agent: new(loop.NewAgent(name, usage.Model, call.Family)), Cost: usage.Cost,
		InputTokens: usage.Total() - usage.Output, OutputTokens: usage.Output,
		Transcript: call.Transcript.Blob, Host: call.Host,
	}
}

func classOf(call step.CallResult) worker.ErrorClass {
	if call.Error == nil {
		return ""
	}
	return call.Error.Class
}

// parked parks the loop if a call met a rate limit. Such a call is not counted.
func (m *machine) parked(call step.CallResult) bool {
	if classOf(call) != worker.RateLimited {
		return false
	}
	until := call.Error.ResetAt
	if until.IsZero() {
		until = m.w.Now.Add(defaultPark)
	} else if soonest := m.w.Now.Add(minPark); until.Before(soonest) {
		until = soonest
	}
	m.park(until)
	m.signalled()
	return true
}

// erred counts a worker's error. An auth error stops the loop at its next call, and so does the third in a row.
func (m *machine) erred(name string, class worker.ErrorClass, message string) {
	m.l.Errors++
	switch {
	case class == worker.Auth:
		m.l.Fault = fmt.Sprintf("the worker %s was not let in: %s; mend its login or key, and resume", name, message)
	case m.l.Errors >= maxErrors:
		m.l.Fault = fmt.Sprintf("%d worker errors in a row, the last from %s: %s", m.l.Errors, name, message)
	}
}

// showCost keeps the shown costs in step with the charged ones. They leave
// out the call in flight, and what is unknown is never shown as 0.
func (m *machine) showCost() {
	l := m.l
	var inFlight money.USD
	if l.Reserved != nil {
		inFlight = *l.Reserved
	}
	l.Cost = nil
	if spent := l.Charged.Sub(inFlight); l.UnmeteredCalls == 0 && l.Unreserved == 0 && (l.LostCalls == 0 || !spent.IsZero()) {
		l.Cost = &spent
	}
	if m.it.Open() {
		m.it.Cost = nil
		if !l.TabUnknown {
			m.it.Cost = new(l.Tab.Sub(inFlight))
		}
	}
}
