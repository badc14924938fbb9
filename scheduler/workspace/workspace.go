// Package workspace keeps a loop within its autonomy level. It gives the loop a
// working tree, takes snapshots of it, and undoes, keeps or hands over its changes.
//
// Snapshots are git trees, written through an index of our own, so the user's index and
// HEAD are written only to take back what a worker did to them. They go into the
// user's repository under refs/gyre/, or into a private repository if the workspace is not in one.
package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const lockPoll = 10 * time.Millisecond

// Manager holds the workspaces of one data directory.
type Manager struct {
	DataDir string   // absolute
	Env     []string // for git
	// Setup runs a loop's setup_cmd in a working tree that has just been made.
	Setup func(ctx context.Context, space *Space) error
}

// Space is an open workspace. Only one is open at a time for a loop, over all processes.
type Space struct {
	step.Workspace
	manager *Manager
	lock    *flock.Flock

	home     string // our files for this workspace
	userRoot string // the top of the user's working tree; empty on a remote worker
	root     string // the top of the tree that steps run in
	private  bool   // the repository is ours, in home
	mark     string // set for a call in place; see gitState

	repo git // with no working tree
	work git // over root
}

func (m *Manager) home(name string) string { return filepath.Join(m.DataDir, "worktrees", name) }

func (s *Space) file(name string) string { return filepath.Join(s.home, name) }

// replaceFile writes one of our files whole or not at all.
func (s *Space) replaceFile(name string, content []byte) error {
	if err := os.WriteFile(s.file(name+".new"), content, 0o600); err != nil {
		return err
	}
	return os.Rename(s.file(name+".new"), s.file(name))
}

func (s *Space) ref(name string) string {
	return "refs/gyre/" + strings.TrimPrefix(s.Name, adoptedPrefix) + "/" + name
}

// Root is the top of the working tree. Dir is at or below it.
func (s *Space) Root() string { return s.root }

// InPlace reports whether steps run in the user's own working tree.
func (s *Space) InPlace() bool { return s.Autonomy == step.Execute }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (m *Manager) acquire(ctx context.Context, name string) (*flock.Flock, error) {
	dir := filepath.Join(m.DataDir, "worktrees", ".locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, name))
	_, err := lock.TryLockContext(ctx, lockPoll)
	return lock, err
}

// View opens a workspace only to read its trees. It does not wait for a running step, and needs no Close.
func (m *Manager) View(ctx context.Context, w step.Workspace) (*Space, error) {
	if err := checkNames(w); err != nil {
		return nil, err
	}
	s := &Space{Workspace: w, manager: m, home: m.home(w.Name)}
	gitDir := s.file("git")
	if s.private = exists(gitDir); s.private {
		s.userRoot = w.Source
	} else {
		found, err := m.findRepository(ctx, w.Source)
		if err != nil {
			return nil, err
		}
		if found.gitDir == "" {
			return nil, fault.New(fault.NotFound, errGone.Code, "the repository that held the loop's work in %s is gone", w.Source)
		}
		gitDir, s.userRoot = found.gitDir, found.root
	}
	s.root = s.userRoot
	if !s.InPlace() {
		// Some tools take a project's name from its directory.
		s.root = filepath.Join(s.home, "tree", filepath.Base(filepath.Join("project", s.userRoot)))
	}
	s.Dir = filepath.Join(s.root, filepath.FromSlash(w.Subdir))
	s.repo = newGit(gitDir, m.Env).with("GIT_DIR=" + gitDir)
	s.work = s.repo.over(s.root, s.file("index"))
	if !s.InPlace() {
		s.work = s.work.whole()
	}
	return s, nil
}

var errGone = fault.New(fault.NotFound, "workspace_gone", "the workspace is gone")

func checkNames(w step.Workspace) error {
	if w.Name == "" || w.Name != slugOf(w.Name, len(w.Name)) || !w.Autonomy.Valid() || w.Subdir != "" && !filepath.IsLocal(w.Subdir) {
		return fault.New(fault.Input, "bad_workspace", "the workspace %.80q was not made by Prepare", w.Name)
	}
	return nil
}

// Open opens a prepared workspace for a step, once no other step has it.
func (m *Manager) Open(ctx context.Context, w step.Workspace) (*Space, error) {
	s, err := m.View(ctx, w)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return nil, err
	}
	if s.lock, err = m.acquire(ctx, w.Name); err != nil {
		return nil, err
	}
	_ = os.Remove(s.file("index.lock")) // left by a crash, since the workspace is ours
	return s, nil
}

// Close lets the next step in.
func (s *Space) Close() { _ = s.lock.Close() }

// repository is where a directory lies in git. It is the zero value for one that git does not track.
type repository struct{ gitDir, root, subdir string }

func (m *Manager) findRepository(ctx context.Context, dir string) (repository, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return repository{}, fault.New(fault.NotFound, errGone.Code, "the workspace %s is not a directory", dir).WithFix("give the directory of the project")
	}
	out, err := newGit(dir, m.Env).output(ctx, "rev-parse", "--absolute-git-dir", "--show-toplevel", "--show-prefix")
	if err != nil {
		if strings.Contains(err.Error(), "not a git repository") {
			err = nil
		}
		return repository{}, err
	}
	fields := append(strings.Split(out, "\n"), "", "")
	return repository{gitDir: fields[0], root: fields[1], subdir: strings.TrimSuffix(fields[2], "/")}, nil
}

// Release removes the private working tree, and with discard all that the loop kept in git.
func (m *Manager) Release(ctx context.Context, w step.Workspace, discard bool) error {
	s, err := m.Open(ctx, w)
	if errors.Is(err, errGone) {
		return removeAll(m.home(w.Name))
	}
	if err != nil {
		return err
	}
	defer s.Close()
	if discard { // after a crash in mid-call, the branch may not be where it was left
		if err := s.DropCommits(ctx); err != nil {
			return err
		}
	}
	if err := errors.Join(s.removeTree(ctx), removeAll(s.file("baseline"))); err != nil || !discard {
		return err
	}
	if err := s.deleteRefs(ctx); err != nil {
		return err
	}
	if s.private && s.InPlace() {
		return nil // its repository holds what reverts saved
	}
	return removeAll(s.home)
}

// deleteRefs deletes the loop's refs, except those that hold what a revert took from the user's tree.
func (s *Space) deleteRefs(ctx context.Context) error {
	out, err := s.repo.output(ctx, "for-each-ref", "--format=delete %(refname)", s.ref(""))
	if err != nil || out == "" {
		return err
	}
	if tip, _ := s.repo.resolve(ctx, s.ref("tip")); s.Branch != "" && tip != "" {
		if at, _ := s.repo.resolve(ctx, "refs/heads/"+s.Branch); at == tip {
			// This leaves a branch that the user has checked out, as the test above leaves one that they committed to.
			_ = newGit(s.userRoot, s.manager.Env).run(ctx, "branch", "--delete", "--force", s.Branch)
		}
	}
	commands := slices.DeleteFunc(strings.Split(out, "\n"), func(command string) bool { return strings.Contains(command, s.ref("saved/")) })
	if len(commands) == 0 {
		return nil
	}
	_, err = s.repo.feed(ctx, strings.Join(commands, "\n")+"\n", "update-ref", "--stdin")
	return err
}

// removeAll also removes read-only directories, such as a module cache's.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
