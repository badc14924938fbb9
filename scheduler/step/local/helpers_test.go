package local_test

import (
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	goleak.VerifyTestMain(m)
}

// loop takes steps as a controller would. Its worker "sh" runs each prompt as a script.
type loop struct {
	testing.TB
	*local.Executor
	step.Workspace
	tree  step.Tree
	steps int
}

var scripted = worker.Config{Type: worker.Command, Command: []string{"sh", "-e"}}

func newExecutor(dataDir string) *local.Executor {
	return local.New(local.Options{Dir: dataDir, Workers: map[string]worker.Config{"sh": scripted}})
}

func start(t *testing.T, source string, autonomy step.Autonomy) *loop {
	t.Helper()
	return startWith(t, newExecutor(t.TempDir()), step.PrepareRequest{Source: source, Autonomy: autonomy})
}

func startWith(t testing.TB, e *local.Executor, request step.PrepareRequest) *loop {
	t.Helper()
	l := &loop{TB: t, Executor: e}
	request.Slug = "fix-it"
	if request.Key == "" {
		request.ID = l.id()
	}
	l.Workspace = gittest.Must(e.Prepare(t.Context(), request))(t)
	l.tree = l.Base
	return l
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (l *loop) id() step.ID {
	l.steps++
	return step.ID{LoopID: "loop:develop:fix-it", Iteration: 1, Key: fmt.Sprint("step-", l.steps)}
}

func (l *loop) request(role worker.Role, script string) step.CallRequest {
	return step.CallRequest{ID: l.id(), Workspace: l.Workspace, Tree: l.tree, Worker: "sh", Role: role, Prompt: script}
}

func (l *loop) call(request step.CallRequest) step.CallResult {
	l.Helper()
	result := gittest.Must(l.Call(l.Context(), request))(l.TB)
	l.tree = result.Tree
	return result
}

func (l *loop) act(script string) step.CallResult {
	l.Helper()
	result := l.call(l.request(worker.Maker, script))
	if result.Error != nil {
		l.Fatalf("%s: %v\n%s", script, result.Error, result.Transcript.Text)
	}
	return result
}

func (l *loop) validate(command string) step.ValidateResult {
	l.Helper()
	return gittest.Must(l.Validate(l.Context(), step.ValidateRequest{ID: l.id(), Workspace: l.Workspace, Tree: l.tree, Command: command}))(l.TB)
}

func (l *loop) checkpoint() string {
	l.Helper()
	return gittest.Must(l.Checkpoint(l.Context(), step.CheckpointRequest{ID: l.id(), Workspace: l.Workspace, Tree: l.tree, Message: "iteration"}))(l.TB).Commit
}

func (l *loop) revert(to step.Tree) step.RevertResult {
	l.Helper()
	result := gittest.Must(l.Revert(l.Context(), step.RevertRequest{ID: l.id(), Workspace: l.Workspace, From: l.tree, To: to}))(l.TB)
	l.tree = result.Tree
	return result
}

func (l *loop) accept() (step.AcceptResult, error) {
	return l.Accept(l.Context(), step.AcceptRequest{ID: l.id(), Workspace: l.Workspace, Tree: l.tree})
}

func (l *loop) release(discard bool) {
	l.Helper()
	if err := l.Release(l.Context(), step.ReleaseRequest{ID: l.id(), Workspace: l.Workspace, Discard: discard}); err != nil {
		l.Fatal(err)
	}
}

func (l *loop) blob(output step.Output) string {
	l.Helper()
	r := gittest.Must(l.Blobs().Open(output.Blob))(l.TB)
	defer r.Close()
	return string(gittest.Must(io.ReadAll(r))(l.TB))
}
