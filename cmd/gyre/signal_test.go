package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// interruptSleeper signals a gyre process once its worker is running, and checks what is left.
func interruptSleeper(h *home, command *exec.Cmd, signal os.Signal, wantCode int) {
	t := h.t
	t.Helper()
	var pid int
	if !eventually(func() bool {
		text, _ := os.ReadFile(filepath.Join(h.dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	}) {
		t.Fatal("the worker did not start")
	}
	if err := command.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if _ = command.Wait(); command.ProcessState.ExitCode() != wantCode {
		t.Errorf("gyre ended with %v, want the code %d", command.ProcessState, wantCode)
	}
	if !eventually(func() bool { return syscall.Kill(pid, 0) != nil }) {
		t.Error("the worker outlived gyre")
	}
	shown := parseJSON(t, []byte(h.run("gyre", "loop", "show", "loop:develop:nap", "--json")))
	if shown["driven"] != false || shown["status"] == "stopped" || shown["status"] == "cancelled" {
		t.Errorf("the loop cannot simply be driven on: %v", shown)
	}
}

func submitSleeper(h *home) {
	h.run("gyre", "loop", "submit", "nap", "--kind=develop", "--workspace=project", "--worker=sleeper", "--validation-cmd=false")
}

func TestCtrlCEndsADriveAndItsWorker(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	submitSleeper(h)
	drive := h.command("gyre", "loop", "drive", "loop:develop:nap")
	if err := drive.Start(); err != nil {
		t.Fatal(err)
	}
	interruptSleeper(h, drive, os.Interrupt, exitInterrupted)
}

func TestSIGTERMEndsTheTickAndTheServer(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	submitSleeper(h)
	h.env = append(h.env, "KG_LOOP=true")
	_, server := h.serve()
	interruptSleeper(h, server, syscall.SIGTERM, exitOK)
}
