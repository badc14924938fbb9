package api

import (
	"cmp"
	"context"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

const defaultRetention = 30 * 24 * time.Hour

// CollectRequest says what counts as old.
type CollectRequest struct {
	OlderThan Duration `json:"older_than,omitzero" help:"Keep what is newer than this, such as 12h or 7d (30d)."`
}

// CollectResult counts what was removed.
type CollectResult struct {
	scheduler.CollectResult
	Blobs int   `json:"blobs"`
	Bytes int64 `json:"bytes"`
}

// Collect removes old working trees and blobs. It keeps every triple, and so
// every seal, and the blobs of a loop that can still run or whose work is undecided.
func (s *Session) Collect(ctx context.Context, request CollectRequest) (result CollectResult, err error) {
	before := time.Now().Add(-cmp.Or(time.Duration(request.OlderThan), defaultRetention))
	if result.CollectResult, err = s.Engine.Loops.Collect(ctx, scheduler.CollectRequest{Before: before}); err != nil {
		return result, err
	}
	all, err := s.Engine.Loops.List(ctx, scheduler.ListRequest{All: true})
	if err != nil {
		return result, err
	}
	keep := map[string]bool{}
	for _, view := range all.Loops {
		if view.Status.Final() && !Undecided(view.Loop) {
			continue
		}
		// Nothing refers yet to the blobs of a step in flight.
		if view.Driven && view.Updated.Before(before) {
			before = view.Updated
		}
		log, err := s.Engine.Loops.Log(ctx, scheduler.LoopRequest{LoopID: string(view.ID)})
		if err != nil {
			return result, err
		}
		noteBlobs(keep, log)
	}
	result.Blobs, result.Bytes, err = s.Engine.Blobs.Collect(ctx, before, func(digest string) bool { return keep[digest] })
	return result, err
}

func noteBlobs(digests map[string]bool, log scheduler.LogResult) {
	checks := []*loop.Check{log.Check}
	for _, iteration := range log.Iterations {
		digests[iteration.Diff] = true
		checks = append(checks, iteration.Check, iteration.Holdout)
	}
	for _, call := range log.Interruptions {
		digests[call.Transcript] = true
	}
	for _, check := range checks {
		if check != nil {
			digests[check.Output] = true
		}
	}
	for _, step := range log.Steps {
		digests[step.Transcript] = true
	}
}
