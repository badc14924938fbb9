package api

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// storePoll is how often a server checks that the store it holds still works.
const storePoll = time.Second

// Supervise runs a server, and ends it with the store's error if this process
// holds a store that has failed. Only a new process can open that store again,
// and until this one goes, every other would get the same error.
func (s *Service) Supervise(ctx context.Context, serve func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	watching, stop := context.WithCancel(ctx)
	group.Go(func() error {
		defer stop()
		return serve(ctx)
	})
	group.Go(func() error { return s.awaitStoreFailure(watching) })
	return group.Wait()
}

func (s *Service) awaitStoreFailure(ctx context.Context) error {
	store, watchable := s.Engine.Graph.(interface{ Err() error })
	for watchable {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(storePoll):
		}
		if err := store.Err(); err != nil {
			return err
		}
	}
	return nil
}
