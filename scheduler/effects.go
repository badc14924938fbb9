package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/internal/prompt"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Fence wraps untrusted text for a prompt, so that nothing in it can pass for an instruction's end or beginning.
func Fence(label, text string) string { return prompt.Fence(label, text) }

// perform does one step. With an error it may still return a Called, whose usage counts.
func (h *holder) perform(ctx context.Context, e machine.Effect) (machine.Event, error) {
	if !h.Loop.Kind.Edits() {
		return h.turn(ctx, e)
	}
	switch e.Stage {
	case loop.StagePrepare:
		return h.prepare(ctx, e)
	case loop.StageSearch:
		return h.search(ctx, e)
	case loop.StagePlan, loop.StageAct, loop.StageJudge:
		return h.call(ctx, e)
	case loop.StageGate:
		return h.gate(ctx, e)
	case loop.StageLearn:
		return h.learn(ctx)
	case loop.StageCheckpoint:
		return h.checkpoint(ctx, e)
	case loop.StageMerge:
		return h.merge(ctx, e)
	}
	return h.check(ctx, e)
}

func (h *holder) stepID(e machine.Effect) step.ID {
	return step.ID{LoopID: string(h.Loop.ID), Iteration: e.Iteration, Key: e.Key}
}

// workspaceOf returns a loop's workspace as the executor gave it. It is empty if there is none.
func workspaceOf(l loop.Loop) step.Workspace {
	if l.Name == "" {
		return step.Workspace{}
	}
	return step.Workspace{
		Name: l.Name, Source: l.Workspace, Dir: l.Dir, Subdir: l.Subdir, Autonomy: workAutonomy(l),
		Branch: l.Branch, Base: step.Tree(l.Base), SetupCmd: l.SetupCmd, GitRemote: l.URL,
	}
}

// workAutonomy spares a loop that only validates a branch that would stay empty.
func workAutonomy(l loop.Loop) loop.Autonomy {
	if l.Worker == "" && l.Autonomy != loop.Execute {
		return loop.ReadOnly
	}
	return l.Autonomy
}

func (h *holder) prepare(ctx context.Context, e machine.Effect) (machine.Event, error) {
	l := h.Loop
	if l.Name != "" {
		if err := h.executor.Release(ctx, step.ReleaseRequest{ID: h.stepID(e), Workspace: workspaceOf(l), Discard: true}); err != nil {
			return nil, err
		}
	}
	workspace, err := h.executor.Prepare(ctx, step.PrepareRequest{
		ID: h.stepID(e), Source: l.Workspace, Slug: l.ID.Slug(), Autonomy: workAutonomy(l),
		SetupCmd: l.SetupCmd, Timeout: e.Timeout, GitRemote: l.GitRemote,
	})
	return machine.Prepared{Workspace: workspace}, err
}

// search spawns a research loop on what the loop is stuck on, and gives it a first look at the corpus.
func (h *holder) search(ctx context.Context, e machine.Effect) (machine.Event, error) {
	question := h.Loop.Objective
	if run := h.Loop.Check; run != nil && run.Leading != "" {
		question = run.Leading
	}
	spawned, err := h.Create(ctx, Draft{
		SubmitRequest: SubmitRequest{
			Objective: machine.Line(question, 500), Kind: loop.KindResearch, Settings: Settings{Worker: noWorker},
		},
		Slug: "search-" + e.Key, Origin: loop.OriginLadder, SpawnedBy: h.Loop.ID,
	})
	if err == nil && h.steppers[loop.KindResearch] != nil {
		if _, err = h.drive(ctx, spawned.ID, driving{once: true}); errors.Is(err, ErrBusy) {
			err = nil
		}
	}
	return machine.Searched{Loop: spawned.ID}, cmp.Or(err, ctx.Err())
}

