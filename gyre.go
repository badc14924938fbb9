// Package gyre embeds the whole engine in a Go program: an RDF store with OWL 2
// RL reasoning and SPARQL, and a scheduler of agent loops that keeps its
// records there. Open is the way in.
//
// A program that wants only the graph can use package reasoner alone.
package gyre

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/reasoner/shared"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/gate"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/store/blob"
)

// GraphDir is the part of a data directory that holds the graph.
const GraphDir = "graph"

// Engine is an open data directory. Its parts are safe for concurrent use,
// and other processes may have the same directory open.
type Engine struct {
	// Dir is the data directory, and WorkDir the workspace of a loop that names none. Both are absolute.
	Dir, WorkDir string
	Config       Config

	Graph    reasoner.Graph
	Loops    *scheduler.Scheduler
	Research *research.Engine
	Reality  *reality.Engine
	Memory   *memory.Memory
	// Steps performs the loops' steps, and Blobs holds their transcripts and patches.
	Steps step.Executor
	Blobs *blob.Store
}

// Option changes how Open wires an engine.
type Option func(*wiring)

type wiring struct {
	config  *Config
	workDir string
	workers map[string]worker.Worker
	types   map[worker.Type]worker.Factory
	wrap    func(Config, *local.Executor) step.Executor
	hearers []func(scheduler.Event)
}

// WithConfig sets config.toml and the environment aside. Start from DefaultConfig or LoadConfig.
func WithConfig(config Config) Option { return func(w *wiring) { w.config = &config } }

// WithWorkDir gives the workspace of a loop that names none, in place of the current directory.
func WithWorkDir(dir string) Option { return func(w *wiring) { w.workDir = dir } }

// WithWorker adds the caller's own worker, which a loop can name as its maker, judge or planner.
func WithWorker(name string, own worker.Worker) Option {
	return func(w *wiring) { w.workers[name] = own }
}

// WithWorkerType makes a type of configured worker available. The openai and
// anthropic types are added this way, so that only programs that use them link their SDKs.
func WithWorkerType(name worker.Type, factory worker.Factory) Option {
	return func(w *wiring) { w.types[name] = factory }
}

// WithExecutor puts an executor of the caller's around the one that runs steps on this machine.
func WithExecutor(wrap func(Config, *local.Executor) step.Executor) Option {
	return func(w *wiring) { w.wrap = wrap }
}

// WithEvents has every event of the loops that this engine drives passed to a
// callback, beside any given before. The drive waits for it, and several drives may call it at once.
func WithEvents(callback func(scheduler.Event)) Option {
	return func(w *wiring) { w.hearers = append(w.hearers, callback) }
}

func (w wiring) onEvent(event scheduler.Event) {
	for _, hear := range w.hearers {
		hear(event)
	}
}

// Open opens a data directory. One that does not exist is created, private to the user, by the first write.
func Open(dir string, options ...Option) (*Engine, error) {
	w := wiring{workers: map[string]worker.Worker{}, types: map[worker.Type]worker.Factory{}}
	for _, option := range options {
		option(&w)
	}
	e, err := w.configure(dir)
	if err != nil {
		return nil, err
	}
	if e.Graph, err = shared.Open(filepath.Join(e.Dir, GraphDir), e.Config.Reasoner); err != nil {
		return nil, err
	}
	e.Blobs = blob.New(e.Dir)
	here := local.New(local.Options{Dir: e.Dir, Workers: e.Config.Workers, Custom: w.workers, Types: w.types, Gate: e.Config.Gate})
	if e.Steps = here; w.wrap != nil {
		e.Steps = w.wrap(e.Config, here)
	}
	e.Memory = memory.New(e.Graph, memory.Options{Dir: e.Dir, Existing: gate.Existing})
	e.Loops = scheduler.New(scheduler.Options{
		Graph: e.Graph, Dir: e.Dir, Config: e.Config.Config, Executor: e.Steps, Memory: e.Memory, WorkDir: e.WorkDir, OnEvent: w.onEvent,
	})
	e.Research = research.New(research.Options{Graph: e.Graph, Scheduler: e.Loops, Dir: e.Dir, Config: e.Config.Research})
	e.Reality = reality.New(e.Graph, e.Loops)
	return e, nil
}

func (w wiring) configure(dir string) (e *Engine, err error) {
	e = &Engine{}
	if e.Dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if e.WorkDir, err = filepath.Abs(w.workDir); err != nil {
		return nil, err
	}
	if w.config == nil {
		e.Config, err = LoadConfig(e.Dir)
		return e, err
	}
	e.Config = *w.config
	return e, e.Config.Validate()
}

// Close leaves the data directory. No call may be in flight.
func (e *Engine) Close() error {
	var err error
	if connected, ok := e.Steps.(io.Closer); ok {
		err = connected.Close()
	}
	return errors.Join(err, e.Graph.Close())
}
