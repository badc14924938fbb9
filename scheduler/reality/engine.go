package reality

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// Engine holds the operations on reality loops. None of them decides a loop:
// that is the controller's Accept and Reject, which only a person can reach.
type Engine struct {
	graph      record.Graph
	controller *scheduler.Scheduler
}

// New returns an Engine, and has the scheduler drive reality loops. It reads and writes nothing.
func New(graph record.Graph, s *scheduler.Scheduler) *Engine {
	s.Register(loop.KindReality, driven(graph))
	return &Engine{graph, s}
}

// Start opens a loop at MEANING, with the hypotheses that earlier loops left open.
func (e *Engine) Start(ctx context.Context, request StartRequest) (Result, error) {
	settings, err := parseSettings(request.Config)
	if err != nil {
		return Result{}, err
	}
	if strings.TrimSpace(request.Intent) == "" {
		return Result{}, fault.New(fault.Input, "missing_field", "intent is required")
	}
	if err := e.checkSessionFree(ctx, request); err != nil {
		return Result{}, err
	}
	draft := scheduler.Draft{Stage: Meaning, Distinct: request.SessionID}
	draft.Kind, draft.Objective, draft.Workspace = loop.KindReality, request.Intent, request.Workspace
	draft.Worker, draft.MaxIters, draft.Capped = request.Worker, settings.MaxIters, request.Capped
	view, err := e.controller.Create(ctx, draft)
	if err != nil {
		return Result{}, err
	}
	l := view.Loop
	caller := Caller{Session: request.SessionID, Actor: request.ActorID, Lease: request.LeaseID}
	if len(request.Act) > 0 {
		caller.ActHash = record.Hash(string(request.Act))
	}
	q, err := load(ctx, e.graph, l.ID)
	if err != nil {
		return Result{}, err
	}
	notes := []string{"This loop was started already."}
	if q.Config == nil {
		l, err = e.controller.Step(ctx, l.ID, stepper(e.graph, &opening{settings.Config, caller}, func(_ context.Context, t *turn) (loop.Advance, error) {
			q, notes = t.Inquiry, t.notes
			return loop.Advance{Stage: t.now.Stage}, nil
		}))
	}
	if err != nil {
		return Result{}, err
	}
	if q.Config != nil && *q.Config != settings.Config {
		return Result{}, fault.New(fault.Conflict, "loop_exists", "%s has this intent, with another config", l.ID).
			WithFix("carry on with it, or word the intent differently")
	}
	if !caller.admittedBy(q.Caller) {
		return Result{}, fault.New(fault.Conflict, "loop_exists", "%s has this intent, and was started with another actor_id or lease_id", l.ID).
			WithFix("carry on with it by its loop_id, or start your own under a session_id")
	}
	result, err := e.result(ctx, l, q, append(view.Notes, notes...))
	if err == nil {
		result.Lessons, err = memory.Lessons(ctx, e.graph, l)
	}
	return result, err
}

// checkSessionFree refuses a second active loop in a session. One that has returned is no longer active.
func (e *Engine) checkSessionFree(ctx context.Context, request StartRequest) error {
	if request.SessionID == "" {
		return nil
	}
	l, err := e.lastOfSession(ctx, request.SessionID)
	switch {
	case errors.Is(err, errNoSession):
		return nil
	case err == nil && l.Status.Live() && l.Stage != Return && l.Objective != strings.TrimSpace(request.Intent):
		return fault.New(fault.Conflict, "session_busy", "the session %q has an active loop, %s", request.SessionID, l.ID).
			WithFix("seal it first")
	}
	return err
}

var errNoSession = fault.New(fault.NotFound, "session_not_found", "the session has no loop")

func (e *Engine) lastOfSession(ctx context.Context, session string) (loop.Loop, error) {
	loops, err := record.Find[loop.Loop](ctx, e.graph, record.System(
		`SELECT ?loop { ?loop gyre:callerSession ?session ; gyre:created ?at } ORDER BY DESC(?at) LIMIT 1`,
		record.Bindings{"session": record.Text(session)}))
	if err != nil {
		return loop.Loop{}, err
	}
	if len(loops) == 0 {
		return loop.Loop{}, fault.New(fault.NotFound, errNoSession.Code, "the session %q has no loop", session).WithFix("start one")
	}
	return loops[0], nil
}

