package research

import (
	"cmp"
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// topicRecord is what makes a research loop a topic. It is on the loop's own node.
type topicRecord struct {
	ID       loop.ID    `rdf:"@id,Topic"`
	Pattern  string     `rdf:"pattern"`
	Key      string     `rdf:"gapKey"`
	Evidence string     `rdf:"evidenceHash"`
	State    TopicState `rdf:"topicState"`
	Rank     float64    `rdf:"topicRank,keep"`
	Depth    int        `rdf:"topicDepth"`
	Reason   string     `rdf:"topicReason"`
	Search   string     `rdf:"searchText"`
	Plan     string     `rdf:"topicPlan"` // a step a line
	Premises []premise  `rdf:"hasPremise"`
}

// premise is a fact that a topic's gap query matched. It is quoted, not asserted.
type premise struct {
	_ struct{}      `rdf:"@type,Premise"`
	S ontology.Term `rdf:"premiseSubject"`
	P ontology.Term `rdf:"premisePredicate"`
	O ontology.Term `rdf:"premiseObject"`
}

// topicRow is a topic with its loop's standing.
type topicRow struct {
	topicRecord
	Objective string
	Status    loop.Status
	Outcome   loop.Reason
}

// state takes a topic whose loop was cancelled for dismissed.
func (t topicRow) state() TopicState {
	if t.Status == loop.Cancelled && (t.State == Proposed || t.State == Accepted) {
		return Dismissed
	}
	return t.State
}

// open reports whether the topic still asks for a decision, or for work.
func (t topicRow) open() bool {
	return t.state() == Proposed || t.state() == Accepted && !t.Status.Final()
}

// topicRows returns every topic, highest rank first, or the one that is bound to ?id.
func (e *Engine) topicRows(ctx context.Context, bindings record.Bindings) ([]topicRow, error) {
	rows, err := record.Select[topicRow](ctx, e.graph, record.System(`
		SELECT ?id ?pattern ?key ?evidence ?state ?rank ?depth ?reason ?objective ?status ?outcome {
			?id gyre:gapKey ?key ; gyre:pattern ?pattern ; gyre:evidenceHash ?evidence ; gyre:topicState ?state ; gyre:topicRank ?rank ;
				gyre:topicDepth ?depth ; gyre:objective ?objective ; gyre:status ?status
			OPTIONAL { ?id gyre:topicReason ?reason }
			OPTIONAL { ?id gyre:reason ?outcome }
		}`, bindings))
	slices.SortFunc(rows, func(a, b topicRow) int { return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.ID, b.ID)) })
	return rows, err
}

func (e *Engine) topicRow(ctx context.Context, name string) (topicRow, error) {
	id, err := e.loops.Resolve(ctx, name)
	if err != nil {
		return topicRow{}, err
	}
	rows, err := e.topicRows(ctx, record.Bindings{"id": id.Term()})
	if err == nil && len(rows) == 0 {
		err = fault.New(fault.NotFound, "not_a_topic", "%s was not spawned by reasoning", id).WithFix("see gyre topics")
	}
	if err != nil {
		return topicRow{}, err
	}
	return rows[0], nil
}

func (e *Engine) view(ctx context.Context, t topicRow) (Topic, error) {
	d, err := record.Load[dossier](ctx, e.graph, t.ID.Term())
	return Topic{
		LoopID: string(t.ID), Objective: t.Objective, Pattern: t.Pattern, Reason: t.Reason, State: t.state(),
		Rank: t.Rank, Depth: t.Depth, Status: t.Status, StatusReason: t.Outcome, Sources: append([]Passage{}, d.Citations...),
	}, err
}

// Topics lists the topics that wait for a decision, or all of them.
func (e *Engine) Topics(ctx context.Context, request TopicsRequest) (TopicsResult, error) {
	rows, err := e.topicRows(ctx, nil)
	if err != nil {
		return TopicsResult{}, err
	}
	result := TopicsResult{Topics: []Topic{}}
	for _, row := range rows {
		if !request.All && row.state() != Proposed {
			continue
		}
		topic, err := e.view(ctx, row)
		if err != nil {
			return TopicsResult{}, err
		}
		result.Topics = append(result.Topics, topic)
	}
	return result, nil
}

