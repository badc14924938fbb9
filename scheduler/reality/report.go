package reality

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// carriedPattern matches the hypotheses that wait for a next loop: left open by
// a sealed loop that was not rejected, and not taken up by one that still stands.
const carriedPattern = `
  ?hypothesis gyre:hypothesisStatus "open" ; gyre:position ?position .
  ?from gyre:hasHypothesis ?hypothesis ; gyre:hasSeal/gyre:sealNumber ?number ; gyre:status ?status .
  FILTER(?status != "cancelled")
  FILTER NOT EXISTS { ?from gyre:hasDecision/gyre:accepted false }
  FILTER NOT EXISTS {
    ?taken gyre:carriedFrom ?hypothesis . ?by gyre:hasHypothesis ?taken .
    FILTER NOT EXISTS { ?by gyre:status "cancelled" }
    FILTER NOT EXISTS { ?by gyre:hasDecision/gyre:accepted false }
  }`

// carriedQuery finds those of one workspace, the latest loop's first.
const carriedQuery = `SELECT ?hypothesis {` + carriedPattern + `
  OPTIONAL { ?from gyre:workspace ?theirs }
  FILTER(COALESCE(?theirs, "") = ?workspace)
} ORDER BY DESC(?number) ?position`

func stateOf(l loop.Loop, q *Inquiry) State {
	s := State{
		LoopID: l.ID, Intent: l.Objective, SessionID: q.Session, Stage: cmp.Or(l.Stage, Meaning),
		Status: l.Status, Reason: l.Reason, Iters: l.Iters, ZenMargin: q.ZenMargin,
		EvidenceCount: len(q.Evidence), HypothesisCount: len(q.Hypotheses),
		ConfirmedHypotheses: len(q.withStatus(Confirmed)), OpenHypotheses: q.withStatus(Open),
	}
	if q.Seal != "" {
		s.Stage = Return
	}
	if q.Ending != "" {
		s.Reason = cmp.Or(s.Reason, loop.ReasonZenSealed)
	}
	s.Next = guidance[s.Stage]
	if !l.Status.Live() || l.Status == loop.Paused {
		s.Next = cmp.Or(l.Detail, "The loop is "+string(l.Status)+".")
	}
	return s
}

func (e *Engine) result(ctx context.Context, l loop.Loop, q *Inquiry, notes []string) (Result, error) {
	result := Result{State: stateOf(l, q), Notes: notes}
	if q.Seal == "" {
		return result, nil
	}
	seal, err := record.Load[Seal](ctx, e.graph, q.Seal)
	if errors.Is(err, record.ErrNotFound) {
		err = fault.New(fault.Failure, "seal_missing", "the seal of %s is gone from the vault", l.ID).WithFix("run gyre vault verify")
	}
	seal.Failed = append([]string{}, seal.Failed...)
	result.Seal, result.CarryForward = &seal, new(q.carryForward())
	return result, err
}

func (q *Inquiry) carryForward() CarryForward {
	c := CarryForward{LoopID: q.ID, Completed: []string{}, GapsClosed: []string{}, OpenLoops: []string{}}
	for _, action := range slices.Concat(q.Actions, q.Mods) {
		c.Completed = append(c.Completed, action.Target+": "+action.Description)
	}
	for _, h := range q.Hypotheses {
		if h.Status == Open {
			c.OpenLoops = append(c.OpenLoops, h.Statement)
		} else {
			c.GapsClosed = append(c.GapsClosed, h.Statement)
		}
	}
	if len(q.Entropy) > 0 {
		c.EntropyDelta = new(round(fall(q.Entropy)))
	}
	return c
}

// Report returns all that a loop has recorded, and which of its hypotheses are tainted.
func (e *Engine) Report(ctx context.Context, ref Ref) (Report, error) {
	l, err := e.resolve(ctx, ref)
	if err != nil {
		return Report{}, err
	}
	q, err := load(ctx, e.graph, l.ID)
	if err != nil {
		return Report{}, err
	}
	report := Report{Config: *cmp.Or(q.Config, new(defaultConfig())), Records: q.Records, Decision: l.Decision}
	if report.Result, err = e.result(ctx, l, q, nil); err != nil {
		return Report{}, err
	}
	tainted, err := record.Select[ontology.Term](ctx, e.graph, record.Closure(
		`SELECT DISTINCT ?hypothesis { ?loop gyre:hasHypothesis ?hypothesis . ?hypothesis gyre:restsOn/a gyre:Invalid }`,
		record.Bindings{"loop": l.ID.Term()}))
	for _, h := range q.Hypotheses {
		if slices.Contains(tainted, h.Node) {
			report.Tainted = append(report.Tainted, h.ID)
		}
	}
	return report, err
}

// List returns the loops that are live or have hypotheses to hand on, or else all.
func (e *Engine) List(ctx context.Context, request ListRequest) (List, error) {
	loops, err := record.Find[loop.Loop](ctx, e.graph, record.System(
		`SELECT ?loop { ?loop gyre:kind "reality" ; gyre:created ?at } ORDER BY DESC(?at)`, nil))
	if err != nil {
		return List{}, err
	}
	carrying, err := record.Select[loop.ID](ctx, e.graph, record.System(`SELECT DISTINCT ?from {`+carriedPattern+`}`, nil))
	if err != nil {
		return List{}, err
	}
	list := List{Loops: []State{}}
	for _, l := range loops {
		if !request.All && !l.Status.Live() && !slices.Contains(carrying, l.ID) {
			continue
		}
		q, err := load(ctx, e.graph, l.ID)
		if err != nil {
			return List{}, err
		}
		if request.SessionID == "" || request.SessionID == q.Session {
			list.Loops = append(list.Loops, stateOf(l, q))
		}
	}
	return list, nil
}

// Export returns what belongs in carry_forward.json. Nothing ever reads that file back.
func (e *Engine) Export(ctx context.Context, request ExportRequest) (CarryForward, error) {
	unsealed := fault.New(fault.Conflict, "loop_not_sealed", "only a sealed loop carries anything forward").WithFix("seal one first")
	last, err := lastLink(ctx, e.graph)
	if err != nil {
		return CarryForward{}, err
	}
	if request.LoopID == "" && last.Loop == "" {
		return CarryForward{}, unsealed
	}
	report, err := e.Report(ctx, Ref{LoopID: cmp.Or(request.LoopID, string(last.Loop))})
	if err != nil {
		return CarryForward{}, err
	}
	if report.CarryForward == nil {
		return CarryForward{}, unsealed
	}
	return *report.CarryForward, nil
}
