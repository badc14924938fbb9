// Package agent holds the workers that run a coding agent's own command line: claude and codex.
package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

const (
	// exitGrace is how long an agent may take to exit once it has printed its result.
	exitGrace = 3 * time.Second
	maxEvent  = 16 << 20
)

// program returns the configured command, or else the agent's name, followed by arguments.
func program(config worker.Config, args ...string) []string {
	if len(config.Command) == 0 {
		return append([]string{string(config.Type)}, args...)
	}
	return slices.Concat(config.Command, args)
}

// stream runs an agent and passes each line that it prints to read, which says whether that
// was its final event. It is an error if none comes.
func stream(ctx context.Context, args []string, call worker.Call, read func(event []byte) (final bool)) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var hung *time.Timer
	events := lines.NewWriter(maxEvent, func(event []byte) {
		if read(event) && hung == nil {
			hung = time.AfterFunc(exitGrace, stop)
		}
	})
	stderr := &lines.Tail{Size: 1000}
	exitCode, err := process.Run(running, process.Command{
		Args: args, Dir: call.Dir, Env: call.Env, Stdin: strings.NewReader(call.Prompt),
		Stdout: io.MultiWriter(events, call.Transcript), Stderr: io.MultiWriter(stderr, call.Transcript),
	})
	_ = events.Close()
	switch {
	case hung != nil:
		hung.Stop()
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return worker.Errorf(worker.Other, "%s is not on PATH; install it, or set command in the worker's section", args[0])
	case err != nil:
		return err
	}
	return worker.Errorf(worker.Other, "%s exited with code %d before its result: %s", args[0], exitCode, cmp.Or(strings.TrimSpace(stderr.String()), "it gave no reason"))
}
