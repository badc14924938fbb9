// Package loop is the model of a loop: what was asked, how far it has come and
// what each iteration did. Every type here is a record (see package record), so
// the same fields are a result's JSON and the system graph's triples.
package loop

import (
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/money"
)

// Loop is one long-running objective.
type Loop struct {
	ID ID `json:"loop_id" rdf:"@id,Loop"`
	Spec
	Lineage
	Standing
	Spend
	Work
	Course `json:"-"`
}

// Lineage says where a loop came from.
type Lineage struct {
	Origin    Origin        `json:"origin" rdf:"origin"`
	SpawnedBy ID            `json:"spawned_by,omitempty" rdf:"spawnedBy"`
	Successor ID            `json:"successor,omitempty" rdf:"successor"` // the next occurrence of a loop that recurs
	Series    ontology.Term `json:"-" rdf:"inSeries"`
	Created   time.Time     `json:"created" rdf:"created"`
	// Due is when this occurrence of a loop that recurs was to begin.
	Due time.Time `json:"-" rdf:"due"`
	// Proposed marks a topic that no person has accepted yet. It is never given
	// a worker, and is left out of the queue and of the intake list.
	Proposed bool `json:"proposed,omitempty" rdf:"proposed"`
}

// Standing is a loop's status, and why.
type Standing struct {
	Status Status `json:"status" rdf:"status"`
	Reason Reason `json:"reason" rdf:"reason"`
	// Detail says in a sentence what happened and what to do about it.
	Detail    string    `json:"detail,omitempty" rdf:"detail"`
	WaitingOn Wait      `json:"waiting_on,omitempty" rdf:"waitingOn"`
	NotBefore time.Time `json:"not_before,omitzero" rdf:"notBefore"`
	// Stage is the step in flight, or else the next one.
	Stage   Stage     `json:"stage,omitempty" rdf:"stage"`
	Iters   int       `json:"iters" rdf:"iters,keep"`
	Updated time.Time `json:"updated" rdf:"updated"`
	// Advanced is when the loop last finished a step.
	Advanced time.Time `json:"advanced,omitzero" rdf:"advanced"`
	// Unjudged marks a completion that rests on the check alone.
	Unjudged bool `json:"unjudged,omitempty" rdf:"unjudged"`
	// Unchanged marks a completion that changed no file.
	Unchanged bool      `json:"unchanged,omitempty" rdf:"unchanged"`
	DeadEnds  []DeadEnd `json:"dead_ends,omitempty" rdf:"hasDeadEnd,shared"` // the latest few
}

// Spend is what a loop has used.
type Spend struct {
	// The counts of calls include InterruptedCalls.
	WorkerCalls  int `json:"worker_calls" rdf:"workerCalls,keep"` // the maker's
	JudgeCalls   int `json:"judge_calls" rdf:"judgeCalls,keep"`
	PlannerCalls int `json:"planner_calls" rdf:"plannerCalls,keep"`
	// Cost is Charged less the reservation of a call in flight, or nil if some call's cost is unknown.
	Cost *money.USD `json:"cost_usd" rdf:"costUsd"`
	// Charged counts against the caps: reported costs and Unconfirmed.
	Charged money.USD `json:"charged_usd" rdf:"chargedUsd,keep"`
	// Unconfirmed is the reservations of calls whose cost never arrived.
	Unconfirmed money.USD `json:"unconfirmed_usd,omitzero" rdf:"unconfirmedUsd"`
	JudgeCost   money.USD `json:"judge_cost_usd,omitzero" rdf:"judgeCostUsd"`
	Tokens      int64     `json:"tokens" rdf:"tokens,keep"`
	ElapsedMS   int64     `json:"elapsed_ms" rdf:"elapsedMs,keep"` // in steps, not in waiting
	// UnmeteredCalls returned with no cost; LostCalls never returned.
	UnmeteredCalls int `json:"unmetered_calls,omitempty" rdf:"unmeteredCalls"`
	LostCalls      int `json:"lost_calls,omitempty" rdf:"lostCalls"`
	// InterruptedCalls were cut short by a stop, a crash or a failed step.
	InterruptedCalls int `json:"interrupted_calls,omitempty" rdf:"interruptedCalls"`
	// Unreserved counts those among them that have no charge yet, since no call's cost was known.
	Unreserved int `json:"-" rdf:"unreservedCalls"`
	// Silent names a worker that reported no cost though it is not declared unmetered.
	Silent  string    `json:"-" rdf:"silentWorker"`
	Dearest money.USD `json:"-" rdf:"dearestCallUsd"`
}

// Work is where a develop or skill loop's changes are.
type Work struct {
	Name   string `json:"-" rdf:"workName"` // names the loop's refs and directories
	Subdir string `json:"-" rdf:"workSubdir"`
	URL    string `json:"-" rdf:"workRemote"`
	Dir    string `json:"work_dir,omitempty" rdf:"workDir"`
	Branch string `json:"branch,omitempty" rdf:"branch"`
	// Base is the git tree that the loop started from, and Tree the last one that it kept.
	Base string `json:"base_tree,omitempty" rdf:"baseTree"`
	Tree string `json:"tree,omitempty" rdf:"tree"`
	// CheckEdits are the first few kept changes to files that the check itself is made of.
	CheckEdits []string `json:"check_edits,omitempty" rdf:"checkEdits"`
	// Released says that the private working tree has been removed.
	Released bool `json:"released,omitempty" rdf:"released"`
	// Metric is the best value of metric_cmd so far.
	Metric   *float64  `json:"metric,omitempty" rdf:"metric"`
	Decision *Decision `json:"decision,omitempty" rdf:"hasDecision"`
}

