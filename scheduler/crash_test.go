package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/reasoner/shared"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// TestMain lets the tests run this binary as a process that drives a loop, or only holds the store.
func TestMain(m *testing.M) {
	if mode := os.Getenv("TEST_MODE"); mode != "" {
		if err := site(os.Getenv("OUT")).serve(mode); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// site is a directory that several processes share: the data directory, the script that every worker and check runs, and their notes.
type site string

func (s site) path(name string) string { return filepath.Join(string(s), name) }

func (s site) lines(name string) []string {
	text, _ := os.ReadFile(s.path(name))
	return strings.Fields(string(text))
}

func (s site) open(wrap func(step.Executor) step.Executor) (*scheduler.Scheduler, reasoner.Graph) {
	graph := must(shared.Open(s.path("data"), reasoner.Options{}))
	var executor step.Executor = local.New(local.Options{Dir: s.path("data"), Workers: map[string]worker.Config{
		"script": {Type: worker.Command, Command: []string{"sh", s.path("script")}},
	}})
	if wrap != nil {
		executor = wrap(executor)
	}
	return scheduler.New(scheduler.Options{Graph: graph, Dir: s.path("data"), Executor: executor}), graph
}

func (s site) submit(t *testing.T, repo string, with settings) {
	sched, graph := s.open(nil)
	defer graph.Close()
	with.Worker = "script"
	must(sched.Submit(t.Context(), request{Objective: "x", Kind: loop.KindDevelop, Workspace: repo, ValidationCmd: "sh " + s.path("script"), Settings: with}))
}

func (s site) log(t *testing.T) scheduler.LogResult {
	sched, graph := s.open(nil)
	defer graph.Close()
	return must(sched.Log(t.Context(), named("loop:develop:x")))
}

func (s site) process(t *testing.T, mode string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), "TEST_MODE="+mode, "OUT="+string(s)), os.Stderr
	return cmd
}

