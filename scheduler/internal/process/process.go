// Package process runs a program and sees to it that nothing it started outlives it.
//
// A tree's members are found in three ways: by descent, by process group, and by
// a mark in the environment, which stays with a daemon that has left both.
package process

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// drainTime is how long output may keep coming once the tree has been ended.
const drainTime = time.Second

// Command is a program to run.
type Command struct {
	Args   []string
	Dir    string
	Env    []string  // the whole environment
	Stdin  io.Reader // nil is empty
	Stdout io.Writer
	Stderr io.Writer // nil joins it to Stdout, in order
}

// Shell returns the arguments that run a command line.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }

// WithTimeout is context.WithTimeout, where 0 means no limit.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// Run runs the command in a session of its own, and ends its whole tree when it exits or ctx
// ends. The exit code is 128 plus the signal if one killed it. If ctx ended first, the error is ctx's.
func Run(ctx context.Context, c Command) (exitCode int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	t := tree{mark: newMark(identify(os.Getpid()))}
	entry, err := record(ctx, t.mark)
	if err != nil {
		return 0, err
	}
	defer entry.erase()

	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, append(slices.Clip(c.Env), t.mark), c.Stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = drainTime
	// With pipes of our own, Wait returns when the child exits, even if a daemon still holds them.
	stdout, err := newPipe(c.Stdout)
	if err != nil {
		return 0, err
	}
	defer stdout.drain()
	cmd.Stdout, cmd.Stderr = stdout.in, stdout.in
	if c.Stderr != nil {
		stderr, err := newPipe(c.Stderr)
		if err != nil {
			return 0, err
		}
		defer stderr.drain()
		cmd.Stderr = stderr.in
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	leader := identify(cmd.Process.Pid)
	entry.add(leader)
	t.members, t.group, t.since = []identity{leader}, leader.pid, leader.start

	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
		t.end()
	case <-ctx.Done():
		t.end()
		_ = cmd.Process.Kill() // in case the process table could not be read
		return 0, cmp.Or(ctx.Err(), <-exited)
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

type pipe struct {
	in, out *os.File
	copied  chan struct{}
}

func newPipe(to io.Writer) (*pipe, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{in: in, out: out, copied: make(chan struct{})}
	go func() {
		defer close(p.copied)
		if _, err := io.Copy(to, out); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = io.Copy(io.Discard, out) // a failed writer must not block the child
		}
	}()
	return p, nil
}

func (p *pipe) drain() {
	_ = p.in.Close()
	_ = p.out.SetReadDeadline(time.Now().Add(drainTime))
	<-p.copied
	_ = p.out.Close()
}
