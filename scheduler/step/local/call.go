package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/worker/agent"
	"github.com/gyre-rdf/gyre/scheduler/worker/command"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

const (
	maxAnswer  = 256 << 10
	maxMessage = 2000
	maxDenials = 100
)

func (e *Executor) worker(name string) (worker.Worker, worker.Config, error) {
	config, configured := e.options.Workers[name]
	if custom, ok := e.options.Custom[name]; ok {
		config.Type = worker.Custom
		return custom, config, nil
	}
	if !configured {
		names := slices.Sorted(maps.Keys(e.options.Workers))
		names = append(names, slices.Sorted(maps.Keys(e.options.Custom))...)
		return nil, config, fault.New(fault.NotFound, step.ErrUnknownWorker.Code, "there is no worker %q (configured: %s)", name, cmp.Or(strings.Join(names, ", "), "none")).
			WithFix("add [workers.%s] to config.toml in the data directory", name)
	}
	factories := map[worker.Type]worker.Factory{worker.Command: command.New, worker.Claude: agent.NewClaude, worker.Codex: agent.NewCodex}
	maps.Copy(factories, e.options.Types)
	if err := config.Validate(name); err != nil {
		return nil, config, err
	}
	if factories[config.Type] == nil {
		return nil, config, fault.New(fault.Input, "bad_worker", "this program does not include workers of the type %q", config.Type).WithFix("add it to local.Options.Types")
	}
	return factories[config.Type](config), config, nil
}

// Describe implements step.Executor.
func (e *Executor) Describe(_ context.Context, request step.DescribeRequest) (worker.Info, error) {
	if request.Remote {
		return worker.Info{}, errRemote
	}
	w, config, err := e.worker(request.Worker)
	if err != nil {
		return worker.Info{}, err
	}
	info := config.Info(request.Worker)
	if program, ok := w.(worker.Program); ok {
		for _, arg := range program.Args(worker.Call{Role: worker.Maker}) {
			info.Command = append(info.Command, e.secrets().Redact(arg))
		}
	}
	return info, nil
}

// Call implements step.Executor.
func (e *Executor) Call(ctx context.Context, request step.CallRequest) (step.CallResult, error) {
	if request.Workspace.Name == "" {
		dir, err := os.MkdirTemp("", "gyre-call-")
		if err != nil {
			return step.CallResult{}, err
		}
		defer os.RemoveAll(dir)
		return e.work(e.begin(ctx, request.ID), request, nil, dir)
	}
	return run(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (step.CallResult, error) {
		before, done, err := space.Attempt(ctx, request.Key, request.Tree)
		if err != nil {
			return step.CallResult{}, err
		}
		result, err := e.work(ctx, request, space, space.Dir)
		done()
		err = cmp.Or(err, space.DropCommits(context.WithoutCancel(ctx)))
		if result.Before, result.Tree = before, before; err != nil {
			return result, err
		}
		return result, settle(ctx, space, readOnly(request), &result)
	})
}

func readOnly(request step.CallRequest) bool {
	return request.Role != worker.Maker || request.Workspace.Name == "" || request.Workspace.Autonomy == step.ReadOnly
}

// settle finds what a call changed, and undoes it if the call was read-only.
func settle(ctx context.Context, space *workspace.Space, readOnly bool, result *step.CallResult) error {
	after, err := space.Snapshot(ctx)
	if err != nil {
		return err
	}
	changed, err := space.Changes(ctx, result.Before, after)
	if err != nil || len(changed) == 0 {
		return err
	}
	if !readOnly {
		result.Tree, result.Changed = after, changed
		return space.Pin(ctx, after)
	}
	result.Refused = changed
	_, err = space.Revert(ctx, after, result.Before)
	return err
}

