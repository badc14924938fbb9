// Package memory is what loops learn and recall: lessons from the gate, dead
// ends, instincts, skills with their scores, and a repository's conventions.
//
// All of it is triples in the system graph, in the terms of ontology/memory.ttl.
// Recall queries the closure, so what one loop learned reaches another, and so
// does advice that a user loads. It only ever adds words to a prompt. Whatever
// is counted, such as an instinct's confirmations, is read as asserted.
package memory

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Options configure a Memory.
type Options struct {
	// Dir is the data directory. Skills are kept under it, in skills/.
	Dir string
	// Existing returns those of the symbols that the code in dir has. Without it no lesson expires.
	Existing func(ctx context.Context, dir string, symbols []string) ([]string, error)
}

// Memory learns from iterations and recalls for them. It is safe for concurrent use.
type Memory struct {
	graph   record.Graph
	options Options
}

// New returns a Memory over a graph. It reads and writes nothing.
func New(graph record.Graph, options Options) *Memory { return &Memory{graph, options} }

// Situation is what an iteration starts from.
type Situation struct {
	Loop      ontology.Term
	Iteration int
	Workspace string // the user's directory, which is the namespace; empty if the loop has none
	WorkDir   string // the loop's working tree, if that is on this machine
	Objective string
	Failures  []check.Failure
	Skill     string // the name of the skill that a skill loop runs; no other is then selected
	DryRun    bool   // Recall writes nothing
}

// Outcome is how an iteration went.
type Outcome struct {
	Situation
	Blockers  []step.Finding  // of all its rounds
	Changed   []string        // the paths that it changed, or tried to
	Approach  string          // the maker's own account
	Checked   bool            // the check ran on its change
	Remaining []check.Failure // what the check then found
	Progress  bool            // verified progress, or the goal met
	Why       string          // why it made none, where Blockers and Remaining do not say
}

// Everywhere is the namespace of what is learned with no workspace. Its advice reaches every loop.
const Everywhere ontology.Term = "<" + ontology.Gyre + "Everywhere>"

// namespace is a node that stands for a workspace.
type namespace struct {
	ID   ontology.Term `rdf:"@id,Namespace"`
	Path string        `rdf:"rdfs:label"`
}

func namespaceOf(workspace string) namespace {
	if workspace == "" {
		return namespace{ID: Everywhere}
	}
	workspace = filepath.Clean(workspace)
	return namespace{record.Mint("namespace", workspace), workspace}
}

// mint names something of which an iteration has one for each value of parts.
func (s Situation) mint(kind string, parts ...string) ontology.Term {
	return record.Mint(kind, append([]string{string(s.Loop), strconv.Itoa(s.Iteration)}, parts...)...)
}

// Learn returns what an iteration teaches, to be committed with it. The change
// has no preconditions, and learning from one outcome twice counts it once.
func (m *Memory) Learn(ctx context.Context, o Outcome) (record.Change, error) {
	var change record.Change
	learnLessons(&change, o)
	learnDeadEnd(&change, o)
	if err := m.learnInstincts(ctx, &change, o); err != nil {
		return change, err
	}
	return change, m.scoreSkill(ctx, &change, o)
}

// Recollection is what bears on an iteration, the most pertinent first in each list.
type Recollection struct {
	Lessons     []string // scars among them
	DeadEnds    []string
	Instincts   []string
	Skill       *Skill // selected for this iteration; nil if none fits
	Conventions []string
}

// Recall gathers what bears on an iteration. On the way it expires lessons,
// brings the conventions up to date and notes which skill it selected.
func (m *Memory) Recall(ctx context.Context, s Situation) (r Recollection, err error) {
	var upkeep record.Change
	if r.Lessons, err = m.recallLessons(ctx, &upkeep, s); err != nil {
		return r, err
	}
	if r.DeadEnds, err = m.recallDeadEnds(ctx, s); err != nil {
		return r, err
	}
	if r.Instincts, err = m.recallInstincts(ctx, s); err != nil {
		return r, err
	}
	if r.Skill, err = m.selectSkill(ctx, &upkeep, s); err != nil {
		return r, err
	}
	if r.Conventions, err = m.recallConventions(ctx, &upkeep, s); err != nil || s.DryRun {
		return r, err
	}
	return r, record.Commit(ctx, m.graph, upkeep)
}

// Prompt returns the recollection as Markdown sections, in at most maxBytes.
// What does not fit is left out whole, the later sections first.
func (r Recollection) Prompt(maxBytes int) string {
	var skill []string
	if r.Skill != nil {
		skill = []string{fmt.Sprintf("%s: %s\n%s", r.Skill.Name, r.Skill.Description, r.Skill.Instructions)}
	}
	var prompt strings.Builder
	for _, section := range []struct {
		title string
		items []string
	}{
		{"Lessons from earlier work", r.Lessons},
		{"Dead ends: do not try these again", r.DeadEnds},
		{"What has worked here", r.Instincts},
		{"A skill that fits", skill},
		{"Conventions of this repository", r.Conventions},
	} {
		heading := "\n## " + section.title + "\n"
		for _, item := range section.items {
			entry := heading + "- " + strings.ReplaceAll(item, "\n", "\n  ") + "\n"
			if prompt.Len()+len(entry) <= maxBytes {
				prompt.WriteString(entry)
				heading = ""
			}
		}
	}
	return prompt.String()
}

// unset deletes a node's values of some properties, so that the same change can give it new ones.
func unset(change *record.Change, node ontology.Term, properties ...string) {
	for _, name := range properties {
		change.Delete = append(change.Delete, ontology.Triple{S: node, P: record.Vocab(name)})
	}
}

// clip cuts text to at most limit bytes and an ellipsis.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// oneLine is clip for text that has to fit on a line.
func oneLine(text string, limit int) string {
	return clip(strings.Join(strings.Fields(text), " "), limit)
}

