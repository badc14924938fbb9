package memory

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

const (
	// minScore is passed on the way down by a skill that never helped in three uses.
	minScore = 0.25
	// minSharedWords is how many words a skill must share with a task to fit it.
	minSharedWords = 2
)

// skillNode stands for a skill in the graph. Its text stays in its file, which people edit.
type skillNode struct {
	ID   ontology.Term `rdf:"@id,Skill"`
	Name string        `rdf:"rdfs:label"`
}

func nodeOf(name string) skillNode { return skillNode{record.Mint("skill", name), name} }

// selectSkill picks the skill whose fit, weighed by its score here, is the best. A skill loop has its own.
func (m *Memory) selectSkill(ctx context.Context, facts *record.Change, l loop.Loop, target string) ([]loop.Skill, error) {
	for _, own := range l.Skills {
		facts.Add(nodeOf(own.Name))
	}
	if len(l.Skills) > 0 {
		return nil, nil
	}
	var best Skill
	var bestWeight float64
	for _, skill := range catalogue(l.Workspace, m.options.Dir) {
		fit := skill.fit(l, target)
		if fit == 0 {
			continue
		}
		score, err := m.score(ctx, l.Workspace, skill.Name)
		if err != nil {
			return nil, err
		}
		if score >= minScore && fit*score > bestWeight {
			best, bestWeight = skill, fit*score
		}
	}
	if bestWeight == 0 {
		return nil, nil
	}
	facts.Add(nodeOf(best.Name))
	return []loop.Skill{best.runnable()}, nil
}

// catalogue reads the skills that were put where gyre keeps its own. Those of
// other tools can be run by name, but are never chosen unasked: one may deploy.
// A skill that cannot be read is passed over here, and explained when it is named.
func catalogue(workspace, dataDir string) []Skill {
	var skills []Skill
	for _, dir := range ownSkillDirs(workspace, dataDir) {
		entries, _ := os.ReadDir(dir) // most workspaces have none
		for _, entry := range entries {
			skill, err := ReadSkill(filepath.Join(dir, entry.Name()), workspace, dataDir)
			if err == nil && len(skill.Steps) == 0 {
				skills = append(skills, skill)
			}
		}
	}
	return skills
}

// fit is 1 for a skill made for one of the failures, and otherwise grows towards
// 1 with the words that the skill shares with the task. It is 0 for no fit.
func (k Skill) fit(l loop.Loop, target string) float64 {
	if k.Workspace != "" && k.Workspace != namespaceOf(l.Workspace).Path {
		return 0
	}
	if k.Trigger != "" {
		if l.Check != nil && (loop.Failure{ID: ontology.IRI(k.Trigger)}).Among(l.Check.Failures) {
			return 1
		}
		return 0
	}
	task := keywords(l.Objective + " " + target)
	shared := len(slices.DeleteFunc(keywords(k.Name+" "+k.Description), func(word string) bool { return !slices.Contains(task, word) }))
	if shared < minSharedWords {
		return 0
	}
	return float64(shared) / float64(shared+minSharedWords)
}

var commonWords = []string{
	"all", "and", "any", "are", "for", "from", "into", "its", "make", "not", "that", "the", "then", "thi", "use", "when", "with",
}

// keywords returns a text's distinct words, without plural endings and the words that say nothing.
func keywords(text string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if word = strings.TrimSuffix(word, "s"); len(word) > 2 && !slices.Contains(commonWords, word) {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
