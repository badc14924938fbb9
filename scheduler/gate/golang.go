package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	loadGraph = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
	loadTypes = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
)

// goModule grounds the changed packages of one module, and those that import them, with the type checker.
type goModule struct {
	dir     string   // from the root
	changed []string // files, from the root
	env     []string
}

func (goModule) String() string { return "the Go type checker" }

func load(ctx context.Context, dir string, env []string, mode packages.LoadMode, patterns ...string) ([]*packages.Package, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	}
	env = slices.Concat(env, []string{"GOPACKAGESDRIVER=off"})
	return packages.Load(&packages.Config{Context: ctx, Dir: dir, Env: env, Mode: mode, Tests: true, BuildFlags: []string{"-buildvcs=false"}}, patterns...)
}

func (m goModule) check(ctx context.Context, root string) ([]finding, error) {
	dir := filepath.Join(root, m.dir)
	definition, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil // the change made the module
	}
	graph, err := load(ctx, dir, m.env, loadGraph, "./...")
	if err != nil {
		return nil, err
	}
	found := m.unbuilt(root, graph)
	affected, unlisted := m.affected(graph, modfile.ModulePath(definition))
	if len(affected) == 0 {
		return found, nil
	}
	checked, err := load(ctx, dir, m.env, loadTypes, affected...)
	if err != nil {
		return nil, err
	}
	seen := map[step.Finding]bool{} // a package is checked again with its tests
	for _, pkg := range checked {
		for _, f := range faultsOf(pkg, unlisted) {
			if strings.Contains(f.Message, "requires newer Go version") || strings.Contains(f.Message, "export data") {
				return nil, fmt.Errorf("%w: gyre was built with an older Go than the project's: %s", errUnavailable, f.Message)
			}
			f.Path, f.Message = relative(root, f.Path), strings.ReplaceAll(f.Message, root+"/", "")
			if f.identity = placeInFile().ReplaceAllString(f.Message, ""); !seen[f.Finding] {
				found, seen[f.Finding] = append(found, f), true
			}
		}
	}
	return found, nil
}

var placeInFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+(?::\d+)?\b|\bline \d+`) })

// unbuilt names the changed files that are in no package on this platform.
func (m goModule) unbuilt(root string, graph []*packages.Package) (found []finding) {
	built := map[string]bool{}
	for _, pkg := range graph {
		for _, file := range pkg.GoFiles {
			built[relative(root, file)] = true
		}
	}
	for _, file := range m.changed {
		if _, err := os.Stat(filepath.Join(root, file)); err == nil && !built[file] && !isModuleFile(file) {
			found = append(found, warning(step.NotGrounded, file, "this file is not part of the build on this platform, so it was not checked"))
		}
	}
	return found
}

// affected returns the import paths that the change can break, and why the go command cannot find or list some packages.
func (m goModule) affected(graph []*packages.Package, module string) (paths []string, unlisted map[string]string) {
	touched, unlisted := map[string]bool{}, map[string]string{}
	for _, file := range m.changed {
		touched[path.Join(module, path.Dir(within(m.dir, file)))] = true
	}
	everything := slices.ContainsFunc(m.changed, isModuleFile)
	reached := map[*packages.Package]bool{}
	for pkg := range packages.Postorder(graph) {
		reached[pkg] = everything || touched[pkg.ID] || touched[strings.TrimSuffix(pkg.PkgPath, "_test")]
		for _, imported := range pkg.Imports {
			reached[pkg] = reached[pkg] || reached[imported]
		}
		if len(pkg.Errors) > 0 {
			unlisted[pkg.ID] = pkg.Errors[0].Msg
		}
	}
	chosen := map[string]bool{}
	for _, pkg := range graph {
		if tested, _, _ := strings.Cut(pkg.ID, " ["); reached[pkg] && !strings.HasSuffix(tested, ".test") {
			if tested != pkg.ID {
				tested = strings.TrimSuffix(tested, "_test")
			}
			chosen[tested] = true
		}
	}
	return slices.Sorted(maps.Keys(chosen)), unlisted
}

// faultsOf returns a package's errors. Syntax errors come alone, since type errors that follow from them mislead.
func faultsOf(pkg *packages.Package, unlisted map[string]string) (found []finding) {
	for _, e := range pkg.Errors {
		if e.Kind == packages.ParseError {
			found = append(found, placed(e, "syntax error: "))
		}
	}
	if len(found) > 0 {
		return slices.CompactFunc(found, func(a, b finding) bool { return a.Path == b.Path && a.Line == b.Line })
	}
	for _, e := range pkg.TypeErrors {
		if !strings.HasPrefix(e.Msg, "\t") { // which continues the error before it
			found = append(found, explain(pkg, e, unlisted))
		}
	}
	for _, e := range pkg.Errors {
		// A message that starts with the package's name is the compiler repeating the type checker.
		if e.Kind != packages.TypeError && len(pkg.TypeErrors) == 0 && !strings.HasPrefix(e.Msg, "# ") {
			found = append(found, placed(e, ""))
		}
	}
	return found
}

func placed(e packages.Error, prefix string) finding {
	f := blocker(step.TypeError, "", "%s%s", prefix, e.Msg)
	if place := diagnostic().FindStringSubmatch(e.Pos + ": x"); place != nil {
		f.Path, f.Line = place[1], lineOf(place)
	}
	return f
}
