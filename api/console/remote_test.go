package console_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// reporter is an executor whose other machines are in a given state.
type reporter struct {
	step.Executor
	status atomic.Pointer[step.RemoteStatus]
}

func (r *reporter) Status(context.Context) step.RemoteStatus { return *r.status.Load() }

func TestTheConsoleShowsWhereStepsRun(t *testing.T) {
	machines := new(reporter)
	out := step.RemoteStep{LoopID: "loop:develop:far", Iteration: 2, Step: "gate", Attempt: 1}
	machines.status.Store(&step.RemoteStatus{Problem: "no worker is polling", Steps: []step.RemoteStep{out}})
	s := newSite(t, func(e *gyre.Engine) { machines.Executor, e.Steps = e.Steps, machines })
	b := newTab(t, s.link)
	b.do(chromedp.Navigate(s.link))
	b.visit("loops")
	b.see(".card", "no worker is polling", "loop:develop:far", "gate of iteration 2", "waiting for a worker")

	out.Worker = "7@builder"
	machines.status.Store(&step.RemoteStatus{Address: "127.0.0.1:7233", Workers: []string{out.Worker}, Steps: []step.RemoteStep{out}})
	b.see(".card", "1 worker polling 127.0.0.1:7233", "7@builder")

	// By now the page has settled, so only asking again can show this.
	machines.status.Store(&step.RemoteStatus{Problem: "the server is away"})
	b.see(".card", "the server is away")
}
