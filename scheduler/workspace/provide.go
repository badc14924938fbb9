package workspace

import (
	"bytes"
	"context"
	_ "embed" // for sitecustomize.py
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Ignored directories and files that a project needs in order to run: its installed dependencies and generated code.
var (
	dependencyDirs = []string{"node_modules", "vendor", ".yarn"}
	generatedTypes = []string{".go", ".py", ".so", ".pyd", ".node", ".egg-info", ".cjs", ".mjs", ".ts", ".work"}
)

const (
	copiers       = 8
	maxScriptSize = 1 << 20
)

func isVirtualEnv(dir string) bool { return exists(filepath.Join(dir, "pyvenv.cfg")) }

// dependencies lists what g's working tree needs to run but a snapshot of it lacks.
func (s *Space) dependencies(ctx context.Context, g git) ([]string, error) {
	ignored, untracked, err := ignored(ctx, g)
	if err != nil {
		return nil, err
	}
	var needed []string
	for _, file := range ignored {
		dir := path.Dir(file)
		switch {
		case slices.Contains(dependencyDirs, path.Base(file)), isVirtualEnv(filepath.Join(g.dir, file)):
			needed = append(needed, file)
		case path.Base(file) == "pyvenv.cfg" && dir != ".": // an environment that ignores its own content
			needed = append(needed, dir)
		case slices.Contains(generatedTypes, path.Ext(file)):
			needed = append(needed, file)
		}
	}
	for _, file := range untracked {
		for _, name := range []string{"/node_modules/", "/.venv/"} {
			if i := strings.Index("/"+file, name); i >= 0 {
				needed = append(needed, file[:i+len(name)-2])
			}
		}
	}
	entries, err := g.list(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		if _, file, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, gitlinkMode) {
			needed = append(needed, file)
		}
	}
	slices.Sort(needed)
	seen := pathSet{s.dataDirIn(g.dir): true}
	return slices.DeleteFunc(needed, func(file string) bool {
		inside := seen.covers(file)
		seen[file] = true
		return inside
	}), err
}

// provide copies the dependencies into the private tree and runs setup_cmd. Copies, unlike
// links, keep an install in the private tree from changing the user's. None of it enters a snapshot.
func (s *Space) provide(ctx context.Context) error {
	if s.userRoot != "" {
		user, err := s.userTree(ctx, "user-index")
		if err != nil {
			return err
		}
		defer os.Remove(s.file("user-index"))
		needed, err := s.dependencies(ctx, user)
		if err != nil {
			return err
		}
		for _, file := range needed {
			if err := s.copyIn(ctx, file); err != nil {
				return err
			}
		}
		if err := s.hold(needed); err != nil {
			return err
		}
	}
	if s.SetupCmd == "" {
		return nil
	}
	if err := s.manager.Setup(ctx, s); err != nil {
		return err
	}
	made, err := s.untracked(ctx, s.work)
	if err != nil {
		return err
	}
	return s.hold(made)
}

// userRoots returns the ways in which the user's root may be spelled in a file: real, and as they gave it.
func (s *Space) userRoots() []string {
	given := strings.TrimSuffix(strings.TrimSuffix(s.Source, s.Subdir), "/")
	resolved, _ := filepath.EvalSymlinks(s.userRoot)
	return slices.DeleteFunc(slices.Compact([]string{resolved, s.userRoot, given}), func(root string) bool { return len(root) < 2 })
}

// moved returns the private tree's counterpart of a path in the user's, and any other path unchanged.
func (s *Space) moved(file string) string {
	for _, root := range s.userRoots() {
		if below, ok := strings.CutPrefix(file+"/", root+"/"); ok {
			return filepath.Join(s.root, below)
		}
	}
	return file
}

