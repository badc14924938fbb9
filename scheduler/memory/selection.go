package memory

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/check"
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

// skillUse is one iteration's use of a skill.
type skillUse struct {
	ID        ontology.Term `rdf:"@id,SkillUse"`
	Skill     skillNode     `rdf:"ofSkill,shared"`
	Namespace namespace     `rdf:"usedIn,shared"`
	Loop      ontology.Term `rdf:"usedBy"`
}

func (s Situation) use(change *record.Change, skill string) {
	use := skillUse{ID: s.mint("skilluse"), Skill: nodeOf(skill), Namespace: namespaceOf(s.Workspace), Loop: s.Loop}
	unset(change, use.ID, "ofSkill")
	change.Add(use)
}

// scoreSkill notes whether the skill that the iteration ran, or was given, helped.
func (m *Memory) scoreSkill(ctx context.Context, change *record.Change, o Outcome) error {
	id := o.mint("skilluse")
	if o.Skill != "" {
		o.use(change, o.Skill)
	} else if used, err := record.Ask(ctx, m.graph, record.System(`ASK { ?use a gyre:SkillUse }`, record.Bindings{"use": id})); !used {
		return err
	}
	change.Link(id, "helped", ontology.Boolean(o.Progress))
	return nil
}

// Score is how often a skill has helped in a workspace, smoothed so that an untried one scores 0.5.
func (m *Memory) Score(ctx context.Context, workspace, skill string) (float64, error) {
	outcomes, err := record.Select[bool](ctx, m.graph, record.System(
		`SELECT ?helped { ?use gyre:ofSkill ?skill ; gyre:usedIn ?namespace ; gyre:helped ?helped }`,
		record.Bindings{"skill": nodeOf(skill).ID, "namespace": namespaceOf(workspace).ID}))
	uses := len(outcomes)
	helped := len(slices.DeleteFunc(outcomes, func(helped bool) bool { return !helped }))
	return float64(helped+1) / float64(uses+2), err
}

// selectSkill picks the skill whose fit, weighed by its score here, is the best.
func (m *Memory) selectSkill(ctx context.Context, upkeep *record.Change, s Situation) (*Skill, error) {
	if s.Skill != "" {
		return nil, nil
	}
	var best *Skill
	var bestWeight float64
	for _, skill := range catalogue(s.Workspace, m.options.Dir) {
		fit := skill.fit(s)
		if fit == 0 {
			continue
		}
		score, err := m.Score(ctx, s.Workspace, skill.Name)
		if err != nil {
			return nil, err
		}
		if score >= minScore && fit*score > bestWeight {
			best, bestWeight = &skill, fit*score
		}
	}
	if best != nil {
		s.use(upkeep, best.Name)
	}
	return best, nil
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
func (k Skill) fit(s Situation) float64 {
	if k.Workspace != "" && k.Workspace != namespaceOf(s.Workspace).Path {
		return 0
	}
	if k.Trigger != "" {
		if slices.ContainsFunc(s.Failures, func(f check.Failure) bool { return f.Fingerprint == k.Trigger }) {
			return 1
		}
		return 0
	}
	task := keywords(s.Objective)
	for _, failure := range leading(s.Failures) {
		task = append(task, keywords(failure.Summary)...)
	}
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
