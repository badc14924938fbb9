package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	maxSlug      = 80
	maxUntracked = 1 << 30
)

// slugOf keeps what is safe in the name of a ref and of a directory.
func slugOf(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(slug[:min(len(slug), limit)], "-"), "loop")
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

// Prepare snapshots the user's working tree as it stands, and makes the loop's own from it.
// Asked again under the same key, it gives the same workspace.
func (m *Manager) Prepare(ctx context.Context, request step.PrepareRequest) (step.Workspace, error) {
	slug := slugOf(request.Slug, maxSlug)
	w := step.Workspace{
		Name:   slug + "-" + shortHash(request.LoopID+"\x00"+request.Key+"\x00"+request.Source),
		Source: request.Source, Autonomy: request.Autonomy, SetupCmd: request.SetupCmd,
	}
	done := filepath.Join(m.home(w.Name), "prepared.json")
	if text, err := os.ReadFile(done); err == nil && json.Unmarshal(text, &w) == nil {
		return w, nil
	}
	if err := m.place(ctx, &w, request.GitRemote); err != nil {
		return step.Workspace{}, err
	}
	s, err := m.Open(ctx, w)
	if err != nil {
		return step.Workspace{}, err
	}
	err = s.start(ctx, slug)
	s.Close()
	if err != nil {
		return step.Workspace{}, errors.Join(err, m.Release(context.WithoutCancel(ctx), s.Workspace, true))
	}
	text, err := json.Marshal(s.Workspace)
	if err != nil {
		return step.Workspace{}, err
	}
	return s.Workspace, os.WriteFile(done, text, 0o600)
}

// place finds the workspace's repository, or makes a private one.
func (m *Manager) place(ctx context.Context, w *step.Workspace, remote string) error {
	switch {
	case !w.Autonomy.Valid():
		return fault.New(fault.Input, "bad_autonomy", "%q is not an autonomy level", w.Autonomy).WithFix("use read_only, propose, branch or execute")
	case !filepath.IsAbs(w.Source):
		return fault.New(fault.Input, "bad_workspace", "the workspace %q is not an absolute path", w.Source)
	case remote != "" && w.Autonomy == step.Execute:
		return fault.New(fault.Refused, step.ErrCeiling.Code, "a remote loop cannot work in place").WithFix("use the autonomy branch, then accept its work")
	}
	found, err := m.findRepository(ctx, w.Source)
	if err != nil {
		return err
	}
	user := newGit(w.Source, m.Env)
	if remote != "" {
		if w.GitRemote, err = remoteURL(ctx, user, remote); err != nil {
			return err
		}
	}
	// A directory that the repository around it ignores is no part of that repository.
	if found.gitDir != "" && (found.subdir == "" || newGit(found.root, m.Env).run(ctx, "check-ignore", "--quiet", "--", found.subdir) != nil) {
		w.Subdir = found.subdir
		return nil
	}
	return m.initPrivate(ctx, *w)
}

func (m *Manager) initPrivate(ctx context.Context, w step.Workspace) error {
	if err := os.MkdirAll(m.home(w.Name), 0o700); err != nil {
		return err
	}
	return newGit(m.home(w.Name), m.Env).run(ctx, "init", "--quiet", "--bare", "--template=", "git")
}

// start takes the starting snapshot and makes the branch and the working tree.
func (s *Space) start(ctx context.Context, slug string) error {
	if s.InPlace() && s.SetupCmd != "" {
		if err := s.manager.Setup(ctx, s); err != nil {
			return err
		}
	}
	user, err := s.userTree(ctx, "user-index")
	if err != nil {
		return err
	}
	defer os.Remove(s.file("user-index"))
	if err := user.run(ctx, "add", "--update"); err != nil {
		return err
	}
	tracked, err := user.writeTree(ctx)
	if err != nil {
		return err
	}
	s.Base = tracked
	if s.GitRemote == "" || s.private { // untracked files never leave the machine
		if err := s.refuseBulk(ctx, user); err != nil {
			return err
		}
		if s.Base, err = s.snapshot(ctx, user); err != nil {
			return err
		}
	}
	if _, err := s.repo.keep(ctx, s.ref("base"), s.Base, "", "The working tree when the loop started"); err != nil {
		return err
	}
	if err := s.startHistory(ctx, tracked, slug); err != nil {
		return err
	}
	_, err = s.Enter(ctx, s.Base)
	return err
}

// refuseBulk keeps a data set that nothing ignores from being copied into git.
func (s *Space) refuseBulk(ctx context.Context, user git) error {
	files, err := s.untracked(ctx, user)
	var total, most int64
	var largest string
	for _, file := range files {
		if info, err := os.Lstat(filepath.Join(s.userRoot, file)); err == nil {
			if total += info.Size(); info.Size() > most {
				most, largest = info.Size(), file
			}
		}
	}
	if total > maxUntracked {
		return fault.New(fault.Input, "workspace_too_large", "%s holds %d MiB of untracked files, and the limit is %d; the largest is %q", s.userRoot, total>>20, maxUntracked>>20, largest).
			WithFix("list what the loop does not need in .gitignore")
	}
	return err
}

