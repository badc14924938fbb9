package scheduler

import (
	"context"
	"errors"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// tidy clears away what a drive or a cancel leaves behind, even if ctx has ended.
func (h *holder) tidy(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	return errors.Join(h.undoInterrupted(ctx), h.endSearches(ctx), h.releaseUnwanted(ctx))
}

// undoInterrupted takes out of the user's own files what a call that was cut short, or
// whose driver died, did to them. No iteration records those edits, and no gate has seen them.
func (h *holder) undoInterrupted(ctx context.Context) error {
	l := h.Loop
	if l.Autonomy != loop.Execute || l.Name == "" || l.Status == loop.Completed || l.Decision != nil {
		return nil
	}
	result, err := h.executor.Revert(ctx, step.RevertRequest{
		ID: step.ID{LoopID: string(l.ID), Iteration: h.Number(), Key: h.Key()}, Workspace: workspaceOf(l), Interrupted: true,
	})
	switch {
	case err != nil && fault.From(err).Class == fault.NotFound: // the files are gone
		return nil
	case err != nil || result.Saved == "":
		return err
	}
	_, err = h.apply(ctx, machine.Undone{Saved: result.Saved})
	return err
}

// endSearches cancels the ladder's searches that are still open when their loop has finished.
// A hard stop only holds a loop up, so it leaves them.
func (h *holder) endSearches(ctx context.Context) error {
	l := h.Loop
	if l.Search == "" || l.Status.Live() || l.Reason == loop.ReasonHardStop {
		return nil
	}
	open, err := record.Select[loop.ID](ctx, h.graph, record.System(`
		SELECT ?search {
		  ?search gyre:spawnedBy ?loop ; gyre:origin "ladder" ; gyre:status ?status
		  FILTER(?status NOT IN ("completed", "cancelled"))
		}`, record.Bindings{"loop": l.ID.Term()}))
	for _, id := range open {
		_, failure := h.Withdraw(ctx, id, "it searched for "+string(l.ID)+", which has ended", record.Change{})
		err = errors.Join(err, failure)
	}
	return err
}

// releaseUnwanted removes a finished loop's private working tree where no one will look at it: if the loop was
// cancelled, could keep no work, or is one of many occurrences. If it ended with no work, its branch goes too.
func (h *holder) releaseUnwanted(ctx context.Context) error {
	l := h.Loop
	unwanted := l.Status == loop.Cancelled || workAutonomy(l) == loop.ReadOnly || l.EveryS > 0
	if l.Status.Live() || l.Name == "" || l.Released || !unwanted {
		return nil
	}
	empty := l.Tree == l.Base && l.Autonomy != loop.Execute && (l.Status.Final() || l.Worker == "")
	return h.releaseWork(ctx, empty)
}

// releaseWork removes the loop's private working tree. Its branch and checkpoints stay unless they are discarded.
func (h *holder) releaseWork(ctx context.Context, discard bool) error {
	request := step.ReleaseRequest{ID: step.ID{LoopID: string(h.Loop.ID)}, Workspace: workspaceOf(h.Loop), Discard: discard}
	if err := h.executor.Release(ctx, request); err != nil {
		return err
	}
	_, err := h.apply(ctx, machine.Released{Discarded: discard})
	return err
}
