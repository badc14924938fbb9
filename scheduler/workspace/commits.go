package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

const head = "HEAD"

// gitState is the user's repository as a call in place found it. It is kept in a
// file until what the worker did to the repository has been taken back, so it outlives a crash.
type gitState struct {
	// Mark is in the reflog entries and the commits that the worker makes, and in no one else's.
	Mark    string
	Branch  string            // the ref that HEAD names; empty if it is detached
	Tips    map[string]string // of the branches and of HEAD, where they have a commit
	HeadLog int               // the length of HEAD's reflog
}

// markEnviron has git put a mark on what it does. Plumbing ignores the first variable, and a worker may set the second itself.
func markEnviron(mark string) []string {
	return []string{"GIT_REFLOG_ACTION=" + mark, "GIT_COMMITTER_EMAIL=" + mark + "@localhost"}
}

// watchGit notes the user's branches and index before a worker runs among them.
func (s *Space) watchGit(ctx context.Context) error {
	if s.private {
		return nil
	}
	state, err := s.readGit(ctx)
	if err != nil {
		return err
	}
	if _, err := s.userTree(ctx, earlierIndex); err != nil {
		return err
	}
	s.mark = "gyre-" + rand.Text()
	state.Mark = s.mark
	text, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return s.replaceFile("git-state", text)
}

