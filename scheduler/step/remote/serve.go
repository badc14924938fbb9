package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

const (
	heartbeat    = 500 * time.Millisecond // a cancellation reaches a step only in the answer to one
	stopTime     = 10 * time.Second       // for steps to end their processes when the worker stops
	tidyInterval = time.Minute
	idleTime     = 24 * time.Hour // after which a loop's copy is removed
	defaultSlots = 4
)

// ServeOptions configures a worker process. The zero value is the default.
type ServeOptions struct {
	Slots   int           // how many steps run at once; 4 if 0
	Ceiling step.Autonomy // steps of loops above it are refused; branch if empty
	Logger  *slog.Logger  // nil is silent
}

type server struct {
	ServeOptions
	here     *local.Executor
	lifetime context.Context
}

// Serve takes steps from the task queue and runs them with the given executor, until
// ctx ends. Steps that are running then are ended, and go to another worker.
func Serve(ctx context.Context, config step.TemporalConfig, here *local.Executor, options ServeOptions) error {
	config = withDefaults(config)
	s := server{here: here, lifetime: ctx, ServeOptions: ServeOptions{
		Slots: cmp.Or(options.Slots, defaultSlots), Ceiling: cmp.Or(options.Ceiling, step.Branch), Logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
	}}
	if s.Slots < 0 || !s.Ceiling.Valid() {
		return fault.New(fault.Input, "bad_worker_options", "a worker needs a positive number of slots and an autonomy level as its ceiling")
	}
	dialing, err := clientOptions(config, s.Logger)
	if err != nil {
		return err
	}
	c, err := client.DialContext(ctx, dialing)
	if err != nil {
		return serverError(config, err)
	}
	defer c.Close()

	fatal := make(chan error, 2)
	settings := sdk.Options{DisableWorkflowWorker: true, OnFatalError: func(err error) { fatal <- err }}
	questions := sdk.New(c, questionQueue(config), settings)
	questions.RegisterActivityWithOptions(s.describe, activity.RegisterOptions{Name: describeActivity})
	settings.MaxConcurrentActivityExecutionSize, settings.MaxHeartbeatThrottleInterval, settings.WorkerStopTimeout = s.Slots, heartbeat, stopTime
	steps := sdk.New(c, config.TaskQueue, settings)
	steps.RegisterActivityWithOptions(s.call, activity.RegisterOptions{Name: callActivity})
	steps.RegisterActivityWithOptions(s.gate, activity.RegisterOptions{Name: gateActivity})
	steps.RegisterActivityWithOptions(s.validate, activity.RegisterOptions{Name: validateActivity})
	for _, w := range []sdk.Worker{steps, questions} {
		if err := w.Start(); err != nil {
			return serverError(config, err)
		}
		defer w.Stop()
	}
	for {
		if err := errors.Join(here.ReapAll(), here.Workspaces().ForgetIdle(ctx, time.Now().Add(-idleTime))); err != nil {
			s.Logger.Warn("cannot tidy the data directory", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case err := <-fatal:
			return serverError(config, err)
		case <-time.After(tidyInterval):
		}
	}
}

// carry makes an error survive the trip. Only one that another attempt may escape is retried.
func carry(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	f := fault.From(err)
	reported := *f
	reported.Message = "on " + identity() + ": " + f.Message
	return temporal.NewApplicationErrorWithOptions(reported.Error(), f.Code, temporal.ApplicationErrorOptions{
		NonRetryable: f.Class != fault.Retryable && ctx.Err() == nil, Details: []any{reported},
	})
}

func (s server) describe(ctx context.Context, request step.DescribeRequest) (worker.Info, error) {
	info, err := s.here.Describe(ctx, step.DescribeRequest{Worker: request.Worker})
	return info, carry(ctx, err)
}

// begunBefore counts the earlier attempts that a worker began. Temporal's own count includes those that never reached one.
func begunBefore(ctx context.Context) (attempts int) {
	_ = activity.GetHeartbeatDetails(ctx, &attempts) // a first attempt has none
	return attempts
}

// run does one step in this machine's copy of a workspace, which replaces *w.
func (s server) run(ctx context.Context, id step.ID, w *step.Workspace, trees []step.Tree, do func(ctx context.Context) error) (err error) {
	if w.Autonomy.Exceeds(s.Ceiling) {
		return carry(ctx, fault.New(fault.Refused, step.ErrCeiling.Code, "the loop's autonomy, %s, is above this worker's ceiling, %s", w.Autonomy, s.Ceiling))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	attempts := begunBefore(ctx) + 1
	activity.RecordHeartbeat(ctx, attempts)
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx, attempts)
			case <-ctx.Done():
				return
			}
		}
	}()
	s.Logger.Info("step", "loop", id.LoopID, "iteration", id.Iteration, "kind", activity.GetInfo(ctx).ActivityType.Name)
	if _, err := s.here.Reap(ctx, id.LoopID); err != nil {
		return carry(ctx, err)
	}
	if *w, err = s.here.Workspaces().Adopt(ctx, *w, trees...); err != nil {
		return carry(ctx, err)
	}
	return carry(ctx, do(ctx))
}

func (s server) call(ctx context.Context, request step.CallRequest) (result step.CallResult, err error) {
	err = s.run(ctx, request.ID, &request.Workspace, []step.Tree{request.Tree}, func(ctx context.Context) (err error) {
		if result, err = s.here.Call(ctx, request); err != nil {
			return err
		}
		return inSpace(ctx, s.here, request.Workspace, func(space *workspace.Space) error { return space.Push(ctx, result.Tree) })
	})
	result.Host, result.LostAttempts = identity(), begunBefore(ctx)
	result.Changed = nil // the coordinator has both trees
	shrink(&result, func() {
		text := result.Reply.Text
		result.Reply.Text, result.Reply.Denials, result.Refused = strings.ToValidUTF8(text[len(text)/2:], ""), half(result.Reply.Denials), half(result.Refused)
	})
	return result, err
}

func (s server) gate(ctx context.Context, request step.GateRequest) (result step.GateResult, err error) {
	err = s.run(ctx, request.ID, &request.Workspace, []step.Tree{request.From, request.To}, func(ctx context.Context) (err error) {
		result, err = s.here.Gate(ctx, request)
		return err
	})
	result.Host = identity()
	shrink(&result, func() { result.Blockers, result.Warnings = half(result.Blockers), half(result.Warnings) })
	return result, err
}

func (s server) validate(ctx context.Context, request step.ValidateRequest) (result step.ValidateResult, err error) {
	err = s.run(ctx, request.ID, &request.Workspace, []step.Tree{request.Tree}, func(ctx context.Context) (err error) {
		result, err = s.here.Validate(ctx, request)
		return err
	})
	result.Host = identity()
	shrink(&result, func() { result.Report = result.Report.Limit(len(result.Report.Tests) / 2) })
	return result, err
}

// shrink halves a result's lists until it fits in a payload.
func shrink(result any, halve func()) {
	for range 20 {
		if text, _ := json.Marshal(result); len(text) <= maxPayload {
			return
		}
		halve()
	}
}

func half[T any](list []T) []T { return list[:(len(list)+1)/2] }