func (e *Engine) resolve(ctx context.Context, ref Ref) (loop.Loop, error) {
	switch {
	case ref.LoopID == "" && ref.SessionID == "":
		return loop.Loop{}, fault.New(fault.Input, "missing_field", "loop_id or session_id is required")
	case ref.LoopID == "":
		return e.lastOfSession(ctx, ref.SessionID)
	}
	id, err := e.controller.Resolve(ctx, ref.LoopID)
	if err != nil {
		return loop.Loop{}, err
	}
	l, err := record.Load[loop.Loop](ctx, e.graph, id.Term())
	if err == nil && l.Kind != loop.KindReality {
		err = fault.New(fault.Input, "not_a_reality_loop", "%s is a %s loop", l.ID, l.Kind)
	}
	return l, err
}

// ErrSealed is returned for a record that comes after the seal.
var ErrSealed = fault.New(fault.Conflict, "loop_sealed", "the loop is sealed and takes no more records").
	WithFix("start another; it begins with this one's open hypotheses")

// Advance ends the current stage. At RETURN it does nothing: a person decides.
func (e *Engine) Advance(ctx context.Context, ref Ref) (Result, error) {
	return e.step(ctx, ref, e.controller.Step, func(ctx context.Context, t *turn) (loop.Advance, error) {
		return t.advance(ctx, e.graph)
	})
}

// Seal seals a loop now, whatever its stage and whichever limit stopped it, and returns it to a person.
func (e *Engine) Seal(ctx context.Context, ref Ref) (Result, error) {
	return e.step(ctx, ref, e.controller.Conclude, func(ctx context.Context, t *turn) (loop.Advance, error) {
		return t.seal(ctx, e.graph)
	})
}

// Record adds one record to a loop.
func (e *Engine) Record(ctx context.Context, request RecordRequest) (Result, error) {
	var refusal error // the one that leaves a violation to be committed
	taken := false
	result, err := e.step(ctx, request.Ref, e.controller.Step, func(_ context.Context, t *turn) (loop.Advance, error) {
		if t.now.Stage == Sealing && !lateRecord(request.Type) {
			return loop.Advance{}, fault.New(fault.Conflict, ErrSealed.Code, "the last iteration is over, so only a scar or a violation can be added").
				WithFix("seal the loop and start another")
		}
		refusal, taken = t.record(request.Stage, request.Type, request.Value), true
		if refusal != nil && !errors.Is(refusal, ErrLocked) {
			return loop.Advance{}, refusal
		}
		return loop.Advance{Stage: t.now.Stage, Closing: t.now.Stage == Sealing}, nil
	})
	if err == nil && !taken {
		err = ErrSealed
	}
	if err = cmp.Or(err, refusal); err != nil {
		return Result{}, err
	}
	return result, nil
}

func lateRecord(kind string) bool {
	return strings.EqualFold(kind, "scar") || strings.EqualFold(kind, "violation")
}

// runner is a method of the controller that runs one stepper.
type runner func(context.Context, loop.ID, loop.Stepper) (loop.Loop, error)

// step has the controller do some work on a loop, unless that has returned.
func (e *Engine) step(ctx context.Context, ref Ref, run runner, do work) (Result, error) {
	l, err := e.resolve(ctx, ref)
	if err != nil {
		return Result{}, err
	}
	var notes []string
	noting := stepper(e.graph, nil, func(ctx context.Context, t *turn) (loop.Advance, error) {
		defer func() { notes = t.notes }()
		return do(ctx, t)
	})
	// A precondition fails only when another loop has just taken the vault's next place.
	for pending := l.Stage != Return && l.Decision == nil; pending; pending = errors.Is(err, reasoner.ErrPrecondition) {
		l, err = run(ctx, l.ID, noting)
	}
	if err != nil {
		return Result{}, err
	}
	q, err := load(ctx, e.graph, l.ID)
	if err != nil {
		return Result{}, err
	}
	return e.result(ctx, l, q, notes)
}

func load(ctx context.Context, graph record.Graph, id loop.ID) (*Inquiry, error) {
	q, err := record.Load[Inquiry](ctx, graph, id.Term())
	return &q, err
}

// Margins returns the zen margin of each loop that has one and is not finished.
func Margins(ctx context.Context, graph record.Graph) (map[loop.ID]float64, error) {
	rows, err := record.Select[struct {
		Loop   loop.ID
		Status loop.Status
		Margin float64
	}](ctx, graph, record.System(`SELECT ?loop ?status ?margin { ?loop gyre:zenMargin ?margin ; gyre:status ?status }`, nil))
	margins := map[loop.ID]float64{}
	for _, row := range rows {
		if row.Status.Live() {
			margins[row.Loop] = row.Margin
		}
	}
	return margins, err
}
