package remote_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/step/remote"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// role is what the test binary does when it is started again as another process.
type role struct {
	Temporal step.TemporalConfig
	Dir      string
	Serve    remote.ServeOptions
	Drive    string // a loop to drive; if empty, it serves
}

// Every role of a loop runs the script of that name in the loop's own repository.
var workers = map[string]worker.Config{
	"maker": {Type: worker.Command, Command: []string{"sh", "-e", "maker.sh"}},
	"judge": {Type: worker.Command, Command: []string{"sh", "-c", `echo '{"done": true, "score": 0.9, "cost_usd": 0.01}' > "$GYRE_RESULT"`}},
}

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	var r role
	if json.Unmarshal([]byte(os.Getenv("TEST_ROLE")), &r) != nil {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if err := r.play(ctx); err != nil {
		log.Print(err)
	}
}

func (r role) play(ctx context.Context) error {
	if r.Drive == "" {
		return remote.Serve(ctx, r.Temporal, local.New(local.Options{Dir: r.Dir, Workers: workers}), r.Serve)
	}
	c, err := openCoordinator(r.Dir, r.Temporal, nil)
	if err != nil {
		return err
	}
	defer c.close()
	_, err = c.Drive(ctx, scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: r.Drive}})
	return err
}

// child is a process that a test started, and ends.
type child struct{ *exec.Cmd }

func spawn(t testing.TB, cmd *exec.Cmd) child {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(child{cmd}.kill)
	return child{cmd}
}

func (c child) kill() { _, _ = c.Process.Kill(), c.Wait() }

func (r role) start(t testing.TB) child {
	if r.Dir == "" {
		r.Dir = t.TempDir()
	}
	text, _ := json.Marshal(r)
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "TEST_ROLE="+string(text)), os.Stderr
	return spawn(t, cmd)
}

// server is a Temporal server on loopback that keeps its state in a file.
type server struct {
	child
	dir, port string
}

func startServer(t testing.TB) *server {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("the temporal program is not on PATH")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &server{dir: t.TempDir(), port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	listener.Close()
	s.start(t)
	return s
}

func (s *server) start(t testing.TB) {
	cmd := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", s.port, "--db-filename", filepath.Join(s.dir, "temporal.db"),
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	cmd.Env = []string{"HOME=" + s.dir}
	s.child = spawn(t, cmd)
	probe := remote.New(s.queue(t), local.New(local.Options{Dir: s.dir}))
	defer probe.Close()
	eventually(t, "the server is up", func() bool { return probe.Status(context.Background()).Reachable })
}

// queue returns the settings of a task queue that is the test's own.
func (s *server) queue(t testing.TB) step.TemporalConfig {
	return step.TemporalConfig{Address: "127.0.0.1:" + s.port, TaskQueue: filepath.Base(t.Name())}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

type coordinator struct {
	*scheduler.Scheduler
	executor *remote.Executor
	graph    reasoner.Graph
	close    func()
}

func openCoordinator(dir string, config step.TemporalConfig, own map[string]worker.Config) (coordinator, error) {
	graph, err := reasoner.Open(filepath.Join(dir, "graph"), reasoner.Options{})
	if err != nil {
		return coordinator{}, err
	}
	executor := remote.New(config, local.New(local.Options{Dir: dir, Workers: own}))
	return coordinator{
		Scheduler: scheduler.New(scheduler.Options{Graph: graph, Dir: dir, Executor: executor}), executor: executor, graph: graph,
		close: func() { _, _ = executor.Close(), graph.Close() },
	}, nil
}

// project returns a repository whose maker runs a script, and which has a remote called origin.
func project(t testing.TB, script string) (dir, origin string) {
	dir, origin = gittest.Repository(t, gittest.Files{"maker.sh": script + "\n", "fixed.txt": "protected\n"}), t.TempDir()
	gittest.Shell(t, dir, fmt.Sprintf("git init -q --bare --template= %[1]s; git remote add origin %[1]s; echo private > untracked", origin))
	return dir, origin
}

func request(objective, workspace string, remote bool) scheduler.SubmitRequest {
	r := scheduler.SubmitRequest{Objective: objective, Kind: "develop", Workspace: workspace, ValidationCmd: "test -e done", Remote: remote}
	r.Worker, r.MaxIters, r.MaxRounds = "maker", new(1), new(0)
	return r
}

func (c coordinator) submit(t testing.TB, r scheduler.SubmitRequest) scheduler.LoopRequest {
	return scheduler.LoopRequest{LoopID: string(gittest.Must(c.Submit(t.Context(), r))(t).ID)}
}

// drive starts a drive, and returns a function that waits for its result.
func (c coordinator) drive(t testing.TB, id scheduler.LoopRequest) func() scheduler.DriveResult {
	var result scheduler.DriveResult
	failed := make(chan error, 1)
	go func() {
		var err error
		result, err = c.Drive(t.Context(), scheduler.DriveRequest{LoopRequest: id})
		failed <- err
	}()
	return func() scheduler.DriveResult {
		t.Helper()
		if err := <-failed; err != nil {
			t.Fatal(err)
		}
		return result
	}
}
