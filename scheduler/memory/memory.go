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
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// maxFailures bounds those of one iteration that anything is learned or recalled for.
const maxFailures = 5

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

var _ loop.Memory = (*Memory)(nil)

// New returns a Memory over a graph. It reads and writes nothing.
func New(graph record.Graph, options Options) *Memory { return &Memory{graph, options} }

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

// Learn returns what an iteration teaches, to be committed with it. The loop's
// Check is still the one from before the iteration. The change has no
// preconditions, and learning from one iteration twice counts it once.
func (m *Memory) Learn(ctx context.Context, l loop.Loop, it loop.Iteration) (record.Change, error) {
	var change record.Change
	learnLessons(&change, l, it)
	if err := m.learnTrackRecords(ctx, &change, l, it); err != nil {
		return change, err
	}
	err := m.learnInstincts(ctx, &change, l, it)
	return change, err
}

// Recall gathers what bears on a loop's next iteration. Its facts expire
// lessons and bring the conventions up to date.
func (m *Memory) Recall(ctx context.Context, l loop.Loop, target string) (r loop.Recollection, err error) {
	if r.Lessons, err = m.recallLessons(ctx, &r.Facts, l); err != nil {
		return r, err
	}
	instincts, err := m.recallInstincts(ctx, l)
	if err != nil {
		return r, err
	}
	r.Lessons = append(instincts, r.Lessons...)
	if r.DeadEnds, err = m.recallDeadEnds(ctx, l); err != nil {
		return r, err
	}
	if r.Skills, err = m.selectSkill(ctx, &r.Facts, l, target); err != nil {
		return r, err
	}
	r.Conventions, err = m.recallConventions(ctx, &r.Facts, l.Workspace)
	return r, err
}

// standing returns the first few failures that a loop's next iteration starts from.
func standing(l loop.Loop) []loop.Failure {
	if l.Check == nil {
		return nil
	}
	return l.Check.Failures[:min(len(l.Check.Failures), maxFailures)]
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
