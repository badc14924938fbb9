package local_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

type files = gittest.Files

var sh = gittest.Shell

// dirty returns a repository with staged, unstaged, deleted, untracked and ignored changes.
func dirty(t *testing.T) string {
	dir := gittest.Repository(t, files{
		"list": "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "staged": "old\n", "unstaged": "old\n", "deleted": "old\n", "dir/ü ber": "x\n", ".gitignore": ".env\n*.log\n",
	})
	sh(t, dir, `echo new > staged; git add staged; echo newer >> staged; echo new > unstaged; chmod 600 unstaged; rm deleted
		echo private > notes; echo PASSWORD=1 > .env; ln -s list link`)
	return dir
}

const vandalism = `echo broken > staged; echo broken > unstaged; rm notes link; rm -r dir; echo file > dir; mkdir -p a/b; echo c > a/b/c; : > .gitignore; chmod +x list`

func TestBelowExecuteTheCheckoutIsUntouched(t *testing.T) {
	t.Parallel()
	for _, autonomy := range []step.Autonomy{step.ReadOnly, step.Propose, step.Branch} {
		source := dirty(t)
		before := gittest.Checkout(t, source)
		l := start(t, source, autonomy)
		same(t, "what the worker sees", l.act("cat staged unstaged notes; readlink link; test ! -e deleted; test ! -e .env").Reply.Text, "new\nnewer\nnew\nprivate\nlist\n")
		result := l.act(vandalism + "; git add -A; git -c user.name=w -c user.email=w@example.com commit -qm mine")
		if refused := autonomy == step.ReadOnly; refused != (result.Tree == l.Base) || refused != (len(result.Refused) > 0) || refused == (len(result.Changed) > 0) {
			t.Errorf("%s: changed %v, refused %v", autonomy, result.Changed, result.Refused)
		}
		l.checkpoint()
		same(t, "branches", sh(t, source, "git for-each-ref --format='%(refname:short)' refs/heads/gyre"), map[step.Autonomy]string{step.Branch: "gyre/fix-it"}[autonomy])
		l.release(true)
		same(t, string(autonomy), gittest.Checkout(t, source), before)
		same(t, "left in git", sh(t, source, "git for-each-ref --format='%(refname)'; git worktree list | wc -l | tr -d ' '"), "refs/heads/main\n1")
	}
}

func TestTheBranchNeverHoldsUntrackedFiles(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	l := start(t, source, step.Branch)
	l.act("echo more >> notes; echo made > made; git add -A; git -c user.name=w -c user.email=w@example.com commit -qm mine")
	same(t, "the branch before any checkpoint", sh(t, source, "git log --oneline gyre/fix-it -- notes made"), "")
	commit := l.checkpoint()
	same(t, "a repeated checkpoint", l.checkpoint(), commit)
	same(t, "the branch", sh(t, source, "git rev-parse gyre/fix-it; git show gyre/fix-it:made gyre/fix-it:unstaged; git log --oneline gyre/fix-it -- notes link"), commit+"\nmade\nnew")
	same(t, "the worktree's status", sh(t, l.Dir, "git status --short"), "?? link\n?? notes")
}

func TestRevertInPlaceLosesNothing(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	before := gittest.Checkout(t, source)
	l := start(t, source, step.Execute)
	result := l.act(vandalism)
	l.validate("true")
	saved := l.revert(result.Before).Saved
	same(t, "after the revert", gittest.Checkout(t, source), before)
	l.release(true)
	same(t, "the saved tree", sh(t, source, "git show "+saved+":a/b/c"), "c")
}

func TestRevertInPlaceKeepsLaterEdits(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	l := start(t, source, step.Execute)
	sh(t, source, "echo early > early")
	result := l.act("perl -pi -e s/1/one/ list; echo worker > staged; echo x > made")
	sh(t, source, "perl -pi -e s/9/nine/ list; echo user > staged; echo late > late")
	l.revert(result.Before)
	same(t, "files", sh(t, source, "test ! -e made; cat early late staged; head -1 list; tail -1 list"), "early\nlate\nuser\n1\nnine")
}

