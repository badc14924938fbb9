package api

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api/internal/paging"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// duePoll is how often the tick looks for loops whose time has come.
const duePoll = 2 * time.Second

// Service is an engine, with what outlives a request: background drives,
// subscribers to events and answers that are being paged through.
type Service struct {
	Engine *gyre.Engine
	// Log hears of failures that no request is waiting for. Set it before the first request.
	Log *slog.Logger

	events hub
	pager  *paging.Pager

	life  context.Context // ends at Close
	end   context.CancelFunc
	tasks sync.WaitGroup
}

// Open opens a data directory as gyre.Open does.
func Open(dir string, options ...gyre.Option) (*Service, error) {
	s := &Service{Log: slog.New(slog.DiscardHandler), pager: paging.New()}
	engine, err := gyre.Open(dir, append(options, gyre.WithEvents(s.events.publish))...)
	if err != nil {
		return nil, err
	}
	s.Engine = engine
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Close interrupts background drives, waits until they have checkpointed, and closes the engine.
// No request may be in flight.
func (s *Service) Close() error {
	s.end()
	s.tasks.Wait()
	s.pager.Close()
	return s.Engine.Close()
}

// driveInBackground returns when the drive has begun, or has ended without beginning.
func (s *Service) driveInBackground(ctx context.Context, request scheduler.DriveRequest) error {
	outcome := make(chan error, 1)
	var once sync.Once
	request.OnEvent = func(scheduler.Event) { once.Do(func() { outcome <- nil }) }
	s.tasks.Go(func() {
		_, err := s.Engine.Loops.Drive(s.life, request)
		once.Do(func() {
			outcome <- err
			err = nil // the caller has it
		})
		s.logFailure("drive "+request.LoopID, err)
	})
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Service) logFailure(what string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.Log.Error(what+" failed", "error", err)
	}
}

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
