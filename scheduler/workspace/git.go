package workspace

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// gitSettings keep the user's hooks, daemons and index formats out of our commands, and make what we write durable.
var gitSettings = []string{
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
	"-c", "core.untrackedCache=false", "-c", "core.safecrlf=false", "-c", "core.ignoreStat=false",
	"-c", "core.fsync=committed", "-c", "core.fsyncMethod=batch",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false",
}

// git runs the git program in one directory, with one repository and index.
type git struct {
	dir   string
	env   []string
	flags []string // before the subcommand
}

func newGit(dir string, env []string) git {
	return git{dir: dir, flags: gitSettings, env: env}.with("LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=gyre", "GIT_AUTHOR_EMAIL=gyre@localhost", "GIT_COMMITTER_NAME=gyre", "GIT_COMMITTER_EMAIL=gyre@localhost")
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// over returns g working on the files in root, through an index of its own.
func (g git) over(root, index string) git {
	g.dir = root
	return g.with("GIT_WORK_TREE="+root, "GIT_INDEX_FILE="+index)
}

// whole returns g with the user's sparse checkout switched off.
func (g git) whole() git {
	g.flags = slices.Concat(g.flags, []string{"-c", "core.sparseCheckout=false", "-c", "index.sparse=false"})
	return g
}

func (g git) stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.flags, args)...)
	stderr := &lines.Tail{Size: 2000}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.env, stdin, stdout, stderr
	// git removes its lock files on SIGTERM, and in its own session it survives whatever kills the driver.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fault.New(fault.Failure, "git_missing", "git is not on PATH").WithFix("install git: loops keep their checkpoints in it")
	}
	return fault.New(fault.Failure, "git_failed", "git %s: %s (%w)", args[0], strings.TrimSpace(lines.Plain(stderr.String())), err)
}

// feed runs git with an input, and returns its output without the final newline.
func (g git) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out bytes.Buffer
	var stdin io.Reader
	if input != "" {
		stdin = strings.NewReader(input)
	}
	err := g.stream(ctx, stdin, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (g git) output(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

func (g git) run(ctx context.Context, args ...string) error { return g.stream(ctx, nil, nil, args...) }

// list runs a command whose output is NUL-terminated entries.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.output(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func nulTerminated(entries []string) string { return strings.Join(entries, "\x00") + "\x00" }

// exitCode returns git's exit code, or -1 if it did not exit by itself.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// resolve returns the object id of a revision, or "" if there is none.
func (g git) resolve(ctx context.Context, revision string) (string, error) {
	id, err := g.output(ctx, "rev-parse", "--quiet", "--verify", revision)
	if exitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

func (g git) writeTree(ctx context.Context) (step.Tree, error) {
	id, err := g.output(ctx, "write-tree")
	return step.Tree(id), err
}

// commit makes a commit that no ref names yet. The parent may be empty.
func (g git) commit(ctx context.Context, tree step.Tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", string(tree)}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return g.feed(ctx, lines.Plain(message)+"\n", args...)
}

// keep commits a tree under a ref.
func (g git) keep(ctx context.Context, ref string, tree step.Tree, parent, message string) (string, error) {
	commit, err := g.commit(ctx, tree, parent, message)
	if err != nil {
		return "", err
	}
	return commit, g.run(ctx, "update-ref", ref, commit)
}

// checkTrees refuses what is not an object id, since a request may come from another machine.
func checkTrees(trees ...step.Tree) error {
	for _, tree := range trees {
		if len(tree) < 40 || strings.Trim(string(tree), "0123456789abcdef") != "" {
			return fault.New(fault.Input, "bad_tree", "%.80q is not a git tree id", tree)
		}
	}
	return nil
}
