package loop

import (
	"slices"

	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Kind decides a loop's stages.
type Kind string

// The kinds of loop.
const (
	KindResearch Kind = "research"
	KindDevelop  Kind = "develop"
	KindSkill    Kind = "skill"
	KindReality  Kind = "reality"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{KindResearch, KindDevelop, KindSkill, KindReality} }

// Edits reports whether loops of the kind work on files.
func (k Kind) Edits() bool { return k == KindDevelop || k == KindSkill }

// Status is where a loop stands.
type Status string

// The statuses.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Paused    Status = "paused"
	Waiting   Status = "waiting"
	Completed Status = "completed"
	Stopped   Status = "stopped" // a bound tripped; raise it and resume
	Cancelled Status = "cancelled"
)

// LiveStatuses lists the statuses of loops that are not finished.
func LiveStatuses() []Status { return []Status{Pending, Running, Paused, Waiting} }

// Live reports whether the loop is not finished.
func (s Status) Live() bool { return slices.Contains(LiveStatuses(), s) }

// Final reports whether the loop can never run again.
func (s Status) Final() bool { return s == Completed || s == Cancelled }

// Reason names the thing that ended a drive.
type Reason string

// The reasons.
const (
	ReasonGoalMet     Reason = "GOAL_MET"
	ReasonMaxIters    Reason = "MAX_ITERS"
	ReasonMaxCost     Reason = "MAX_COST"
	ReasonMaxTokens   Reason = "MAX_TOKENS"
	ReasonMaxTime     Reason = "MAX_TIME"
	ReasonHardStop    Reason = "HARD_STOP"
	ReasonPaused      Reason = "PAUSED"
	ReasonCancelled   Reason = "CANCELLED"
	ReasonStalled     Reason = "STALLED"
	ReasonCeiling     Reason = "CEILING"
	ReasonHandoff     Reason = "HANDOFF"
	ReasonWorkerError Reason = "WORKER_ERROR"
	ReasonRateLimited Reason = "RATE_LIMITED"
	ReasonNoSources   Reason = "NO_SOURCES"
	ReasonZenSealed   Reason = "ZEN_SEALED"
	ReasonNotReady    Reason = "NOT_READY" // a dependency is unfinished, or the next occurrence is not due
)

// Wait is what a waiting loop waits on.
type Wait string

// The things to wait on.
const (
	WaitPerson     Wait = "person"
	WaitDependency Wait = "dependency"
	WaitRateLimit  Wait = "rate_limit"
	WaitSchedule   Wait = "schedule"
	WaitSources    Wait = "sources"
)

// Origin says who asked for a loop.
type Origin string

// The origins.
const (
	OriginRequest    Origin = "request"
	OriginTopic      Origin = "topic"      // harvested from the closure
	OriginLadder     Origin = "ladder"     // the search rung of a stuck loop
	OriginRecurrence Origin = "recurrence" // a later occurrence of a loop that recurs
)

// Stage names a step. Research and reality loops name their own.
type Stage string

// The stages of develop and skill loops, in their order.
const (
	StagePrepare    Stage = "prepare"
	StageBaseline   Stage = "baseline"
	StageSearch     Stage = "search"
	StagePlan       Stage = "plan"
	StageAct        Stage = "act"
	StageGate       Stage = "gate"
	StageValidate   Stage = "validate"
	StageMeasure    Stage = "measure"
	StageHoldout    Stage = "holdout"
	StageJudge      Stage = "judge"
	StageLearn      Stage = "learn"
	StageCheckpoint Stage = "checkpoint"
	StageMerge      Stage = "merge"
)

// Role is the part that a worker plays in a call.
type Role = worker.Role

// Autonomy is how much a loop may touch.
type Autonomy = step.Autonomy

// The levels of autonomy, from least to most.
const (
	ReadOnly = step.ReadOnly
	Propose  = step.Propose
	Branch   = step.Branch
	Execute  = step.Execute
)

// Autonomies lists the levels from least to most.
func Autonomies() []Autonomy { return []Autonomy{ReadOnly, Propose, Branch, Execute} }

// Checker says what weight the judge's verdict has.
type Checker string

// The checker modes.
const (
	CheckerEnforce  Checker = "enforce"
	CheckerAdvisory Checker = "advisory"
	CheckerOff      Checker = "off"
)

// Goal says which way a metric improves.
type Goal string

// The directions of a metric.
const (
	Maximize Goal = "max"
	Minimize Goal = "min"
)

// Better reports whether a is an improvement on b.
func (g Goal) Better(a, b float64) bool {
	if g == Minimize {
		return a < b
	}
	return a > b
}