func (h *holder) call(ctx context.Context, e machine.Effect) (machine.Event, error) {
	called := machine.Called{Worker: e.Worker}
	var text string
	var err error
	switch e.Role {
	case worker.Planner:
		text = prompt.Planner(h.State)
	case worker.Judge:
		var diff step.Diff
		diff, err = h.diff(ctx, e, h.Loop.Base)
		text = prompt.Judge(h.State, diff)
	default:
		text, called.Recalled, err = h.makerPrompt(ctx, h.State)
		called.Trouble, err = tolerate(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	if called.Call, err = h.executor.Call(ctx, h.callRequest(e, text)); err != nil {
		return called, err
	}
	// What a failed call left behind is never gated, so it may not stay.
	if call := &called.Call; call.Error != nil && call.Error.Class != worker.Timeout && call.Tree != call.Before {
		_, err = h.executor.Revert(ctx, step.RevertRequest{ID: h.stepID(e), Workspace: workspaceOf(h.Loop), From: call.Tree, To: call.Before})
		call.Tree, call.Changed = call.Before, nil
	}
	return called, err
}

func (h *holder) callRequest(e machine.Effect, text string) step.CallRequest {
	return step.CallRequest{
		ID: h.stepID(e), Workspace: workspaceOf(h.Loop), Tree: step.Tree(e.Tree),
		Worker: e.Worker, Role: e.Role, Prompt: text, Timeout: e.Timeout, MaxCost: &e.MaxCost,
	}
}

// makerPrompt gathers what memory and reasoning have to say, and writes the maker's prompt.
// If either fails, the prompt is still whole without its part.
func (s *Scheduler) makerPrompt(ctx context.Context, state machine.State) (text string, recalled loop.Recollection, err error) {
	// A repair is recalled for against the failures that it is to mend.
	l := state.Loop
	if it := state.Iteration; it.Open() && it.Check != nil {
		l.Check = it.Check
	}
	if s.options.Memory != nil {
		if recalled, err = s.options.Memory.Recall(ctx, l, state.Target()); err != nil {
			recalled = loop.Recollection{}
		}
	}
	var hints []string
	var hintsErr error
	if s.advisor != nil {
		hints, hintsErr = s.advisor.Hints(ctx, l)
	}
	return prompt.Maker(state, recalled, hints), recalled, errors.Join(err, hintsErr)
}

// tolerate turns a failure of memory into a remark on the step. Advice is not worth stopping a loop for.
func tolerate(ctx context.Context, err error) (trouble string, fatal error) {
	if err == nil || ctx.Err() != nil {
		return "", err
	}
	return "memory failed: " + machine.Line(err.Error(), 500), nil
}

func (h *holder) diff(ctx context.Context, e machine.Effect, from string) (step.Diff, error) {
	return h.executor.Diff(ctx, step.DiffRequest{ID: h.stepID(e), Workspace: workspaceOf(h.Loop), From: step.Tree(from), To: step.Tree(e.Tree)})
}

func (h *holder) gate(ctx context.Context, e machine.Effect) (machine.Event, error) {
	result, err := h.executor.Gate(ctx, step.GateRequest{
		ID: h.stepID(e), Workspace: workspaceOf(h.Loop), From: step.Tree(e.From), To: step.Tree(e.Tree),
		Protect: h.Protected(), AllowTestRemoval: h.Loop.AllowTestRemoval, Timeout: e.Timeout,
	})
	gated := machine.Gated{Result: result}
	// A patch that holds a secret is never stored, so only the files with secrets are known of it.
	for _, blocker := range result.Blockers {
		if file := (step.FileChange{Path: blocker.Path}); blocker.Rule == step.Secret && !slices.Contains(gated.Diff.Files, file) {
			gated.Diff.Files = append(gated.Diff.Files, file)
		}
	}
	if err == nil && gated.Diff.Files == nil {
		gated.Diff, err = h.diff(ctx, e, e.From)
	}
	return gated, err
}

func (h *holder) check(ctx context.Context, e machine.Effect) (machine.Event, error) {
	var result step.ValidateResult
	var err error
	if e.Command != "" {
		result, err = h.executor.Validate(ctx, step.ValidateRequest{
			ID: h.stepID(e), Workspace: workspaceOf(h.Loop), Tree: step.Tree(e.Tree),
			Command: e.Command, Metric: e.Stage == loop.StageMeasure, Timeout: e.Timeout, Expect: h.Loop.Failing,
		})
	}
	if err == nil && e.Query != "" {
		err = h.requireEndState(ctx, e, &result)
	}
	return machine.Checked{Result: result}, err
}

func (h *holder) learn(ctx context.Context) (machine.Event, error) {
	if h.options.Memory == nil {
		return machine.Learned{}, nil
	}
	facts, err := h.options.Memory.Learn(ctx, h.Loop, h.Iteration)
	if err != nil {
		trouble, err := tolerate(ctx, err)
		return machine.Learned{Trouble: trouble}, err
	}
	return machine.Learned{Facts: facts}, nil
}

func (h *holder) checkpoint(ctx context.Context, e machine.Effect) (machine.Event, error) {
	id, workspace := h.stepID(e), workspaceOf(h.Loop)
	switch {
	case e.Tree == e.From:
		return machine.Checkpointed{}, nil
	case e.Revert:
		_, err := h.executor.Revert(ctx, step.RevertRequest{ID: id, Workspace: workspace, From: step.Tree(e.Tree), To: step.Tree(e.From)})
		return machine.Checkpointed{}, err
	}
	result, err := h.executor.Checkpoint(ctx, step.CheckpointRequest{
		ID: id, Workspace: workspace, Tree: step.Tree(e.Tree),
		Message: fmt.Sprintf("%s\n\nIteration %d of %s: %s", machine.Line(h.Loop.Objective, 68), e.Iteration, h.Loop.ID, describe(h.Iteration)),
	})
	return machine.Checkpointed{Commit: result.Commit}, err
}

func (h *holder) merge(ctx context.Context, e machine.Effect) (machine.Event, error) {
	_, err := h.executor.Accept(ctx, step.AcceptRequest{ID: h.stepID(e), Workspace: workspaceOf(h.Loop), Tree: step.Tree(e.Tree)})
	if err != nil && ctx.Err() == nil {
		return machine.Merged{Refusal: err.Error()}, nil
	}
	return machine.Merged{}, err
}

func sortDeadEnds(ends []loop.DeadEnd) {
	slices.SortFunc(ends, func(a, b loop.DeadEnd) int { return a.Iteration - b.Iteration })
}
