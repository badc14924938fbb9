package scheduler_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

var tracked = files{"staged": "1\n", "unstaged": "1\n", "work": "1\n", "keep/me": "1\n"}

const dirty = "echo 2 > staged; git add staged; echo 3 >> staged; echo 2 > unstaged; echo mine > untracked"

func TestBelowExecuteADirtyCheckoutStaysAsItWas(t *testing.T) {
	for level, want := range map[loop.Autonomy]struct {
		reason   loop.Reason
		branches string
		files    int
	}{
		loop.ReadOnly: {loop.ReasonCeiling, "", 0},
		loop.Propose:  {loop.ReasonGoalMet, "", 3},
		loop.Branch:   {loop.ReasonGoalMet, "gyre/make-ci-green", 3},
	} {
		t.Run(string(level), func(t *testing.T) {
			r := newRig(t, tracked, scripts{"maker": "grep -q mine untracked; echo done > work; echo more >> unstaged; rm staged"})
			r.sh(dirty)
			before := gittest.Checkout(t, r.repo)
			id := r.submit(request{ValidationCmd: "grep -q done work", Settings: settings{Autonomy: level}})
			result := r.drive(id, want.reason)
			same(t, "the checkout", gittest.Checkout(t, r.repo), before)
			same(t, "branches", r.sh("git for-each-ref --format='%(refname:short)' refs/heads/gyre"), want.branches)
			same(t, "files in the diff", len(must(r.Diff(t.Context(), named(id))).Files), want.files)
			same(t, "refusals", len(result.FinalState.Refusals), 3-want.files)

			must(r.Reject(t.Context(), decision(id)))
			same(t, "after the rejection", gittest.Checkout(t, r.repo), before)
			same(t, "what is left", r.sh("git for-each-ref --format='%(refname)'; git worktree list | wc -l | tr -d ' '"), "refs/heads/main\n1")
		})
	}
}

func TestUnderExecuteARevertKeepsTheUsersChanges(t *testing.T) {
	r := newRig(t, tracked, scripts{"maker": `
		if [ $N = 1 ]; then rm staged untracked; echo x > unstaged; echo x > keep/me; touch new; else echo $N > work; fi`})
	r.sh(dirty)
	before := gittest.Checkout(t, r.repo)
	id := r.submit(request{ValidationCmd: "grep -q 3 work", Settings: settings{
		Autonomy: loop.Execute, Protect: []string{"keep/**"}, Limits: limits{MaxIters: new(1), MaxRounds: new(0)},
	}})
	same(t, "result", r.drive(id, loop.ReasonMaxIters).FinalState.Result, loop.GateRefused)
	same(t, "the checkout", gittest.Checkout(t, r.repo), before)

	// The user works on between iterations. Rejecting the loop takes back its edits alone.
	for iterations, reason := range []loop.Reason{loop.ReasonMaxIters, loop.ReasonGoalMet} {
		r.sh("echo later >> keep/me")
		must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(id), Limits: limits{MaxIters: new(iterations + 2)}}))
		r.drive(id, reason)
	}
	same(t, "in place", r.sh("cat work"), "3")
	must(r.Reject(t.Context(), decision(id)))
	same(t, "after the rejection", r.sh("cat work keep/me staged untracked"), "1\n1\nlater\nlater\n2\n3\nmine")
}

func TestUnderExecuteAnInterruptedCallIsUndone(t *testing.T) {
	for name, interrupt := range map[string]func(*rig, loop.ID, context.CancelFunc){
		"cancel":    func(r *rig, id loop.ID, _ context.CancelFunc) { must(r.Cancel(r.t.Context(), named(id))) },
		"hard stop": func(r *rig, _ loop.ID, _ context.CancelFunc) { is(r.t, "stop", r.Stop(), nil) },
		"Ctrl-C":    func(_ *rig, _ loop.ID, quit context.CancelFunc) { quit() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tracked, scripts{"maker": `
				if [ $N = 1 ]; then echo first > work; exit; fi
				echo half > work; touch new; rm untracked; echo x > "$OUT/edited"; exec sleep 300`})
			r.sh(dirty)
			before := gittest.Checkout(t, r.repo)
			id := r.submit(request{ValidationCmd: "false", Settings: settings{Autonomy: loop.Execute}})
			ctx, quit := context.WithCancel(t.Context())
			defer quit()
			wait := r.driveAside(ctx, id)
			gittest.Await(t, r.out+"/edited")
			interrupt(r, id, quit)
			_, saved, _ := strings.Cut(wait().Detail, "saved in ")
			same(t, "the files", r.sh("cat work untracked; test ! -e new"), "first\nmine")
			same(t, "what was saved", r.sh("git show "+saved+":work"), "half")
			must(r.Reject(t.Context(), decision(id)))
			same(t, "after the rejection", gittest.Checkout(t, r.repo), before)
		})
	}
}

