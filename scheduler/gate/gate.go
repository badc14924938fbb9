// Package gate decides, with no model, whether a change may stay. Each rule is applied
// to the code before and after the change, and only what the change introduced is reported.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gyre-rdf/gyre/scheduler/gate/lock"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

const (
	maxFileSize = 8 << 20 // of each file, only this much is scanned
	maxFindings = 50      // of each rule and severity
)

// Gate examines changes.
type Gate struct {
	Config      step.GateConfig
	Env         []string // for the go command and the checkers
	FindSecrets func(text string) []secret.Found
}

// finding is a step.Finding with what is needed to recognise it on the other side of a change.
type finding struct {
	step.Finding
	identity string // the same for the same fault, wherever it has moved
	warns    bool
}

func warning(rule step.Rule, file, format string, args ...any) finding {
	return finding{Finding: step.Finding{Rule: rule, Path: file, Message: fmt.Sprintf(format, args...)}, warns: true}
}

func blocker(rule step.Rule, file, format string, args ...any) finding {
	return finding{Finding: step.Finding{Rule: rule, Path: file, Message: fmt.Sprintf(format, args...)}}
}

// introduced returns the findings after a change that no finding before it accounts for.
// Those in the same file are paired first, so that the one reported is the new one.
func introduced(before, after []finding) []finding {
	type place struct{ identity, path string }
	inFile, anywhere := map[place]int{}, map[string]int{}
	for _, f := range before {
		inFile[place{f.identity, f.Path}]++
		anywhere[f.identity]++
	}
	after = slices.DeleteFunc(slices.Clone(after), func(f finding) bool {
		if inFile[place{f.identity, f.Path}]--; inFile[place{f.identity, f.Path}] < 0 {
			return false
		}
		anywhere[f.identity]--
		return true
	})
	return slices.DeleteFunc(after, func(f finding) bool {
		anywhere[f.identity]--
		return anywhere[f.identity] >= 0
	})
}

// Examine gates a change. The space's working tree must hold request.To.
func (g Gate) Examine(ctx context.Context, space *workspace.Space, request step.GateRequest) (step.GateResult, error) {
	if err := cmp.Or(step.ValidateGlobs(request.Protect), g.Config.Validate()); err != nil {
		return step.GateResult{}, err
	}
	var (
		files               []step.FileChange
		found, was, now     []finding
		testsWere, testsAre []test
	)
	err := space.ReadChanges(ctx, request.From, request.To, maxFileSize, func(file step.FileChange, before, after string) {
		files = append(files, file)
		found = append(found, g.forbidden(file, space.Subdir, request.Protect)...)
		was, now = append(was, g.scan(file.Path, before)...), append(now, g.scan(file.Path, after)...)
		if are, readable := testsIn(file.Path, after); readable {
			were, _ := testsIn(file.Path, before)
			testsWere, testsAre = append(testsWere, were...), append(testsAre, are...)
		}
	})
	if err != nil {
		return step.GateResult{}, err
	}
	grounding, err := g.ground(ctx, space, request, files)
	if err != nil {
		return step.GateResult{}, err
	}
	warnOnly := g.Config.WarnOnly
	if request.AllowTestRemoval {
		warnOnly = slices.Concat(warnOnly, []step.Rule{step.TestDeleted, step.TestSkipped})
	}
	return conclude(slices.Concat(found, introduced(was, now), lostTests(testsWere, testsAre), grounding), warnOnly), nil
}

func conclude(findings []finding, warnOnly []step.Rule) (result step.GateResult) {
	blocking, warned := map[step.Rule]int{}, map[step.Rule]int{}
	for _, f := range findings {
		list, count := &result.Blockers, blocking
		if f.warns || slices.Contains(warnOnly, f.Rule) {
			list, count = &result.Warnings, warned
		}
		if count[f.Rule]++; count[f.Rule] <= maxFindings {
			*list = append(*list, f.Finding)
		}
	}
	switch {
	case len(result.Blockers) > 0:
		result.Verdict = step.Blocked
	case warned[step.NotGrounded] > 0:
		result.Verdict = step.Ungrounded
	case len(result.Warnings) > 0:
		result.Verdict = step.Warned
	default:
		result.Verdict = step.Clean
	}
	result.Merge = result.Verdict != step.Blocked
	return result
}

// within returns a repository's path as the workspace names it. One outside the workspace stays as it is.
func within(subdir, file string) string { return strings.TrimPrefix(file, subdir+"/") }

// matching returns the first glob that matches a file or a directory above it.
// As in .gitignore, one with no inner slash matches at any depth.
func matching(globs []string, file string) (glob string, ok bool) {
	for _, glob := range globs {
		pattern := strings.TrimSuffix(glob, "/")
		if !strings.Contains(pattern, "/") && pattern != "." {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(path.Clean("/"+pattern), "/")
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), file) {
			return glob, true
		}
	}
	return "", false
}

func (g Gate) forbidden(file step.FileChange, subdir string, protect []string) (found []finding) {
	name := within(subdir, file.Path)
	if glob, ok := matching(protect, name); ok {
		found = append(found, blocker(step.ProtectedPath, file.Path, "this path is protected (%s) and was %s; undo that", glob, file.Status))
	}
	if _, unlocked := matching(g.Config.Unlock, name); !unlocked {
		if part, locked := lock.MatchPath(name); locked {
			found = append(found, blocker(step.LockedPath, file.Path, "no loop may change %q, and this path was %s; undo that", part, file.Status))
		}
	}
	return found
}

// scan finds the secrets and dangerous calls in one version of a file.
func (g Gate) scan(file, text string) (found []finding) {
	if text == "" || strings.Contains(text[:min(len(text), 8000)], "\x00") {
		return nil
	}
	seen := map[string]bool{}
	for _, s := range g.FindSecrets(text) {
		// A token that a name such as api_key holds is found twice.
		if !seen[s.Value] && len(seen) < 10*maxFindings {
			f := blocker(step.Secret, file, "a secret (%s) is written here; remove it and read it from the environment", s.Kind)
			f.Line, f.identity, seen[s.Value] = 1+strings.Count(text[:max(0, strings.Index(text, s.Value))], "\n"), s.Value, true
			f.warns = s.Guessed && isTestFile(file)
			found = append(found, f)
		}
	}
	return append(found, dangerousCalls(file, text)...)
}
