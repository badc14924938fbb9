package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

const (
	maxDeadEnds = 12 // in one prompt
	// maxFailures bounds those of one iteration that anything is learned or recalled for.
	maxFailures = 5
	maxPaths    = 10 // named in one dead end or instinct
	maxAccount  = 300
)

// deadEnd is an approach that made no progress.
type deadEnd struct {
	ID        ontology.Term `rdf:"@id,DeadEnd"`
	Namespace namespace     `rdf:"inNamespace,shared"`
	Advice    string        `rdf:"advice"`
	Against   []string      `rdf:"triedAgainst"` // fingerprints of the failures that it was to mend
	Loop      ontology.Term `rdf:"learnedBy"`
	At        time.Time     `rdf:"learnedAt"`
}

func leading(failures []check.Failure) []check.Failure {
	return failures[:min(len(failures), maxFailures)]
}

func listPaths(paths []string) string {
	paths = slices.Sorted(slices.Values(paths))
	if len(paths) > maxPaths {
		return strings.Join(paths[:maxPaths], ", ") + " and others"
	}
	return strings.Join(paths, ", ")
}

// setback says why an iteration got nowhere, or "" if nothing speaks against it.
func (o Outcome) setback() string {
	switch {
	case o.Progress:
		return ""
	case o.Why != "":
		return o.Why
	case len(o.Remaining) > 0:
		return "the check still failed: " + o.Remaining[0].Summary
	case !o.Checked && len(o.Blockers) > 0:
		return "the gate refused it: " + o.Blockers[len(o.Blockers)-1].String()
	}
	return ""
}

func learnDeadEnd(change *record.Change, o Outcome) {
	setback := o.setback()
	if setback == "" {
		return
	}
	advice := "Changing nothing"
	if len(o.Changed) > 0 {
		advice = "Changing " + listPaths(o.Changed)
	}
	if account := oneLine(o.Approach, maxAccount); account != "" {
		advice += " (" + account + ")"
	}
	advice += ": " + oneLine(setback, maxAccount)
	end := deadEnd{
		ID:        record.Mint("deadend", string(o.Loop), advice),
		Namespace: namespaceOf(o.Workspace), Advice: advice, Loop: o.Loop, At: time.Now(),
	}
	for _, failure := range leading(o.Failures) {
		end.Against = append(end.Against, failure.Fingerprint)
	}
	unset(change, end.ID, "learnedAt")
	change.Add(end)
}

// DeadEnds lists what a loop has tried in vain, the newest first.
func (m *Memory) DeadEnds(ctx context.Context, loop ontology.Term) ([]string, error) {
	return record.Select[string](ctx, m.graph, record.System(`
		SELECT ?advice { ?end gyre:learnedBy ?loop ; a gyre:DeadEnd ; gyre:advice ?advice ; gyre:learnedAt ?at }
		ORDER BY DESC(?at)`, record.Bindings{"loop": loop}))
}

// recallDeadEnds gives the loop's own, then those that other loops met on the same failures.
func (m *Memory) recallDeadEnds(ctx context.Context, s Situation) ([]string, error) {
	ends, err := m.DeadEnds(ctx, s.Loop)
	if err != nil {
		return nil, err
	}
	for _, failure := range leading(s.Failures) {
		others, err := record.Select[string](ctx, m.graph, record.Closure(`
			SELECT ?advice {
			  ?end gyre:triedAgainst ?failure ; gyre:appliesIn ?namespace ; gyre:advice ?advice ; gyre:learnedAt ?at
			} ORDER BY DESC(?at)`, s.bindings(failure)))
		if err != nil {
			return nil, err
		}
		for _, advice := range others {
			if len(ends) < maxDeadEnds && !slices.Contains(ends, advice) {
				ends = append(ends, advice)
			}
		}
	}
	return ends[:min(len(ends), maxDeadEnds)], nil
}

func (s Situation) bindings(failure check.Failure) record.Bindings {
	return record.Bindings{"namespace": namespaceOf(s.Workspace).ID, "failure": ontology.String(failure.Fingerprint)}
}
