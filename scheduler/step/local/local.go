// Package local is the step.Executor that runs steps on this machine.
package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
	"github.com/gyre-rdf/gyre/store/blob"
)

// Options configures an Executor.
type Options struct {
	Dir     string                   // the data directory
	Workers map[string]worker.Config // validated
	// Custom holds a Go program's own workers. An entry of Workers under the same name gives one a price or a family.
	Custom map[string]worker.Worker
	// Types adds implementations to the built-in command, claude and codex. The API workers
	// are added this way, so that a program which does not use them does not link their SDKs.
	Types map[worker.Type]worker.Factory
	Gate  step.GateConfig
}

// Executor runs steps as children of this process.
type Executor struct {
	options Options
	blobs   *blob.Store
	spaces  *workspace.Manager
	secrets func() *secret.Keeper
}

var _ step.Executor = (*Executor)(nil)

// redirecting variables would point git, or a worker, at something other than the step's own.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_PREFIX",
	"GYRE_RESULT", "GYRE_ROLE", "GYRE_MAX_COST_USD",
}

// New returns an executor that passes on this process's environment as it is now. It creates nothing.
func New(options Options) *Executor {
	if dir, err := filepath.Abs(options.Dir); err == nil {
		options.Dir = dir
	}
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirecting, name)
	})
	e := &Executor{options: options, blobs: blob.New(options.Dir)}
	e.spaces = &workspace.Manager{DataDir: options.Dir, Env: environ, Setup: e.setup}
	e.secrets = sync.OnceValue(func() *secret.Keeper {
		var named []string
		known := slices.Clone(environ)
		for _, config := range options.Workers {
			named = append(named, config.APIKeyEnv)
			known = append(known, entries(config.Env)...)
		}
		return secret.NewKeeper(environ, known, named)
	})
	return e
}

func entries(env map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

// Workspaces gives the remote executor the means to move trees between machines.
func (e *Executor) Workspaces() *workspace.Manager { return e.spaces }

// Blobs is the store that Output.Blob refers to.
func (e *Executor) Blobs() *blob.Store { return e.blobs }

func (e *Executor) ledger(loopID string) process.Ledger {
	sum := sha256.Sum256([]byte(loopID))
	return process.Ledger(filepath.Join(e.options.Dir, "children", hex.EncodeToString(sum[:12])))
}

// Reap implements step.Executor.
func (e *Executor) Reap(_ context.Context, loopID string) (int, error) {
	return e.ledger(loopID).Reap()
}

// ReapAll ends what dead processes left behind for any loop.
func (e *Executor) ReapAll() (err error) {
	dir := filepath.Dir(string(e.ledger("")))
	ledgers, _ := os.ReadDir(dir)
	for _, ledger := range ledgers {
		_, failure := process.Ledger(filepath.Join(dir, ledger.Name())).Reap()
		err = errors.Join(err, failure)
	}
	return err
}

// environ returns a child's environment. The space may be nil.
func (e *Executor) environ(id step.ID, space *workspace.Space, pass []string) ([]string, error) {
	env := append(e.secrets().Environ(pass...),
		"GYRE_LOOP_ID="+id.LoopID, "GYRE_ITERATION="+strconv.Itoa(id.Iteration), "GYRE_IDEMPOTENCY_KEY="+id.Key)
	if space == nil {
		return env, nil
	}
	return space.Environ(env)
}

type stepKey struct{}

// begin returns the context of a step, under which its children can be found after a crash.
func (e *Executor) begin(ctx context.Context, id step.ID) context.Context {
	return context.WithValue(e.ledger(id.LoopID).With(ctx), stepKey{}, id)
}

var errRemote = fault.New(fault.Input, "no_temporal", "the loop is remote, but no Temporal server is configured").WithFix("add a [temporal] section to config.toml")

// Prepare implements step.Executor.
func (e *Executor) Prepare(ctx context.Context, request step.PrepareRequest) (step.Workspace, error) {
	if request.GitRemote != "" {
		return step.Workspace{}, errRemote
	}
	limited, cancel := process.WithTimeout(e.begin(ctx, request.ID), request.Timeout)
	defer cancel()
	w, err := e.spaces.Prepare(limited, request)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return w, fault.New(fault.Failure, step.ErrSetup.Code, "the workspace was not ready after %s", request.Timeout).
			WithFix("raise timeout_per_iter_s, or shorten setup_cmd")
	}
	return w, err
}

