package scheduler

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/internal/lease"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Errors to match with errors.Is.
var (
	ErrUnknownLoop = fault.New(fault.NotFound, "unknown_loop", "no such loop")
	ErrBusy        = fault.New(fault.Conflict, "loop_busy", "another process is driving the loop")
	ErrExists      = fault.New(fault.Conflict, "loop_exists", "the loop is live with other settings")
	ErrStatus      = fault.New(fault.Conflict, "loop_status", "the loop's status does not permit this")
)

// Options are a Scheduler's parts. Graph, Dir and Executor are required.
type Options struct {
	Graph    record.Graph
	Dir      string // the data directory
	Config   Config // validated
	Executor step.Executor
	// Memory, if set, feeds prompts and learns from iterations. Skill loops need it.
	Memory loop.Memory
	// WorkDir is the default workspace, and decides what a bare slug means. It defaults to the current directory.
	WorkDir string
	// OnEvent, if set, receives the events of every loop that this Scheduler changes, perhaps several at once.
	OnEvent func(Event)
}

// Scheduler creates, drives and reports on loops. It is safe for concurrent use.
type Scheduler struct {
	options  Options
	graph    record.Graph
	config   Config
	executor step.Executor
	leases   lease.Dir
	steppers map[loop.Kind]loop.Stepper
	advisor  loop.Advisor
}

// New returns a Scheduler. It reads and writes nothing.
func New(options Options) *Scheduler {
	return &Scheduler{
		options: options, graph: options.Graph, config: options.Config, executor: options.Executor,
		leases: lease.Dir(options.Dir), steppers: map[loop.Kind]loop.Stepper{},
	}
}

// Register supplies the stages of the research or the reality kind. Call it before any other method.
func (s *Scheduler) Register(kind loop.Kind, stepper loop.Stepper) { s.steppers[kind] = stepper }

// Advise supplies what reasoning has found, for prompts and the queue. Call it before any other method.
func (s *Scheduler) Advise(advisor loop.Advisor) { s.advisor = advisor }

// Stop sets the hard stop: every driver, in every process, ends its process tree and stops
// its loop. Stop itself ends what dead drivers left running. It does not use the store.
func (s *Scheduler) Stop() error {
	failures := []error{s.leases.HardStop().Raise()}
	for _, id := range s.leases.Enlisted() {
		if release, err := s.leases.Acquire(context.Background(), id, 0); err == nil {
			_, err = s.executor.Reap(context.Background(), string(id))
			release()
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// ClearStop lifts the hard stop. The loops that it stopped go on when they are driven or resumed.
func (s *Scheduler) ClearStop() error { return s.leases.HardStop().Clear() }

// Stopped reports whether the hard stop is set.
func (s *Scheduler) Stopped() bool { return s.leases.HardStop().Raised() }

// directory returns the real, absolute path of a directory that is given relative to WorkDir.
func (s *Scheduler) directory(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.options.WorkDir, path)
	}
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return "", fault.New(fault.Input, "bad_workspace", "the workspace cannot be used: %w", err).WithFix("name a directory that exists")
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", fault.New(fault.Input, "bad_workspace", "the workspace %s is not a directory", path)
	}
	return resolved, nil
}

// untilSettled repeats a read and a conditional write for as long as another writer gets in between them.
// Each lost race means that someone else's commit landed, so the system as a whole makes progress.
func untilSettled(ctx context.Context, attempt func() error) error {
	for {
		if err := attempt(); !errors.Is(err, reasoner.ErrPrecondition) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}
