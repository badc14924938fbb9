package workspace

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const longestRetryDelay = 2 * time.Second

// remoteURL turns the name of a remote, or a path, into an address that another machine can use.
func remoteURL(ctx context.Context, user git, remote string) (string, error) {
	if err := checkRemote(remote); err != nil {
		return "", err
	}
	address, err := user.output(ctx, "ls-remote", "--get-url", remote)
	if err != nil {
		return "", err
	}
	if !strings.Contains(address, ":") && !filepath.IsAbs(address) {
		address = filepath.Join(user.dir, address)
		if !exists(address) {
			return "", fault.New(fault.Input, "bad_git_remote", "%q is neither a remote of the workspace nor a repository", remote).WithFix("give a remote's name or a URL")
		}
	}
	// The address is recorded and sent out, so it must not carry a token. Each machine signs in by itself.
	if u, err := url.Parse(address); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		address = u.String()
	}
	return address, checkRemote(address)
}

func checkRemote(address string) error {
	if address == "" || strings.HasPrefix(address, "-") || strings.HasPrefix(address, "ext::") {
		return fault.New(fault.Input, "bad_git_remote", "%.80q is not the address of a repository", address).WithFix("give a remote's name or a URL")
	}
	return nil
}

func (s *Space) transfer(ctx context.Context, args ...string) error {
	if err := checkRemote(s.GitRemote); err != nil {
		return err
	}
	// Besides the network, a worktree that another loop is just adding can make a fetch fail.
	err := s.repo.run(ctx, args...)
	for delay := 250 * time.Millisecond; err != nil && ctx.Err() == nil && delay <= longestRetryDelay; delay *= 2 {
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
		err = s.repo.run(ctx, args...)
	}
	if err != nil && ctx.Err() == nil {
		return fault.New(fault.Retryable, "git_remote_failed", "%w", err).WithFix("check that every machine can fetch from and push to %s", s.GitRemote)
	}
	return err
}

// Push sends trees to the loop's remote, unless they came from it or were sent before.
func (s *Space) Push(ctx context.Context, trees ...step.Tree) error {
	return s.exchange(ctx, trees, func(missing []step.Tree) error {
		args := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", s.GitRemote}
		for _, tree := range missing {
			ref, err := s.keepTree(ctx, tree)
			if err != nil {
				return err
			}
			args = append(args, "+"+ref+":"+ref)
		}
		return s.transfer(ctx, args...)
	})
}

// Fetch brings trees from the loop's remote, unless they went to it or were brought before.
func (s *Space) Fetch(ctx context.Context, trees ...step.Tree) error {
	return s.exchange(ctx, trees, func(missing []step.Tree) error {
		args := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", s.GitRemote}
		for _, tree := range missing {
			args = append(args, "+"+s.treeRef(tree)+":"+s.treeRef(tree))
		}
		return s.transfer(ctx, args...)
	})
}

// exchange moves the trees that are not yet known to be on both sides.
func (s *Space) exchange(ctx context.Context, trees []step.Tree, move func(missing []step.Tree) error) error {
	if err := errors.Join(checkTrees(trees...), os.MkdirAll(s.file("exchanged"), 0o700)); err != nil {
		return err
	}
	var missing []step.Tree
	notes := map[string]bool{}
	for _, tree := range trees {
		if note := filepath.Join(s.file("exchanged"), string(tree)); !exists(note) && !notes[note] {
			missing, notes[note] = append(missing, tree), true
		}
	}
	if len(missing) == 0 {
		return ctx.Err()
	}
	err := move(missing)
	for note := range notes {
		if err == nil {
			err = os.WriteFile(note, nil, 0o600)
		}
	}
	return err
}

// Withdraw deletes the loop's refs from its remote. What this machine holds stays, and can be pushed again.
func (s *Space) Withdraw(ctx context.Context) error {
	if err := os.RemoveAll(s.file("exchanged")); err != nil {
		return err
	}
	// Nothing here matches the source, so pruning deletes all that matches the destination.
	return s.transfer(ctx, "push", "--quiet", "--no-verify", "--prune", s.GitRemote, s.ref("none/*")+":"+s.ref("trees/*"))
}

// Adopt makes this machine's own form of another machine's workspace, holding the given trees.
// It works in a scratch copy, and never sees the user's directory.
func (m *Manager) Adopt(ctx context.Context, theirs step.Workspace, trees ...step.Tree) (step.Workspace, error) {
	if err := checkNames(theirs); err != nil {
		return step.Workspace{}, err
	}
	w := step.Workspace{Name: adoptedPrefix + theirs.Name, Subdir: theirs.Subdir, Autonomy: step.Propose, Base: theirs.Base, SetupCmd: theirs.SetupCmd, GitRemote: theirs.GitRemote}
	if theirs.Autonomy == step.ReadOnly {
		w.Autonomy = step.ReadOnly
	}
	lock, err := m.acquire(ctx, w.Name)
	if err != nil {
		return w, err
	}
	defer lock.Close()
	adopted := filepath.Join(m.home(w.Name), "adopted")
	first := !exists(adopted)
	if first {
		if err := m.initPrivate(ctx, w); err != nil {
			return w, err
		}
	}
	s, err := m.View(ctx, w)
	if err != nil {
		return w, err
	}
	if err := s.Fetch(ctx, append(trees, w.Base)...); err != nil {
		return w, err
	}
	if first {
		if err := s.repo.run(ctx, "update-ref", s.ref("tip"), s.treeRef(w.Base)); err != nil {
			return w, err
		}
	}
	return w, os.WriteFile(adopted, []byte(theirs.Name), 0o600)
}

// adoptedPrefix keeps an adopted workspace apart from its original, should both be in one data directory.
const adoptedPrefix = "0-adopted-"

// ForgetIdle removes the adopted workspaces that no step has used since a time. They can be fetched again.
func (m *Manager) ForgetIdle(ctx context.Context, since time.Time) error {
	entries, _ := os.ReadDir(m.home(""))
	for _, entry := range entries {
		idle := func() bool {
			info, err := os.Stat(filepath.Join(m.home(entry.Name()), "adopted"))
			return err == nil && info.ModTime().Before(since)
		}
		if !idle() {
			continue
		}
		lock, err := m.acquire(ctx, entry.Name())
		if err != nil {
			return err
		}
		if idle() {
			err = removeAll(m.home(entry.Name()))
		}
		if err := errors.Join(err, lock.Close()); err != nil {
			return err
		}
	}
	return nil
}
