package remote_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/step/remote"
)

// history is what a loop recorded, without times, keys and machines.
func (c coordinator) history(t *testing.T, id scheduler.LoopRequest) (lines []string, hosts map[string]bool) {
	log := gittest.Must(c.Log(t.Context(), id))(t)
	lines = append(lines, fmt.Sprintln(log.Status, log.Reason, log.Iters, log.WorkerCalls, log.JudgeCalls, log.Cost, log.Tokens))
	for _, it := range log.Iterations {
		lines = append(lines, fmt.Sprintln(it.Result, it.Outcome, it.Exit, it.Cost, len(it.Changed), len(it.Blockers()), len(it.Failures), it.Verdict != nil))
	}
	hosts = map[string]bool{}
	for _, s := range log.Steps {
		lines, hosts[s.Host] = append(lines, string(s.Stage)), true
	}
	return append(lines, gittest.Must(c.Diff(t.Context(), id))(t).Patch), hosts
}

// With one server, since starting one is slow.
func TestOnTemporal(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, step.TemporalConfig){
		"twenty loops":         twentyLoopsEndAsTheyDoLocally,
		"a killed worker":      aKilledWorkersStepGoesToAnother,
		"a killed coordinator": aKilledCoordinatorsStepIsJoined,
		"a large result":       aLargeResultIsCutToFit,
		"a hard stop":          aHardStopReachesTheWorker,
		"no worker":            aWorkerThatHasGoneIsMissedAtOnce,
		"a worker's ceiling":   aWorkerKeepsItsOwnCeiling,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s.queue(t))
		})
	}
}

func twentyLoopsEndAsTheyDoLocally(t *testing.T, config step.TemporalConfig) {
	for range 3 {
		role{Temporal: config}.start(t)
	}
	source, origin := project(t, `echo '{"cost_usd": 0.25, "input_tokens": 10}' > "$GYRE_RESULT"
case $GYRE_LOOP_ID in
*:at-once*|*:judged*) echo yes > done ;;
*:never*) echo no > attempt ;;
*:protected*) echo changed > fixed.txt; echo yes > done ;;
*:costly*) echo $GYRE_ITERATION > attempt ;;
esac`)
	here, there := gittest.Must(openCoordinator(t.TempDir(), config, workers))(t), gittest.Must(openCoordinator(t.TempDir(), config, nil))(t)
	defer here.close()
	defer there.close()
	kinds := []struct {
		name   string
		adjust func(*scheduler.SubmitRequest)
		reason loop.Reason
	}{
		{"at once", func(*scheduler.SubmitRequest) {}, "GOAL_MET"},
		{"judged", func(r *scheduler.SubmitRequest) { r.Judge = "judge" }, "GOAL_MET"},
		{"never", func(*scheduler.SubmitRequest) {}, "MAX_ITERS"},
		{"protected", func(r *scheduler.SubmitRequest) { r.Protect = []string{"fixed.txt"} }, "MAX_ITERS"},
		{"costly", func(r *scheduler.SubmitRequest) { r.MaxIters, r.MaxCost = new(9), new(money.Cents(50)) }, "MAX_COST"},
	}
	begin := func(c coordinator, i int, remote bool) (scheduler.LoopRequest, func() scheduler.DriveResult) {
		r := request(fmt.Sprint(kinds[i%len(kinds)].name, " ", i), source, remote)
		kinds[i%len(kinds)].adjust(&r)
		id := c.submit(t, r)
		return id, c.drive(t, id)
	}
	var ids [20]scheduler.LoopRequest
	var waits [20]func() scheduler.DriveResult
	for i := range ids {
		ids[i], waits[i] = begin(there, i, true)
	}
	var want [][]string
	for i := range kinds {
		id, wait := begin(here, i, false)
		if result := wait(); result.Reason != kinds[i].reason {
			t.Errorf("locally, %s ended with %s: %s", id.LoopID, result.Reason, result.Detail)
		}
		lines, _ := here.history(t, id)
		want = append(want, lines)
	}
	used := map[string]bool{}
	for i, id := range ids {
		detail := waits[i]().Detail
		got, hosts := there.history(t, id)
		if diff := cmp.Diff(want[i%len(kinds)], got); diff != "" {
			t.Errorf("%s: %s (-local +remote):\n%s", id.LoopID, detail, diff)
		}
		for host := range hosts {
			used[host] = true
		}
	}
	if delete(used, ""); len(used) != 3 {
		t.Errorf("steps ran on %v", used)
	}
	if sent := gittest.Shell(t, origin, "git rev-list --objects --all"); !strings.Contains(sent, "done") || strings.Contains(sent, "untracked") {
		t.Errorf("the remote holds:\n%s", sent)
	}
	gittest.Must(there.Accept(t.Context(), scheduler.DecideRequest{LoopRequest: ids[0], Origin: "go"}))(t)
	gittest.Shell(t, source, "test -e done")
	if refs := gittest.Shell(t, origin, "git for-each-ref"); strings.Contains(refs, "/at-once-0-") || !strings.Contains(refs, "/at-once-5-") {
		t.Errorf("after one loop was accepted, the remote has:\n%s", refs)
	}
}

