package corpus

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// canonical returns the one absolute spelling of a path, which need not exist.
func canonical(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		resolved, err = canonical(filepath.Dir(absolute))
		return filepath.Join(resolved, filepath.Base(absolute)), err
	}
	if err != nil {
		return "", fault.New(fault.Input, "source_unreadable", "%s cannot be read: %w", path, err)
	}
	return resolved, nil
}

// tree is what a directory holds.
type tree struct {
	files        []string
	repositories []string
}

// walk adds the files under dir that git would not ignore, whether or not dir is in a repository.
func (c *Corpus) walk(ctx context.Context, dir string, t *tree) error {
	list := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	listing, err := git(ctx, dir, "", list...)
	if err == nil && exists(filepath.Join(dir, ".git")) {
		t.repositories = append(t.repositories, dir)
	}
	// With no repository, or one that ignores all of what the user has named, an empty one stands in.
	if err != nil || strings.Trim(listing, "./\x00") == "" {
		listing, err = withEmptyRepository(ctx, dir, list)
	}
	if err != nil {
		return fault.New(fault.Failure, "source_unreadable", "the files of %s cannot be listed: %w", dir, err).
			WithFix("check that git is installed and that the directory can be read")
	}
	names := strings.Split(listing, "\x00")
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := filepath.Join(dir, name)
		switch {
		case name == "" || passedOver(name) || strings.HasPrefix(path, c.dataDir+string(filepath.Separator)):
		case strings.HasSuffix(name, "/") || formatOf(path) == nil && isDirectory(path): // a repository within, or a submodule
			if err := c.walk(ctx, path, t); err != nil {
				return err
			}
		default:
			t.files = append(t.files, path)
		}
	}
	return nil
}

func withEmptyRepository(ctx context.Context, dir string, arguments []string) (string, error) {
	empty, err := os.MkdirTemp("", "gyre-ingest-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empty)
	if _, err := git(ctx, empty, "", "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	return git(ctx, dir, "", append([]string{"--git-dir", empty, "--work-tree", dir}, arguments...)...)
}

func isDirectory(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// passedOver reports whether a relative path is hidden, or among other people's code or a test's fixtures.
func passedOver(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") || part == "vendor" || part == "node_modules" || part == "testdata" {
			return true
		}
	}
	return false
}

// domain is a body of work: a project, a directory outside any project, or a field of papers.
type domain struct {
	id        ontology.Term
	name, dir string
	project   bool
	goVersion int     // the N of the go 1.N that its go.mod requires
	outer     *domain // the project that this one lies within
}

// domains finds the domain of each directory once.
type domains map[string]*domain

func (known domains) of(dir string) *domain {
	if d := known[dir]; d != nil {
		return d
	}
	d := &domain{id: record.Mint("domain", dir), name: filepath.Base(dir), dir: dir}
	marked := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
	}
	// A module or repository is a project wherever it is. Another language's package is one only outside those.
	standsAlone := marked("go.mod", ".git")
	d.project = standsAlone || marked("package.json", "pyproject.toml", "Cargo.toml")
	if parent := filepath.Dir(dir); parent != dir && known.of(parent).project {
		d.outer = known.of(parent)
	}
	if d.outer != nil && !standsAlone {
		d = d.outer
	} else if content, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
		d.readModule([]byte(decode(content)))
	}
	known[dir] = d
	return d
}

// readModule takes the name and version of Go from a go.mod. One that is broken may still give the name.
func (d *domain) readModule(content []byte) {
	module, err := modfile.ParseLax("go.mod", content, nil)
	if err != nil || module.Module == nil {
		d.name = cmp.Or(modfile.ModulePath(content), d.name)
		return
	}
	if d.name = cmp.Or(module.Module.Mod.Path, d.name); module.Go != nil {
		d.goVersion = goMinor("go" + module.Go.Version)
	}
}

// context is all that a file's statements take from its domain.
func (d *domain) context() string {
	return record.Hash(readerVersion, d.dir, d.name, strconv.Itoa(d.goVersion))
}

// label names a path of the domain briefly.
func (d *domain) label(path string) string {
	return filepath.Join(packageBase(d.name), strings.TrimPrefix(path, d.dir))
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
