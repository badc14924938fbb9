package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// ReasonSourceUnavailable ends a drive that found too few sources while a paper service could not be asked.
const ReasonSourceUnavailable loop.Reason = "SOURCE_UNAVAILABLE"

// stageAcquire is the one stage of a research loop.
const stageAcquire loop.Stage = "acquire"

// step drives a research loop: it brings in the sources that the loop may use, and concludes from them.
func (e *Engine) step(ctx context.Context, turn loop.Turn) (loop.Advance, error) {
	var paths []string
	if e.config.Breadth {
		paths = slices.Clone(e.config.Corpus)
	}
	if turn.Loop.Workspace != "" {
		paths = append(paths, turn.Loop.Workspace)
	}
	var unavailable error
	for _, path := range paths {
		_, err := e.corpus.Ingest(ctx, []string{path})
		unavailable = errors.Join(unavailable, err)
	}
	q, err := record.Load[inquiry](ctx, e.graph, turn.Loop.ID.Term())
	if err != nil {
		return loop.Advance{}, err
	}
	if e.config.Discover && q.mayLeave() {
		_, err := e.discover(ctx, []string{q.question()})
		unavailable = errors.Join(unavailable, err)
	}
	if ctx.Err() != nil {
		return loop.Advance{}, ctx.Err()
	}
	return e.conclude(ctx, turn, unavailable)
}

// conclude completes a loop that has enough sources, and leaves any other waiting for them.
func (e *Engine) conclude(ctx context.Context, turn loop.Turn, unavailable error) (loop.Advance, error) {
	before, err := record.Load[inquiry](ctx, e.graph, turn.Loop.ID.Term())
	if err != nil {
		return loop.Advance{}, err
	}
	q := before
	if q.dossier, err = e.gather(ctx, before); err != nil {
		return loop.Advance{}, err
	}
	advance := loop.Advance{Stage: stageAcquire, Status: loop.Waiting, WaitingOn: loop.WaitSources, Reason: loop.ReasonNoSources}
	found := fmt.Sprintf("Found %d of the %d sources needed", len(q.Sources), max(1, q.MinSources))
	switch {
	case q.answered():
		var r reading
		if turn.Ask != nil {
			if r, err = read(ctx, turn.Ask, q.Objective, q.passages()); err != nil {
				return loop.Advance{}, err
			}
			q.Findings, q.Questions = r.Findings, slices.Concat(q.Questions, r.Questions)
		}
		q.Brief = q.brief().Markdown
		advance = loop.Advance{Status: loop.Completed, Reason: loop.ReasonGoalMet, EndsIteration: true, Summary: "Found " + count(len(q.Sources), "source") + "."}
		advance.Detail = strings.TrimSpace(advance.Summary+" "+r.note) + " Read the brief with: gyre research brief " + string(q.ID)
	case unavailable != nil:
		advance.Reason, advance.Detail = ReasonSourceUnavailable, found+", but not all could be searched: "+oneLine(unavailable)
	default:
		advance.Detail = found + ": the corpus does not cover this. Add to it with: gyre research ingest PATH"
	}
	advance.Facts.Update(before.dossier, q.dossier)
	return advance, nil
}

// review records what the corpus has for a topic that nobody has accepted. It never completes one.
func (e *Engine) review(ctx context.Context, turn loop.Turn) (loop.Advance, error) {
	advance, err := e.conclude(ctx, turn, nil)
	if advance.Status == loop.Completed {
		advance = loop.Advance{
			Facts: advance.Facts, Stage: stageAcquire, Status: loop.Pending,
			Detail: advance.Summary + " Accept or dismiss it with: gyre topics accept|dismiss " + string(turn.Loop.ID),
		}
	}
	return advance, err
}

// settle moves on a loop whose status does not agree with its sources.
func (e *Engine) settle(ctx context.Context, q inquiry) (completed bool, err error) {
	lacking := q.Status == loop.Waiting && q.WaitingOn == loop.WaitSources
	switch {
	case q.Status == loop.Waiting && !lacking, lacking && !q.answered() && q.Outcome != ReasonSourceUnavailable, q.Proposed && !lacking && q.answered():
		return false, nil
	case q.Proposed:
		_, err = e.loops.Step(ctx, q.ID, e.review)
		return false, unlessRaced(err)
	}
	result, err := e.loops.Drive(ctx, scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: string(q.ID)}})
	return result.Done, unlessRaced(err)
}

// unlessRaced drops the error of a write that another process got to first.
func unlessRaced(err error) error {
	if err != nil && fault.From(err).Class == fault.Conflict {
		return nil
	}
	return err
}
