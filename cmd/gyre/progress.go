package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

const (
	// quietStart keeps a bar from flashing up for a file that is read at once.
	quietStart  = 200 * time.Millisecond
	redrawEvery = 80 * time.Millisecond
	eventWidth  = 200
)

// progress reports on standard error while a command works.
type progress struct {
	silent bool // about events

	mu    sync.Mutex
	began time.Time
	file  string
	bar   *progressbar.ProgressBar // nil while none is shown
}

// reading draws a bar for the file being read. Call it only for a terminal.
func (p *progress) reading(name string, read, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.began.IsZero() {
		p.began = time.Now()
	}
	if time.Since(p.began) < quietStart {
		return
	}
	if name != p.file {
		if total == 0 {
			total = -1 // a spinner
		}
		p.file = name
		p.showLocked(total, filepath.Base(name), progressbar.OptionShowBytes(true))
	}
	if total > 0 && read >= total {
		p.showLocked(-1, "reasoning")
	} else if p.bar != nil {
		_ = p.bar.Set64(read) // a bar that cannot be drawn is no reason to stop
	}
}

// event keeps a line for each finished step but the bookkeeping; on a terminal the step in flight has a spinner.
func (p *progress) event(event scheduler.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := event.LoopID.Slug() + " " + api.Describe(event)
	switch {
	case p.silent:
	case event.Type == scheduler.EventStepFinished && event.Message == "" && (event.Stage == loop.StageLearn || event.Stage == loop.StageCheckpoint):
	case event.Type != scheduler.EventStepStarted:
		p.clearLocked()
		fmt.Fprintln(os.Stderr, neutralise(clip(line, eventWidth)))
	case isTerminal(os.Stderr):
		p.showLocked(-1, api.Describe(event))
	}
}

func (p *progress) showLocked(total int64, label string, options ...progressbar.Option) {
	const labelWidth = 60
	p.clearLocked()
	p.bar = progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(neutralise(clip(label, labelWidth))),
		progressbar.OptionThrottle(redrawEvery), progressbar.OptionSetSpinnerChangeInterval(redrawEvery),
		progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
	)...)
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clearLocked()
}

func (p *progress) clearLocked() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