// held is a loop whose maker waits, in mid-step, until the test lets it go on.
type held struct {
	coordinator
	id           scheduler.LoopRequest
	dir, signals string
}

func hold(t *testing.T, config step.TemporalConfig) *held {
	h := &held{dir: t.TempDir(), signals: t.TempDir()}
	source, _ := project(t, fmt.Sprintf(`echo half >> work; echo $$ >> %[1]s/calls
until test -e %[1]s/go; do test -d %[1]s; sleep 0.1; done
echo yes > done; echo '{"cost_usd": 0.25}' > "$GYRE_RESULT"`, h.signals))
	h.coordinator = gittest.Must(openCoordinator(h.dir, config, nil))(t)
	t.Cleanup(func() { h.close() })
	h.id = h.submit(t, request("wait", source, true))
	return h
}

func (h *held) calls(t *testing.T) []string {
	return strings.Fields(gittest.Await(t, h.signals+"/calls"))
}

func (h *held) goOn(t *testing.T) { gittest.Write(t, h.signals, gittest.Files{"go": ""}) }

// finished checks that the loop completed with each step, and the maker's work, recorded once.
func (h *held) finished(t *testing.T, result scheduler.DriveResult) {
	t.Helper()
	log := gittest.Must(h.Log(t.Context(), h.id))(t)
	stages := map[loop.Stage]int{}
	for _, s := range log.Steps {
		stages[s.Stage]++
	}
	patch := gittest.Must(h.Diff(t.Context(), h.id))(t).Patch
	if !result.Done || result.WorkerCalls != len(h.calls(t)) || stages[loop.StageAct] != 1 || stages[loop.StageGate] != 1 || strings.Count(patch, "+half") != 1 || result.Charged.Cmp(money.Cents(25)) < 0 {
		t.Errorf("%s, %s, %v, %+v\n%s", result.Reason, result.Detail, stages, result.Spend, patch)
	}
}

func alive(pid string) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

func aKilledWorkersStepGoesToAnother(t *testing.T, config step.TemporalConfig) {
	config.HeartbeatTimeoutS = 5
	machine := role{Temporal: config, Dir: t.TempDir()}
	first, h := machine.start(t), hold(t, config)
	wait := h.drive(t, h.id)
	orphan := h.calls(t)[0]
	first.kill()
	machine.start(t)
	eventually(t, "the dead worker's child is ended", func() bool { return !alive(orphan) })
	h.goOn(t)
	result := wait()
	h.finished(t, result)
	if result.LostCalls == 0 {
		t.Errorf("the dead worker's call is not counted: %+v", result.Spend)
	}
}

func aKilledCoordinatorsStepIsJoined(t *testing.T, config step.TemporalConfig) {
	role{Temporal: config}.start(t)
	h := hold(t, config)
	h.close()
	driver := role{Temporal: config, Dir: h.dir, Drive: h.id.LoopID}.start(t)
	h.calls(t)
	driver.kill()
	h.goOn(t)
	h.coordinator = gittest.Must(openCoordinator(h.dir, config, nil))(t)
	h.finished(t, h.drive(t, h.id)())
	if calls := h.calls(t); len(calls) != 1 {
		t.Errorf("the maker ran %d times", len(calls))
	}
}

func aHardStopReachesTheWorker(t *testing.T, config step.TemporalConfig) {
	h := hold(t, config)
	wait := h.drive(t, h.id)
	var status step.RemoteStatus
	eventually(t, "a step is out", func() bool { status = h.executor.Status(t.Context()); return len(status.Steps) == 1 })
	if !strings.Contains(status.Problem, "no worker is polling") || status.Steps[0].Worker != "" {
		t.Errorf("with no worker: %+v", status)
	}
	process := role{Temporal: config}.start(t)
	maker := h.calls(t)[0]
	eventually(t, "status shows the worker", func() bool { status = h.executor.Status(t.Context()); return len(status.Workers) == 1 })
	host, _ := os.Hostname()
	want := []step.RemoteStep{{LoopID: h.id.LoopID, Iteration: 1, Step: "call", Worker: fmt.Sprintf("%d@%s", process.Process.Pid, host), Attempt: 1}}
	if diff := cmp.Diff(want, status.Steps); diff != "" || status.Problem != "" {
		t.Errorf("%s\n%s", status.Problem, diff)
	}

	if err := h.Stop(); err != nil {
		t.Fatal(err)
	}
	stopped := time.Now()
	eventually(t, "the maker is ended", func() bool { return !alive(maker) })
	t.Log("the remote maker ended", time.Since(stopped), "after the hard stop")
	if result := wait(); result.Reason != "HARD_STOP" {
		t.Errorf("the reason is %s", result.Reason)
	}
	if err := h.ClearStop(); err != nil {
		t.Fatal(err)
	}
	h.goOn(t)
	gittest.Must(h.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: h.id}))(t)
	if result := h.drive(t, h.id)(); !result.Done {
		t.Errorf("resumed: %s, %s", result.Reason, result.Detail)
	}
}