func TestAnInterruptedCallIsRetriedFromItsTree(t *testing.T) {
	t.Parallel()
	for _, autonomy := range []step.Autonomy{step.Branch, step.Execute} {
		source, signal := dirty(t), filepath.Join(t.TempDir(), "started")
		l := start(t, source, autonomy)
		request := l.request(worker.Maker, "echo once >> list; test -e "+signal+" || { echo junk > junk; echo x > "+signal+"; sleep 600; }")
		ctx, cancel := context.WithCancel(t.Context())
		go func() { gittest.Await(t, signal); cancel() }()
		if _, err := l.Call(ctx, request); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		gittest.Write(t, source, files{"later": "the user's\n"})
		if err := os.Chtimes(filepath.Join(source, "later"), time.Time{}, time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		same(t, "changes", l.call(request).Changed, []step.FileChange{{Path: "list", Status: step.Modified}})
		same(t, "files", sh(t, l.Dir, "test ! -e junk; grep -c once list; cat '"+source+"/later'"), "1\nthe user's")
	}
}

func TestAnUnrecordedCallIsUndoneOnce(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	before := gittest.Checkout(t, source)
	l := start(t, source, step.Execute)
	request := l.request(worker.Maker, vandalism)
	l.call(request)
	abandon := func(id step.ID) string {
		return gittest.Must(l.Revert(t.Context(), step.RevertRequest{ID: id, Workspace: l.Workspace, Interrupted: true}))(t).Saved
	}
	same(t, "saved under another key", abandon(l.id()), "")
	abandon(request.ID)
	same(t, "the checkout", gittest.Checkout(t, source), before)
	sh(t, source, "echo user > list")
	same(t, "saved the second time", abandon(request.ID), "")
}

func TestAcceptAppliesOnlyTheLoopsChanges(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	l := start(t, source, step.Branch)
	l.act("perl -pi -e s/1/one/ list; echo more >> notes; rm -r dir; echo file > dir; printf '\\0\\1' > binary; chmod +x binary")
	l.checkpoint()
	l.release(false)
	sh(t, source, "perl -pi -e s/9/nine/ list; echo mine > unstaged; git gc -q --prune=now")
	want := gittest.Checkout(t, source)
	delete(want, "dir/ü ber")
	want["list"] = "-rw-r--r-- one\n2\n3\n4\n5\n6\n7\n8\nnine\n"
	want["link"] = want["link"][:11] + want["list"][11:]
	want["notes"], want["dir"], want["binary"] = "-rw-r--r-- private\nmore\n", "-rw-r--r-- file\n", "-rwxr-xr-x \x00\x01"

	same(t, "files written", len(gittest.Must(l.accept())(t).Files), 5)
	same(t, "after accepting", gittest.Checkout(t, source), want)
	same(t, "files written again", len(gittest.Must(l.accept())(t).Files), 0)
}

func TestAConflictingAcceptChangesNothing(t *testing.T) {
	t.Parallel()
	for path, edits := range map[string][2]string{
		"staged":   {"echo loop > staged", "echo user > staged"},
		"list":     {"echo loop >> list", "rm list"},
		"both":     {"echo loop > both", "echo user > both"},
		".env":     {"echo '*.log' > .gitignore; echo loop > .env", "true"},
		"new/file": {"mkdir new; echo loop > new/file", "echo user > new"},
	} {
		source := dirty(t)
		l := start(t, source, step.Propose)
		l.act("echo harmless > harmless; " + edits[0])
		sh(t, source, edits[1])
		before := gittest.Checkout(t, source)
		if _, err := l.accept(); !errors.Is(err, step.ErrConflict) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
		same(t, path, gittest.Checkout(t, source), before)
	}
}

func TestThePatchApplies(t *testing.T) {
	t.Parallel()
	source := dirty(t)
	l := start(t, source, step.Propose)
	l.act(`printf 'a\r\n\033[1m\351\n' > odd; printf '\0\1' > binary; rm list`)
	diff := gittest.Must(l.Diff(t.Context(), step.DiffRequest{Workspace: l.Workspace, From: l.Base, To: l.tree}))(t)
	if strings.Contains(diff.Patch.Text, "\x1b") || !strings.HasPrefix(diff.Patch.Text, "diff --git") {
		t.Errorf("text: %q", diff.Patch.Text)
	}
	gittest.Write(t, source, files{"p.log": l.blob(diff.Patch)})
	sh(t, source, "git apply p.log; cmp odd '"+l.Dir+"/odd'; cmp binary '"+l.Dir+"/binary'; test ! -e list")
}

func TestUnusualWorkspaces(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"no repository":           "true",
		"no commit":               "git init -q ..",
		"a subdirectory":          "git init -q ..; git add .; git commit -qm first",
		"ignored by a repository": "git init -q ..; echo '*' > ../.gitignore",
		"a detached HEAD":         "git init -q; git add .; git commit -qm first; git checkout -q --detach",
		"a branch called gyre":    "git init -q -b gyre; git add .; git commit -qm first",
		"a failing hook":          "git init -q; git add .; git commit -qm first; mkdir -p .git/hooks; for h in post-checkout reference-transaction; do echo 'exit 1' > .git/hooks/$h; done; chmod +x .git/hooks/*",
		"a merge in progress":     "git init -q -b main; git add .; git commit -qm 1; git checkout -qb b; echo b > c; git add c; git commit -qm b; git checkout -q main; echo m > c; git add c; git commit -qm m; git merge b || true",
		"a nested repository":     "git init -q; git add .; git commit -qm first; git init -q inner",
		"a linked worktree":       "git init -q ../r; mv file ../r; cd ../r; git add .; git commit -qm first; git worktree add -q -b linked '../my project'",
	} {
		for _, autonomy := range []step.Autonomy{step.Branch, step.Execute} {
			t.Run(name+" "+string(autonomy), func(t *testing.T) {
				t.Parallel()
				source := filepath.Join(t.TempDir(), "my project")
				gittest.Write(t, source, files{"file": "old\n"})
				sh(t, source, script)
				l := startWith(t, newExecutor(filepath.Join(source, ".data")), step.PrepareRequest{Source: source, Autonomy: autonomy})
				kept := l.act("echo new >> file")
				same(t, "changes", kept.Changed, []step.FileChange{{Path: filepath.Join(l.Subdir, "file"), Status: step.Modified}})
				l.checkpoint()
				l.act("echo junk > junk; rm file")
				l.revert(kept.Tree)
				gittest.Must(l.accept())(t)
				l.release(true)
				same(t, "the file", sh(t, source, "test ! -e junk; cat file"), "old\nnew")
			})
		}
	}
}