func TestAnInPlaceLoopWhoseFilesAreGoneCanBeCancelled(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "touch new"})
	id := r.submit(request{ValidationCmd: "false", Settings: settings{Autonomy: loop.Execute, Limits: limits{MaxIters: new(1)}}})
	r.drive(id, loop.ReasonMaxIters)
	is(t, "removing the workspace", os.RemoveAll(r.repo), nil)
	same(t, "status", must(r.Cancel(t.Context(), named(id))).Status, loop.Cancelled)
}

func TestAConflictingAcceptChangesNothing(t *testing.T) {
	r := newRig(t, tracked, scripts{"maker": "echo done > work; echo new > added"})
	id := r.submit(request{ValidationCmd: "grep -q done work"})
	_, err := r.Accept(t.Context(), decision(id))
	is(t, "accepting a live loop", err, scheduler.ErrStatus)
	r.drive(id, loop.ReasonGoalMet)
	same(t, "collected", must(r.Collect(t.Context(), scheduler.CollectRequest{Before: time.Now().Add(-time.Hour)})).Released, []loop.ID{})
	same(t, "collected", must(r.Collect(t.Context(), scheduler.CollectRequest{Before: time.Now()})).Released, []loop.ID{id})

	r.sh("echo theirs > work")
	before := gittest.Checkout(t, r.repo)
	_, err = r.Accept(t.Context(), decision(id))
	is(t, "accept", err, step.ErrConflict)
	contains(t, "the error", fmt.Sprint(err), "work")
	same(t, "the checkout", gittest.Checkout(t, r.repo), before)

	r.sh("git checkout -q work")
	must(r.Accept(t.Context(), decision(id)))
	same(t, "once it is mended", r.sh("cat work added"), "done\nnew")
}

func TestAutoMergeIsOffUnlessAskedFor(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "touch file$N", "judge": approve})
	for i, config := range []scheduler.Config{{}, {AutoMerge: true, MergeThreshold: new(0.95)}, {AutoMerge: true}} {
		r.configure(config)
		r.drive(r.submit(request{Objective: fmt.Sprint("loop ", i), ValidationCmd: "true", Settings: settings{Judge: "judge"}}), loop.ReasonGoalMet)
	}
	same(t, "merged", r.sh("ls"), "file3")
}

func TestAutoMergeLeavesAnEditedCheckToAPerson(t *testing.T) {
	r := newRig(t, files{"check.sh": "exit 1\n"}, scripts{"maker": "echo 'exit 0' > check.sh", "judge": approve})
	r.configure(scheduler.Config{AutoMerge: true})
	result := r.drive(r.submit(request{ValidationCmd: "sh check.sh", Settings: settings{Judge: "judge"}}), loop.ReasonGoalMet)
	same(t, "edits to the check", result.CheckEdits, []string{"check.sh"})
	same(t, "the user's check", r.sh("cat check.sh"), "exit 1")
}

func TestAMetricRevertsWhatIsNoBetter(t *testing.T) {
	r := newRig(t, files{"size": "10\n"}, scripts{"maker": `touch try$N; echo 8 12 5 | cut -d' ' -f$N > size`})
	id := r.submit(request{MetricCmd: "cat size", MetricGoal: loop.Minimize, MetricTarget: new(5.0)})
	same(t, "metric", r.drive(id, loop.ReasonGoalMet).Metric, new(5.0))
	same(t, "the branch", r.sh("git ls-tree --name-only gyre/make-ci-green"), "size\ntry1\ntry3")
	contains(t, "the third prompt", r.callsTo("maker")[2].Prompt, "reverted", "best so far is 8")
}

