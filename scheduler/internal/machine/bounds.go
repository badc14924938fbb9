package machine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
)

// signalled obeys a cancel, a hard stop or a pause, in that order.
func (m *machine) signalled() bool {
	switch {
	case m.w.Cancel:
		m.cancel("")
	case m.w.HardStop:
		m.stand(loop.Stopped, loop.ReasonHardStop, "the hard stop is set; clear it with gyre stop --clear, then drive the loop again")
	case m.w.Pause:
		m.pause()
	default:
		return false
	}
	return true
}

// barred makes the loop wait or stop if its next step may not start. Steps that
// cost nothing are barred by no budget but time, so work that was paid for is checked.
func (m *machine) barred() bool {
	l := m.l
	if l.Kind.Edits() && l.Autonomy.Exceeds(m.w.Ceiling) {
		m.stand(loop.Stopped, loop.ReasonCeiling,
			fmt.Sprintf("the autonomy %s is above the configured ceiling, %s", l.Autonomy, m.w.Ceiling))
		return true
	}
	if !m.concluding && m.early() {
		return true
	}
	if len(m.w.Unmet) > 0 {
		m.wait(loop.WaitDependency, loop.ReasonNotReady, time.Time{}, "waits for "+join(m.w.Unmet)+" to complete")
		return true
	}
	reason, detail := m.tripped()
	if reason == "" {
		return false
	}
	m.stand(loop.Stopped, reason, strings.TrimSuffix(detail+"; "+m.idleDetail(), "; "))
	return true
}

// early keeps the loop waiting while a rate limit or its schedule says so.
func (m *machine) early() bool {
	until := m.l.NotBefore
	switch {
	case !until.After(m.w.Now):
		return false
	case m.l.WaitingOn == loop.WaitRateLimit:
		m.park(until)
	default:
		m.wait(loop.WaitSchedule, loop.ReasonNotReady, until, "due at "+until.UTC().Format(time.RFC3339))
	}
	return true
}

func (m *machine) park(until time.Time) {
	m.wait(loop.WaitRateLimit, loop.ReasonRateLimited, until, "rate limited until "+until.UTC().Format(time.RFC3339))
}

// tripped returns the first bound that bars the next step.
func (m *machine) tripped() (loop.Reason, string) {
	l := m.l
	between := m.between()
	calls := l.Kind.Edits() && slices.Contains([]loop.Stage{loop.StagePlan, loop.StageAct, loop.StageJudge}, l.Stage)
	switch {
	case !between && !calls:
		if left, bounded := m.cutoff(); bounded && left <= 0 {
			return loop.ReasonMaxTime, m.outOfTime()
		}
		return "", ""
	case l.Fault != "":
		return loop.ReasonWorkerError, l.Fault
	case l.Spent == loop.ReasonCeiling:
		return l.Spent, "the maker needs to change files, which a read_only loop may not; submit it with more autonomy"
	case between && l.Iters >= l.MaxIters:
		return loop.ReasonMaxIters, fmt.Sprintf("reached its max_iters of %d; raise that and resume", l.MaxIters)
	}
	if reason, detail := m.exhausted(l.Kind.Edits() && l.Worker != "" || calls); reason != "" {
		return reason, detail
	}
	switch l.Spent {
	case loop.ReasonStalled:
		return l.Spent, "the same tree fails in the same way, and no plan or rung is left"
	case loop.ReasonHandoff:
		return l.Spent, "every rung of the ladder failed, so it needs a person; the dead ends are listed"
	}
	return "", ""
}

// exhausted returns the first budget that has run out. Money and tokens bar only what would spend them.
func (m *machine) exhausted(spends bool) (loop.Reason, string) {
	l := m.l
	if spends {
		if detail := m.overspent(); detail != "" {
			return loop.ReasonMaxCost, detail
		}
		if l.MaxTokens > 0 && l.Tokens >= l.MaxTokens {
			return loop.ReasonMaxTokens, fmt.Sprintf("used %d tokens of %d; raise max_tokens and resume", l.Tokens, l.MaxTokens)
		}
	}
	if l.MaxTimeS > 0 && m.timeLeft() <= 0 {
		return loop.ReasonMaxTime, m.outOfTime()
	}
	return "", ""
}

func (m *machine) overspent() string {
	l := m.l
	if l.Charged.Cmp(l.MaxCost) >= 0 {
		return fmt.Sprintf("spent %s of %s; raise max_cost_usd and resume", l.Charged.Dollars(), l.MaxCost.Dollars())
	}
	capSet := l.CostCapSet
	for _, pool := range m.w.Pools {
		if pool.Spent.Cmp(pool.Cap) >= 0 {
			return fmt.Sprintf("%s has %s spent of %s", pool.Name, pool.Spent.Dollars(), pool.Cap.Dollars())
		}
		capSet = capSet || pool.CapSet
	}
	if capSet && l.Unreserved >= maxUnreserved {
		return fmt.Sprintf("%d calls were interrupted before any cost was reported, so max_cost_usd cannot be kept; "+
			"see what they cost, and resume", l.Unreserved)
	}
	if capSet && l.Silent != "" {
		return fmt.Sprintf("the worker %s is unmetered: it reported no cost, so max_cost_usd cannot be kept; "+
			"have it write cost_usd to $GYRE_RESULT, or set unmetered = true if it is free, and resume", l.Silent)
	}
	return ""
}

// timeLeft is meaningful only if the loop has a MaxTimeS.
func (m *machine) timeLeft() time.Duration {
	return seconds(m.l.MaxTimeS) - time.Duration(m.l.ElapsedMS)*time.Millisecond
}

// checkGrace is how far past max_time_s an iteration's checks may run, so that quick ones still see the last call's work.
const checkGrace = 5 * time.Second

// commandStages run the loop's own commands. A call is bounded by its timeout instead, which keeps its work.
var commandStages = []loop.Stage{loop.StagePrepare, loop.StageBaseline, loop.StageGate, loop.StageValidate, loop.StageMeasure, loop.StageHoldout}

// cutoff returns what max_time_s leaves the next step, if it bounds that step.
func (m *machine) cutoff() (left time.Duration, bounded bool) {
	switch {
	case m.l.MaxTimeS == 0 || !m.l.Kind.Edits() || !slices.Contains(commandStages, m.l.Stage):
		return 0, false
	case m.it.Calls > 0 && m.it.Open():
		return m.timeLeft() + checkGrace, true
	}
	return m.timeLeft(), true
}

func (m *machine) outOfTime() string {
	detail := fmt.Sprintf("reached its max_time_s of %d; raise that and resume", m.l.MaxTimeS)
	if m.unsettledInPlace() {
		detail += "; " + unsettledEdits
	}
	return detail
}

// NoWorkerAdvice is what a develop loop with no worker says.
const NoWorkerAdvice = "no worker is configured, so the loop only validates: " +
	"add a [workers.NAME] section to config.toml (gyre init writes one) and submit with --worker NAME"

func (m *machine) idleDetail() string {
	if m.l.Kind.Edits() && m.l.Worker == "" {
		return NoWorkerAdvice
	}
	return ""
}

// maxListed bounds the names in one sentence.
const maxListed = 5

func join[T ~string](names []T) string {
	var words []string
	for _, name := range names[:min(len(names), maxListed)] {
		words = append(words, string(name))
	}
	if more := len(names) - maxListed; more > 0 {
		words = append(words, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(words, ", ")
}