func TestPrepareRepeatsAndNeverTakesAnotherLoopsBranch(t *testing.T) {
	t.Parallel()
	source, e := dirty(t), newExecutor(t.TempDir())
	request := step.PrepareRequest{ID: step.ID{Key: "first"}, Source: source, Autonomy: step.Branch}
	first := startWith(t, e, request)
	sh(t, source, "echo later > list")
	same(t, "the same key", startWith(t, e, request).Workspace, first.Workspace)
	request.Key = "second"
	if second := startWith(t, e, request); second.Branch == first.Branch || second.Dir == first.Dir || second.Base == first.Base {
		t.Errorf("%+v\n%+v", first.Workspace, second.Workspace)
	}
}

func TestSetup(t *testing.T) {
	t.Parallel()
	source, e := dirty(t), newExecutor(t.TempDir())
	l := startWith(t, e, step.PrepareRequest{Source: source, Autonomy: step.Branch, SetupCmd: "echo $GYRE_LOOP_ID >> installed"})
	for range 2 { // the second time in a working tree made anew
		result := l.act("cat installed")
		same(t, "what setup made", result.Reply.Text, "loop:develop:fix-it\n")
		same(t, "the tree", result.Tree, l.Base)
		l.release(false)
	}
	l.release(true)
	_, err := e.Prepare(t.Context(), step.PrepareRequest{Source: source, Autonomy: step.Branch, SetupCmd: "echo no network; exit 7"})
	if !errors.Is(err, step.ErrSetup) || !strings.Contains(err.Error(), "code 7: no network") {
		t.Errorf("Prepare: %v", err)
	}
	same(t, "refs after a failure", sh(t, source, "git for-each-ref --format='%(refname)'"), "refs/heads/main")
}

