package api

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api/internal/paging"
	"github.com/gyre-rdf/gyre/scheduler"
)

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
