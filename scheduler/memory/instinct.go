package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// An instinct graduates into a skill when both of these are reached.
const (
	graduationConfirmations = 5
	graduationConfidence    = 0.8
)

const (
	recallConfidence  = 0.5 // an instinct below it stays out of prompts
	maxInstincts      = 2   // in one prompt, for each failure
	maxKnownInstincts = 10  // kept, for each failure
	maxPaths          = 10  // a wider change says little about what mended a failure
	maxAccountBytes   = 300
)

// instinct holds that a failure is mended by changing certain files. Each
// iteration that starts from the failure and changes them is a trial of it.
type instinct struct {
	ID        ontology.Term `rdf:"@id,Instinct"`
	Namespace namespace     `rdf:"inNamespace,shared"`
	Trigger   ontology.Term `rdf:"triggeredBy"`
	Paths     []string      `rdf:"mendedIn"`
	Account   string        `rdf:"advice"` // of the last iteration that confirmed it
	Skill     *skillNode    `rdf:"graduatedTo,shared"`
	trials
}

// stronger orders instincts from the most confirmed.
func stronger(a, b instinct) int {
	return cmp.Or(cmp.Compare(len(b.Held), len(a.Held)), cmp.Compare(len(a.Failed), len(b.Failed)), cmp.Compare(a.ID, b.ID))
}

func (i instinct) advice(failure loop.Failure) string {
	advice := fmt.Sprintf("When the check fails with %q, change %s. That worked %d of %d times.",
		oneLine(failure.Summary, maxAccountBytes), strings.Join(i.Paths, ", "), len(i.Held), i.count())
	if i.Account != "" {
		advice += " The last time: " + i.Account
	}
	return advice
}

func about(l loop.Loop, failure loop.Failure) record.Bindings {
	return record.Bindings{"namespace": namespaceOf(l.Workspace).ID, "failure": failure.ID}
}

func (m *Memory) learnInstincts(ctx context.Context, change *record.Change, l loop.Loop, it loop.Iteration) error {
	if it.Check == nil || it.Result == loop.GateRefused || len(it.Changed) == 0 {
		return nil
	}
	var changed []string
	for _, file := range it.Changed {
		changed = append(changed, file.Path)
	}
	slices.Sort(changed)
	for _, failure := range standing(l) {
		tried, err := m.instinctsTried(ctx, change, l, failure, changed)
		if err != nil {
			return err
		}
		// A failure also goes from view when the build breaks, which is no progress.
		mended := (it.Progress || it.Check.Green) && !failure.Among(it.Check.Failures)
		for _, i := range tried {
			if err := m.tally(ctx, change, i, it, failure, mended); err != nil {
				return err
			}
		}
	}
	return nil
}

// instinctsTried returns the failure's instincts whose files were all changed,
// or else a new one, for which the weakest may have to make room.
func (m *Memory) instinctsTried(ctx context.Context, change *record.Change, l loop.Loop, failure loop.Failure, changed []string) ([]instinct, error) {
	known, err := record.Find[instinct](ctx, m.graph, record.System(
		`SELECT ?instinct { ?instinct gyre:triggeredBy ?failure ; gyre:inNamespace ?namespace }`, about(l, failure)))
	tried := slices.DeleteFunc(slices.Clone(known), func(i instinct) bool {
		return slices.ContainsFunc(i.Paths, func(path string) bool { return !slices.Contains(changed, path) })
	})
	if err != nil || len(tried) > 0 || len(changed) > maxPaths {
		return tried, err
	}
	if len(known) >= maxKnownInstincts {
		change.Remove(slices.MaxFunc(known, stronger))
	}
	ns := namespaceOf(l.Workspace)
	id := record.Mint("instinct", append([]string{string(ns.ID), string(failure.ID)}, changed...)...)
	return []instinct{{ID: id, Namespace: ns, Trigger: failure.ID, Paths: changed}}, nil
}

// tally counts an iteration for or against an instinct.
func (m *Memory) tally(ctx context.Context, change *record.Change, i instinct, it loop.Iteration, failure loop.Failure, mended bool) error {
	if mended && !slices.Contains(i.Held, it.ID) {
		i.Held, i.Account = append(i.Held, it.ID), oneLine(it.Summary, maxAccountBytes)
		if err := m.graduate(&i, failure); err != nil {
			return err
		}
	}
	i.trials = trials{} // track writes those
	unset(change, i.ID, "advice")
	change.Add(i)
	return m.track(ctx, change, i.ID, outcomeOf(mended), it, maxTrials)
}

// graduate drafts a skill from an instinct that has earned it. A draft that is there already may have been edited, and stays.
func (m *Memory) graduate(i *instinct, failure loop.Failure) error {
	if i.Skill != nil || len(i.Held) < graduationConfirmations || i.confidence() < graduationConfidence {
		return nil
	}
	draft := Skill{
		Name:         skillName("fix "+clip(failure.Summary, 40)) + "-" + record.Hash(string(i.ID))[:6],
		Description:  "Use when the check fails with: " + oneLine(failure.Summary, maxAccountBytes),
		Instructions: i.advice(failure),
		Trigger:      i.Trigger.Value(),
		Workspace:    i.Namespace.Path,
	}
	if _, err := writeSkill(skillsDir(m.options.Dir), draft); err != nil && !errors.Is(err, ErrSkillExists) {
		return err
	}
	i.Skill = new(nodeOf(draft.Name))
	return nil
}

func (m *Memory) recallInstincts(ctx context.Context, l loop.Loop) ([]string, error) {
	var advice []string
	for _, failure := range standing(l) {
		known, err := record.Find[instinct](ctx, m.graph, record.Closure(
			`SELECT ?instinct { ?instinct gyre:triggeredBy ?failure ; gyre:appliesIn ?namespace }`, about(l, failure)))
		if err != nil {
			return nil, err
		}
		known = slices.DeleteFunc(known, func(i instinct) bool { return i.confidence() < recallConfidence })
		slices.SortFunc(known, stronger)
		for _, i := range known[:min(len(known), maxInstincts)] {
			advice = append(advice, i.advice(failure))
		}
	}
	return advice, nil
}