func TestSubmodulesAreProvided(t *testing.T) {
	t.Parallel()
	library, source := gittest.Repository(t, files{"lib": "library\n"}), gittest.Repository(t, files{"a": "a\n"})
	sh(t, source, "git -c protocol.file.allow=always submodule add -q "+library+" third; git commit -qm submodule")
	l := start(t, source, step.Branch)
	result := l.act("cat third/lib; echo b > b")
	same(t, "the submodule's file", result.Reply.Text, "library\n")
	same(t, "changes", result.Changed, []step.FileChange{{Path: "b", Status: step.Added}})
}

func TestABranchThatTheUserTookOverIsLeftAlone(t *testing.T) {
	t.Parallel()
	source := gittest.Repository(t, files{"a": "a\n"})
	l := start(t, source, step.Branch)
	l.release(false)
	taken := sh(t, source, "git checkout -q gyre/fix-it; git commit -q --allow-empty -m mine; git rev-parse HEAD")
	l.act("echo b > b")
	l.checkpoint()
	l.release(true)
	same(t, "the user's branch", sh(t, source, "git rev-parse HEAD; git status --short"), taken)
}

func TestAnUntrackedDataSetIsRefused(t *testing.T) {
	t.Parallel()
	source := gittest.Repository(t, files{"a": "a\n"})
	gittest.Write(t, source, files{"weights.bin": ""})
	if err := os.Truncate(filepath.Join(source, "weights.bin"), 2<<30); err != nil {
		t.Fatal(err)
	}
	_, err := newExecutor(t.TempDir()).Prepare(t.Context(), step.PrepareRequest{Source: source, Autonomy: step.Branch})
	if err == nil || !strings.Contains(err.Error(), "weights.bin") {
		t.Errorf("Prepare: %v", err)
	}
}

func TestAnIterationSurvivesGitGC(t *testing.T) {
	t.Parallel()
	for _, autonomy := range []step.Autonomy{step.Branch, step.Execute} {
		source := gittest.Repository(t, files{"a": "a\n"})
		l := start(t, source, autonomy)
		sh(t, source, "echo user > a")
		result := l.act("echo worker > a")
		sh(t, l.Dir, "echo stray > stray; touch -t 200001010000 stray")
		l.validate("true")
		sh(t, source, "git gc -q --prune=now")
		same(t, "the check", l.validate("grep worker a").Green, true)
		l.revert(result.Before)
		same(t, "the user's file", sh(t, source, "cat a"), "user")
	}
}

// BenchmarkIteration measures the steps around a worker and a check that do next to nothing.
func BenchmarkIteration(b *testing.B) {
	for _, size := range []int{100, 2_000, 20_000} {
		b.Run(fmt.Sprint("files=", size), func(b *testing.B) {
			content := files{}
			for i := range size {
				content[fmt.Sprintf("d%d/f%d", i/50, i)] = strings.Repeat(fmt.Sprintln(i), 200)
			}
			source := gittest.Repository(b, content)
			began := time.Now()
			l := startWith(b, newExecutor(b.TempDir()), step.PrepareRequest{Source: source, Autonomy: step.Branch})
			prepared := time.Since(began)
			for b.Loop() {
				result := l.act("echo more >> d0/f0")
				gittest.Must(l.Gate(b.Context(), step.GateRequest{Workspace: l.Workspace, From: result.Before, To: result.Tree}))(b)
				l.validate("true")
				l.checkpoint()
			}
			b.ReportMetric(float64(prepared.Milliseconds()), "prepare-ms")
		})
	}
}