func aWorkerKeepsItsOwnCeiling(t *testing.T, config step.TemporalConfig) {
	role{Temporal: config, Serve: remote.ServeOptions{Ceiling: step.ReadOnly}}.start(t)
	h := hold(t, config)
	if result := h.drive(t, h.id)(); result.Done || !strings.Contains(result.Detail, "above this worker's ceiling") {
		t.Errorf("%s: %s", result.Reason, result.Detail)
	}
	if info, err := h.executor.Describe(t.Context(), step.DescribeRequest{Worker: "maker", Remote: true}); err != nil || len(info.Command) != 3 {
		t.Errorf("Describe: %+v, %v", info, err)
	}
}

func aLargeResultIsCutToFit(t *testing.T, config step.TemporalConfig) {
	role{Temporal: config}.start(t)
	source, _ := project(t, "true")
	e := remote.New(config, local.New(local.Options{Dir: t.TempDir()}))
	defer e.Close()
	w := gittest.Must(e.Prepare(t.Context(), step.PrepareRequest{Source: source, Autonomy: step.Propose, GitRemote: "origin"}))(t)
	result := gittest.Must(e.Validate(t.Context(), step.ValidateRequest{
		ID: step.ID{Key: t.Name()}, Workspace: w, Tree: w.Base,
		Command: `perl -e 'print "--- FAIL: Test$_", "x" x 480, " (0.00s)\n    ", "y " x 300, "\n" for 1..3000'`,
	}))(t)
	if named := len(result.Report.Tests); result.Report.Failed != 3000 || named == 0 || named > 500 || !result.Output.Truncated {
		t.Errorf("%d failed, %d named", result.Report.Failed, named)
	}
	gittest.Must(e.Blobs().Open(result.Output.Blob))(t).Close()
}

func TestTheAPIKeyTravelsOnlyToATrustedServer(t *testing.T) {
	t.Setenv("TEST_TEMPORAL_KEY", "made-up")
	var presented atomic.Value
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		presented.Store(r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	for _, c := range []struct {
		roots string
		want  any
	}{{"", nil}, {dir + "/ca.pem", "Bearer made-up"}} {
		config := step.TemporalConfig{Address: server.Listener.Addr().String(), APIKeyEnv: "TEST_TEMPORAL_KEY", CAFile: c.roots}
		err := remote.Serve(t.Context(), config, local.New(local.Options{Dir: dir}), remote.ServeOptions{})
		if err == nil || strings.Contains(err.Error(), "made-up") || presented.Load() != c.want {
			t.Errorf("with the roots %q the server saw %v: %v", c.roots, presented.Load(), err)
		}
	}
}

func TestAKilledServerLosesNoLoop(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	role{Temporal: s.queue(t)}.start(t)
	h := hold(t, s.queue(t))
	wait := h.drive(t, h.id)
	h.calls(t)
	s.kill()
	if status := h.executor.Status(t.Context()); status.Reachable || status.Problem == "" {
		t.Errorf("with no server: %+v", status)
	}
	s.start(t)
	h.goOn(t)
	h.finished(t, wait())
}

func aWorkerThatHasGoneIsMissedAtOnce(t *testing.T, config step.TemporalConfig) {
	process, h := role{Temporal: config}.start(t), hold(t, config)
	eventually(t, "status shows the worker", func() bool { return len(h.executor.Status(t.Context()).Workers) == 1 })
	process.kill()
	h.close()
	h.coordinator = gittest.Must(openCoordinator(h.dir, config, nil))(t)
	if status := h.executor.Status(t.Context()); !strings.Contains(status.Problem, "no worker is polling") || len(status.Workers) > 0 {
		t.Errorf("with its only worker dead: %+v", status)
	}

	ctx, quit := context.WithTimeout(t.Context(), time.Minute)
	defer quit()
	gittest.Must(h.Drive(ctx, scheduler.DriveRequest{LoopRequest: h.id, OnEvent: func(e scheduler.Event) {
		if strings.Contains(e.Message, "no worker is polling") {
			quit()
		}
	}}))(t)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Error("the drive never said what it waits for")
	}
}
