package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Reason harvests topics from the closure, finds their sources, and withdraws those whose premise is gone.
// With a query it spawns only topics that match it, and the rest wait for a later harvest.
func (e *Engine) Reason(ctx context.Context, request ReasonRequest) (ReasonResult, error) {
	limit, err := limitOr("max_topics", request.MaxTopics, e.config.MaxTopics)
	if err != nil {
		return ReasonResult{}, err
	}
	h, err := e.harvest(ctx, request.Query, limit)
	if err != nil {
		return ReasonResult{}, err
	}
	result := ReasonResult{Deferred: h.deferred, Withdrawn: h.withdrawn, Notes: h.notes}
	if result.NewTopics, err = e.proven(ctx, h.spawned); err != nil {
		return result, err
	}
	if result.Related, err = e.proven(ctx, h.related); err != nil {
		return result, err
	}
	stats, err := e.graph.Stats(ctx)
	result.Inferred = stats.Inferred
	return result, err
}

// harvest is one pass over the gap queries.
type harvest struct {
	*Engine
	names  *namer
	focus  string
	topics []topicRow
	depths map[string]int // of topics, by id and by objective

	spawned, related []loop.ID
	withdrawn, notes []string
	deferred         int
}

func (e *Engine) harvest(ctx context.Context, focus string, limit int) (*harvest, error) {
	h := &harvest{Engine: e, names: e.newNamer(), focus: strings.TrimSpace(focus), depths: map[string]int{}, withdrawn: []string{}}
	if err := errors.Join(e.loops.Install(ctx), e.corpus.Link(ctx), e.linkSymptoms(ctx)); err != nil {
		return nil, err
	}
	var err error
	if h.topics, err = e.topicRows(ctx, nil); err != nil {
		return nil, err
	}
	for _, t := range h.topics {
		h.depths[string(t.ID)], h.depths[t.Objective] = t.Depth, t.Depth
	}
	found, unsure, err := h.findAll(ctx)
	if err != nil {
		return nil, err
	}
	fresh, err := h.reconcile(ctx, found, unsure)
	if err != nil {
		return nil, err
	}
	for _, m := range fresh {
		switch {
		case h.depthOf(slices.Concat(m.rows...)) > e.config.MaxDepth || !h.inFocus(ctx, m):
		case len(h.spawned) == limit:
			h.deferred++
		default:
			if err := h.spawn(ctx, m); err != nil {
				return nil, err
			}
		}
	}
	return h, h.names.err
}

// findAll returns every gap that calls for a topic, highest rank first, and the patterns whose answer cannot be trusted to be whole.
func (h *harvest) findAll(ctx context.Context) (all []match, unsure map[string]bool, err error) {
	gaps, err := h.gaps(ctx)
	if err != nil {
		return nil, nil, err
	}
	unsure = map[string]bool{}
	for _, g := range gaps {
		if g.action != spawnTopic {
			continue
		}
		found, stale, err := h.matches(ctx, g, nil)
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err != nil:
			h.notes = append(h.notes, fmt.Sprintf("the gap query %s failed: %s", g.Name, fault.From(err).Message))
		case stale != "" && !slices.Contains(h.notes, stale):
			h.notes = append(h.notes, stale)
		}
		all, unsure[g.Name] = append(all, found...), err != nil || stale != ""
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.rank(), a.rank()) })
	return all, unsure, nil
}

// reconcile updates or withdraws the topics that exist, and returns the gaps that have none.
func (h *harvest) reconcile(ctx context.Context, found []match, unsure map[string]bool) ([]match, error) {
	byKey := map[string]match{}
	for _, m := range found {
		byKey[m.key] = m
	}
	taken := map[string]bool{}
	for _, t := range h.topics {
		taken[t.Key] = taken[t.Key] || t.state() != Withdrawn
		if !t.open() {
			continue
		}
		m, holds := byKey[t.Key]
		var err error
		switch {
		case !holds && !unsure[t.Pattern]:
			h.withdrawn = append(h.withdrawn, string(t.ID))
			err = h.close(ctx, t, Withdrawn)
		case holds && m.evidence() != t.Evidence:
			err = h.refresh(ctx, t.ID, m)
		}
		if unlessRaced(err) != nil {
			return nil, err
		}
		if holds && h.focus != "" && h.inFocus(ctx, m) {
			h.related = append(h.related, t.ID)
		}
	}
	return slices.DeleteFunc(found, func(m match) bool { return taken[m.key] }), nil
}

