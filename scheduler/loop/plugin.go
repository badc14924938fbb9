package loop

import (
	"context"
	"encoding/json"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// Stepper performs the next step of a research or reality loop. It only reads
// the graph: the controller holds the lease, checks the bounds, and commits the
// Advance together with the loop's own record. A step that was interrupted is
// run again with the same Turn.
type Stepper func(context.Context, Turn) (Advance, error)

// Turn is what a Stepper is given.
type Turn struct {
	// Loop.Stage is the stage to perform; it is "" at first, unless the loop was created with one.
	Loop Loop
	// Iteration is the number of the iteration that this step belongs to, from 1.
	Iteration int
	// Key is the step's idempotency key.
	Key string
	// Ask makes a budgeted, read-only call to the loop's worker. It is nil if the
	// loop has no worker or is only proposed. If it fails, return its error as
	// it is: the controller then parks, stops or retries the loop.
	Ask func(ctx context.Context, prompt string) (Reply, error)
}

// Reply is a worker's answer to Turn.Ask.
type Reply struct {
	Text    string
	Records []json.RawMessage
	Agent   Agent
}

// ErrBadReply marks a Stepper's error as the worker's: the step is tried again.
var ErrBadReply = fault.New(fault.Failure, "bad_reply", "the worker's reply cannot be used")

// Advance is the effect of one step of a research or reality loop.
type Advance struct {
	// Facts are committed with the step.
	Facts record.Change
	// Stage is the stage to perform next.
	Stage Stage
	// EndsIteration counts an iteration, and records it with Summary.
	EndsIteration bool
	Summary       string
	// Status, if set, ends the drive: Completed, Stopped, Cancelled, or Waiting with WaitingOn.
	Status    Status
	Reason    Reason
	Detail    string
	WaitingOn Wait
	// Decision records a person's decision.
	Decision *Decision
	// Closing says that the next stage only winds the loop up, so that max_iters does not bar it.
	Closing bool
}

// Memory carries what loops learn from one to the next.
type Memory interface {
	// Recall returns what belongs in the maker's next prompt. The loop's files are
	// in l.Dir, or in l.Workspace while that is "". It must write nothing, since a dry run calls it.
	Recall(ctx context.Context, l Loop, target string) (Recollection, error)
	// Learn returns the facts to commit for an iteration whose result is known.
	// They may have no preconditions.
	Learn(ctx context.Context, l Loop, it Iteration) (record.Change, error)
	// Skills reads a skill_ref: one skill, or a workflow's skills in order.
	Skills(ctx context.Context, ref, workspace string) ([]Skill, error)
}

// Recollection is memory's part of a prompt, most useful first. The prompt's builder fences and bounds it.
type Recollection struct {
	Lessons     []string
	DeadEnds    []string // of other loops; the loop's own are in Loop.DeadEnds
	Conventions []string
	// Skills were selected for this iteration. Their sources become Iteration.Skills.
	Skills []Skill
	// Facts, such as the expiry of lessons, are committed with the call. They may have no preconditions.
	Facts record.Change
}

// Advisor offers what reasoning over all loops has found. Its answers never decide a loop's status.
type Advisor interface {
	// Hints returns sentences for the maker's next prompt: a fix that worked
	// elsewhere, a check known to be flaky, what the loop's search has found.
	Hints(ctx context.Context, l Loop) ([]string, error)
	// Waiters counts, for each loop that has any, the live loops that wait on it, directly or not.
	Waiters(ctx context.Context) (map[ID]int, error)
}
