package api

import (
	"context"

	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// Ingest brings the graph in line with files and directories.
func (s *Session) Ingest(ctx context.Context, request research.IngestRequest) (research.IngestResult, error) {
	if err := s.confineAll(request.Paths); err != nil {
		return research.IngestResult{}, err
	}
	return s.Engine.Research.Ingest(ctx, request)
}

// Cycle runs the research cycle once.
func (s *Session) Cycle(ctx context.Context, request research.CycleRequest) (research.CycleResult, error) {
	request.OnEvent = s.OnEvent
	return s.Engine.Research.Cycle(ctx, request)
}

// Compile extracts a document's claims.
func (s *Session) Compile(ctx context.Context, request research.SourceRequest) (research.CompileResult, error) {
	if err := s.confineSource(&request); err != nil {
		return research.CompileResult{}, err
	}
	return s.Engine.Research.Compile(ctx, request)
}

// Review checks a document's claims.
func (s *Session) Review(ctx context.Context, request research.SourceRequest) (research.ReviewResult, error) {
	if err := s.confineSource(&request); err != nil {
		return research.ReviewResult{}, err
	}
	return s.Engine.Research.Review(ctx, request)
}

// TopicsRequest asks for a page of topics.
type TopicsRequest struct {
	research.TopicsRequest
	Page
}

// TopicsResult is a page of topics.
type TopicsResult struct {
	research.TopicsResult
	More
}

// Topics lists what reasoning has spawned, best first.
func (s *Session) Topics(ctx context.Context, request TopicsRequest) (result TopicsResult, err error) {
	if result.TopicsResult, err = s.Engine.Research.Topics(ctx, request.TopicsRequest); err == nil {
		result.Topics, result.More, err = paged(s, request.Page, result.Topics)
	}
	return result, err
}

// StartReality begins a reality loop.
func (s *Session) StartReality(ctx context.Context, request reality.StartRequest) (reality.Result, error) {
	if request.Capped = s.capped(); request.Workspace != "" {
		if err := s.confine(&request.Workspace); err != nil {
			return reality.Result{}, err
		}
	}
	return s.Engine.Reality.Start(ctx, request)
}