// depthOf is one more than that of the deepest topic that the terms name, or belong to.
func (h *harvest) depthOf(terms []ontology.Term) int {
	depth := 0
	for _, term := range terms {
		owner, _, _ := strings.Cut(term.Value(), "/")
		depth = max(depth, h.depths[owner], h.depths[term.Value()])
	}
	return depth + 1
}

// inFocus reports whether a gap is of the pattern that the focus names, or holds more than half of its words.
func (h *harvest) inFocus(ctx context.Context, m match) bool {
	if h.focus == "" || h.focus == m.gap.Name {
		return true
	}
	w := m.describe(ctx, h.names)
	analyzer := new(words.Analyzer)
	said := slices.Collect(analyzer.Terms(strings.Join([]string{m.gap.Name, w.objective, w.reason, w.search}, "\n")))
	asked := analyzer.Question(h.focus)
	missing := slices.DeleteFunc(slices.Clone(asked), func(term string) bool { return slices.Contains(said, term) })
	return 2*len(missing) < len(asked)
}

// describe gives a topic the words, rank and premises of its gap as that is now.
func (h *harvest) describe(ctx context.Context, t topicRecord, m match) (topicRecord, wording, error) {
	w := m.describe(ctx, h.names)
	t.Reason, t.Search, t.Plan, t.Rank, t.Evidence, t.Premises = w.reason, w.search, w.plan, m.rank(), m.evidence(), nil
	facts, err := h.premises(ctx, m)
	for _, fact := range facts {
		t.Premises = append(t.Premises, premise{S: fact.S, P: fact.P, O: fact.O})
	}
	return t, w, cmp.Or(err, h.names.err)
}

func (h *harvest) refresh(ctx context.Context, id loop.ID, m match) error {
	before, err := record.Load[topicRecord](ctx, h.graph, id.Term())
	if err != nil {
		return err
	}
	after, _, err := h.describe(ctx, before, m)
	if err != nil {
		return err
	}
	change := record.Change{Require: []ontology.Triple{{S: id.Term(), P: record.Vocab("evidenceHash"), O: ontology.String(before.Evidence)}}}
	change.Update(before, after)
	return record.Commit(ctx, h.graph, change)
}

// idDigits is how much of a gap's hash goes into its topic's id.
const idDigits = 10

func (h *harvest) spawn(ctx context.Context, m match) error {
	slug, returns := strings.ReplaceAll(m.gap.Name, "_", "-")+"-"+m.key[:idDigits], 0
	for _, t := range h.topics {
		if t.Key == m.key {
			returns++
		}
	}
	if returns > 0 { // a premise that was gone is back
		slug += "-" + strconv.Itoa(returns+1)
	}
	t, w, err := h.describe(ctx, topicRecord{ID: loop.NewID(loop.KindResearch, slug), Pattern: m.gap.Name, Key: m.key, State: Proposed}, m)
	if err != nil {
		return err
	}
	terms := slices.Concat(m.rows...)
	for _, p := range t.Premises {
		terms = append(terms, p.S, p.O)
	}
	if t.Depth = h.depthOf(terms); t.Depth > h.config.MaxDepth {
		return nil
	}
	created, err := h.propose(ctx, t, w.objective)
	if !created {
		return err
	}
	if h.spawned = append(h.spawned, t.ID); h.config.Acquire {
		_, err = h.loops.Step(ctx, t.ID, h.review)
	}
	return unlessRaced(err)
}
