package scheduler_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/gate"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

type (
	files    = gittest.Files
	request  = scheduler.SubmitRequest
	settings = scheduler.Settings
	limits   = scheduler.Limits
	// scripts are workers by name. Each runs a shell script in the working tree, in which
	// $N counts its calls from 1 and $OUT is a directory outside the repository. What it prints is its result file.
	scripts map[string]string
)

// rig is a scheduler on the real store, executor and memory, with a git repository and scripted workers.
type rig struct {
	*scheduler.Scheduler
	t               testing.TB
	data, repo, out string
	graph           reasoner.Graph
	executor        step.Executor
	memory          *memory.Memory

	mu    sync.Mutex
	calls map[string][]worker.Call
}

func newRig(t testing.TB, committed files, workers scripts) *rig {
	t.Helper()
	if parallel, ok := t.(*testing.T); ok {
		parallel.Parallel()
	}
	r := &rig{t: t, data: t.TempDir(), out: t.TempDir(), calls: map[string][]worker.Call{}}
	r.repo = must(filepath.EvalSymlinks(gittest.Repository(t, committed)))
	r.graph = must(reasoner.Open(t.TempDir(), reasoner.Options{}))
	t.Cleanup(func() { r.graph.Close() })
	custom := map[string]worker.Worker{}
	for name, script := range workers {
		custom[name] = worker.Func(func(ctx context.Context, call worker.Call) (worker.Reply, error) {
			return r.work(ctx, name, script, call)
		})
	}
	r.executor = local.New(local.Options{Dir: r.data, Custom: custom, Workers: map[string]worker.Config{
		"api":      {Type: worker.Codex, Command: []string{"false"}},
		"stubborn": {Type: worker.Command, Command: []string{"sh", "-c", stubborn}, Env: map[string]string{"OUT": r.out}},
	}})
	r.memory = memory.New(r.graph, memory.Options{Dir: r.data, Existing: gate.Existing})
	r.configure(scheduler.Config{})
	return r
}

// stubborn ignores SIGTERM, and so does the child that it leaves behind.
const stubborn = `trap '' TERM; sleep 300 & echo $$ $! > "$OUT/pids"; wait`

// configure replaces the scheduler, as a restart with another config.toml would.
func (r *rig) configure(config scheduler.Config) {
	r.Scheduler = scheduler.New(scheduler.Options{
		Graph: r.graph, Dir: r.data, Config: config, Executor: r.executor, Memory: r.memory, WorkDir: r.repo,
	})
}

func (r *rig) work(ctx context.Context, name, script string, call worker.Call) (worker.Reply, error) {
	r.mu.Lock()
	r.calls[name] = append(r.calls[name], call)
	n := len(r.calls[name])
	r.mu.Unlock()
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = call.Dir, append(slices.Clone(call.Env), fmt.Sprint("N=", n), "OUT="+r.out), os.Stderr
	out, err := cmd.Output()
	var result struct {
		worker.Usage
		Error *worker.Error `json:"error"`
	}
	if json.Unmarshal(out, &result) != nil {
		return worker.Reply{Text: string(out)}, err
	}
	if result.Error != nil {
		err = result.Error
	}
	return worker.Reply{Usage: result.Usage, Data: out}, err
}

func (r *rig) callsTo(name string) []worker.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls[name])
}

// submit makes a develop loop with the worker "maker", unless the request says otherwise.
func (r *rig) submit(req request) loop.ID {
	r.t.Helper()
	if req.Kind == "" {
		req.Kind = loop.KindDevelop
	}
	if req.Objective == "" {
		req.Objective = "make CI green"
	}
	if req.Worker == "" {
		req.Worker = "maker"
	}
	view, err := r.Submit(r.t.Context(), req)
	if err != nil {
		r.t.Fatal(err)
	}
	return view.ID
}

func named(id loop.ID) scheduler.LoopRequest { return scheduler.LoopRequest{LoopID: string(id)} }

func decision(id loop.ID) scheduler.DecideRequest {
	return scheduler.DecideRequest{LoopRequest: named(id), Origin: "cli"}
}

// drive runs a loop, which must end for the given reason.
func (r *rig) drive(id loop.ID, want loop.Reason) scheduler.DriveResult {
	r.t.Helper()
	result, err := r.Drive(r.t.Context(), scheduler.DriveRequest{LoopRequest: named(id)})
	if err != nil || result.Reason != want {
		r.t.Fatalf("%s is %s, %s (%s), with the error %v; want %s\n%s", id, result.Status, result.Reason, result.Detail, err, want, must(json.Marshal(result.FinalState)))
	}
	return result
}

// driveAside starts a drive, and returns the function that waits for its result.
func (r *rig) driveAside(ctx context.Context, id loop.ID) func() scheduler.DriveResult {
	done := make(chan scheduler.DriveResult, 1)
	go func() {
		result, err := r.Drive(ctx, scheduler.DriveRequest{LoopRequest: named(id)})
		if err != nil {
			r.t.Error(err)
		}
		done <- result
	}()
	return func() scheduler.DriveResult { return <-done }
}

func (r *rig) log(id loop.ID) scheduler.LogResult { return must(r.Log(r.t.Context(), named(id))) }

func (r *rig) sh(script string) string {
	r.t.Helper()
	return gittest.Shell(r.t, r.repo, script)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func usd(text string) *money.USD { return new(must(money.Parse(text))) }

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok && strings.Contains(text, absent) || !ok && !strings.Contains(text, part) {
			t.Errorf("%s fails the test for %q:\n%s", what, part, text)
		}
	}
}

func is(t testing.TB, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: the error is %v, want %v", what, err, want)
	}
}

// running lists those of the processes that are alive. One that only awaits its parent is not.
func running(pids []string) []string {
	return slices.DeleteFunc(slices.Clone(pids), func(pid string) bool {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
			return strings.Contains(string(stat), ") Z")
		}
		return exec.Command("sh", "-c", "kill -0 "+pid).Run() != nil
	})
}
