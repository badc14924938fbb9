package api

import (
	"context"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// StatusResult is the scheduler at a glance.
type StatusResult struct {
	scheduler.StatusResult
	Tick TickStatus `json:"tick"`
	// Remote is present when steps may be sent to other machines.
	Remote *step.RemoteStatus `json:"remote,omitempty"`
}

// TickStatus says whether gyre serve runs research cycles unasked.
type TickStatus struct {
	Enabled   bool `json:"enabled"`
	IntervalS int  `json:"interval_s"`
}

// Status tells what is running, what it has cost and which limits hold.
func (s *Session) Status(ctx context.Context, _ Empty) (StatusResult, error) {
	status, err := s.Engine.Loops.Status(ctx)
	config := s.Engine.Config.Research
	return StatusResult{status, TickStatus{config.Background, config.IntervalS}, s.remoteStatus(ctx)}, err
}

func (s *Session) remoteStatus(ctx context.Context) *step.RemoteStatus {
	if remote, ok := s.Engine.Steps.(step.RemoteReporter); ok {
		return new(remote.Status(ctx))
	}
	return nil
}

// InboxResult is all that waits for a person.
type InboxResult struct {
	// Decisions have work or findings to accept or reject.
	Decisions []scheduler.View `json:"decisions"`
	// Stopped loops, and those that a dependency blocks, need a limit raised or a hand, or to be cancelled.
	Stopped []scheduler.View `json:"stopped"`
	// Topics are to be accepted or dismissed.
	Topics []research.Topic `json:"topics"`
}

// Inbox lists what waits for a person.
func (s *Session) Inbox(ctx context.Context, _ Empty) (InboxResult, error) {
	list, err := s.Engine.Loops.List(ctx, scheduler.ListRequest{All: true, Unsettled: true})
	if err != nil {
		return InboxResult{}, err
	}
	topics, err := s.Topics(ctx, TopicsRequest{})
	inbox := InboxResult{Decisions: []scheduler.View{}, Stopped: []scheduler.View{}, Topics: topics.Topics}
	for _, view := range list.Loops {
		switch {
		case view.Proposed || view.Decision != nil:
		case Undecided(view.Loop), view.Status == loop.Waiting && view.WaitingOn == loop.WaitPerson:
			inbox.Decisions = append(inbox.Decisions, view)
		case view.Status == loop.Stopped, len(view.BlockedBy) > 0:
			inbox.Stopped = append(inbox.Stopped, view)
		}
	}
	return inbox, err
}

// StopRequest sets or lifts the hard stop.
type StopRequest struct {
	Clear bool `json:"clear,omitempty" help:"Lift the hard stop. Only the command line can."`
}

// StopResult says whether the hard stop is in force.
type StopResult struct {
	HardStop bool `json:"hard_stop"`
}

// Stop ends every loop's processes, and lets none start until it is cleared. It does not use the graph.
func (s *Session) Stop(_ context.Context, request StopRequest) (StopResult, error) {
	if !request.Clear {
		return StopResult{true}, s.Engine.Loops.Stop()
	}
	if s.remote() {
		return StopResult{}, fault.New(fault.Refused, "person_only", "a hard stop cannot be cleared through a server").WithFix("run gyre stop --clear")
	}
	if err := s.Permit(Decides); err != nil {
		return StopResult{}, err
	}
	return StopResult{false}, s.Engine.Loops.ClearStop()
}

// StopDirectory is Stop for the command line, on a data directory that it does not open.
func StopDirectory(ctx context.Context, dir string, request StopRequest) (StopResult, error) {
	service := Service{Engine: &gyre.Engine{Loops: scheduler.New(scheduler.Options{Dir: dir})}}
	return service.Session(CLI, Decides).Stop(ctx, request)
}
