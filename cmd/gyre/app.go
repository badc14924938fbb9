package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// app is one run of the command line.
type app struct {
	data   string           // --data
	json   bool             // --json
	stdin  func() io.Reader // begins to read, so call it only when asked to
	stdout *output
	// started is set once cobra has accepted the command line.
	started bool

	service  *api.Service // nil until a command needs it
	progress progress
}

func newApp(ctx context.Context) *app {
	return &app{stdin: sync.OnceValue(func() io.Reader { return interruptible(ctx, os.Stdin) }), stdout: &output{target: os.Stdout}}
}

func (a *app) dataDir() (string, error) {
	dir, err := a.data, error(nil)
	if dir == "" {
		dir, err = gyre.DefaultDir()
	}
	if info, _ := os.Stat(dir); info != nil && !info.IsDir() {
		return "", fault.New(fault.Input, "bad_data_dir", "the data directory %s is a file", dir).WithFix("give --data a directory; gyre load reads files")
	}
	return dir, err
}

func (a *app) open() (*api.Service, error) {
	if a.service != nil {
		return a.service, nil
	}
	dir, err := a.dataDir()
	if err != nil {
		return nil, err
	}
	if a.service, err = api.Open(dir, extensions()...); err != nil {
		return nil, err
	}
	a.service.Log = newLogger()
	return a.service, nil
}

// newLogger logs to standard error. The handler quotes control characters.
func newLogger() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }

// session opens the data directory for the person at the command line.
func (a *app) session() (*api.Session, error) {
	service, err := a.open()
	if err != nil {
		return nil, err
	}
	session := service.Session(api.CLI, api.Decides)
	session.Input, session.OnEvent = a.input(), a.progress.event
	return session, nil
}

func (a *app) input() api.Input {
	input := api.Input{Stdin: a.stdin}
	if isTerminal(os.Stderr) {
		input.Progress = a.progress.reading
	}
	return input
}

func (a *app) call(ctx context.Context, op *api.Operation, arguments api.Arguments) (any, error) {
	session, err := a.session()
	if err != nil {
		return nil, err
	}
	return session.Call(ctx, op, arguments)
}

// perform calls an operation and prints its result.
func (a *app) perform(ctx context.Context, op *api.Operation, arguments api.Arguments) error {
	result, err := a.call(ctx, op, arguments)
	if err != nil {
		return err
	}
	return a.print(ctx, result)
}

// print writes a result as JSON or for people, and returns errNo if it means no.
func (a *app) print(ctx context.Context, result any) error {
	a.progress.clear()
	var text []byte
	var err error
	if a.json {
		text, err = api.Marshal(result)
		text = append(text, '\n')
	} else {
		text, err = a.render(ctx, result)
	}
	if err == nil {
		_, err = a.stdout.Write(text)
	}
	if err == nil && meansNo(result) {
		return errNo
	}
	return err
}

// notef writes a line for people to standard error.
func (a *app) notef(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintln(os.Stderr, neutralise(fmt.Sprintf(format, args...)))
}

// finish sends the last of the output, which need not wait for the store to close.
func (a *app) finish() error {
	a.progress.clear()
	err := a.stdout.Close()
	if a.service != nil {
		err = errors.Join(err, a.service.Close())
	}
	return err
}
