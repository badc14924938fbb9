package workspace

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// rebase rewrites changes made from base so that they apply to the files in root, whose snapshot is
// current. It leaves out those that are there already, and those that conflict, whose paths it returns.
func (s *Space) rebase(ctx context.Context, changes []change, base, current step.Tree, root string) (clean []change, conflicts []string, err error) {
	users, err := s.versionsSince(ctx, base, current)
	if err != nil {
		return nil, nil, err
	}
	deleted := pathSet{}
	for _, c := range changes {
		user, touched := users[c.path]
		if touched && user != c.new {
			merged, ok, err := s.mergeFile(ctx, c, user)
			if err != nil {
				return nil, nil, err
			}
			if !ok {
				conflicts = append(conflicts, c.path)
				continue
			}
			c.new = merged
		}
		if touched {
			c.old = user
		}
		if c.old != c.new {
			clean, deleted[c.path] = append(clean, c), c.new.absent()
		}
	}
	clean = slices.DeleteFunc(clean, func(c change) bool {
		blocked := c.old.absent() && inTheWay(root, c.path, deleted)
		if blocked {
			conflicts = append(conflicts, c.path)
		}
		return blocked
	})
	return clean, conflicts, nil
}

// inTheWay reports whether making a file would destroy something, such as an ignored file, that is not to be deleted.
func inTheWay(root, file string, deleted pathSet) (blocked bool) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && !info.IsDir() {
			return !deleted[dir]
		}
	}
	_ = filepath.WalkDir(filepath.Join(root, file), func(found string, entry os.DirEntry, err error) error {
		below, _ := filepath.Rel(root, found)
		if blocked = err == nil && !entry.IsDir() && !deleted[filepath.ToSlash(below)]; blocked {
			return filepath.SkipAll
		}
		return nil
	})
	return blocked
}

// mergeFile joins a change to a text file with the user's own version, line by line.
func (s *Space) mergeFile(ctx context.Context, c change, user version) (merged version, ok bool, err error) {
	if !c.old.regular() || !c.new.regular() || !user.regular() {
		return version{}, false, nil
	}
	dir, err := os.MkdirTemp(s.home, "merge-")
	if err != nil {
		return version{}, false, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--quiet", "--stdout"}
	for _, v := range []version{user, c.old, c.new} {
		var content bytes.Buffer
		file := filepath.Join(dir, v.id)
		if err := errors.Join(s.repo.stream(ctx, nil, &content, "cat-file", "blob", v.id), os.WriteFile(file, content.Bytes(), 0o600)); err != nil {
			return version{}, false, err
		}
		args = append(args, file)
	}
	var content bytes.Buffer
	if err := s.repo.stream(ctx, nil, &content, args...); err != nil {
		return version{}, false, ctx.Err() // any other failure is a conflict, or a binary file
	}
	merged.mode = user.mode
	if c.new.mode != c.old.mode {
		merged.mode = c.new.mode
	}
	merged.id, err = s.repo.feed(ctx, content.String(), "hash-object", "-w", "--stdin")
	return merged, err == nil, err
}

// write makes the changes in the user's files, whose snapshot g has just taken as current.
func (s *Space) write(ctx context.Context, g git, current step.Tree, changes []change) (step.Tree, error) {
	target, err := s.edit(ctx, current, changes)
	if err != nil || target == current {
		return target, err
	}
	// git makes each file anew, with the default permissions. A private one must stay private.
	modes := map[string]os.FileMode{}
	for _, c := range changes {
		file := filepath.Join(g.dir, c.path)
		if info, err := os.Lstat(file); err == nil && c.old.regular() && c.old.mode == c.new.mode {
			modes[file] = info.Mode()
		}
	}
	// Once begun it is not interrupted. git writes nothing if a file has changed since the snapshot.
	if err := g.run(context.WithoutCancel(ctx), "read-tree", "-m", "-u", string(current), string(target)); err != nil {
		return "", err
	}
	for file, mode := range modes {
		err = errors.Join(err, os.Chmod(file, mode))
	}
	return target, err
}

// Accept applies the difference from the starting snapshot to tree to the user's files: all of it, or none.
func (s *Space) Accept(ctx context.Context, tree step.Tree) ([]step.FileChange, error) {
	if s.Autonomy == step.ReadOnly {
		return nil, fault.New(fault.Refused, step.ErrCeiling.Code, "a read_only loop has no changes to accept").WithFix("submit it with the autonomy propose or branch")
	}
	changes, err := s.changes(ctx, s.Base, tree)
	if err != nil || s.InPlace() {
		return nil, err
	}
	// Loops of one swarm may be accepted at the same moment.
	lock, err := s.manager.acquire(ctx, "accept.lock")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	user, err := s.userTree(ctx, "user-index")
	if err != nil {
		return nil, err
	}
	defer os.Remove(s.file("user-index"))
	current, err := s.snapshot(ctx, user)
	if err != nil {
		return nil, err
	}
	changes, conflicts, err := s.rebase(ctx, changes, s.Base, current, s.userRoot)
	if err != nil {
		return nil, err
	}
	if len(conflicts) > 0 {
		return nil, fault.New(fault.Conflict, step.ErrConflict.Code, "nothing was applied: the loop's changes conflict with yours in %.1000s", strings.Join(conflicts, ", ")).
			WithFix("set your changes to those files aside and accept again, or merge the loop's diff by hand")
	}
	_, err = s.write(ctx, user, current, changes)
	return publicChanges(changes), err
}

// Revert undoes the change that led from one tree to an unwanted one. In the user's own tree it first saves
// everything under a ref, and it leaves alone whatever they have changed since.
func (s *Space) Revert(ctx context.Context, unwanted, to step.Tree) (step.RevertResult, error) {
	if !s.InPlace() {
		tree, err := s.Enter(ctx, to)
		return step.RevertResult{Tree: tree}, err
	}
	changes, err := s.changes(ctx, unwanted, to)
	if err != nil {
		return step.RevertResult{}, err
	}
	return s.undoInPlace(ctx, changes, unwanted)
}

func (s *Space) undoInPlace(ctx context.Context, changes []change, base step.Tree) (step.RevertResult, error) {
	current, err := s.enterInPlace(ctx)
	if err != nil {
		return step.RevertResult{}, err
	}
	if changes, _, err = s.rebase(ctx, changes, base, current, s.root); err != nil || len(changes) == 0 {
		return step.RevertResult{Tree: current}, err
	}
	saved := s.ref("saved/" + string(current[:12]))
	if _, err := s.repo.keep(ctx, saved, current, "", "The working tree before a revert"); err != nil {
		return step.RevertResult{}, err
	}
	tree, err := s.write(ctx, s.work, current, changes)
	return step.RevertResult{Tree: tree, Saved: saved}, err
}