func (s *Space) readGit(ctx context.Context) (gitState, error) {
	state := gitState{Tips: map[string]string{}}
	out, err := s.repo.output(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads")
	if err != nil {
		return state, err
	}
	for line := range strings.Lines(out) {
		ref, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		state.Tips[ref] = id
	}
	state.Branch, _ = s.repo.output(ctx, "symbolic-ref", "--quiet", head) // none, if it is detached
	if state.Tips[head], err = s.repo.resolve(ctx, head); err != nil || state.Tips[head] == "" {
		return state, err
	}
	log, err := s.reflog(ctx, head)
	state.HeadLog = len(log)
	return state, err
}

// logEntry is a line of git log: a commit, and text in which to look for a mark.
type logEntry struct{ id, text string }

func (s *Space) log(ctx context.Context, format string, args ...string) (entries []logEntry, err error) {
	found, err := s.repo.list(ctx, slices.Concat([]string{"log", "-z", "--no-show-signature", "--format=%H " + format}, args, []string{"--"})...)
	for _, line := range found {
		id, text, _ := strings.Cut(line, " ")
		entries = append(entries, logEntry{id, text})
	}
	return entries, err
}

// reflog returns the values that a ref has had, newest first.
func (s *Space) reflog(ctx context.Context, ref string) ([]logEntry, error) {
	return s.log(ctx, "%gs %ge", "--walk-reflogs", ref)
}

func (g gitState) marks(e logEntry) bool { return strings.Contains(e.text, g.Mark) }

// restoreGit takes back what the last call in place did to the user's branches, HEAD and index. It leaves the files.
func (s *Space) restoreGit(ctx context.Context) error {
	text, err := os.ReadFile(s.file("git-state"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var was gitState
	if err = errors.Join(err, json.Unmarshal(text, &was)); err != nil {
		return err
	}
	usedGit, err := s.restoreRefs(ctx, was)
	if err != nil {
		return err
	}
	if err := s.restoreIndex(ctx, was.Tips[head], usedGit); err != nil {
		return err
	}
	return os.Remove(s.file("git-state"))
}

// restoreRefs reports whether the worker had moved any.
func (s *Space) restoreRefs(ctx context.Context, was gitState) (moved bool, err error) {
	now, err := s.readGit(ctx)
	if err != nil {
		return false, err
	}
	var recent []logEntry
	if now.HeadLog > was.HeadLog {
		if recent, err = s.reflog(ctx, head); err != nil {
			return false, err
		}
		recent = recent[:max(0, len(recent)-was.HeadLog)]
	}
	moved = slices.ContainsFunc(recent, was.marks)
	userSwitched := slices.ContainsFunc(recent, func(e logEntry) bool { return strings.HasPrefix(e.text, "checkout: ") && !was.marks(e) })
	if moved && !userSwitched && now.Branch != was.Branch {
		back := []string{"symbolic-ref", head, was.Branch}
		if was.Branch == "" {
			back = []string{"update-ref", "--no-deref", head, was.Tips[head]}
		}
		if err := s.repo.run(ctx, back...); err != nil {
			return moved, err
		}
		delete(now.Tips, head)
	}
	for ref, tip := range now.Tips {
		if tip == was.Tips[ref] || ref == head && now.Branch != "" {
			continue
		}
		clean, err := s.withoutWorker(ctx, was, ref, tip)
		if err != nil {
			return moved, err
		}
		if clean == tip {
			continue
		}
		update := []string{ref, clean, tip}
		if moved = true; clean == "" {
			update = []string{"-d", ref, tip}
		}
		if err := s.repo.run(ctx, slices.Concat([]string{"update-ref", "--no-deref", "-m", "gyre: drop the worker's commits"}, update)...); err != nil {
			return moved, err
		}
	}
	return moved, nil
}

// withoutWorker returns where a ref would be had the worker left it alone, or "" if it would not exist.
func (s *Space) withoutWorker(ctx context.Context, was gitState, ref, tip string) (string, error) {
	log, err := s.reflog(ctx, ref)
	if err != nil {
		return "", err
	}
	if len(log) > 0 && was.marks(log[0]) { // the worker's last moves may have rewritten others' commits
		others := slices.IndexFunc(log, func(e logEntry) bool { return !was.marks(e) })
		if others < 0 {
			return was.Tips[ref], nil
		}
		log, tip = log[others:], log[others].id
	}
	// base is the ref before the worker first moved it.
	base, workers := was.Tips[ref], map[string]bool{}
	for i, e := range log {
		switch {
		case !was.marks(e):
		case i+1 < len(log):
			base = log[i+1].id
			brought, err := s.log(ctx, "", e.id, "^"+base)
			if err != nil {
				return "", err
			}
			for _, commit := range brought {
				workers[commit.id] = true
			}
		default:
			base, workers[e.id] = was.Tips[ref], true
		}
	}
	span := []string{"--first-parent", "--reverse", tip}
	if base != "" {
		span = append(span, "^"+base)
	}
	commits, err := s.log(ctx, "%ce", span...)
	if err != nil {
		return "", err
	}
	count := len(commits)
	commits = slices.DeleteFunc(commits, func(e logEntry) bool { return workers[e.id] || was.marks(e) })
	if len(commits) == count {
		return tip, nil
	}
	for _, commit := range commits {
		if base, err = s.replay(ctx, commit.id, base); err != nil {
			return "", err
		}
	}
	return base, nil
}

// replay makes someone's commit again on another first parent, which may be "". Where
// its change to a file does not apply there, the file is as they committed it.
func (s *Space) replay(ctx context.Context, commit, onto string) (string, error) {
	out, err := s.repo.output(ctx, "log", "-1", "--no-show-signature", "--date=raw", "--format=%P%n%an%n%ae%n%ad%n%cn%n%ce%n%cd%n%B", commit, "--")
	if err != nil {
		return "", err
	}
	fields := append(strings.SplitN(out, "\n", 8), "")
	parent, merged, _ := strings.Cut(fields[0], " ")
	if parent == onto {
		return commit, nil
	}
	var trees [3]step.Tree
	for i, id := range []string{parent, commit, onto} {
		if trees[i], err = s.treeOf(ctx, id); err != nil {
			return "", err
		}
	}
	changes, err := s.changes(ctx, trees[0], trees[1])
	if err != nil {
		return "", err
	}
	there, err := s.versionsSince(ctx, trees[0], trees[2])
	if err != nil {
		return "", err
	}
	for i, c := range changes {
		if other, differs := there[c.path]; differs {
			joined, ok, err := s.mergeFile(ctx, c, other)
			if err != nil {
				return "", err
			}
			if ok {
				changes[i].new = joined
			}
		}
	}
	tree, err := s.edit(ctx, trees[2], changes)
	if err != nil {
		return "", err
	}
	theirs := s.repo
	for i, name := range []string{"AUTHOR_NAME", "AUTHOR_EMAIL", "AUTHOR_DATE", "COMMITTER_NAME", "COMMITTER_EMAIL", "COMMITTER_DATE"} {
		theirs = theirs.with("GIT_" + name + "=" + fields[i+1])
	}
	args := []string{"commit-tree", "--no-gpg-sign", string(tree)}
	for id := range strings.FieldsSeq(onto + " " + merged) {
		args = append(args, "-p", id)
	}
	return theirs.feed(ctx, fields[7], args...)
}

// treeOf returns a commit's tree, or for "" the empty one.
func (s *Space) treeOf(ctx context.Context, commit string) (step.Tree, error) {
	args := []string{"rev-parse", commit + "^{tree}"}
	if commit == "" {
		args = []string{"mktree"}
	}
	id, err := s.repo.output(ctx, args...)
	return step.Tree(id), err
}