func (s site) serve(mode string) error {
	ctx := context.Background()
	os.Setenv("DRIVER", strconv.Itoa(os.Getpid()))
	sched, graph := s.open(func(e step.Executor) step.Executor { return witness{e, s, mode == "crash"} })
	defer graph.Close()
	if mode == "hold" {
		must(sched.Status(ctx))
		err := os.WriteFile(s.path("holding"), []byte("yes"), 0o600)
		must(io.Copy(io.Discard, os.Stdin))
		return err
	}
	_, err := sched.Drive(ctx, scheduler.DriveRequest{LoopRequest: named("loop:develop:x"), Wait: mode == "wait", OnEvent: func(e scheduler.Event) {
		if mode == "crash" && e.Type == scheduler.EventStepFinished {
			die()
		}
	}})
	if errors.Is(err, scheduler.ErrBusy) {
		return nil
	}
	return err
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

// witness notes the key of each attempt at a step. If it is fatal, the process
// dies the first time that a step has had its effect, before that is recorded.
type witness struct {
	step.Executor
	site  site
	fatal bool
}

func (w witness) note(id step.ID) func() {
	file := must(os.OpenFile(w.site.path("attempts"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	fmt.Fprintln(file, id.Key)
	return func() {
		if w.fatal && os.Mkdir(w.site.path("done-"+id.Key), 0o700) == nil {
			die()
		}
	}
}

func (w witness) Prepare(ctx context.Context, r step.PrepareRequest) (step.Workspace, error) {
	defer w.note(r.ID)()
	return w.Executor.Prepare(ctx, r)
}

func (w witness) Call(ctx context.Context, r step.CallRequest) (step.CallResult, error) {
	defer w.note(r.ID)()
	return w.Executor.Call(ctx, r)
}

func (w witness) Gate(ctx context.Context, r step.GateRequest) (step.GateResult, error) {
	defer w.note(r.ID)()
	return w.Executor.Gate(ctx, r)
}

func (w witness) Validate(ctx context.Context, r step.ValidateRequest) (step.ValidateResult, error) {
	defer w.note(r.ID)()
	return w.Executor.Validate(ctx, r)
}

func (w witness) Revert(ctx context.Context, r step.RevertRequest) (step.RevertResult, error) {
	defer w.note(r.ID)()
	return w.Executor.Revert(ctx, r)
}

func (w witness) Checkpoint(ctx context.Context, r step.CheckpointRequest) (step.CheckpointResult, error) {
	defer w.note(r.ID)()
	return w.Executor.Checkpoint(ctx, r)
}

// crashing is every worker and the check. The first time under each key it does
// half its work, leaves a child, and kills its driver. The first iteration is refused by the gate.
const crashing = `
if [ "$GYRE_ROLE" = maker ]; then echo "iteration $GYRE_ITERATION" >> work; fi
if mkdir "$OUT/began-$GYRE_IDEMPOTENCY_KEY" 2>/dev/null; then
	sleep 300 &
	echo $$ $! >> "$OUT/children"
	kill -9 $DRIVER
	wait
fi
case $GYRE_ROLE in
maker) [ $GYRE_ITERATION = 1 ] && touch forbidden; echo '{"cost_usd": 0.1}' > "$GYRE_RESULT";;
planner) echo '{"steps": ["all"], "cost_usd": 0.01}' > "$GYRE_RESULT";;
judge) echo '{"done": true, "score": 1, "cost_usd": 0.02}' > "$GYRE_RESULT";;
*) test -s work;;
esac`

func TestSIGKILLAtEveryStepBoundaryAndInMidStep(t *testing.T) {
	for _, level := range []loop.Autonomy{loop.Branch, loop.Execute} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			s, repo := site(t.TempDir()), gittest.Repository(t, files{"work": ""})
			gittest.Write(t, string(s), files{"script": crashing})
			s.submit(t, repo, settings{Autonomy: level, Judge: "script", Planner: "script", Protect: []string{"forbidden"}, Limits: limits{MaxRounds: new(0)}})

			log, kills := s.log(t), 0
			for ; log.Status.Live(); kills++ {
				before, attempts, orphans := log, len(s.lines("attempts")), s.lines("children")
				if err := s.process(t, "crash").Run(); !strings.Contains(fmt.Sprint(err), "killed") || kills > 100 {
					t.Fatalf("driver %d ended with %v", kills, err)
				}
				log = s.log(t)
				for _, key := range s.lines("attempts")[attempts:] {
					if slices.ContainsFunc(before.Steps, func(done loop.Step) bool { return done.Key == key }) {
						t.Errorf("the finished step %s ran again", key)
					}
				}
				if lost := before.Charged.Sub(log.Charged); lost.Sign() > 0 && before.Stage == log.Stage {
					t.Errorf("%s of the spend was forgotten at %s", lost, log.Stage)
				}
				same(t, "children of earlier drivers", len(running(orphans)), 0)
			}

			var stages []string
			var confirmed money.USD
			for _, done := range log.Steps {
				if stages = append(stages, string(done.Stage)); done.Cost != nil {
					confirmed = confirmed.Add(*done.Cost)
				}
			}
			same(t, "steps", strings.Join(stages, " "), "prepare baseline plan act gate learn checkpoint act gate validate judge learn checkpoint")
			// 13 boundaries; 11 steps with an effect outside the store; 6 of those inside a child.
			same(t, "kills", kills, 13+11+6)
			same(t, "the loop", fmt.Sprint(log.Reason, " ", log.Iters, log.WorkerCalls, log.LostCalls), "GOAL_MET 2 8 12")
			same(t, "confirmed", confirmed, *usd("0.23"))
			// Each call was lost three times, at the price of the dearest before it, or the first at its own: 0.01, 0.01, 0.1 and 0.1.
			same(t, "cost", []money.USD{log.Unconfirmed, *log.Cost}, []money.USD{*usd("0.66"), *usd("0.89")})
			same(t, "the work", gittest.Shell(t, repo, "git ls-tree --name-only "+log.Tree+"; git show "+log.Tree+":work"), "work\niteration 2")
			same(t, "children", len(running(s.lines("children"))), 0)
		})
	}
}

func TestAHardStopEndsWhatADeadDriverLeftRunning(t *testing.T) {
	t.Parallel()
	s := site(t.TempDir())
	gittest.Write(t, string(s), files{"script": crashing})
	s.submit(t, gittest.Repository(t, nil), settings{})
	contains(t, "the driver's end", fmt.Sprint(s.process(t, "race").Run()), "killed")
	contains(t, "the loop", fmt.Sprint(s.log(t).Notes), "driver is gone")
	if len(running(s.lines("children"))) == 0 {
		t.Fatal("no child outlived the driver")
	}
	sched, graph := s.open(nil)
	defer graph.Close()
	is(t, "stop", sched.Stop(), nil)
	same(t, "children", running(s.lines("children")), []string{})
}

// counting needs four iterations, and in the second waits to be let go on.
const counting = `
[ "$GYRE_ROLE" = maker ] || exec grep -q 4 work
echo $GYRE_ITERATION > work
if [ $GYRE_ITERATION = 2 ]; then echo yes > "$OUT/midway"; until [ -f "$OUT/go" ]; do sleep 0.02; done; fi
echo '{"cost_usd": 0.1}' > "$GYRE_RESULT"`

func TestTenProcessesRunEachStepOnceThoughTheStoresHolderDies(t *testing.T) {
	t.Parallel()
	s := site(t.TempDir())
	gittest.Write(t, string(s), files{"script": counting})
	s.submit(t, gittest.Repository(t, files{"work": ""}), settings{Limits: limits{MaxRounds: new(0)}})
	holder := s.process(t, "hold")
	defer must(holder.StdinPipe()).Close()
	is(t, "the holder", holder.Start(), nil)
	gittest.Await(t, s.path("holding"))

	var racers []*exec.Cmd
	for i := range 10 {
		racers = append(racers, s.process(t, []string{"race", "wait"}[i%2]))
		is(t, "a racer", racers[i].Start(), nil)
	}
	gittest.Await(t, s.path("midway"))
	is(t, "kill", holder.Process.Kill(), nil)
	contains(t, "the holder's end", fmt.Sprint(holder.Wait()), "killed")
	gittest.Write(t, string(s), files{"go": ""})
	for _, racer := range racers {
		is(t, "a racer", racer.Wait(), nil)
	}

	log, attempts := s.log(t), s.lines("attempts")
	same(t, "the loop", fmt.Sprint(log.Reason, " ", log.Iters, log.WorkerCalls, log.LostCalls, log.Cost), "GOAL_MET 4 4 0 0.4")
	var recorded []string
	for _, done := range log.Steps {
		if done.Stage != loop.StageLearn {
			recorded = append(recorded, done.Key)
		}
	}
	same(t, "attempts", attempts, recorded)
}

func TestACommitInPlaceGoesThoughTheDriverDied(t *testing.T) {
	t.Parallel()
	s, repo := site(t.TempDir()), gittest.Repository(t, tracked)
	gittest.Shell(t, repo, dirty)
	gittest.Write(t, string(s), files{"script": `[ "$GYRE_ROLE" = maker ] || exit 1
		echo bad > bad; git add -A; git -c user.name=w -c user.email=w@example.com commit -qm bad; kill -9 $DRIVER`})
	s.submit(t, repo, settings{Autonomy: loop.Execute})
	contains(t, "the driver's end", fmt.Sprint(s.process(t, "race").Run()), "killed")
	orphaned := s.log(t)
	same(t, "calls and cost, with no driver yet", fmt.Sprint(orphaned.WorkerCalls, orphaned.Cost == nil), "1 true")
	gittest.Shell(t, repo, "echo later > later; echo next > next; touch -t 209901010000 later next; git add later next; git commit -qm later later")

	sched, graph := s.open(nil)
	defer graph.Close()
	same(t, "calls", must(sched.Cancel(t.Context(), named("loop:develop:x"))).WorkerCalls, 1)
	same(t, "the history", gittest.Shell(t, repo, "git log --format=%s"), "later\nfirst")
	same(t, "the status", gittest.Shell(t, repo, "git status --short"), "A  next\nMM staged\n M unstaged\n?? untracked")
}
