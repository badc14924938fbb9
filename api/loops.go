package api

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/store/blob"
)

// SubmitRequest asks for a loop, and perhaps for it to be driven at once.
type SubmitRequest struct {
	scheduler.SubmitRequest
	Drive bool `json:"drive,omitempty" help:"Drive the loop as soon as it is submitted."`
	Detach
}

// DriveRequest asks for a loop to be run to its end.
type DriveRequest struct {
	scheduler.DriveRequest
	Detach
}

// Detach lets a drive outlive the request that began it.
type Detach struct {
	Background bool `json:"background,omitempty" cli:"-" help:"Return once the drive has begun, and let the server go on with it. Poll with show until driven is false."`
}

// LoopResult is where a loop stands.
type LoopResult struct {
	scheduler.DriveResult
	// Drove says that this request drove the loop as far as it would go, so that not being done is its answer.
	Drove bool `json:"-"`
}

// Submit makes a loop, or returns the live one that has the same objective.
func (s *Session) Submit(ctx context.Context, request SubmitRequest) (LoopResult, error) {
	if err := s.confineSubmission(&request.SubmitRequest); err != nil {
		return LoopResult{}, err
	}
	view, err := s.Engine.Loops.Submit(ctx, request.SubmitRequest)
	if err != nil {
		return LoopResult{}, err
	}
	var result LoopResult
	if named := (scheduler.LoopRequest{LoopID: string(view.ID)}); request.Drive || request.Background {
		result, err = s.Drive(ctx, DriveRequest{scheduler.DriveRequest{LoopRequest: named}, request.Detach})
	} else {
		result, err = s.Show(ctx, named)
	}
	result.Existing = view.Existing
	for _, note := range view.Notes {
		if !slices.Contains(result.Notes, note) {
			result.Notes = append(result.Notes, note)
		}
	}
	return result, err
}

// Drive runs a loop until it completes or a bound stops it.
func (s *Session) Drive(ctx context.Context, request DriveRequest) (LoopResult, error) {
	if request.Background && !request.DryRun {
		if err := s.driveInBackground(ctx, request.DriveRequest); err != nil {
			return LoopResult{}, err
		}
		return s.Show(ctx, request.LoopRequest)
	}
	request.OnEvent = s.OnEvent
	result, err := s.Engine.Loops.Drive(ctx, request.DriveRequest)
	return LoopResult{result, !request.DryRun}, err
}

// Show tells where a loop stands.
func (s *Session) Show(ctx context.Context, request scheduler.LoopRequest) (LoopResult, error) {
	result, err := s.Engine.Loops.Show(ctx, request)
	return LoopResult{DriveResult: result}, err
}

// DiffRequest asks for a loop's work, or for one iteration's.
type DiffRequest struct {
	scheduler.LoopRequest
	Iteration *int `json:"iteration,omitempty" help:"Give what this iteration's maker changed, even if that was refused, and no list of files."`
}

// Diff returns a patch.
func (s *Session) Diff(ctx context.Context, request DiffRequest) (scheduler.DiffResult, error) {
	if request.Iteration == nil {
		return s.Engine.Loops.Diff(ctx, request.LoopRequest)
	}
	log, err := s.Engine.Loops.Log(ctx, request.LoopRequest)
	if err != nil {
		return scheduler.DiffResult{}, err
	}
	result := scheduler.DiffResult{LoopID: log.ID}
	i := slices.IndexFunc(log.Iterations, func(it loop.Iteration) bool { return it.Number == *request.Iteration })
	if i < 0 {
		return result, fault.New(fault.NotFound, "iteration_not_found", "%s has no iteration %d", log.ID, *request.Iteration)
	}
	if digest := log.Iterations[i].Diff; digest != "" {
		result.Patch, err = ReadBlob(s.Engine.Blobs, digest)
	}
	return result, err
}

// ReadBlob returns the whole of a transcript or patch.
func ReadBlob(blobs *blob.Store, digest string) (string, error) {
	stored, err := blobs.Open(digest)
	if err != nil {
		return "", err
	}
	defer stored.Close()
	text, err := io.ReadAll(stored)
	return string(text), err
}

// Resume lets a paused or stopped loop be driven again.
func (s *Session) Resume(ctx context.Context, request scheduler.ResumeRequest) (scheduler.View, error) {
	request.Capped = s.capped()
	return s.Engine.Loops.Resume(ctx, request)
}

// Swarm drives loops side by side under one budget.
func (s *Session) Swarm(ctx context.Context, request scheduler.SwarmRequest) (scheduler.SwarmResult, error) {
	request.Capped, request.OnEvent = s.capped(), s.OnEvent
	return s.Engine.Loops.Swarm(ctx, request)
}

// Accept applies a loop's work, or agrees with its findings.
func (s *Session) Accept(ctx context.Context, request scheduler.DecideRequest) (scheduler.DecideResult, error) {
	request.Origin = string(s.origin)
	return s.Engine.Loops.Accept(ctx, request)
}

// Reject discards a loop's work or findings.
func (s *Session) Reject(ctx context.Context, request scheduler.DecideRequest) (scheduler.DecideResult, error) {
	request.Origin = string(s.origin)
	return s.Engine.Loops.Reject(ctx, request)
}

// ListRequest asks for a page of loops.
type ListRequest struct {
	scheduler.ListRequest
	Page
}

// ListResult is a page of loops.
type ListResult struct {
	scheduler.ListResult
	More
}

// List returns the loops that await a driver, or all of them.
func (s *Session) List(ctx context.Context, request ListRequest) (result ListResult, err error) {
	size, err := s.pageSize(request.Limit)
	if err = cmp.Or(err, checkOffset(request.Offset)); err != nil {
		return result, err
	}
	request.Skip, request.Most = request.Offset, size+1 // one more shows whether another page follows
	if result.ListResult, err = s.Engine.Loops.List(ctx, request.ListRequest); len(result.Loops) > size {
		result.Loops, result.NextOffset = result.Loops[:size], request.Offset+size
	}
	return result, err
}

// LoopStats compares the workers.
func (s *Session) LoopStats(ctx context.Context, _ Empty) (scheduler.StatsResult, error) {
	return s.Engine.Loops.Stats(ctx)
}

// SaveRequest asks for a completed loop to become a skill.
type SaveRequest struct {
	scheduler.LoopRequest
	Name string `json:"name,omitempty" help:"The skill's name; by default the loop's slug."`
}

// Save writes a skill from a loop that met its goal.
func (s *Session) Save(ctx context.Context, request SaveRequest) (memory.Skill, error) {
	shown, err := s.Engine.Loops.Show(ctx, request.LoopRequest)
	if err != nil {
		return memory.Skill{}, err
	}
	return s.Engine.Memory.Save(ctx, shown.Loop, request.Name)
}

// Undecided reports whether a loop has finished with work that no person has accepted or rejected.
func Undecided(l loop.Loop) bool {
	return l.Status == loop.Completed && l.Decision == nil && l.Tree != l.Base && (l.Autonomy == loop.Branch || l.Autonomy == loop.Propose)
}
