package scheduler

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/store/blob"
)

// Diff returns a loop's work so far. Changes that were refused or reverted are no part of it.
func (s *Scheduler) Diff(ctx context.Context, request LoopRequest) (DiffResult, error) {
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return DiffResult{}, err
	}
	view, err := s.view(ctx, id)
	result := DiffResult{LoopID: id, Files: []step.FileChange{}}
	switch {
	case err != nil:
		return result, err
	case !view.Kind.Edits():
		return result, wrongStatus(view.Loop, "is a %s loop, which changes no files", view.Kind)
	case view.Decision != nil && !view.Decision.Accepted:
		return result, wrongStatus(view.Loop, "was rejected, and its work discarded").WithFix("gyre loop log names each iteration's diff")
	case view.Tree == view.Base:
		return result, nil
	}
	diff, err := s.executor.Diff(ctx, step.DiffRequest{
		ID: step.ID{LoopID: string(id)}, Workspace: workspaceOf(view.Loop), From: step.Tree(view.Base), To: step.Tree(view.Tree),
	})
	if err != nil || diff.Patch.Blob == "" {
		return result, err
	}
	file, err := blob.New(s.options.Dir).Open(diff.Patch.Blob)
	if err != nil {
		return result, err
	}
	defer file.Close()
	patch, err := io.ReadAll(file)
	result.Files, result.Patch = diff.Files, string(patch)
	return result, err
}

// Accept applies a finished loop's work to the user's files: all of it, or nothing
// with step.ErrConflict. For a loop that waits on a person, it is that person's yes.
func (s *Scheduler) Accept(ctx context.Context, request DecideRequest) (DecideResult, error) {
	return s.decide(ctx, request, true)
}

// Reject discards a loop's work and its branch, and cancels the loop if it is live.
// Work that was done in place is undone, and the user's own changes stay.
func (s *Scheduler) Reject(ctx context.Context, request DecideRequest) (DecideResult, error) {
	return s.decide(ctx, request, false)
}

func (s *Scheduler) decide(ctx context.Context, request DecideRequest, accepted bool) (result DecideResult, err error) {
	h, err := s.holdBriefly(ctx, request.LoopID)
	if err != nil {
		return result, err
	}
	defer h.release()
	l := h.Loop
	switch {
	case l.Decision != nil && l.Decision.Accepted == accepted:
		return DecideResult{View: View{Loop: l, Notes: []string{"this had already been decided"}}}, nil
	case l.Decision != nil:
		return result, wrongStatus(l, "was already decided the other way, by %s", l.Decision.By)
	case l.Proposed:
		return result, wrongStatus(l, "is a proposed topic").WithFix("use gyre topics accept or gyre topics dismiss")
	case !l.Kind.Edits() && (l.Status != loop.Waiting || l.WaitingOn != loop.WaitPerson):
		return result, wrongStatus(l, "is %s, and has nothing for a person to decide", l.Status)
	case l.Kind.Edits() && accepted && l.Status.Live():
		return result, wrongStatus(l, "is still %s", l.Status).WithFix("drive it to its end, or cancel it to take what it has so far")
	}
	if l.Name != "" {
		if result.Files, err = h.carryOut(ctx, accepted); err != nil {
			return result, err
		}
	}
	if result.View, err = h.commit(ctx, machine.Decide{Accepted: accepted, By: cmp.Or(request.Origin, "go")}); err != nil {
		return result, err
	}
	return result, h.endSearches(ctx)
}

// carryOut does to the files what a decision says. It can be repeated after a crash.
func (h *holder) carryOut(ctx context.Context, accepted bool) (written []step.FileChange, err error) {
	l := h.Loop
	id, workspace := step.ID{LoopID: string(l.ID)}, workspaceOf(l)
	switch {
	case accepted && l.Autonomy != loop.Execute && l.Tree != l.Base:
		var result step.AcceptResult
		result, err = h.executor.Accept(ctx, step.AcceptRequest{ID: id, Workspace: workspace, Tree: step.Tree(l.Tree)})
		written = result.Files
	case !accepted && l.Autonomy == loop.Execute:
		err = h.undo(ctx)
	}
	if err != nil {
		return nil, err
	}
	// Work in place keeps its refs, since they hold the user's files as they were before each revert.
	discard := !accepted && l.Autonomy != loop.Execute
	return written, h.executor.Release(ctx, step.ReleaseRequest{ID: id, Workspace: workspace, Discard: discard})
}

// undo reverts each iteration by itself, newest first, so that what the user changed between them stays.
func (h *holder) undo(ctx context.Context) error {
	if err := h.undoInterrupted(ctx); err != nil {
		return err
	}
	iterations, err := h.iterations(ctx, h.Loop.ID)
	if err != nil {
		return err
	}
	for _, it := range slices.Backward(iterations) {
		if it.From == it.To || !it.Open() && it.Result != loop.Kept && it.Result != loop.Abandoned {
			continue
		}
		if _, err := h.executor.Revert(ctx, step.RevertRequest{
			ID:        step.ID{LoopID: string(h.Loop.ID), Iteration: it.Number, Key: record.Hash("reject", h.Loop.Name, string(it.ID))},
			Workspace: workspaceOf(h.Loop), From: step.Tree(it.To), To: step.Tree(it.From),
		}); err != nil {
			return err
		}
	}
	return nil
}

// Collect removes the private working trees of loops that finished before a time.
// Their branches and checkpoints stay, so they can still be diffed, accepted and resumed.
func (s *Scheduler) Collect(ctx context.Context, request CollectRequest) (CollectResult, error) {
	result := CollectResult{Released: []loop.ID{}}
	ids, err := record.Select[loop.ID](ctx, s.graph, record.System(`
		SELECT ?loop {
		  ?loop gyre:workName ?name ; gyre:status ?status ; gyre:updated ?at
		  FILTER(?status IN ("completed", "stopped", "cancelled") && ?at < ?before)
		  FILTER NOT EXISTS { ?loop gyre:released true }
		} ORDER BY ?at`, record.Bindings{"before": ontology.DateTime(request.Before)}))
	if err != nil {
		return result, err
	}
	for _, id := range ids {
		h, err := s.hold(ctx, id, 0)
		if errors.Is(err, ErrBusy) {
			continue
		}
		if err != nil {
			return result, err
		}
		err = h.releaseWork(ctx, false)
		h.release()
		if err != nil {
			return result, err
		}
		result.Released = append(result.Released, id)
	}
	return result, nil
}
