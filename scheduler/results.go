package scheduler

import (
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// View is a loop as it stands.
type View struct {
	loop.Loop
	// Driven says that a live process holds the loop's lease.
	Driven bool `json:"driven"`
	// Existing says that a submission found the loop already there.
	Existing bool `json:"existing,omitempty"`
	// BlockedBy names the loops that it depends on, directly or not, and that are stopped or cancelled. Notes say what to do.
	BlockedBy []loop.ID `json:"blocked_by,omitempty"`
	// Notes tell what the caller might not expect, such as a limit that was capped.
	Notes []string `json:"notes,omitempty"`
}

// DriveResult is where a drive left a loop.
type DriveResult struct {
	View
	Done         bool           `json:"done"`
	JudgeHistory []loop.Verdict `json:"judge_history"`
	// FinalState is the last iteration, or nil if there was none.
	FinalState *loop.Iteration `json:"final_state"`
	DryRun     *DryRun         `json:"dry_run,omitempty"`
}

// DryRun is what a drive would do first. The limits are the loop's own fields.
type DryRun struct {
	Worker  string   `json:"worker,omitempty"`
	Command []string `json:"command,omitempty"`
	Prompt  string   `json:"prompt,omitempty"`
}

// ListResult holds live loops in the queue's order, then finished ones, newest first.
type ListResult struct {
	Loops []View `json:"loops"`
}

// RunResult holds the loops that were advanced.
type RunResult struct {
	Executed []View `json:"executed"`
	HardStop bool   `json:"hard_stop,omitempty"`
}

// SwarmResult is where a swarm left its loops.
type SwarmResult struct {
	Loops   []DriveResult `json:"loops"`
	Done    bool          `json:"done"`     // all of them
	Cost    *money.USD    `json:"cost_usd"` // nil if some call's cost is unknown
	Charged money.USD     `json:"charged_usd"`
	MaxCost money.USD     `json:"max_cost_usd"`
	Notes   []string      `json:"notes,omitempty"`
}

// LogResult is a loop's history.
type LogResult struct {
	View
	Plan       []loop.PlanStep  `json:"plan,omitempty"`
	Iterations []loop.Iteration `json:"iterations"`
	Steps      []loop.Step      `json:"steps"`
	// Interruptions are the calls that were cut short.
	Interruptions []loop.Interruption `json:"interruptions,omitempty"`
}

// DiffResult is a loop's work: the difference from its starting snapshot to the last tree that it kept.
type DiffResult struct {
	LoopID loop.ID           `json:"loop_id"`
	Files  []step.FileChange `json:"files"`
	Patch  string            `json:"patch"` // as git apply takes it
}

// DecideResult is a loop after a decision, and the user's files that were written.
type DecideResult struct {
	View
	Files []step.FileChange `json:"files,omitempty"`
}

// StatusResult is the scheduler at a glance. Its cost does not grow with finished history.
type StatusResult struct {
	HardStop     bool                `json:"hard_stop"`
	Ceiling      loop.Autonomy       `json:"ceiling,omitempty"`
	Autonomy     loop.Autonomy       `json:"autonomy"`
	AutoMerge    bool                `json:"auto_merge"`
	Planner      Planning            `json:"planner"`
	Limits       loop.Limits         `json:"limits"`
	SpentToday   money.USD           `json:"spent_today_usd"`
	MaxDailyCost money.USD           `json:"max_daily_cost_usd"`
	Counts       map[loop.Status]int `json:"counts"`
	// Live holds every loop that is not finished or only proposed, and Recent the last few that finished.
	Live   []View `json:"live"`
	Recent []View `json:"recent"`
}

// StatsResult compares workers, over all loops.
type StatsResult struct {
	Workers []WorkerStats `json:"workers"`
	// Compared counts verdicts that could be held against the maker's claim or the check.
	Compared         int       `json:"compared"`
	Disagreements    int       `json:"disagreements"`
	DisagreementRate *float64  `json:"disagreement_rate"` // nil if nothing was compared
	CheckerCost      money.USD `json:"checker_cost_usd"`
}

// WorkerStats is one maker's record.
type WorkerStats struct {
	Worker string     `json:"worker"`
	Calls  int        `json:"calls"`
	Cost   *money.USD `json:"cost_usd"` // nil if some call's cost is unknown
	// Accepted counts the loops that it changed and whose work was accepted, and Kept its iterations that were kept.
	Accepted        int        `json:"accepted"`
	Kept            int        `json:"kept"`
	CostPerAccepted *money.USD `json:"cost_per_accepted_usd"`
	CostPerKept     *money.USD `json:"cost_per_kept_usd"`
}

// CollectResult lists the loops whose working trees were removed.
type CollectResult struct {
	Released []loop.ID `json:"released"`
}

// EventType says what an event reports.
type EventType string

// The types of event.
const (
	EventStepStarted  EventType = "step_started"
	EventStepFinished EventType = "step_finished"
	EventIterComplete EventType = "iter_complete"
	EventStatus       EventType = "status" // the loop's status changed, or its remote step is held up
)

// Event reports something that has been committed.
type Event struct {
	Type      EventType   `json:"type"`
	LoopID    loop.ID     `json:"loop_id"`
	At        time.Time   `json:"at"`
	Iteration int         `json:"iteration"`
	MaxIters  int         `json:"max_iters"`
	Stage     loop.Stage  `json:"stage,omitempty"`
	Status    loop.Status `json:"status"`
	Reason    loop.Reason `json:"reason,omitempty"`
	Cost      *money.USD  `json:"cost_usd"`
	MaxCost   money.USD   `json:"max_cost_usd"`
	// Message is a line for people to read.
	Message string `json:"message,omitempty"`
}
