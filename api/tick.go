package api

import (
	"context"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// duePoll is how often the tick looks for loops whose time has come.
const duePoll = 2 * time.Second

// Tick works unasked until ctx ends, if the configuration switches that on. It
// runs a research cycle, waits the interval and runs the next, so that none
// overlap; meanwhile it drives recurring loops as they fall due.
func (s *Service) Tick(ctx context.Context) {
	config := s.Engine.Config.Research
	if !config.Background {
		return
	}
	var group sync.WaitGroup
	group.Go(func() { repeat(ctx, time.Duration(config.IntervalS)*time.Second, s.cycle) })
	group.Go(func() { repeat(ctx, duePoll, s.driveDue) })
	group.Wait()
}

func repeat(ctx context.Context, pause time.Duration, work func(context.Context)) {
	for ctx.Err() == nil {
		work(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (s *Service) cycle(ctx context.Context) {
	result, err := s.Engine.Research.Cycle(ctx, research.CycleRequest{})
	if s.logFailure("the research cycle", err); err != nil {
		return
	}
	for _, stage := range result.Stages {
		if stage.Error != "" {
			s.Log.Warn("a stage of the research cycle failed", "stage", stage.Name, "error", stage.Error)
		}
	}
	s.Log.Info("research cycle", "executed", len(result.Executed), "new_topics", len(result.NewTopics))
}

func (s *Service) driveDue(ctx context.Context) {
	if s.Engine.Loops.Stopped() {
		return
	}
	idle, err := s.Engine.Loops.List(ctx, scheduler.ListRequest{})
	s.logFailure("listing loops", err)
	for _, view := range idle.Loops {
		onClock := view.Status == loop.Waiting && (view.WaitingOn == loop.WaitSchedule || view.WaitingOn == loop.WaitRateLimit)
		ready := view.Status == loop.Pending || view.Status == loop.Running || onClock
		if view.EveryS > 0 && ready && !time.Now().Before(view.NotBefore) {
			request := scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: string(view.ID)}}
			s.logFailure("drive "+request.LoopID, s.driveInBackground(ctx, request))
		}
	}
}
