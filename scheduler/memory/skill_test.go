package memory

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

const release = `---
name: release
description: Cut a release, café included.
allowed-tools: Bash Read
metadata:
  check: make test
  forbidden_paths: "secrets/**, *.{pem,key}"
---

Bump the version.

---

Tag it.
`

func TestSkillReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := Skill{
		Name: "release", Description: "Cut a release, café included.", Instructions: "Bump the version.\n\n---\n\nTag it.",
		Check: "make test", Forbidden: []string{"secrets/**", "*.{pem,key}"},
	}
	for name, text := range map[string]string{
		"clean":           release,
		"CRLF with a BOM": "\uFEFF" + strings.ReplaceAll(release, "\n", "\r\n"),
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(release))(t),
		"loose spacing":   "\n" + strings.Replace(release, "---\n", "--- \n", 2),
		"a YAML list":     strings.Replace(release, `"secrets/**, *.{pem,key}"`, `["secrets/**", "*.{pem,key}"]`, 1),
		"other spellings": strings.NewReplacer("forbidden_paths", "forbidden-paths", "check:", "validation_cmd:").Replace(release),
	} {
		workspace := t.TempDir()
		gittest.Write(t, workspace, files{".claude/skills/release/SKILL.md": text, "release": "#!/bin/sh"})
		want.Path = filepath.Join(workspace, ".claude/skills/release/SKILL.md")
		for _, ref := range []string{"release", ".claude/skills/release", want.Path} {
			if diff := cmp.Diff(want, must(ReadSkill(ref, workspace, t.TempDir()))(t)); diff != "" {
				t.Errorf("%s, as %s:\n%s", name, ref, diff)
			}
		}
	}
}

func TestBadSkillIsRefusedWithTheCause(t *testing.T) {
	for cause, text := range map[string]string{
		"no front matter":     "# Release\n---\nname: release\n---\n",
		"name it my-release":  strings.Replace(release, "release", "My Release", 1),
		"its directory":       strings.Replace(release, "release", "other", 1),
		"has 0 characters":    "---\nname: release\n---\n",
		"has 1025 characters": "---\nname: release\ndescription: " + strings.Repeat("é", 1025) + "\n---\n",
		"line 3":              "---\nname: release\ndescription: Use when: asked\n---\n",
		"UTF-8":               strings.ReplaceAll(release, "é", "\xe9"),
		"at most":             release + strings.Repeat("x", maxFileBytes),
		"includes itself":     "---\nname: release\ndescription: d\nskills: [release]\n---\n",
		"forbidden_files":     strings.Replace(release, "forbidden_paths", "forbidden_files", 1),
	} {
		workspace := t.TempDir()
		gittest.Write(t, workspace, files{"skills/release/SKILL.md": text})
		if _, err := ReadSkill("release", workspace, t.TempDir()); !errors.Is(err, ErrSkillInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	if _, err := ReadSkill("missing", t.TempDir(), t.TempDir()); !errors.Is(err, ErrSkillNotFound) {
		t.Errorf("a missing skill gave %v", err)
	}
}

func TestWorkflowSpreadsOverItsSkills(t *testing.T) {
	workspace := t.TempDir()
	gittest.Write(t, workspace, files{
		"skills/release/SKILL.md": release,
		"skills/lint/SKILL.md":    "---\nname: lint\ndescription: Lint it.\nmetadata: {end_state: no warnings}\n---\n",
		"flows/inner.md":          "---\nname: inner\ndescription: d\nmetadata: {skills: lint}\n---\nBe brief.\n",
		"flows/ship.yaml":         "name: ship\ndescription: d\nskills: [inner.md, release]\nmetadata: {check: make dist, forbidden_paths: go.mod}\n",
	})
	want := []loop.Skill{
		{Source: nodeOf("lint").ID, Name: "lint", Instructions: "Be brief.\n\nLint it.\n\nThis is complete when: no warnings", Forbidden: []string{"go.mod"}},
		{
			Source: nodeOf("release").ID, Name: "release", Instructions: "Bump the version.\n\n---\n\nTag it.",
			Check: "(make test\n) && (make dist\n)", Forbidden: []string{"go.mod", "secrets/**", "*.{pem,key}"},
		},
	}
	got := must(New(nil, Options{Dir: t.TempDir()}).Skills(t.Context(), "flows/ship.yaml", workspace))(t)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(loop.Skill{})); diff != "" {
		t.Error(diff)
	}
}
