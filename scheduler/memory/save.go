package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// Save makes a skill of a develop or skill loop that met its goal: its
// objective, the steps that made progress, its dead ends, its check and the
// paths that it protected. The name defaults to the loop's slug. A holdout
// check is left out, since a skill is shown to makers.
func (m *Memory) Save(ctx context.Context, l loop.Loop, name string) (Skill, error) {
	if !l.Kind.Edits() || l.Status != loop.Completed || l.Decision != nil && !l.Decision.Accepted {
		return Skill{}, fault.New(fault.Conflict, "loop_not_proven", "%s has not proven a skill", l.ID).
			WithFix("save a develop or skill loop that completed and was not rejected")
	}
	iterations, err := record.Find[loop.Iteration](ctx, m.graph, record.System(
		`SELECT ?iteration { ?loop gyre:hasIteration ?iteration . ?iteration gyre:number ?n } ORDER BY ?n`,
		record.Bindings{"loop": l.ID.Term()}))
	if err != nil {
		return Skill{}, err
	}
	skill := Skill{
		Name: cmp.Or(name, skillName(l.ID.Slug())), Description: l.Objective, Instructions: recount(l, iterations),
		Check: l.ValidationCmd, EndState: l.EndState, Forbidden: l.Protect,
	}
	for _, ran := range l.Skills {
		skill.Check, skill.Forbidden = cmp.Or(l.ValidationCmd, ran.Check), append(skill.Forbidden, ran.Forbidden...)
	}
	skill.Path, err = writeSkill(skillsDir(m.options.Dir), skill)
	return skill, err
}

func recount(l loop.Loop, iterations []loop.Iteration) string {
	parts := []string{l.Objective}
	for _, ran := range l.Skills {
		parts = append(parts, ran.Instructions)
	}
	var worked, failed string
	for _, it := range iterations {
		if (it.Progress || it.Achieved) && len(it.Changed) > 0 {
			var paths []string
			for _, file := range it.Changed[:min(len(it.Changed), maxPaths)] {
				paths = append(paths, file.Path)
			}
			worked += fmt.Sprintf("\n- %s (in %s)", oneLine(cmp.Or(it.Summary, it.Target, l.Objective), maxAccountBytes), strings.Join(paths, ", "))
		}
	}
	for _, end := range l.DeadEnds {
		failed += "\n- " + oneLine(end.Summary, maxAccountBytes)
	}
	if worked != "" {
		parts = append(parts, "## What worked, in order\n"+worked)
	}
	if failed != "" {
		parts = append(parts, "## What did not\n"+failed)
	}
	return strings.Join(parts, "\n\n")
}

// writeSkill writes dir/NAME/SKILL.md and returns that path. It never replaces a skill.
func writeSkill(dir string, skill Skill) (string, error) {
	path := filepath.Join(dir, skill.Name, skillFileName)
	text, err := formatSkill(path, skill)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// The directory appears with its file in it, or not at all.
	draft, err := os.MkdirTemp(dir, ".draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := os.WriteFile(filepath.Join(draft, skillFileName), text, 0o600); err != nil {
		return "", err
	}
	err = os.Rename(draft, filepath.Dir(path))
	if errors.Is(err, os.ErrExist) {
		return "", fault.New(fault.Conflict, ErrSkillExists.Code, "%s exists", filepath.Dir(path)).WithFix("choose another name, or remove it")
	}
	return path, err
}
