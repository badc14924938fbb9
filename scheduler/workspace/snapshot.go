package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

// litter is what running a project leaves behind. It stays out of snapshots even where nothing ignores it.
var litter = []string{"node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}

// pathSet holds files and directories, from the root, with forward slashes.
type pathSet map[string]bool

// covers reports whether the path, or a directory above it, is in the set.
func (p pathSet) covers(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if p[file] {
			return true
		}
	}
	return false
}

// held returns the paths that stay out of snapshots whatever .gitignore comes to say. A file
// that entered one by a worker's edit to .gitignore would be deleted by the next revert.
func (s *Space) held() (pathSet, error) {
	text, err := os.ReadFile(s.file("held"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	held := pathSet{}
	for file := range strings.SplitSeq(string(text), "\x00") {
		held[file] = true
	}
	delete(held, "")
	return held, nil
}

func (s *Space) hold(paths []string) error {
	held, err := s.held()
	if err != nil {
		return err
	}
	known := len(held)
	for _, file := range paths {
		held[strings.TrimSuffix(file, "/")] = true
	}
	if len(held) == known {
		return nil
	}
	return s.replaceFile("held", []byte(nulTerminated(slices.Sorted(maps.Keys(held)))))
}

// dataDirIn returns the data directory as a path below root, or "" if it is elsewhere.
func (s *Space) dataDirIn(root string) string {
	realRoot, _ := filepath.EvalSymlinks(root)
	realData, _ := filepath.EvalSymlinks(s.manager.DataDir)
	if below, err := filepath.Rel(realRoot, realData); err == nil && filepath.IsLocal(below) {
		return filepath.ToSlash(below)
	}
	return ""
}

// untracked lists the files that a snapshot would add.
func (s *Space) untracked(ctx context.Context, g git) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	for _, name := range litter {
		args = append(args, "--exclude", name)
	}
	files, err := g.list(ctx, args...)
	if err != nil {
		return nil, err
	}
	held := pathSet{}
	if g.dir == s.root {
		if held, err = s.held(); err != nil {
			return nil, err
		}
	}
	held[s.dataDirIn(g.dir)] = true
	// A name that ends in a slash is another repository.
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "/") || held.covers(file) }), nil
}

// ignored lists the paths that an ignore rule names, and the untracked files.
func ignored(ctx context.Context, g git) (ignored, untracked []string, err error) {
	entries, err := g.list(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
	for _, entry := range entries {
		if file, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored = append(ignored, strings.TrimSuffix(file, "/"))
		} else if file, ok := strings.CutPrefix(entry, "?? "); ok {
			untracked = append(untracked, file)
		}
	}
	return ignored, untracked, err
}

