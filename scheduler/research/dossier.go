package research

import (
	"cmp"
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// dossier is what research has gathered for a loop. It is on the loop's own node.
type dossier struct {
	ID        loop.ID         `rdf:"@id"`
	Sources   []ontology.Term `rdf:"addressedBy"`
	Citations []Passage       `rdf:"hasCitation"`  // one for each source, best first
	Searched  string          `rdf:"searchedWith"` // identifies the question and the corpus that gave them
	Concepts  []ontology.Term `rdf:"concerns"`
	Findings  []Finding       `rdf:"hasResearchFinding"`
	Questions []string        `rdf:"followUp"`
	Brief     string          `rdf:"briefText"`
}

// inquiry is a research loop as research sees it. Only its dossier is ever written back.
type inquiry struct {
	dossier
	Objective  string      `rdf:"objective"`
	Status     loop.Status `rdf:"status"`
	Outcome    loop.Reason `rdf:"reason"`
	WaitingOn  loop.Wait   `rdf:"waitingOn"`
	Proposed   bool        `rdf:"proposed"`
	Origin     loop.Origin `rdf:"origin"`
	MinSources int         `rdf:"minSources"`
	// These are a topic's.
	Search string `rdf:"searchText"`
	Reason string `rdf:"topicReason"`
	Plan   string `rdf:"topicPlan"`
}

// question is what to search for. A topic's objective has words of its pattern's, which no source need hold.
func (q inquiry) question() string { return cmp.Or(q.Search, q.Objective) }

// mayLeave reports whether the question may go to an outside service: a person
// has written or accepted it. The search of a stuck loop quotes its test output, so it stays local.
func (q inquiry) mayLeave() bool { return !q.Proposed && q.Origin != loop.OriginLadder }

func (q inquiry) answered() bool { return len(q.Sources) >= max(1, q.MinSources) }

// passages returns each cited passage under its heading.
func (q inquiry) passages() []string {
	passages := make([]string, len(q.Citations))
	for i, c := range q.Citations {
		passages[i] = c.Title + "\n" + c.Text
	}
	return passages
}

// openInquiries returns the research loops that are not finished, topics among them.
func (e *Engine) openInquiries(ctx context.Context) ([]inquiry, error) {
	return record.Find[inquiry](ctx, e.graph, record.System(`
		SELECT ?loop { VALUES ?status { "pending" "running" "waiting" } ?loop gyre:status ?status ; gyre:kind "research" } ORDER BY ?loop`, nil))
}

// keptSources is how many sources a loop keeps, unless it asks for more.
const keptSources = 5

// gather returns a loop's dossier with the sources that address it now.
func (e *Engine) gather(ctx context.Context, q inquiry) (dossier, error) {
	revision, err := e.corpus.Revision(ctx)
	if err != nil {
		return dossier{}, err
	}
	// A source that has been marked invalid since must go, though the corpus is the same.
	tainted, err := record.Ask(ctx, e.graph, record.Closure(`ASK { ?loop gyre:addressedBy/a gyre:Invalid }`, record.Bindings{"loop": q.ID.Term()}))
	d := q.dossier
	if d.Searched = record.Hash(revision, q.question()); err != nil || d.Searched == q.Searched && !tainted {
		return d, err
	}
	if d.Citations, err = e.cite(ctx, q); err != nil {
		return d, err
	}
	d.Sources = nil
	for _, c := range d.Citations {
		d.Sources = append(d.Sources, ontology.IRI(c.Source))
	}
	if !slices.Equal(d.Citations, q.Citations) {
		d.Findings = nil // they cite by number
	}
	return d, nil
}

// cite returns the relevant passages for a loop's question. One that no person wrote may be a program's message, and is tried in parts too.
func (e *Engine) cite(ctx context.Context, q inquiry) ([]Passage, error) {
	questions := []string{q.question()}
	if q.Origin == loop.OriginTopic || q.Origin == loop.OriginLadder {
		questions = new(words.Analyzer).Clauses(q.question())
	}
	wanted := max(keptSources, q.MinSources)
	var citations []Passage
	for _, question := range questions {
		hits, err := e.corpus.Search(ctx, question, 2*wanted)
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			p := passageOf(hit)
			copied := slices.ContainsFunc(citations, func(c Passage) bool { return c.Text == p.Text })
			if p.Relevant && !copied && len(citations) < wanted {
				citations = append(citations, p)
			}
		}
		if len(citations) > 0 {
			break
		}
	}
	return citations, nil
}

// amendment turns a loop's dossier into another, if nobody has searched for it in between.
func (q inquiry) amendment(d dossier) record.Change {
	var change record.Change
	change.Update(q.dossier, d)
	searched := ontology.Triple{S: q.ID.Term(), P: record.Vocab("searchedWith")}
	if q.Searched == "" {
		change.Forbid = append(change.Forbid, searched)
	} else {
		searched.O = ontology.String(q.Searched)
		change.Require = append(change.Require, searched)
	}
	return change
}

// amendOpen puts what revise returns in place of each open loop's dossier. It
// returns how many there are with sources. One that has changed meanwhile is left for the next cycle.
func (e *Engine) amendOpen(ctx context.Context, revise func(inquiry) (dossier, error)) (sourced int, err error) {
	open, err := e.openInquiries(ctx)
	if err != nil {
		return 0, err
	}
	for _, q := range open {
		d, err := revise(q)
		if err == nil {
			err = unlessRaced(record.Commit(ctx, e.graph, q.amendment(d)))
		}
		if err != nil {
			return sourced, err
		}
		if len(d.Sources) > 0 {
			sourced++
		}
	}
	return sourced, nil
}
