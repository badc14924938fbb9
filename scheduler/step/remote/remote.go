// Package remote is the step.Executor that sends a loop's calls, gates and checks to
// worker processes on other machines, through Temporal, and the Serve that those processes run.
//
// Each step is one standalone activity, whose id is the step's idempotency key. A worker
// runs it with the local executor. Trees travel through the loop's git remote.
package remote

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/client"

	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

// Executor runs the steps of a workspace that has a git remote elsewhere, and every other step here.
type Executor struct {
	*local.Executor
	config step.TemporalConfig

	mu     sync.Mutex
	client client.Client

	answered atomic.Int64 // when a worker last did, in Unix nanoseconds
}

var _ step.Executor = (*Executor)(nil)

// New returns an executor that connects when it first has to.
func New(config step.TemporalConfig, here *local.Executor) *Executor {
	return &Executor{Executor: here, config: withDefaults(config)}
}

func (e *Executor) connect() (client.Client, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.client != nil {
		return e.client, nil
	}
	options, err := clientOptions(e.config, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	e.client, err = client.NewLazyClient(options)
	return e.client, err
}

// Close drops the connection. No step may be running.
func (e *Executor) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.client != nil {
		e.client.Close()
		e.client = nil
	}
	return nil
}

// inSpace runs a function on a workspace's trees.
func inSpace(ctx context.Context, e *local.Executor, w step.Workspace, do func(*workspace.Space) error) error {
	space, err := e.Workspaces().View(ctx, w)
	if err != nil {
		return err
	}
	return do(space)
}

func (e *Executor) push(ctx context.Context, w step.Workspace, trees ...step.Tree) error {
	return inSpace(ctx, e.Executor, w, func(space *workspace.Space) error { return space.Push(ctx, append(trees, w.Base)...) })
}

// keep replaces a reference to a blob on the worker's machine with one to the text that came.
func (e *Executor) keep(output *step.Output) (err error) {
	if output.Blob != "" {
		output.Blob, err = e.Blobs().Put(strings.NewReader(output.Text))
	}
	return err
}

// Describe implements step.Executor.
func (e *Executor) Describe(ctx context.Context, request step.DescribeRequest) (worker.Info, error) {
	if !request.Remote {
		return e.Executor.Describe(ctx, request)
	}
	return ask[worker.Info](ctx, e, describeActivity, askTimeout, request)
}

// Prepare implements step.Executor. For a remote loop it also tries the git remote, so that a wrong one shows at once.
func (e *Executor) Prepare(ctx context.Context, request step.PrepareRequest) (step.Workspace, error) {
	if request.GitRemote == "" {
		return e.Executor.Prepare(ctx, request)
	}
	w, err := e.Workspaces().Prepare(ctx, request)
	if err != nil {
		return w, err
	}
	return w, e.push(ctx, w)
}

// Call implements step.Executor.
func (e *Executor) Call(ctx context.Context, request step.CallRequest) (result step.CallResult, err error) {
	w := request.Workspace
	if w.GitRemote == "" {
		return e.Executor.Call(ctx, request)
	}
	if err := e.push(ctx, w, request.Tree); err != nil {
		return result, err
	}
	if result, err = send[step.CallResult](ctx, e, callActivity, request.ID, request.Timeout, request); err != nil {
		return result, err
	}
	return result, errors.Join(e.keep(&result.Transcript), inSpace(ctx, e.Executor, w, func(space *workspace.Space) error {
		if err := space.Fetch(ctx, result.Tree); err != nil {
			return err
		}
		result.Changed, err = space.Changes(ctx, result.Before, result.Tree)
		return err
	}))
}

// Gate implements step.Executor.
func (e *Executor) Gate(ctx context.Context, request step.GateRequest) (step.GateResult, error) {
	if request.Workspace.GitRemote == "" {
		return e.Executor.Gate(ctx, request)
	}
	if err := e.push(ctx, request.Workspace, request.From, request.To); err != nil {
		return step.GateResult{}, err
	}
	return send[step.GateResult](ctx, e, gateActivity, request.ID, request.Timeout, request)
}

// Validate implements step.Executor.
func (e *Executor) Validate(ctx context.Context, request step.ValidateRequest) (result step.ValidateResult, err error) {
	if request.Workspace.GitRemote == "" {
		return e.Executor.Validate(ctx, request)
	}
	if err := e.push(ctx, request.Workspace, request.Tree); err != nil {
		return result, err
	}
	if result, err = send[step.ValidateResult](ctx, e, validateActivity, request.ID, request.Timeout, request); err != nil {
		return result, err
	}
	return result, e.keep(&result.Output)
}

// Release implements step.Executor. It also ends a step that a dead driver left running, and deletes the loop's refs from its remote.
func (e *Executor) Release(ctx context.Context, request step.ReleaseRequest) error {
	if request.Workspace.GitRemote != "" {
		e.abandon(request.LoopID, "")
		// A remote that cannot be reached must not keep a loop from ending.
		limited, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()
		_ = inSpace(limited, e.Executor, request.Workspace, func(space *workspace.Space) error { return space.Withdraw(limited) })
	}
	return e.Executor.Release(ctx, request)
}