// userTree returns git over the user's files, through a copy of their index.
func (s *Space) userTree(ctx context.Context, indexName string) (git, error) {
	index := s.file(indexName)
	_ = os.Remove(index + ".lock")
	_ = os.Remove(index)
	theirs := filepath.Join(s.repo.dir, "index")
	info, err := os.Stat(theirs)
	if err == nil {
		// The copy keeps its time, by which git knows which entries it must not trust.
		err = copyFile(theirs, index, info)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s.repo.over(s.userRoot, index), cmp.Or(err, ctx.Err())
}

// startHistory makes the first commit of the loop's history, which holds no untracked file.
func (s *Space) startHistory(ctx context.Context, tracked step.Tree, slug string) error {
	if s.private {
		tracked = s.Base
	}
	start, err := s.repo.resolve(ctx, "HEAD^{commit}")
	if err != nil {
		return err
	}
	if committed, _ := s.repo.resolve(ctx, "HEAD^{tree}"); committed != string(tracked) {
		if start, err = s.repo.commit(ctx, tracked, start, "Take up the uncommitted changes that the loop started from"); err != nil {
			return err
		}
	}
	if _, err := s.repo.feed(ctx, "update "+s.ref("start")+" "+start+"\nupdate "+s.ref("tip")+" "+start+"\n", "update-ref", "--stdin"); err != nil {
		return err
	}
	if s.Autonomy != step.Branch || s.private {
		return nil
	}
	if chosen, _ := os.ReadFile(s.file("branch")); len(chosen) > 0 { // by an interrupted attempt
		s.Branch = string(chosen)
		return s.repo.run(ctx, "update-ref", "refs/heads/"+s.Branch, start)
	}
	// The last name serves where a branch called gyre is in the way of the others.
	for _, name := range []string{"gyre/" + slug, "gyre/" + s.Name, "gyre-" + s.Name} {
		if err = s.repo.run(ctx, "update-ref", "refs/heads/"+name, start, ""); err == nil {
			s.Branch = name
			return os.WriteFile(s.file("branch"), []byte(name), 0o600)
		}
	}
	return err
}

// makeTree makes the private working tree, with what git leaves out of one.
func (s *Space) makeTree(ctx context.Context, tree step.Tree) error {
	if err := s.removeTree(ctx); err != nil {
		return err
	}
	err := s.administer(ctx, "worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", s.root, s.ref("tip"))
	if err != nil {
		return err
	}
	if err := s.work.run(ctx, "read-tree", "--reset", "-u", string(tree)); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(s.Dir, 0o755), s.followTip(ctx)); err != nil {
		return err
	}
	if stepsRunHere := s.GitRemote == "" || s.userRoot == ""; stepsRunHere {
		if err := s.provide(ctx); err != nil {
			return err
		}
	}
	return os.WriteFile(s.file("ready"), nil, 0o600)
}

// ownsBranch reports whether the loop has a branch that it may move: one that the user has not checked out.
func (s *Space) ownsBranch(ctx context.Context) bool {
	if s.Branch == "" {
		return false
	}
	current, _ := s.repo.output(ctx, "symbolic-ref", "--quiet", "HEAD") // none, if it is detached
	return current != "refs/heads/"+s.Branch
}

// followTip points the working tree's own HEAD and index at the last checkpoint, whatever a worker did to them.
func (s *Space) followTip(ctx context.Context) error {
	// If a worker removed the link to the repository, git must not find one further up.
	own := newGit(s.root, s.manager.Env).with("GIT_DIR=" + filepath.Join(s.root, ".git")).whole()
	head := []string{"update-ref", "--no-deref", "HEAD", s.ref("tip")}
	if s.ownsBranch(ctx) {
		head = []string{"symbolic-ref", "HEAD", "refs/heads/" + s.Branch}
	}
	if err := own.run(ctx, head...); err != nil {
		return err
	}
	return own.run(ctx, "read-tree", "--reset", "HEAD")
}

func (s *Space) removeTree(ctx context.Context) error {
	if s.InPlace() {
		return nil
	}
	for _, name := range []string{"ready", "index", "held", "tree"} {
		if err := removeAll(s.file(name)); err != nil {
			return err
		}
	}
	// git finds a worktree by its real path, which needs the parent to exist.
	if err := os.MkdirAll(filepath.Dir(s.root), 0o700); err != nil {
		return err
	}
	_ = s.administer(ctx, "worktree", "remove", "--force", "--force", s.root) // it may never have been added
	return ctx.Err()
}

// administer adds or removes a worktree. git does not guard those against each other.
func (s *Space) administer(ctx context.Context, args ...string) error {
	lock, err := s.manager.acquire(ctx, "worktrees.lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.repo.whole().run(ctx, args...)
}
