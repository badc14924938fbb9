package metrics

import (
	"context"
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// maxLoops bounds the values of the loop label.
const maxLoops = 500

func (s scrape) budgets(ctx context.Context) error {
	status, err := s.engine.Loops.Status(ctx)
	if err != nil {
		return err
	}
	s.gauge(family("hard_stop", "1 while the hard stop is in force."), flag(status.HardStop))
	s.gauge(family("daily_cost_used_dollars", "What all loops have spent in this UTC day."), status.SpentToday.Float64())
	s.gauge(family("daily_cost_limit_dollars", "What all loops may spend in a UTC day."), status.MaxDailyCost.Float64())

	used := family("loop_budget_used", "What an unfinished loop has used of a budget.", "loop", "axis")
	limit := family("loop_budget_limit", "An unfinished loop's budget.", "loop", "axis")
	for _, l := range status.Live[:min(len(status.Live), maxLoops)] {
		axis := func(name string, spent, most float64) {
			s.gauge(used, spent, string(l.ID), name)
			if most > 0 {
				s.gauge(limit, most, string(l.ID), name)
			}
		}
		axis("iters", float64(l.Iters), float64(l.MaxIters))
		axis("cost_usd", l.Charged.Float64(), l.MaxCost.Float64())
		axis("tokens", float64(l.Tokens), float64(l.MaxTokens))
		axis("time_s", float64(l.ElapsedMS)/1000, float64(l.MaxTimeS))
	}
	return nil
}

func (s scrape) margins(ctx context.Context) error {
	margins, err := reality.Margins(ctx, s.engine.Graph)
	margin := family("loop_zen_margin", "The zen margin of an unfinished reality loop at its last VERIFY.", "loop")
	for _, id := range slices.Sorted(maps.Keys(margins))[:min(len(margins), maxLoops)] {
		s.gauge(margin, margins[id], string(id))
	}
	return err
}

// tally is a row of a grouped count.
type tally struct {
	First, Second string
	N             int
	Total         float64
}

func (s scrape) tallies(ctx context.Context, query string) ([]tally, error) {
	return record.Select[tally](ctx, s.engine.Graph, record.System(query, nil))
}

func (s scrape) history(ctx context.Context) error {
	loops, err := s.tallies(ctx, `SELECT ?first ?second (COUNT(*) AS ?n) { ?l a gyre:Loop ; gyre:kind ?first ; gyre:status ?second } GROUP BY ?first ?second`)
	if err != nil {
		return err
	}
	counts := map[[2]string]int{}
	for _, row := range loops {
		counts[[2]string{row.First, row.Second}] = row.N
	}
	byStatus := family("loops", "Loops by kind and status.", "kind", "status")
	for _, kind := range loop.Kinds() {
		for _, status := range append(loop.LiveStatuses(), loop.Stopped, loop.Completed, loop.Cancelled) {
			s.gauge(byStatus, float64(counts[[2]string{string(kind), string(status)}]), string(kind), string(status))
		}
	}
	stops, err := s.tallies(ctx, `SELECT ?first (COUNT(*) AS ?n) { ?l a gyre:Loop ; gyre:reason ?first } GROUP BY ?first`)
	if err != nil {
		return err
	}
	byReason := family("loop_stops", "Loops by the reason that ended their last drive.", "reason")
	for _, row := range stops {
		s.gauge(byReason, float64(row.N), row.First)
	}
	topics, err := s.tallies(ctx, `SELECT ?first (COUNT(*) AS ?n) { ?t a gyre:Topic ; gyre:pattern ?first } GROUP BY ?first`)
	spawned := family("topics_spawned_total", "Research topics that reasoning spawned, by gap query.", "pattern")
	for _, row := range topics {
		s.counter(spawned, float64(row.N), row.First)
	}
	return err
}

func (s scrape) durations(ctx context.Context) error {
	for _, source := range []struct {
		desc    *prometheus.Desc
		pattern string
	}{
		{family("loop_stage_duration_seconds", "The time that loops' steps took.", "stage"), `?s gyre:stepStage ?first ; gyre:durationMs ?ms`},
		{family("research_stage_duration_seconds", "The time that the research cycle's stages took.", "stage"), `?s gyre:stageName ?first ; gyre:milliseconds ?ms`},
	} {
		rows, err := s.tallies(ctx, `SELECT ?first (COUNT(*) AS ?n) (SUM(?ms) AS ?total) { `+source.pattern+` } GROUP BY ?first`)
		if err != nil {
			return err
		}
		for _, row := range rows {
			s.out <- prometheus.MustNewConstSummary(source.desc, uint64(row.N), row.Total/1000, nil, row.First)
		}
	}
	return nil
}

func (s scrape) scores(ctx context.Context) error {
	type verdicts struct {
		Score     float64
		Disagrees *bool
		N         int
	}
	rows, err := record.Select[verdicts](ctx, s.engine.Graph, record.System(
		`SELECT ?score ?disagrees (COUNT(*) AS ?n) { ?v a gyre:Verdict ; gyre:score ?score OPTIONAL { ?v gyre:disagrees ?disagrees } } GROUP BY ?score ?disagrees`, nil))
	if err != nil {
		return err
	}
	buckets := map[float64]uint64{0.1: 0, 0.3: 0, 0.5: 0, 0.7: 0, 0.85: 0, 1: 0}
	var all uint64
	var sum, compared, disagreements float64
	for _, row := range rows {
		n := float64(row.N)
		all, sum = all+uint64(row.N), sum+n*row.Score
		for bound := range buckets {
			if row.Score <= bound {
				buckets[bound] += uint64(row.N)
			}
		}
		if row.Disagrees != nil {
			compared, disagreements = compared+n, disagreements+n*flag(*row.Disagrees)
		}
	}
	s.out <- prometheus.MustNewConstHistogram(family("judge_score", "The scores that judges gave."), all, sum, buckets)
	s.counter(family("judge_comparisons_total", "Verdicts that could be held against the maker's claim or the check."), compared)
	s.counter(family("judge_disagreements_total", "Verdicts that disagreed with the maker's claim or the check."), disagreements)
	return nil
}
