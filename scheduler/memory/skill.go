package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

const (
	skillFileName = "SKILL.md"
	// maxWorkflowSkills bounds the skills that one workflow runs, those of workflows within it included.
	maxWorkflowSkills = 100
)

// Skill is a SKILL.md, or a workflow that lists skills in order.
type Skill struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	Path         string `json:"path,omitempty"` // of the file that it was read from
	Instructions string `json:"instructions,omitempty"`

	// Check and EndState say when the skill is complete; with neither, a judge does.
	Check    string `json:"check,omitempty"`
	EndState string `json:"end_state,omitempty"`
	// Forbidden holds globs of the paths that it must never touch.
	Forbidden []string `json:"forbidden_paths,omitempty"`
	// Steps are a workflow's skills, in order. None has steps of its own.
	Steps []Skill `json:"steps,omitempty"`

	// Trigger and Workspace, where set, narrow selection to one failure's IRI and to one workspace.
	Trigger   string `json:"trigger,omitempty"`
	Workspace string `json:"workspace,omitempty"`
}

// Errors of reading and saving skills.
var (
	ErrSkillNotFound = fault.New(fault.NotFound, "skill_not_found", "no such skill")
	ErrSkillInvalid  = fault.New(fault.Input, "skill_invalid", "the skill cannot be read")
	ErrSkillExists   = fault.New(fault.Conflict, "skill_exists", "there is a skill of that name")
)

// skillsDir is where a data directory keeps skills, each as NAME/SKILL.md.
func skillsDir(dataDir string) string { return filepath.Join(dataDir, "skills") }

func ownSkillDirs(workspace, dataDir string) []string {
	if workspace == "" {
		return []string{skillsDir(dataDir)}
	}
	return []string{filepath.Join(workspace, ".gyre", "skills"), skillsDir(dataDir)}
}

// ReadSkill reads a skill or a workflow. The reference is the path of its file
// or directory, absolute or from the workspace, or else the name of a skill in
// the workspace's .gyre/skills, .agents/skills, .claude/skills or skills, or in the data directory.
func ReadSkill(ref, workspace, dataDir string) (Skill, error) {
	r := skillReader{dirs: ownSkillDirs(workspace, dataDir)}
	for _, dir := range []string{".agents/skills", ".claude/skills", "skills"} {
		r.dirs = append(r.dirs, filepath.Join(workspace, dir))
	}
	return r.read(ref, []string{workspace}, nil)
}

// Skills reads a skill_ref as the skills to run, in order. A workflow's own
// instructions and forbidden paths hold for each, and its check ends the last.
func (m *Memory) Skills(_ context.Context, ref, workspace string) ([]loop.Skill, error) {
	skill, err := ReadSkill(ref, workspace, m.options.Dir)
	if err != nil {
		return nil, err
	}
	if len(skill.Steps) == 0 {
		return []loop.Skill{skill.runnable()}, nil
	}
	var skills []loop.Skill
	for _, step := range skill.Steps {
		skills = append(skills, step.runnable())
	}
	return skills, nil
}

func (k Skill) runnable() loop.Skill {
	instructions := cmp.Or(k.Instructions, k.Description)
	if k.EndState != "" {
		instructions += "\n\nThis is complete when: " + k.EndState
	}
	return loop.Skill{Source: nodeOf(k.Name).ID, Name: k.Name, Instructions: instructions, Check: k.Check, Forbidden: k.Forbidden}
}

// spread gives a workflow's skills what the workflow says of them all.
func (k Skill) spread() {
	for i := range k.Steps {
		step := &k.Steps[i]
		step.Forbidden = slices.Concat(k.Forbidden, step.Forbidden)
		if k.Instructions != "" {
			step.Instructions = k.Instructions + "\n\n" + cmp.Or(step.Instructions, step.Description)
		}
		if i < len(k.Steps)-1 {
			continue
		}
		step.EndState = strings.TrimSpace(step.EndState + " " + k.EndState)
		if step.Check != "" && k.Check != "" && step.Check != k.Check {
			step.Check = fmt.Sprintf("(%s\n) && (%s\n)", step.Check, k.Check)
		}
		step.Check = cmp.Or(step.Check, k.Check)
	}
}

type skillReader struct {
	dirs  []string // where names are looked up
	files int      // read so far
}

// read resolves ref from each of bases. Within holds the workflows that led here.
func (r *skillReader) read(ref string, bases, within []string) (Skill, error) {
	path, err := r.locate(ref, bases)
	if err != nil {
		return Skill{}, err
	}
	if slices.Contains(within, path) {
		return Skill{}, invalidSkill(path, "the workflow includes itself")
	}
	if r.files++; r.files > maxWorkflowSkills+1 {
		return Skill{}, invalidSkill(within[0], "the workflow has more than %d skills", maxWorkflowSkills)
	}
	skill, refs, err := readSkillFile(path)
	if err != nil {
		return Skill{}, err
	}
	dir := filepath.Dir(path)
	for _, ref := range refs {
		part, err := r.read(ref, []string{dir, filepath.Dir(dir)}, append(within, path))
		if errors.Is(err, ErrSkillNotFound) {
			err = fault.From(err).At(fault.Place{File: cmp.Or(fault.From(err).Place.File, path)})
		}
		if err != nil {
			return Skill{}, err
		}
		if len(part.Steps) == 0 {
			part.Steps = []Skill{part}
		}
		skill.Steps = append(skill.Steps, part.Steps...)
	}
	skill.spread()
	return skill, nil
}

func (r *skillReader) locate(ref string, bases []string) (string, error) {
	switch {
	case filepath.IsAbs(ref):
		bases = []string{""}
	case validName(ref):
		bases = slices.Concat(bases, r.dirs)
	}
	for _, base := range bases {
		for _, path := range []string{filepath.Join(base, ref, skillFileName), filepath.Join(base, ref)} {
			// A bare name is never a file: a workspace may well have a script called "release".
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.Ext(path) != "" {
				return filepath.Abs(path)
			}
		}
	}
	return "", fault.New(fault.NotFound, ErrSkillNotFound.Code, "there is no skill %q", ref).
		WithFix("give the path of a %s or a workflow, or the name of a directory in %s", skillFileName, strings.Join(r.dirs, ", "))
}