// Why returns a topic with its proof.
func (e *Engine) Why(ctx context.Context, request TopicRequest) (Topic, error) {
	row, err := e.topicRow(ctx, request.LoopID)
	if err != nil {
		return Topic{}, err
	}
	topic, err := e.view(ctx, row)
	if err != nil {
		return Topic{}, err
	}
	stored, err := record.Load[topicRecord](ctx, e.graph, row.ID.Term())
	if err != nil {
		return Topic{}, err
	}
	return topic, e.prove(ctx, &topic, stored.Premises)
}

func (e *Engine) proven(ctx context.Context, ids []loop.ID) ([]Topic, error) {
	topics := make([]Topic, len(ids))
	for i, id := range ids {
		var err error
		if topics[i], err = e.Why(ctx, TopicRequest{string(id)}); err != nil {
			return nil, err
		}
	}
	return topics, nil
}

// Accept makes a topic an ordinary research loop, which may use a worker and outside sources.
func (e *Engine) Accept(ctx context.Context, request TopicRequest) (Topic, error) {
	return e.decide(ctx, request, Accepted, func(t topicRow) error {
		if t.state() != Proposed {
			return fault.New(fault.Conflict, "topic_closed", "%s is %s", t.ID, t.state()).WithFix("submit its objective as a loop of your own")
		}
		if t.Status.Final() {
			return record.Commit(ctx, e.graph, t.becomes(Accepted))
		}
		_, err := e.loops.Adopt(ctx, t.ID, t.becomes(Accepted))
		return err
	})
}

// Dismiss closes a topic for good: its gap never spawns another.
func (e *Engine) Dismiss(ctx context.Context, request TopicRequest) (Topic, error) {
	return e.decide(ctx, request, Dismissed, func(t topicRow) error { return e.close(ctx, t, Dismissed) })
}

// decide applies a decision, unless the topic is already in the state that it leads to.
func (e *Engine) decide(ctx context.Context, request TopicRequest, outcome TopicState, apply func(topicRow) error) (Topic, error) {
	t, err := e.topicRow(ctx, request.LoopID)
	if err == nil && t.state() != outcome {
		err = apply(t)
	}
	if err != nil {
		return Topic{}, err
	}
	return e.Why(ctx, TopicRequest{string(t.ID)})
}

// becomes changes a topic's state, if nobody else has since it was read.
func (t topicRow) becomes(state TopicState) record.Change {
	was := []ontology.Triple{{S: t.ID.Term(), P: record.Vocab("topicState"), O: ontology.String(string(t.State))}}
	change := record.Change{Require: was, Delete: was}
	change.Link(t.ID.Term(), "topicState", ontology.String(string(state)))
	return change
}

// close ends a topic, and cancels its loop.
func (e *Engine) close(ctx context.Context, t topicRow, state TopicState) error {
	if t.Status.Final() {
		return record.Commit(ctx, e.graph, t.becomes(state))
	}
	_, err := e.loops.Withdraw(ctx, t.ID, "The topic was "+string(state)+".", t.becomes(state))
	return err
}

// propose creates a topic's loop, and reports false if another process was first.
func (e *Engine) propose(ctx context.Context, t topicRecord, objective string) (bool, error) {
	view, err := e.loops.Create(ctx, scheduler.Draft{
		SubmitRequest: scheduler.SubmitRequest{Objective: objective, Kind: loop.KindResearch},
		Slug:          t.ID.Slug(), Distinct: t.Key, Origin: loop.OriginTopic, Proposed: true,
		Facts: func(loop.ID) (change record.Change) {
			change.Add(t)
			return change
		},
	})
	return err == nil && !view.Existing, err
}
