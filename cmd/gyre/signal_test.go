package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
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

func TestCtrlCEndsALoadThatWaitsForInput(t *testing.T) {
	t.Parallel()
	load := newHome(t).command("gyre", "load", "-")
	in, _ := load.StdinPipe()
	if err := load.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so gyre is reading by the time that this returns.
	if _, err := in.Write(bytes.Repeat([]byte("<urn:a> <urn:b> <urn:c> .\n"), 20_000)); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = load.Process.Kill() }).Stop()
	_ = load.Process.Signal(os.Interrupt)
	if _ = load.Wait(); load.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("gyre ended with %v", load.ProcessState)
	}
}

func TestSIGTERMEndsADriveOverMCP(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	submitSleeper(h)
	ready, server := h.serve()
	post, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, ready.URL+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": {"name": "graph_loops", "arguments": {"action": "drive", "loop_id": "loop:develop:nap"},
		"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}}}`))
	post.Header = http.Header{
		"Authorization": {"Bearer " + testToken}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"graph_loops"},
	}
	go func() {
		if response, err := http.DefaultClient.Do(post); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}()
	interruptSleeper(h, server, syscall.SIGTERM, exitOK)
}

func TestSIGTERMEndsTheTickAndTheServer(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	submitSleeper(h)
	h.env = append(h.env, "KG_LOOP=true")
	_, server := h.serve()
	interruptSleeper(h, server, syscall.SIGTERM, exitOK)
}
