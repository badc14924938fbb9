package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

// grounder checks some files against the real symbols of a project.
type grounder interface {
	// check reports the faults in the copy of the project under root. An error means that it could not tell.
	check(ctx context.Context, root string) ([]finding, error)
	fmt.Stringer
}

// errUnavailable marks a failure that no change can be blamed for, such as a missing program.
var errUnavailable = errors.New("it cannot run here")

// ground type-checks the changed code, and names what it could not check.
func (g Gate) ground(ctx context.Context, space *workspace.Space, request step.GateRequest, files []step.FileChange) ([]finding, error) {
	grounders, uncovered := g.grounders(space, files)
	var found []finding
	if len(uncovered) > 0 {
		found = append(found, warning(step.NotGrounded, "", "no checker covers %.300s; add one under [[gate.checkers]]", strings.Join(uncovered, ", ")))
	} else if _, inModule := moduleOf(space.Root(), space.Subdir); len(grounders) == 0 && !inModule {
		found = append(found, warning(step.NotGrounded, "", "the workspace is not a Go module, and no checker covers the change"))
	}
	limited, cancel := process.WithTimeout(ctx, request.Timeout)
	defer cancel()
	baseline := sync.OnceValues(func() (string, error) { return space.Baseline(limited, request.From) })
	for _, grounder := range grounders {
		faults, err := newFaults(limited, grounder, space.Root(), baseline)
		if err = cmp.Or(limited.Err(), err); err != nil {
			faults = []finding{warning(step.NotGrounded, "", "%s did not check the change: %v", grounder, err)}
		}
		found = append(found, faults...)
	}
	return found, ctx.Err()
}

// newFaults runs a grounder on the changed project and, only if it objects, on the project as it was.
func newFaults(ctx context.Context, g grounder, root string, baseline func() (string, error)) ([]finding, error) {
	now, failure := g.check(ctx, root)
	if errors.Is(failure, errUnavailable) || failure == nil && !slices.ContainsFunc(now, func(f finding) bool { return f.Rule != step.NotGrounded }) {
		return now, failure
	}
	earlier, err := baseline()
	if err != nil {
		return nil, err
	}
	was, earlierFailure := g.check(ctx, earlier)
	switch {
	case failure != nil && earlierFailure != nil:
		return nil, failure
	case failure != nil:
		return []finding{blocker(step.CheckerError, "", "%s ran before the change and now fails: %v", g, failure)}, nil
	}
	was = slices.DeleteFunc(was, func(f finding) bool { return f.Rule == step.NotGrounded })
	faults := introduced(was, now)
	// Mending one fault, such as a syntax error, can uncover others that were always there.
	if earlierFailure != nil || slices.ContainsFunc(was, masksOthers) {
		faults = slices.DeleteFunc(faults, func(f finding) bool { return lineUnchanged(f, root, earlier) })
	}
	return faults, nil
}

func masksOthers(f finding) bool {
	message := strings.ToLower(f.Message)
	return strings.Contains(message, "syntax") || strings.Contains(message, "could not import") || strings.Contains(message, "error ts1")
}

func lineUnchanged(f finding, root, earlier string) bool {
	now, _ := os.ReadFile(filepath.Join(root, f.Path))
	was, _ := os.ReadFile(filepath.Join(earlier, f.Path))
	text := strings.Split(string(now), "\n")
	return f.Line > 0 && f.Line <= len(text) && !masksOthers(f) && slices.Contains(strings.Split(string(was), "\n"), text[f.Line-1])
}

// grounders returns those that cover the changed files, and the changed code that none covers.
func (g Gate) grounders(space *workspace.Space, files []step.FileChange) (grounders []grounder, uncovered []string) {
	modules, used := map[string][]string{}, map[int]bool{}
	for _, file := range files {
		covered := false
		for i, checker := range g.Config.Checkers {
			if _, ok := matching(checker.Files, within(space.Subdir, file.Path)); ok {
				used[i], covered = true, true
			}
		}
		if inDirectory(file.Path, "testdata") {
			continue
		}
		in := languageOf(file.Path)
		if in == golang || isModuleFile(file.Path) {
			if module, ok := moduleOf(space.Root(), path.Dir(file.Path)); ok {
				modules[module], covered = append(modules[module], file.Path), true
			}
		}
		if !covered && file.Status != step.Deleted && in != notCode && in != shell {
			uncovered = append(uncovered, file.Path)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(modules)) {
		grounders = append(grounders, goModule{dir: dir, changed: modules[dir], env: g.Env})
	}
	for _, i := range slices.Sorted(maps.Keys(used)) {
		grounders = append(grounders, checker{Checker: g.Config.Checkers[i], subdir: space.Subdir, env: g.Env})
	}
	return grounders, uncovered
}

func isModuleFile(file string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work"}, path.Base(file))
}

// moduleOf returns the directory of the nearest go.mod, at or above dir and within root.
func moduleOf(root, dir string) (string, bool) {
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		if _, err := os.Stat(filepath.Join(root, dir, "go.mod")); err == nil || dir == "." {
			return dir, err == nil
		}
	}
}

// relative returns a file's path from root, with symbolic links above root allowed for.
func relative(root, file string) string {
	resolved, _ := filepath.EvalSymlinks(root)
	for _, prefix := range []string{root, resolved} {
		if below, ok := strings.CutPrefix(file, prefix+"/"); ok {
			return below
		}
	}
	return file
}
