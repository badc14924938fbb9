package memory

import (
	"context"
	"errors"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// A track record is a node that links to its latest few iterations and no
// more, so recall costs the same however long the history, and follows what is
// true now. The iterations themselves stay.
const (
	maxDeadEnds = 8  // for one failure in one namespace, and in one prompt
	maxTrials   = 20 // of one instinct, or of one skill in one namespace
)

// track links a track record to an iteration, and unlinks the oldest beyond keep.
func (m *Memory) track(ctx context.Context, change *record.Change, node ontology.Term, property string, it loop.Iteration, keep int) error {
	others, err := record.Select[ontology.Term](ctx, m.graph, record.System(`
		SELECT ?iteration { ?node ?link ?iteration . ?iteration gyre:started ?at FILTER(?iteration != ?this) } ORDER BY DESC(?at)`,
		record.Bindings{"node": node, "this": it.ID}))
	for _, old := range others[min(len(others), keep-1):] {
		change.Delete = append(change.Delete, ontology.Triple{S: node, O: old})
	}
	change.Link(node, property, it.ID)
	return err
}

// outcomeOf names the link to an iteration from something that was followed in it.
func outcomeOf(helped bool) string {
	if helped {
		return "heldIn"
	}
	return "failedIn"
}

// trackRecord is how something has fared with one subject, a failure or a skill, in one namespace.
type trackRecord struct {
	ID        ontology.Term `rdf:"@id,TrackRecord"`
	Namespace namespace     `rdf:"inNamespace,shared"`
	Subject   ontology.Term `rdf:"tracks"`
}

func trackRecordOf(workspace string, subject ontology.Term) trackRecord {
	ns := namespaceOf(workspace)
	return trackRecord{record.Mint("track", string(ns.ID), string(subject)), ns, subject}
}

// learnTrackRecords notes how the iteration's skills fared, and the failures that it was a dead end for.
func (m *Memory) learnTrackRecords(ctx context.Context, change *record.Change, l loop.Loop, it loop.Iteration) error {
	if it.Result == loop.WorkerError {
		return nil
	}
	note := func(subject ontology.Term, keep int) error {
		r := trackRecordOf(l.Workspace, subject)
		change.Add(r)
		return m.track(ctx, change, r.ID, outcomeOf(it.Progress), it, keep)
	}
	for _, skill := range it.Skills {
		if err := note(skill, maxTrials); err != nil {
			return err
		}
	}
	if it.Progress || l.Worker == "" {
		return nil
	}
	for _, failure := range standing(l) {
		if err := note(failure.ID, maxDeadEnds); err != nil {
			return err
		}
	}
	return nil
}

// recallDeadEnds gives those that other loops met on the failures that this one has now.
func (m *Memory) recallDeadEnds(ctx context.Context, l loop.Loop) ([]string, error) {
	var ends []string
	for _, failure := range standing(l) {
		bindings := about(l, failure)
		bindings["loop"] = l.ID.Term()
		found, err := record.Select[string](ctx, m.graph, record.Closure(`
			SELECT ?summary {
			  ?record gyre:tracks ?failure ; gyre:appliesIn ?namespace ; gyre:failedIn ?iteration .
			  ?iteration gyre:endedIn ?end ; gyre:started ?at . ?end gyre:summary ?summary .
			  FILTER NOT EXISTS { ?loop gyre:hasIteration ?iteration }
			} ORDER BY DESC(?at)`, bindings))
		if err != nil {
			return nil, err
		}
		for _, end := range found {
			if len(ends) < maxDeadEnds && !slices.Contains(ends, end) {
				ends = append(ends, end)
			}
		}
	}
	return ends, nil
}

// score is how often a skill has lately helped in a workspace, smoothed so that an untried one scores 0.5.
func (m *Memory) score(ctx context.Context, workspace, skill string) (float64, error) {
	uses, err := record.Load[trials](ctx, m.graph, trackRecordOf(workspace, nodeOf(skill).ID).ID)
	if errors.Is(err, record.ErrNotFound) {
		err = nil
	}
	return float64(len(uses.Held)+1) / float64(uses.count()+2), err
}

// trials are the iterations that something was followed in.
type trials struct {
	Held   []ontology.Term `rdf:"heldIn"`
	Failed []ontology.Term `rdf:"failedIn"`
}

func (t trials) count() int { return len(t.Held) + len(t.Failed) }

func (t trials) confidence() float64 { return float64(len(t.Held)) / float64(max(1, t.count())) }