// work makes the call itself. The space may be nil.
func (e *Executor) work(ctx context.Context, request step.CallRequest, space *workspace.Space, dir string) (result step.CallResult, err error) {
	w, config, err := e.worker(request.Worker)
	if err != nil {
		return result, err
	}
	info := config.Info(request.Worker)
	if info.Metering == worker.Unpriced {
		return result, fault.New(fault.Input, "worker_unpriced", "the worker %q reports tokens but has no price", request.Worker).
			WithFix("give [workers.%s] a price, or unmetered = true", request.Worker)
	}
	pass := config.PassEnv
	if program, ok := w.(worker.Program); ok {
		pass = slices.Concat(pass, program.Credentials())
	}
	env, err := e.environ(request.ID, space, pass)
	if err != nil {
		return result, err
	}
	transcript := e.capture()
	defer transcript.discard()
	limited, cancel := process.WithTimeout(ctx, request.Timeout)
	defer cancel()

	began := time.Now()
	reply, failure := guarded(limited, w, worker.Call{
		LoopID: request.LoopID, Iteration: request.Iteration, Key: request.Key, Role: request.Role, Prompt: request.Prompt,
		Dir: dir, ReadOnly: readOnly(request), MaxCost: request.MaxCost, Transcript: transcript,
		Env: slices.Concat(env, entries(config.Env), []string{"PWD=" + dir, "GYRE_ROLE=" + string(request.Role)}),
	})
	result = step.CallResult{Reply: e.cleanReply(reply), Metering: info.Metering, Duration: time.Since(began)}
	result.Reply.Usage = config.Priced(result.Reply.Usage)
	result.Family = config.FamilyOf(request.Worker, result.Reply.Usage.Model)
	if failure != nil && limited.Err() != nil && ctx.Err() == nil {
		failure = worker.Errorf(worker.Timeout, "the worker was ended after %s", request.Timeout)
	}
	result.Error = e.classify(failure)
	result.Transcript, err = transcript.finish()
	return result, cmp.Or(ctx.Err(), err)
}

// guarded keeps a panic in a caller's worker from ending every loop in the process.
func guarded(ctx context.Context, w worker.Worker, call worker.Call) (reply worker.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the worker panicked: %v", cause)
		}
	}()
	return w.Work(ctx, call)
}

func (e *Executor) classify(failure error) *worker.Error {
	if failure == nil {
		return nil
	}
	classified := worker.Error{Class: worker.Other, Message: failure.Error()}
	reported := classified.Class
	if known, ok := errors.AsType[*worker.Error](failure); ok {
		reported = cmp.Or(known.Class, reported)
		if slices.Contains([]worker.ErrorClass{worker.RateLimited, worker.Auth, worker.Timeout}, known.Class) {
			classified.Class, classified.ResetAt = known.Class, known.ResetAt
		}
	}
	classified.Message = lines.Cut(e.clean(cmp.Or(classified.Message, "the worker reported an error: "+string(reported))), maxMessage)
	return &classified
}

func (e *Executor) cleanReply(reply worker.Reply) worker.Reply {
	text := e.clean(reply.Text)
	reply.Text = strings.ToValidUTF8(text[max(0, len(text)-maxAnswer):], "")
	reply.Usage.Model = lines.Cut(e.clean(reply.Usage.Model), 200)
	denials := reply.Denials[:min(len(reply.Denials), maxDenials)]
	reply.Denials = nil
	for _, denial := range denials {
		reply.Denials = append(reply.Denials, lines.Cut(e.clean(denial), maxMessage))
	}
	var data any
	decoder := json.NewDecoder(strings.NewReader(string(reply.Data)))
	decoder.UseNumber()
	if reply.Data = nil; decoder.Decode(&data) == nil {
		reply.Data, _ = json.Marshal(e.cleanStrings(data))
	}
	return reply
}

// cleanStrings cleans decoded JSON, since an escape can hide a secret or a control character in the encoded form.
func (e *Executor) cleanStrings(value any) any {
	switch v := value.(type) {
	case string:
		return e.clean(v)
	case []any:
		for i := range v {
			v[i] = e.cleanStrings(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = e.cleanStrings(v[key])
		}
	}
	return value
}
