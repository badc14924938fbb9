package scheduler

import (
	"context"
	"errors"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// outline is a loop without the machine's own notes, which are most of its nodes.
type outline struct {
	ID loop.ID `rdf:"@id"`
	loop.Spec
	loop.Lineage
	loop.Standing
	loop.Spend
	loop.Work
}

func (s *Scheduler) viewOf(ctx context.Context, o outline) (View, error) {
	sortDeadEnds(o.DeadEnds)
	l := loop.Loop{ID: o.ID, Spec: o.Spec, Lineage: o.Lineage, Standing: o.Standing, Spend: o.Spend, Work: o.Work}
	view := View{Loop: l, Driven: l.Status == loop.Running && s.leases.Held(l.ID)}
	if l.Status == loop.Running && !view.Driven {
		view.Notes = []string{"its driver is gone; drive it again to go on"}
		if !l.Remote { // a remote call runs on
			state, err := s.state(ctx, l.ID)
			if err != nil {
				return view, err
			}
			view.Spend = state.Recovered()
		}
	}
	err := s.noteBlockers(ctx, &view)
	return view, err
}

func (s *Scheduler) view(ctx context.Context, id loop.ID) (View, error) {
	o, err := record.Load[outline](ctx, s.graph, id.Term())
	if errors.Is(err, record.ErrNotFound) {
		err = unknownLoop(string(id))
	}
	if err != nil {
		return View{}, err
	}
	return s.viewOf(ctx, o)
}

func (s *Scheduler) viewWith(ctx context.Context, id loop.ID, note string) (View, error) {
	view, err := s.view(ctx, id)
	view.Notes = append(view.Notes, note)
	return view, err
}

func (s *Scheduler) views(ctx context.Context, ids []ontology.Term) ([]View, error) {
	outlines, err := record.LoadAll[outline](ctx, s.graph, ids)
	views := make([]View, len(outlines))
	for i, o := range outlines {
		if views[i], err = s.viewOf(ctx, o); err != nil {
			return nil, err
		}
	}
	return views, err
}

// Show returns a loop as it stands, with its verdicts and its last iteration.
func (s *Scheduler) Show(ctx context.Context, request LoopRequest) (DriveResult, error) {
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return DriveResult{}, err
	}
	return s.report(ctx, id)
}

func (s *Scheduler) report(ctx context.Context, id loop.ID) (result DriveResult, err error) {
	if result.View, err = s.view(ctx, id); err != nil {
		return result, err
	}
	result.Done = result.Status == loop.Completed
	if result.Iters > 0 {
		last, err := record.Load[loop.Iteration](ctx, s.graph, loop.IterationID(id, result.Iters))
		if err != nil {
			return result, err
		}
		result.FinalState = &last
	}
	result.JudgeHistory, err = record.Find[loop.Verdict](ctx, s.graph, record.System(
		`SELECT ?verdict { ?loop gyre:hasIteration ?iteration . ?iteration gyre:hasVerdict ?verdict ; gyre:number ?n } ORDER BY ?n`,
		record.Bindings{"loop": id.Term()}))
	return result, err
}

// Log returns everything that a loop has done.
func (s *Scheduler) Log(ctx context.Context, request LoopRequest) (result LogResult, err error) {
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return result, err
	}
	if result.View, err = s.view(ctx, id); err != nil {
		return result, err
	}
	if result.Iterations, err = s.iterations(ctx, id); err != nil {
		return result, err
	}
	of := record.Bindings{"loop": id.Term()}
	if result.Plan, err = record.Find[loop.PlanStep](ctx, s.graph, record.System(
		`SELECT ?step { ?loop gyre:hasPlanStep ?step . ?step gyre:position ?n } ORDER BY ?n`, of)); err != nil {
		return result, err
	}
	if result.Interruptions, err = record.Find[loop.Interruption](ctx, s.graph, record.System(
		`SELECT ?call { ?loop gyre:hasInterruption ?call . ?call gyre:started ?at } ORDER BY ?at ?call`, of)); err != nil {
		return result, err
	}
	result.Steps, err = record.Find[loop.Step](ctx, s.graph, record.System(
		`SELECT ?step { ?loop gyre:hasStep ?step . ?step gyre:sequence ?n } ORDER BY ?n ?step`, of))
	return result, err
}

