package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// patience bounds a wait for something that normally takes milliseconds.
const patience = time.Minute

// TestMain puts this binary on PATH as gyre.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gyre": main}) }

// isolated keeps the settings of whoever runs the tests away from gyre and git.
func isolated(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GYRE_DATA=" + filepath.Join(home, "data"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.org", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.org",
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "repo": makeRepo, "await": awaitFile},
	})
}

// exits runs a program that must end with the given code: exits 2 gyre load bad.ttl
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

const commitAll = "git init -q && git add -A && git commit -qm start"

// makeRepo commits all of a directory to a new repository.
func makeRepo(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `cd "$0" && `+commitAll, args[0]))
}

// awaitFile waits until a file exists.
func awaitFile(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool { _, err := os.Stat(ts.MkAbs(args[0])); return err == nil }) {
		ts.Fatalf("%s did not appear", args[0])
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// home is a user's directory: a data directory with a scripted worker, and a repository that the worker mends in two iterations.
type home struct {
	t   testing.TB
	dir string
	env []string
}

const testToken = "token-of-the-test"

func newHome(t testing.TB) *home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := &home{t, dir, append(isolated(dir), "GYRE_TOKEN="+testToken)}
	h.write("data/config.toml", `
[defaults]
worker = "counter"
max_rounds = 0

[workers.counter]
type = "command"
command = ["sh", "-c", '''echo $GYRE_ITERATION > count; echo '{"cost_usd": 0.25}' > "$GYRE_RESULT"''']

[workers.sleeper]
type = "command"
command = ["sh", "-c", 'echo $$ > "$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; exec sleep 600']
`)
	h.write("project/count", "0\n")
	h.run("sh", "-c", "cd project && "+commitAll)
	return h
}

func (h *home) write(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(h.t.Context(), program, args...)
	command.Dir, command.Env = h.dir, h.env
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = patience
	return command
}

// run returns the output of a program that must succeed.
func (h *home) run(program string, args ...string) string {
	h.t.Helper()
	command := h.command(program, args...)
	var logs strings.Builder
	command.Stderr = &logs
	text, err := command.Output()
	if err != nil {
		h.t.Fatalf("%s %q: %v\n%s%s", program, args, err, text, &logs)
	}
	return string(text)
}

// serve starts gyre serve on a free port, and ends it with the test.
func (h *home) serve() (listening, *exec.Cmd) {
	h.t.Helper()
	command := h.command("gyre", "serve", "--listen", "127.0.0.1:0", "--json")
	command.Stderr = h.t.Output()
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = command.Wait() })
	var ready listening
	if line, _ := bufio.NewReader(out).ReadBytes('\n'); json.Unmarshal(line, &ready) != nil || ready.URL == "" {
		h.t.Fatalf("gyre serve printed %q", line)
	}
	return ready, command
}
