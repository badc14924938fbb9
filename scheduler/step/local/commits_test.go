package local_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

const (
	identify  = "export GIT_AUTHOR_NAME=w GIT_AUTHOR_EMAIL=w@example.com GIT_COMMITTER_NAME=w EMAIL=w@example.com; "
	commitBad = "echo bad > bad; git add -A; git commit -qm bad; "
	gitState  = "git for-each-ref refs/heads; git symbolic-ref -q HEAD || git rev-parse HEAD; git ls-files --stage; git status --short"
)

func TestInPlaceAWorkersCommitsDoNotOutliveARevert(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, worker string }{
		"a commit":                {"", commitBad},
		"under its own identity":  {"", "export GIT_COMMITTER_EMAIL=w@example.com; " + commitBad + "echo worse > bad; git commit -qam worse"},
		"an amendment":            {"", "echo bad > bad; git add bad; git commit -q --amend -m bad"},
		"a reset":                 {"git commit -qm second", "git reset -q --hard HEAD~; " + commitBad},
		"on a new branch":         {"", "git checkout -qb fix; " + commitBad},
		"on another branch":       {"git branch other", "git checkout -q other; " + commitBad},
		"by plumbing":             {"", "echo bad > bad; git add bad; git update-ref HEAD $(git commit-tree -p HEAD -m bad $(git write-tree))"},
		"only staged":             {"", "echo bad > bad; git add -A"},
		"a detached HEAD":         {"git checkout -q --detach", commitBad},
		"before the first commit": {"git checkout -q --orphan fresh", commitBad},
		"with no reflog":          {"git config core.logAllRefUpdates false; rm -r .git/logs", commitBad},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := dirty(t)
			sh(t, source, c.user)
			checkout, state := gittest.Checkout(t, source), sh(t, source, gitState)
			l := start(t, source, step.Execute)
			before := l.act(identify + c.worker).Before
			same(t, "the worker's file", sh(t, source, "ls bad"), "bad")
			l.revert(before)
			same(t, "git", sh(t, source, gitState), state)
			same(t, "the index", gittest.Checkout(t, source)[".git/index"], checkout[".git/index"])
			same(t, "the user's files", sh(t, source, "cat staged unstaged notes"), "new\nnewer\nnew\nprivate")
		})
	}
}

// meanwhile makes a call in whose middle the user does something.
func (l *loop) meanwhile(first, user, then string) step.CallResult {
	signals := l.TempDir()
	request := l.request(worker.Maker, identify+first+"echo x > "+signals+"/half; until test -e "+signals+"/go; do sleep 0.02; done; "+then)
	called := make(chan step.CallResult)
	go func() {
		result, err := l.Call(l.Context(), request)
		if err != nil || result.Error != nil {
			l.Error(err, result.Error)
		}
		called <- result
	}()
	gittest.Await(l.TB, signals+"/half")
	sh(l.TB, l.Source, user+"; touch "+signals+"/go")
	return <-called
}

func TestInPlaceTheUsersCommitsDuringACallStay(t *testing.T) {
	t.Parallel()
	const commit = "echo mine > mine; git add mine; git commit -qm mine mine; git rev-parse HEAD > .git/mine"
	for name, c := range map[string]struct {
		first, then string
		sameID      bool
	}{
		"alone":                 {"", "", true},
		"before the worker's":   {"", commitBad, true},
		"amended by the worker": {commitBad, "echo worse > bad; git commit -qam worse --amend", false},
		"between two":           {commitBad, "echo worse > bad; git commit -qam worse", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := dirty(t)
			start(t, source, step.Execute).meanwhile(c.first, commit, c.then)
			same(t, "the history", sh(t, source, "git log --format='%s %an %ce'"), "mine test test@example.com\nfirst test test@example.com")
			same(t, "the commit's files", sh(t, source, "git diff --name-only HEAD~ HEAD"), "mine")
			same(t, "what is staged", sh(t, source, "git diff --cached --name-only; git show :staged"), "staged\nnew")
			same(t, "the commit kept its id", sh(t, source, "git rev-parse HEAD") == sh(t, source, "cat .git/mine"), c.sameID)
		})
	}
}

func TestInPlaceWhatTheUserStagesOrChecksOutDuringACallStays(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	l := start(t, source, step.Execute)
	l.meanwhile("echo made > made; ", "git add notes", "")
	same(t, "what is staged", sh(t, source, "git diff --cached --name-only"), "notes\nstaged")
	l.meanwhile("", "git checkout -qb theirs", commitBad)
	same(t, "the branch", sh(t, source, "git symbolic-ref --short HEAD; git log --format=%s"), "theirs\nfirst")
}

func TestInPlaceAnInterruptedWorkersCommitGoes(t *testing.T) {
	t.Parallel()
	source, signal := dirty(t), filepath.Join(t.TempDir(), "committed")
	before := gittest.Checkout(t, source)
	l := start(t, source, step.Execute)
	request := l.request(worker.Maker, identify+commitBad+"echo x > "+signal+"; sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { gittest.Await(t, signal); cancel() }()
	if _, err := l.Call(ctx, request); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	gittest.Must(l.Revert(t.Context(), step.RevertRequest{ID: request.ID, Workspace: l.Workspace, Interrupted: true}))(t)
	same(t, "the checkout", gittest.Checkout(t, source), before)
}