func (s *Scheduler) iterations(ctx context.Context, id loop.ID) ([]loop.Iteration, error) {
	return record.Find[loop.Iteration](ctx, s.graph, record.System(
		`SELECT ?iteration { ?loop gyre:hasIteration ?iteration . ?iteration gyre:number ?n } ORDER BY ?n`,
		record.Bindings{"loop": id.Term()}))
}

// Status returns the scheduler at a glance.
func (s *Scheduler) Status(ctx context.Context) (StatusResult, error) {
	c := s.config
	result := StatusResult{
		HardStop: s.Stopped(), Ceiling: c.Ceiling, Autonomy: c.Autonomy(), AutoMerge: c.AutoMerge,
		Planner: c.Planning(), Limits: c.Limits(), MaxDailyCost: c.DailyCap(), Recent: []View{},
	}
	today, err := s.today(ctx, "")
	if err != nil {
		return result, err
	}
	result.SpentToday = today.Spent
	tally, err := loadOr(ctx, s.graph, tallyID, loop.Tally{})
	if err != nil {
		return result, err
	}
	result.Counts = map[loop.Status]int{loop.Completed: tally.Completed, loop.Stopped: tally.Stopped, loop.Cancelled: tally.Cancelled}
	for _, ending := range tally.Recent {
		if ending.Loop == "" { // a resume took it off the list between two reads
			continue
		}
		view, err := s.view(ctx, ending.Loop)
		if err != nil {
			return result, err
		}
		result.Recent = append(result.Recent, view)
	}
	for _, status := range loop.LiveStatuses() {
		result.Counts[status] = 0
	}
	result.Live, err = s.live(ctx, false)
	for _, view := range result.Live {
		result.Counts[view.Status]++
	}
	return result, err
}

// Stats returns what each maker's accepted work has cost, and how often the judge disagreed with the makers.
func (s *Scheduler) Stats(ctx context.Context) (result StatsResult, err error) {
	if result.Workers, err = s.workerStats(ctx); err != nil {
		return result, err
	}
	rows, err := record.Select[StatsResult](ctx, s.graph, record.System(`
		SELECT ?compared ?disagreements ?checkerCost {
		  { SELECT (COUNT(*) AS ?compared) (SUM(IF(?differs, 1, 0)) AS ?disagreements) { ?verdict gyre:disagrees ?differs } }
		  { SELECT (SUM(?cost) AS ?checkerCost) { ?loop gyre:judgeCostUsd ?cost } }
		}`, nil))
	if err != nil {
		return result, err
	}
	result.Compared, result.Disagreements, result.CheckerCost = rows[0].Compared, rows[0].Disagreements, rows[0].CheckerCost
	if result.Compared > 0 {
		result.DisagreementRate = new(float64(result.Disagreements) / float64(result.Compared))
	}
	return result, nil
}

func (s *Scheduler) workerStats(ctx context.Context) ([]WorkerStats, error) {
	type row struct {
		WorkerStats
		Priced int
	}
	rows, err := record.Select[row](ctx, s.graph, record.System(`
		SELECT ?worker ?calls ?priced ?cost ?kept ?accepted {
		  { SELECT ?worker (COUNT(*) AS ?calls) (COUNT(?usd) AS ?priced) (SUM(COALESCE(?usd, 0)) AS ?cost) {
		      ?step gyre:stepStage "act" ; gyre:servedBy/gyre:workerName ?worker OPTIONAL { ?step gyre:callCostUsd ?usd }
		    } GROUP BY ?worker }
		  OPTIONAL { SELECT ?worker (COUNT(DISTINCT ?iteration) AS ?kept) (COUNT(DISTINCT ?decision) AS ?accepted) {
		      ?iteration gyre:result "kept" ; gyre:madeBy/gyre:workerName ?worker
		      OPTIONAL { ?loop gyre:hasIteration ?iteration ; gyre:hasDecision ?decision . ?decision gyre:accepted true }
		    } GROUP BY ?worker }
		} ORDER BY ?worker`, nil))
	stats := make([]WorkerStats, len(rows))
	for i, r := range rows {
		if r.Priced < r.Calls {
			r.Cost = nil
		}
		r.CostPerAccepted, r.CostPerKept = per(r.Cost, r.Accepted), per(r.Cost, r.Kept)
		stats[i] = r.WorkerStats
	}
	return stats, err
}

func per(cost *money.USD, n int) *money.USD {
	if cost == nil || n == 0 {
		return nil
	}
	return new(cost.Share(n))
}