func TestAMetricThatStartsOnTargetCompletes(t *testing.T) {
	r := newRig(t, files{"size": "4\n"}, scripts{"maker": "echo 9 > size", "judge": approve})
	id := r.submit(request{MetricCmd: "cat size", MetricGoal: loop.Minimize, MetricTarget: new(5.0), Settings: settings{Judge: "judge"}})
	result := r.drive(id, loop.ReasonGoalMet)
	same(t, "maker and judge calls", []int{result.WorkerCalls, result.JudgeCalls}, []int{1, 1})
	contains(t, "the detail", result.Detail, "nothing was changed")
	first := r.log(id).Iterations[0]
	same(t, "the first iteration", fmt.Sprint(first.Result, " ", first.Open()), "not-improved false")
}

func TestAnNpmProjectWithNodeModules(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	r := newRig(t, files{
		".gitignore": "node_modules/\n", "package.json": `{"scripts": {"test": "node --test"}}`, "double.js": "module.exports = 1\n",
		"double.test.js": "require('node:test')('doubles', () => require('assert').equal(require('./double'), 2 * require('seven')))\n",
	}, scripts{"maker": "echo 'module.exports = 14' > double.js"})
	gittest.Write(t, r.repo, files{"node_modules/seven/index.js": "module.exports = 7\n"})
	result := r.drive(r.submit(request{ValidationCmd: "npm test --offline --no-update-notifier --logs-max=0"}), loop.ReasonGoalMet)
	same(t, "passed and resolved", []int{result.FinalState.Check.Passed, len(result.FinalState.Resolved)}, []int{1, 1})
}

func TestAnEditablePytestProject(t *testing.T) {
	python := "python3"
	if _, err := os.Stat("/usr/bin/python3"); err == nil && exec.Command(python, "-c", "import pytest").Run() != nil {
		python = "/usr/bin/python3"
	}
	if exec.Command(python, "-c", "import pytest, venv").Run() != nil {
		t.Skip("python3 has no pytest")
	}
	r := newRig(t, files{
		".gitignore": ".venv/\n", "src/shop/__init__.py": "PRICE = 1\n",
		"tests/test_shop.py": "import shop\n\ndef test_price():\n    assert shop.PRICE == 20\n",
	}, scripts{"maker": "echo 'PRICE = 20' > src/shop/__init__.py"})
	r.sh(python + ` -m venv --without-pip --system-site-packages .venv; cd .venv/lib/python*/site-packages; echo "$OLDPWD/src" > __editable__.shop-1.pth`)
	result := r.drive(r.submit(request{ValidationCmd: ".venv/bin/python -m pytest"}), loop.ReasonGoalMet)
	same(t, "passed and resolved", []int{result.FinalState.Check.Passed, len(result.FinalState.Resolved)}, []int{1, 1})
	same(t, "files changed", len(result.FinalState.Changed), 1)
}

func TestOneLoopAtATimeWorksInPlace(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	first := r.submit(request{ValidationCmd: "true", Settings: settings{Worker: "stubborn", Autonomy: loop.Execute}})
	second := r.submit(request{Objective: "second", ValidationCmd: "true", Settings: settings{Autonomy: loop.Execute}})
	wait := r.driveAside(t.Context(), first)
	gittest.Await(t, r.out+"/pids")
	_, err := r.Drive(t.Context(), scheduler.DriveRequest{LoopRequest: named(second)})
	is(t, "the second drive", err, scheduler.ErrBusy)
	must(r.Cancel(t.Context(), named(first)))
	same(t, "the reason", wait().Reason, loop.ReasonCancelled)
	must(r.Reject(t.Context(), decision(first)))
	r.drive(second, loop.ReasonGoalMet)
}

func TestACollectedLoopCanBeResumed(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "touch part$N"})
	id := r.submit(request{ValidationCmd: "test -f part1 -a -f part2", Settings: settings{Limits: limits{MaxIters: new(1), MaxRounds: new(0)}}})
	collect := func() []loop.ID {
		return must(r.Collect(t.Context(), scheduler.CollectRequest{Before: time.Now()})).Released
	}
	r.drive(id, loop.ReasonMaxIters)
	same(t, "collected", collect(), []loop.ID{id})
	same(t, "collected again", collect(), []loop.ID{})
	must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(id), Limits: limits{MaxIters: new(2)}}))
	r.drive(id, loop.ReasonGoalMet)
	same(t, "collected after its second drive", collect(), []loop.ID{id})
}
