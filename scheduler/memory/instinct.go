package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// An instinct graduates into a skill when both of these are reached.
const (
	graduationConfirmations = 5
	graduationConfidence    = 0.8
)

const (
	recallConfidence = 0.5 // an instinct below it stays out of prompts
	maxInstincts     = 2   // in one prompt, for each failure
)

// instinct holds that a failure is mended by changing certain files. Each
// iteration that starts from the failure and changes them is a trial of it.
type instinct struct {
	ID           ontology.Term   `rdf:"@id,Instinct"`
	Namespace    namespace       `rdf:"inNamespace,shared"`
	Trigger      string          `rdf:"triggeredBy"` // the failure's fingerprint
	Paths        []string        `rdf:"mendedIn"`
	Account      string          `rdf:"advice"` // of the last maker that succeeded
	Confirmed    []ontology.Term `rdf:"confirmedBy"`
	Contradicted []ontology.Term `rdf:"failedIn"`
	Skill        *skillNode      `rdf:"graduatedTo,shared"`
}

func (i instinct) confidence() float64 {
	return float64(len(i.Confirmed)) / float64(max(1, len(i.Confirmed)+len(i.Contradicted)))
}

func (i instinct) advice(failure check.Failure) string {
	advice := fmt.Sprintf("When the check fails with %q, change %s. That worked %d of %d times.",
		oneLine(failure.Summary, maxAccount), listPaths(i.Paths), len(i.Confirmed), len(i.Confirmed)+len(i.Contradicted))
	if i.Account != "" {
		advice += " The last time: " + i.Account
	}
	return advice
}

func (m *Memory) learnInstincts(ctx context.Context, change *record.Change, o Outcome) error {
	if !o.Checked || len(o.Changed) == 0 {
		return nil
	}
	for _, failure := range leading(o.Failures) {
		tried, err := m.instinctsTried(ctx, o, failure)
		if err != nil {
			return err
		}
		// A failure also goes from view when the build breaks, which is no progress.
		mended := (o.Progress || len(o.Remaining) == 0) &&
			!slices.ContainsFunc(o.Remaining, func(f check.Failure) bool { return f.Fingerprint == failure.Fingerprint })
		for _, i := range tried {
			i.tally(o, mended)
			if err := m.graduate(&i, failure); err != nil {
				return err
			}
			unset(change, i.ID, "advice")
			change.Add(i)
		}
	}
	return nil
}

// instinctsTried returns the failure's instincts whose files were all changed, or else a new one.
func (m *Memory) instinctsTried(ctx context.Context, o Outcome, failure check.Failure) ([]instinct, error) {
	known, err := record.Find[instinct](ctx, m.graph, record.System(
		`SELECT ?instinct { ?instinct gyre:triggeredBy ?failure ; gyre:inNamespace ?namespace }`, o.bindings(failure)))
	tried := slices.DeleteFunc(known, func(i instinct) bool {
		return slices.ContainsFunc(i.Paths, func(path string) bool { return !slices.Contains(o.Changed, path) })
	})
	if err != nil || len(tried) > 0 || len(o.Changed) > maxPaths {
		return tried, err
	}
	ns, paths := namespaceOf(o.Workspace), slices.Compact(slices.Sorted(slices.Values(o.Changed)))
	id := record.Mint("instinct", append([]string{string(ns.ID), failure.Fingerprint}, paths...)...)
	return []instinct{{ID: id, Namespace: ns, Trigger: failure.Fingerprint, Paths: paths}}, nil
}

func (i *instinct) tally(o Outcome, mended bool) {
	trial := o.mint("trial")
	switch {
	case slices.Contains(i.Confirmed, trial) || slices.Contains(i.Contradicted, trial):
	case mended:
		i.Confirmed, i.Account = append(i.Confirmed, trial), oneLine(o.Approach, maxAccount)
	default:
		i.Contradicted = append(i.Contradicted, trial)
	}
}

// graduate drafts a skill from an instinct that has earned it. A draft that is there already may have been edited, and stays.
func (m *Memory) graduate(i *instinct, failure check.Failure) error {
	if i.Skill != nil || len(i.Confirmed) < graduationConfirmations || i.confidence() < graduationConfidence {
		return nil
	}
	draft := Skill{
		Name:         SkillName("fix "+clip(cmp.Or(failure.Test, failure.Summary), 40)) + "-" + record.Hash(string(i.ID))[:6],
		Description:  "Use when the check fails with: " + oneLine(failure.Summary, maxAccount),
		Instructions: i.advice(failure),
		Trigger:      i.Trigger,
		Workspace:    i.Namespace.Path,
	}
	if _, err := SaveSkill(SkillsDir(m.options.Dir), draft); err != nil && !errors.Is(err, ErrSkillExists) {
		return err
	}
	node := nodeOf(draft.Name)
	i.Skill = &node
	return nil
}

func (m *Memory) recallInstincts(ctx context.Context, s Situation) ([]string, error) {
	var advice []string
	for _, failure := range leading(s.Failures) {
		known, err := record.Find[instinct](ctx, m.graph, record.Closure(
			`SELECT ?instinct { ?instinct gyre:triggeredBy ?failure ; gyre:appliesIn ?namespace }`, s.bindings(failure)))
		if err != nil {
			return nil, err
		}
		known = slices.DeleteFunc(known, func(i instinct) bool { return i.confidence() < recallConfidence })
		slices.SortFunc(known, func(a, b instinct) int {
			return cmp.Or(cmp.Compare(len(b.Confirmed), len(a.Confirmed)), cmp.Compare(a.ID, b.ID))
		})
		for _, i := range known[:min(len(known), maxInstincts)] {
			advice = append(advice, i.advice(failure))
		}
	}
	return advice, nil
}