func (e *Executor) setup(ctx context.Context, space *workspace.Space) error {
	id, _ := ctx.Value(stepKey{}).(step.ID)
	env, err := e.environ(id, space, e.options.Gate.PassEnv)
	if err != nil {
		return err
	}
	output := e.capture()
	defer output.discard()
	exitCode, err := process.Run(ctx, process.Command{Args: process.Shell(space.SetupCmd), Dir: space.Dir, Env: env, Stdout: output})
	if err != nil || exitCode == 0 {
		return err
	}
	return fault.New(fault.Failure, step.ErrSetup.Code, "setup_cmd exited with code %d: %s", exitCode, output.ending(2000)).
		WithFix("run it in a fresh clone to see why")
}

// within runs a function on the open workspace of a step.
func within[T any](ctx context.Context, e *Executor, id step.ID, w step.Workspace, do func(context.Context, *workspace.Space) (T, error)) (result T, err error) {
	space, err := e.spaces.Open(ctx, w)
	if err != nil {
		return result, err
	}
	defer space.Close()
	return do(e.begin(ctx, id), space)
}

// run is within for a step that runs a program, which a remote loop must not do in its coordinator's copy.
func run[T any](ctx context.Context, e *Executor, id step.ID, w step.Workspace, do func(context.Context, *workspace.Space) (T, error)) (result T, err error) {
	if w.GitRemote != "" && w.Source != "" {
		return result, errRemote
	}
	return within(ctx, e, id, w, do)
}

// Checkpoint implements step.Executor.
func (e *Executor) Checkpoint(ctx context.Context, request step.CheckpointRequest) (step.CheckpointResult, error) {
	return within(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (step.CheckpointResult, error) {
		commit, err := space.Checkpoint(ctx, request.Tree, e.secrets().Redact(request.Message))
		return step.CheckpointResult{Commit: commit}, err
	})
}

// Revert implements step.Executor.
func (e *Executor) Revert(ctx context.Context, request step.RevertRequest) (step.RevertResult, error) {
	return within(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (step.RevertResult, error) {
		if request.Interrupted {
			return space.Abandon(ctx, request.Key)
		}
		return space.Revert(ctx, request.From, request.To)
	})
}

// Accept implements step.Executor.
func (e *Executor) Accept(ctx context.Context, request step.AcceptRequest) (step.AcceptResult, error) {
	return within(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (step.AcceptResult, error) {
		files, err := space.Accept(ctx, request.Tree)
		return step.AcceptResult{Files: files}, err
	})
}

// Release implements step.Executor.
func (e *Executor) Release(ctx context.Context, request step.ReleaseRequest) error {
	_ = os.Remove(string(e.ledger(request.LoopID))) // only if it is empty
	return e.spaces.Release(ctx, request.Workspace, request.Discard)
}

// Diff implements step.Executor.
func (e *Executor) Diff(ctx context.Context, request step.DiffRequest) (diff step.Diff, err error) {
	space, err := e.spaces.View(ctx, request.Workspace)
	if err != nil {
		return diff, err
	}
	if diff.Files, err = space.Changes(ctx, request.From, request.To); err != nil || len(diff.Files) == 0 {
		return diff, err
	}
	patch := e.capturePatch()
	defer patch.discard()
	if err := space.WritePatch(ctx, patch, request.From, request.To); err != nil {
		return diff, err
	}
	diff.Patch, err = patch.finish()
	return diff, err
}
