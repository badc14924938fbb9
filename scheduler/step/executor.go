// Package step is the boundary between deciding and doing. The controller
// performs each effect of a loop through an Executor, here or on another machine.
//
// Requests and results are plain data that survive JSON. They name workers, carry
// working trees as git object ids, and hold large output cut short or as a blob's digest.
package step

import (
	"context"

	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Executor performs the effects of loops. It is safe for concurrent use on different loops.
//
// Any method may be called again with the same request after an interruption.
// When ctx ends, the step's process tree is ended within two seconds and the
// error is ctx's. A failed worker call, a blocked change and a red check are
// results; an error means that the step itself could not be done.
type Executor interface {
	// Describe tells of a configured worker, or fails with ErrUnknownWorker.
	Describe(ctx context.Context, request DescribeRequest) (worker.Info, error)
	// Prepare snapshots the user's working tree and makes the place where the loop works.
	Prepare(ctx context.Context, request PrepareRequest) (Workspace, error)
	// Call runs a worker. The result's usage counts even when there is an error.
	Call(ctx context.Context, request CallRequest) (CallResult, error)
	// Gate examines the difference between two trees.
	Gate(ctx context.Context, request GateRequest) (GateResult, error)
	// Validate runs a check, a holdout check or a metric.
	Validate(ctx context.Context, request ValidateRequest) (ValidateResult, error)
	// Checkpoint makes a tree durable, and at the Branch level commits it to the loop's branch.
	Checkpoint(ctx context.Context, request CheckpointRequest) (CheckpointResult, error)
	// Revert undoes the difference between two trees.
	Revert(ctx context.Context, request RevertRequest) (RevertResult, error)
	// Diff returns the difference between two trees. It also works after Release.
	Diff(ctx context.Context, request DiffRequest) (Diff, error)
	// Accept applies a loop's work to the user's working tree: all of it, or
	// nothing with ErrConflict. It also works after Release.
	Accept(ctx context.Context, request AcceptRequest) (AcceptResult, error)
	// Release removes a loop's private working tree. A later step makes it again.
	Release(ctx context.Context, request ReleaseRequest) error
	// Reap ends the processes that a dead driver of the loop left behind, and
	// returns their number.
	Reap(ctx context.Context, loopID string) (int, error)
}

// ID says which step a request is.
type ID struct {
	LoopID    string `json:"loop_id"`
	Iteration int    `json:"iteration"`
	// Key is unique to the step over all loops and data directories, and the same on a retry
	// after an interruption. A step whose result was recorded, even a failure, is never asked again under its key.
	Key string `json:"key"`
}

// Output is text that may be too large to pass around whole.
type Output struct {
	Text      string `json:"text,omitempty"`      // at most MaxText bytes, free of secrets and escape sequences
	Truncated bool   `json:"truncated,omitempty"` // Text lacks some of it
	Blob      string `json:"blob,omitempty"`      // its digest in store/blob; empty if there was no output
}

// MaxText bounds Output.Text.
const MaxText = 32 << 10
