package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	absentMode  = "000000"
	gitlinkMode = "160000"
)

// version is a path's entry in a tree.
type version struct{ mode, id string }

func (v version) absent() bool { return v.mode == absentMode }

func (v version) regular() bool { return strings.HasPrefix(v.mode, "100") }

// change is one path that differs between two trees.
type change struct {
	path     string
	old, new version
}

func (c change) reversed() change { return change{path: c.path, old: c.new, new: c.old} }

// entry is the new version as update-index takes it. A mode of 0 removes the path.
func (c change) entry() string { return c.new.mode + " " + c.new.id + "\t" + c.path }

func (c change) public() step.FileChange {
	file := step.FileChange{Path: lines.Plain(c.path), Status: step.Modified}
	switch {
	case c.old.absent():
		file.Status = step.Added
	case c.new.absent():
		file.Status = step.Deleted
	}
	return file
}

func publicChanges(changes []change) (files []step.FileChange) {
	for _, c := range changes {
		files = append(files, c.public())
	}
	return files
}

func (g git) changes(ctx context.Context, from, to string) ([]change, error) {
	if from == to {
		return nil, nil
	}
	fields, err := g.list(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	var changes []change
	for i := 0; i+1 < len(fields) && err == nil; i += 2 {
		c := change{path: fields[i+1]}
		_, err = fmt.Sscan(fields[i][1:], &c.old.mode, &c.new.mode, &c.old.id, &c.new.id)
		changes = append(changes, c)
	}
	return changes, err
}

func (s *Space) changes(ctx context.Context, from, to step.Tree) ([]change, error) {
	if err := checkTrees(from, to); err != nil {
		return nil, err
	}
	return s.repo.changes(ctx, string(from), string(to))
}

// versionsSince returns the later version of each path that differs between two trees.
func (s *Space) versionsSince(ctx context.Context, from, to step.Tree) (map[string]version, error) {
	changes, err := s.changes(ctx, from, to)
	versions := make(map[string]version, len(changes))
	for _, c := range changes {
		versions[c.path] = c.new
	}
	return versions, err
}

// Changes lists the files that differ between two trees.
func (s *Space) Changes(ctx context.Context, from, to step.Tree) ([]step.FileChange, error) {
	changes, err := s.changes(ctx, from, to)
	return publicChanges(changes), err
}

// WritePatch writes the difference between two trees, as git apply takes it.
func (s *Space) WritePatch(ctx context.Context, w io.Writer, from, to step.Tree) error {
	if err := checkTrees(from, to); err != nil {
		return err
	}
	return s.repo.stream(ctx, nil, w, "diff-tree", "-r", "--patch", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv", string(from), string(to), "--")
}

// ReadChanges calls read with the content of each changed file before and after, cut to limit bytes.
// A side on which the path is not a regular file is empty.
func (s *Space) ReadChanges(ctx context.Context, from, to step.Tree, limit int64, read func(file step.FileChange, before, after string)) error {
	changes, err := s.changes(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return err
	}
	var wanted strings.Builder
	for _, c := range changes {
		for _, v := range []version{c.old, c.new} {
			if v.regular() {
				wanted.WriteString(v.id + "\n")
			}
		}
	}
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		w.CloseWithError(s.repo.stream(ctx, strings.NewReader(wanted.String()), w, "cat-file", "--batch=%(objectsize)"))
	}()
	objects := bufio.NewReader(r)
	for _, c := range changes {
		var sides [2]string
		for i, v := range []version{c.old, c.new} {
			if !v.regular() {
				continue
			}
			if sides[i], err = nextObject(objects, limit); err != nil {
				return fmt.Errorf("reading %s from git: %w", c.path, err)
			}
		}
		read(c.public(), sides[0], sides[1])
	}
	_, err = io.Copy(io.Discard, objects) // until git has exited
	return err
}

func nextObject(objects *bufio.Reader, limit int64) (string, error) {
	var size int64
	if _, err := fmt.Fscanln(objects, &size); err != nil {
		return "", err
	}
	content := make([]byte, min(size, limit))
	if _, err := io.ReadFull(objects, content); err != nil {
		return "", err
	}
	_, err := objects.Discard(int(size) - len(content) + len("\n"))
	return string(content), err
}

// edit returns the tree with each path at its new version.
func (s *Space) edit(ctx context.Context, tree step.Tree, changes []change) (step.Tree, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	dir, err := os.MkdirTemp(s.home, "edit-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch := s.repo.over(dir, filepath.Join(dir, "index")).whole()
	if err := scratch.run(ctx, "read-tree", string(tree)); err != nil {
		return "", err
	}
	entries := make([]string, len(changes))
	for i, c := range changes {
		entries[i] = c.entry()
	}
	if _, err := scratch.feed(ctx, nulTerminated(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.writeTree(ctx)
}

// Baseline returns the top of a second copy of the project, at an earlier tree, for comparing
// what a checker says. It borrows the working tree's dependencies, so it is only to be read.
func (s *Space) Baseline(ctx context.Context, tree step.Tree) (root string, err error) {
	root = filepath.Join(s.file("baseline"), filepath.Base(s.root))
	index := filepath.Join(s.file("baseline"), ".index")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	_ = os.Remove(index + ".lock")
	if err := s.repo.over(root, index).whole().run(ctx, "read-tree", "--reset", "-u", string(tree)); err != nil {
		return "", err
	}
	needed, err := s.dependencies(ctx, s.work)
	if err != nil {
		return "", err
	}
	for _, file := range needed {
		link := filepath.Join(root, file)
		_ = os.Remove(link)                               // an earlier link, or a submodule's empty directory
		_ = os.Symlink(filepath.Join(s.root, file), link) // its directory may not exist at this tree
	}
	return root, os.MkdirAll(filepath.Join(root, s.Subdir), 0o700)
}