// Decision records that a loop's work was accepted or rejected, and by whom.
type Decision struct {
	_        struct{}  `rdf:"@type,Decision"`
	Accepted bool      `json:"accepted" rdf:"accepted,keep"`
	By       string    `json:"by" rdf:"decidedBy"` // cli, console, auto-merge...
	At       time.Time `json:"at" rdf:"decidedAt"`
}

// Course is what the state machine remembers between steps.
type Course struct {
	// Revision rises with every commit, and is the precondition of the next.
	Revision int `rdf:"revision,keep"`
	// Steps counts finished steps, and so numbers the idempotency keys.
	Steps int `rdf:"stepCount"`
	// Started is set while a step is in flight.
	Started time.Time `rdf:"stepStarted"`
	// Reserved is set while a call is in flight: what it is charged if its cost never arrives.
	Reserved *money.USD `rdf:"reservedUsd"`
	// Errors counts worker errors in a row. Fault, once set, stops the loop with WORKER_ERROR.
	Errors int    `rdf:"errorStreak"`
	Fault  string `rdf:"workerFault"`

	Latest ontology.Term `rdf:"latestIteration"`
	// Tab is what has been charged since the last iteration ended; TabUnknown says that it is not all.
	Tab        money.USD `rdf:"tabUsd"`
	TabUnknown bool      `rdf:"tabUnknown"`

	// Check is the last run of the check on Tree.
	Check       *Check `rdf:"standingCheck"`
	BaselineRed bool   `rdf:"baselineRed"`
	// Extent is how many tests or packages, as ExtentUnit says, ran in a baseline whose tests failed.
	Extent     int    `rdf:"baselineExtent"`
	ExtentUnit string `rdf:"baselineExtentUnit"`
	// Failing names the tests that failed in that baseline.
	Failing []string `rdf:"baselineFailing"`
	// Fewest and BestScore are the marks that count as progress when beaten.
	Fewest    *int     `rdf:"fewestFailures"`
	BestScore *float64 `rdf:"bestScore"`
	Hint      string   `rdf:"standingHint"`
	// Ending fingerprints the tree and failures of the last iteration, to notice a stall.
	Ending string `rdf:"lastEnding"`
	Rung   int    `rdf:"ladderRung"`
	// Spent is the reason to give up, once the loop has nothing left to try.
	Spent     Reason `rdf:"gaveUp"`
	Searching bool   `rdf:"searchDue"`
	Search    ID     `rdf:"searchLoop"`

	Plan    []PlanStep `rdf:"hasPlanStep"`
	PlanAt  int        `rdf:"planPosition"` // steps already run
	Plans   int        `rdf:"planCount"`
	SkillAt int        `rdf:"skillPosition"` // skills of the workflow already done
	// Closing says that the next stage only winds the loop up.
	Closing bool `rdf:"closing"`
}

// PlanStep is one step of a planner's plan.
type PlanStep struct {
	_    struct{} `rdf:"@type,PlanStep"`
	Text string   `json:"text" rdf:"summary"`
	// Small marks routine work that the cheap worker can do.
	Small bool `json:"small,omitempty" rdf:"small"`
}

// DeadEnd is an attempt that made no progress.
type DeadEnd struct {
	ID        ontology.Term `json:"-" rdf:"@id,DeadEnd"`
	Of        ontology.Term `json:"-" rdf:"^endedIn"` // the iteration
	Iteration int           `json:"iteration" rdf:"afterIteration"`
	Summary   string        `json:"summary" rdf:"summary"`
}

// Series is the loops that share a kind, an objective and a workspace.
type Series struct {
	ID        ontology.Term `rdf:"@id,Series"`
	Slug      string        `rdf:"slug"`
	Workspace string        `rdf:"seriesWorkspace"`
	Count     int           `rdf:"loopCount"`
	Latest    ID            `rdf:"latestLoop"`
}

// Ledger is a running total that several loops are charged to: a day's or a swarm's.
// It includes the reservations of calls in flight.
type Ledger struct {
	ID    ontology.Term `json:"-" rdf:"@id,Ledger"`
	Spent money.USD     `json:"spent_usd" rdf:"spentUsd,keep"`
}

// Swarm is loops that were driven side by side. Its node is also their Ledger.
type Swarm struct {
	ID      ontology.Term `rdf:"@id,Swarm"`
	Members []ID          `rdf:"hasMember"`
	MaxCost money.USD     `rdf:"sharedCapUsd"`
}

// Tally counts finished loops, so that a status report need not visit them.
type Tally struct {
	ID        ontology.Term `rdf:"@id,Tally"`
	Revision  int           `rdf:"revision"`
	Completed int           `rdf:"completedLoops"`
	Stopped   int           `rdf:"stoppedLoops"`
	Cancelled int           `rdf:"cancelledLoops"`
	Recent    []Ending      `rdf:"recentEnding"` // newest first
}

// Ending points to a loop that finished lately.
type Ending struct {
	Loop ID `rdf:"endedLoop"`
}
