package scheduler

import (
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// SubmitRequest asks for a loop.
type SubmitRequest struct {
	Objective string    `json:"objective" help:"What the loop is to achieve."`
	Kind      loop.Kind `json:"kind,omitempty" help:"research (the default), develop, skill or reality."`
	Workspace string    `json:"workspace,omitempty" help:"The directory that a develop or skill loop works on; by default the current one."`

	ValidationCmd string    `json:"validation_cmd,omitempty" help:"A shell command that exits 0 when the goal is met."`
	EndState      string    `json:"end_state,omitempty" help:"The goal as prose for the judge, or as a SPARQL ASK query."`
	HoldoutCmd    string    `json:"holdout_cmd,omitempty" help:"A second check, which the maker never sees."`
	SetupCmd      string    `json:"setup_cmd,omitempty" help:"A shell command that prepares a new working tree."`
	MetricCmd     string    `json:"metric_cmd,omitempty" help:"A shell command that prints a number; an iteration is kept only if it improves."`
	MetricGoal    loop.Goal `json:"metric_goal,omitempty" help:"Which way the metric improves: max (the default) or min."`
	MetricTarget  *float64  `json:"metric_target,omitempty" help:"The value of the metric that completion needs."`
	SkillRef      string    `json:"skill_ref,omitempty" help:"The SKILL.md, workflow or saved skill that a skill loop runs."`

	AllowTestRemoval bool `json:"allow_test_removal,omitempty" help:"Let the loop delete and skip tests."`

	Priority  int      `json:"priority,omitempty" help:"Higher goes first in the queue."`
	DependsOn []string `json:"depends_on,omitempty" help:"Loops that must complete first."`
	Every     string   `json:"every,omitempty" help:"Recur at this interval, such as 30m or 24h."`

	Remote    bool   `json:"remote,omitempty" help:"Send the steps to gyre worker processes, through Temporal."`
	GitRemote string `json:"git_remote,omitempty" help:"The git remote that a remote loop's code travels through."`

	Settings

	// Capped marks a request that came over MCP or REST: it gets no more than the configured ceiling and limits.
	Capped bool `json:"-"`
}

// Draft is a request for a loop from inside the engine.
type Draft struct {
	SubmitRequest
	// Slug, if set, fixes the id. If that loop exists, whatever its status, it is returned as it is.
	Slug string
	// Distinct tells apart loops whose kind, objective and workspace are the same.
	Distinct  string
	Origin    loop.Origin
	SpawnedBy loop.ID
	Proposed  bool
	// Stage is the first stage of a research or reality loop.
	Stage loop.Stage
	// Facts, if set, gives triples to commit with a new loop. It may be called more than once.
	Facts func(loop.ID) record.Change
}

// LoopRequest names a loop.
type LoopRequest struct {
	LoopID string `json:"loop_id" help:"The loop's id, or its slug."`
}

// DriveRequest asks for a loop to be run to its end.
type DriveRequest struct {
	LoopRequest
	DryRun bool `json:"dry_run,omitempty" help:"Show the prompt, the command and the limits, and run nothing."`
	Wait   bool `json:"wait,omitempty" help:"Sleep through rate limits, unfinished dependencies and the time until the loop is due."`
	// OnEvent, if set, is called for each event of this drive, in order.
	OnEvent func(Event) `json:"-"`
}

// ResumeRequest asks for a paused or stopped loop to go on, with any limits that it gives.
type ResumeRequest struct {
	LoopRequest
	Limits
	Capped bool `json:"-"` // as in SubmitRequest
}

// DecideRequest accepts or rejects a loop's work.
type DecideRequest struct {
	LoopRequest
	// Origin is recorded with the decision: cli, console or go.
	Origin string `json:"-"`
}

// ListRequest asks for loops.
type ListRequest struct {
	All bool `json:"all,omitempty" help:"Also list finished and proposed loops, and those being driven."`
	// Skip and Most choose a page of the list, and only that page's finished loops are read. A Most of 0 is no limit.
	Skip, Most int `json:"-"`
	// Unsettled leaves out of All what needs no more of a person: loops that are cancelled, decided, or completed with nothing to accept.
	Unsettled bool `json:"-"`
}

// RunRequest asks for the loops at the head of the queue to advance by one iteration each.
type RunRequest struct {
	MaxTopics *int `json:"max_topics,omitempty" help:"The most loops to advance (5)."`
	// Kinds, if not empty, narrows the queue.
	Kinds   []loop.Kind `json:"-"`
	OnEvent func(Event) `json:"-"`
}

// SwarmRequest asks for loops to be driven side by side under one budget.
type SwarmRequest struct {
	LoopIDs []string   `json:"loop_ids" help:"The loops to drive side by side."`
	MaxCost *money.USD `json:"max_cost_usd,omitempty" help:"The most dollars for all of them together (5.00)."`
	Capped  bool       `json:"-"` // as in SubmitRequest
	// OnEvent, if set, is called for each event, never for two at once.
	OnEvent func(Event) `json:"-"`
}

// CollectRequest asks for the working trees of old, finished loops to be removed.
type CollectRequest struct {
	// Before is when a loop must have ended.
	Before time.Time
}