// snapshot brings g's index up to date with its files, and writes it as a tree.
func (s *Space) snapshot(ctx context.Context, g git) (step.Tree, error) {
	if err := g.run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	files, err := s.untracked(ctx, g)
	if err == nil && len(files) > 0 {
		_, err = g.feed(ctx, nulTerminated(files), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err != nil {
		return "", err
	}
	tree, err := g.writeTree(ctx)
	// git gc does not know of our index, and may have pruned what only it named. This hashes every file again.
	if err != nil && g.run(ctx, "add", "--renormalize", ".") == nil {
		return g.writeTree(ctx)
	}
	return tree, err
}

// Pin keeps git gc from pruning the tree of the iteration in progress. It replaces the last one pinned.
func (s *Space) Pin(ctx context.Context, tree step.Tree) error {
	_, err := s.repo.keep(ctx, s.ref("latest"), tree, "", "Work in progress")
	return err
}

// Snapshot returns the working tree as it stands.
func (s *Space) Snapshot(ctx context.Context) (step.Tree, error) { return s.snapshot(ctx, s.work) }

// Enter readies the working tree for a step and returns its content. A private
// one is made equal to tree. The user's own is taken as it stands.
func (s *Space) Enter(ctx context.Context, tree step.Tree) (step.Tree, error) {
	if err := checkTrees(tree); err != nil {
		return "", err
	}
	if s.InPlace() {
		return s.enterInPlace(ctx)
	}
	if !exists(s.file("ready")) || !exists(filepath.Join(s.root, ".git")) {
		if err := s.makeTree(ctx, tree); err != nil {
			return "", err
		}
	}
	// Putting .gitignore back can bring more files to light.
	for range 3 {
		found, err := s.Snapshot(ctx)
		if err != nil || found == tree {
			return found, err
		}
		if err := s.work.run(ctx, "read-tree", "--reset", "-u", string(tree)); err != nil {
			return "", err
		}
		if err := os.MkdirAll(s.Dir, 0o755); err != nil {
			return "", err
		}
	}
	return s.Snapshot(ctx)
}

func (s *Space) enterInPlace(ctx context.Context) (step.Tree, error) {
	if !exists(s.file("index")) {
		if _, err := s.userTree(ctx, "index"); err != nil {
			return "", err
		}
	}
	paths, _, err := ignored(ctx, s.work)
	if err != nil {
		return "", err
	}
	if err := s.hold(paths); err != nil {
		return "", err
	}
	return s.Snapshot(ctx)
}

// Checkpoint keeps a tree, and adds it to the loop's history without the files that the user had not tracked.
// It returns the last commit of that history.
func (s *Space) Checkpoint(ctx context.Context, tree step.Tree, message string) (string, error) {
	if err := checkTrees(tree, s.Base); err != nil {
		return "", err
	}
	if _, err := s.keepTree(ctx, tree); err != nil {
		return "", err
	}
	public, err := s.withoutUntracked(ctx, tree)
	if err != nil {
		return "", err
	}
	out, err := s.repo.output(ctx, "rev-parse", s.ref("tip"), s.ref("tip")+"^{tree}")
	if err != nil {
		return "", err
	}
	tip, tipTree, _ := strings.Cut(out, "\n")
	if tipTree != string(public) {
		if tip, err = s.repo.commit(ctx, public, tip, message); err != nil {
			return "", err
		}
	}
	updates := "update " + s.ref("tip") + " " + tip + "\n"
	if s.ownsBranch(ctx) {
		updates += "update refs/heads/" + s.Branch + " " + tip + "\n"
	}
	if _, err := s.repo.feed(ctx, updates, "update-ref", "--create-reflog", "-m", "gyre: checkpoint", "--stdin"); err != nil || s.InPlace() {
		return tip, err
	}
	if _, err := s.Enter(ctx, tree); err != nil {
		return "", err
	}
	if s.followTip(ctx) != nil { // a worker broke it: the next step starts afresh
		return tip, s.removeTree(ctx)
	}
	return tip, nil
}

// DropCommits takes what a worker committed off the loop's branch or the user's, and keeps the files. Such
// a commit has not passed the gate, and may hold the user's untracked files.
func (s *Space) DropCommits(ctx context.Context) error {
	if s.InPlace() {
		return s.restoreGit(ctx)
	}
	if s.Branch == "" || !exists(s.file("ready")) {
		return nil
	}
	branch := "refs/heads/" + s.Branch
	out, _ := s.repo.output(ctx, "rev-parse", s.ref("tip"), branch) // a worker may have deleted the branch
	if tip, at, _ := strings.Cut(out, "\n"); tip == at || !s.ownsBranch(ctx) {
		return ctx.Err()
	}
	if err := s.repo.run(ctx, "update-ref", branch, s.ref("tip")); err != nil {
		return err
	}
	_ = s.followTip(ctx) // if a worker broke the worktree, the next step or checkpoint makes it anew
	return nil
}

// keepTree puts a tree under a ref of its own. Every machine makes the same commit for it.
func (s *Space) keepTree(ctx context.Context, tree step.Tree) (ref string, err error) {
	fixed := s.repo.with("GIT_AUTHOR_DATE=@946684800 +0000", "GIT_COMMITTER_DATE=@946684800 +0000")
	parent := ""
	if tree != s.Base {
		if parent, err = fixed.commit(ctx, s.Base, "", "Snapshot"); err != nil {
			return "", err
		}
	}
	ref = s.treeRef(tree)
	_, err = fixed.keep(ctx, ref, tree, parent, "Snapshot")
	return ref, err
}

func (s *Space) treeRef(tree step.Tree) string { return s.ref("trees/" + string(tree)) }

func (s *Space) withoutUntracked(ctx context.Context, tree step.Tree) (step.Tree, error) {
	untracked, err := s.repo.changes(ctx, s.ref("start"), string(s.Base))
	if err != nil {
		return "", err
	}
	for i := range untracked {
		untracked[i] = untracked[i].reversed()
	}
	return s.edit(ctx, tree, untracked)
}
