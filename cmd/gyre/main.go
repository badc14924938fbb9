// Command gyre is an RDF reasoning engine with a loop scheduler for AI agents.
// Run gyre --help, or see docs/cli.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/gyre-rdf/gyre/api"
	_ "github.com/gyre-rdf/gyre/cmd/gyre/internal/gcpace"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// The exit codes.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitNo          = 3
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

// errNo ends a command that has printed its result, which means "no".
var errNo = errors.New("the answer is no")

func main() {
	// The first signal asks for an orderly end. A second has its default effect.
	ctx, restore := signal.NotifyContext(context.Background(), endingSignals()...)
	context.AfterFunc(ctx, restore)
	// A reader that goes away must not kill gyre before it has ended its workers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(ctx, os.Args[1:]))
}

// endingSignals leaves out a hangup that is being ignored, since catching it would undo nohup.
func endingSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func run(ctx context.Context, args []string) int {
	a := newApp(ctx)
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		a.json, err = asksForJSON(args), usageError(err, command.CommandPath())
	}
	interrupted := err != nil && ctx.Err() != nil
	if failed := a.finish(); failed != nil && (err == nil || errors.Is(err, errNo)) {
		err = failed
	}
	switch {
	case err == nil:
		return exitOK
	case interrupted:
		a.report(context.Canceled)
		return exitInterrupted
	case errors.Is(err, errNo):
		return exitNo
	case errors.Is(err, syscall.EPIPE) && a.stdout.used:
		return exitBrokenPipe
	}
	a.report(err)
	if class := api.Fault(err).Class; class == fault.Input || class == fault.NotFound || class == fault.Refused {
		return exitUsage
	}
	return exitFailure
}

// usageError classifies what cobra refuses before a command starts.
func usageError(err error, command string) error {
	message, near, _ := strings.Cut(err.Error(), "\n\nDid you mean this?")
	failure := fault.New(fault.Input, "usage", "%s", strings.TrimSpace(message))
	if near != "" {
		return failure.WithFix("did you mean %s?", strings.Join(strings.Fields(near), " or "))
	}
	return failure.WithFix("see %s --help", command)
}

// asksForJSON finds --json on a command line that cobra gave up on, perhaps before it came to that flag.
func asksForJSON(args []string) (asks bool) {
	for _, arg := range args {
		switch name, value, valued := strings.Cut(arg, "="); name {
		case "--":
			return asks
		case "--json":
			asks, _ = strconv.ParseBool(value)
			asks = asks || !valued
		}
	}
	return asks
}

// report writes an error for people, and under --json for programs too.
func (a *app) report(err error) {
	failure := api.Fault(err)
	if a.json && !a.stdout.used {
		if text, err := api.Marshal(api.Failure{Error: failure}); err == nil {
			fmt.Printf("%s\n", text)
		}
	}
	message := failure.Message
	if place := failure.Place.String(); place != "" {
		message = place + ": " + message
	}
	a.notef("gyre: %s [%s]", message, failure.Code)
	if failure.Excerpt != "" {
		a.notef("%s", failure.Excerpt)
	}
	if failure.Fix != "" {
		a.notef("  fix: %s", failure.Fix)
	}
}