func (s *Space) copyIn(ctx context.Context, name string) error {
	source, target := filepath.Join(s.userRoot, name), filepath.Join(s.root, name)
	if resolved, err := filepath.EvalSymlinks(source); err == nil {
		source = resolved
	} else {
		return nil // a submodule that is not checked out, or a broken link
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	python := isVirtualEnv(source)
	files, ctx := errgroup.WithContext(ctx)
	files.SetLimit(copiers)
	err := filepath.Walk(source, func(from string, info fs.FileInfo, err error) error {
		to := target + strings.TrimPrefix(from, source)
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case info.Name() == ".git" && info.IsDir():
			return filepath.SkipDir
		case info.IsDir():
			return os.MkdirAll(to, info.Mode().Perm()|0o700)
		case info.Name() == ".git", exists(to): // a tracked file stays as the snapshot has it
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(from)
			if err != nil {
				return err
			}
			return os.Symlink(s.movedLink(from, link, source), to)
		case python && info.Mode().IsRegular() && info.Size() < maxScriptSize && namesItsHome(from):
			files.Go(func() error { return s.copyRelocated(from, to, info) })
		case info.Mode().IsRegular():
			files.Go(func() error { return copyFile(from, to, info) })
		}
		return nil
	})
	return errors.Join(files.Wait(), err)
}

// movedLink returns what the copy of a link should hold. One that led into the
// user's project leads into the private tree; one that led out still reaches its target.
func (s *Space) movedLink(file, link, copied string) string {
	if filepath.IsAbs(link) {
		return s.moved(link)
	}
	target := filepath.Join(filepath.Dir(file), link)
	if strings.HasPrefix(target, copied+"/") {
		return link
	}
	return s.moved(target)
}

// namesItsHome reports whether a file of a virtual environment may hold the path of the environment or its project.
func namesItsHome(file string) bool {
	name := filepath.Base(file)
	return filepath.Base(filepath.Dir(file)) == "bin" || strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".egg-link") ||
		strings.Contains(name, "editable") && strings.HasSuffix(name, ".py")
}

func (s *Space) copyRelocated(from, to string, info fs.FileInfo) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if !bytes.Contains(content, []byte{0}) {
		var pairs []string
		for _, root := range s.userRoots() {
			for _, end := range []string{"/", "\n", "'", `"`} {
				pairs = append(pairs, root+end, s.root+end)
			}
			if string(content) == root {
				pairs = append(pairs, root, s.root)
			}
		}
		content = []byte(strings.NewReplacer(pairs...).Replace(string(content)))
		// The kernel ends an interpreter's path at a space; env -S does not.
		if first, rest, _ := bytes.Cut(content, []byte("\n")); bytes.HasPrefix(first, []byte("#!"+s.root)) && strings.Contains(s.root, " ") {
			content = slices.Concat([]byte(`#!/usr/bin/env -S "`), first[2:], []byte("\"\n"), rest)
		}
	}
	return os.WriteFile(to, content, info.Mode().Perm())
}

// copyFile copies a file with its permissions and time.
func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

//go:embed sitecustomize.py
var siteCustomize []byte

// Environ adapts an environment so that what runs in the working tree uses that tree's code.
func (s *Space) Environ(env []string) ([]string, error) {
	// A compiled file would hide an edit of the same size made in the same second.
	env = append(slices.Clone(env), "PWD="+s.Dir, "PYTHONDONTWRITEBYTECODE=1")
	if s.mark != "" {
		env = append(env, markEnviron(s.mark)...)
	}
	if s.InPlace() || s.userRoot == "" {
		return env, nil
	}
	hook := s.file("python")
	if err := errors.Join(os.MkdirAll(hook, 0o700), os.WriteFile(filepath.Join(hook, "sitecustomize.py"), siteCustomize, 0o600)); err != nil {
		return nil, err
	}
	pythonPath := hook
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains([]string{"PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "GOWORK"}, name) {
			continue
		}
		dirs := filepath.SplitList(value)
		for j, dir := range dirs {
			if moved := s.moved(dir); exists(moved) {
				dirs[j] = moved
			}
		}
		if env[i] = name + "=" + strings.Join(dirs, ":"); name == "PYTHONPATH" {
			pythonPath = strings.Join(append([]string{hook}, dirs...), ":")
		}
	}
	return append(env, "PYTHONPATH="+pythonPath, "GYRE_SOURCE_ROOT="+s.userRoot, "GYRE_WORK_ROOT="+s.root), nil
}
