package research

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/corpus"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/papers"
)

// Options are what an Engine is made of.
type Options struct {
	Graph     reasoner.Graph
	Scheduler *scheduler.Scheduler
	// Dir is the data directory. The engine keeps only caches there.
	Dir    string
	Config Config
}

// Engine runs the research cycle. It is safe for concurrent use, also by several processes on one graph.
type Engine struct {
	graph    reasoner.Graph
	loops    *scheduler.Scheduler
	config   Config
	corpus   *corpus.Corpus
	services []*papers.Service
}

// New returns an engine, and makes it the scheduler's driver of research loops
// and its advisor, so call it before the scheduler is used. It touches neither graph nor disk.
func New(options Options) *Engine {
	e := &Engine{graph: options.Graph, loops: options.Scheduler, config: options.Config}
	defaults := DefaultConfig()
	e.config.MaxTopics = cmp.Or(e.config.MaxTopics, defaults.MaxTopics)
	e.config.MaxDepth = cmp.Or(e.config.MaxDepth, defaults.MaxDepth)
	e.config.Papers.PerQuery = cmp.Or(e.config.Papers.PerQuery, defaults.Papers.PerQuery)
	e.corpus = corpus.New(e.graph, options.Dir, e.loops.Install)

	settings, cache := e.config.Papers, filepath.Join(e.corpus.CacheDir(), "papers")
	if settings.ArxivURL != "" {
		e.services = append(e.services, papers.Arxiv(settings.ArxivURL, cache))
	}
	if settings.OpenAlexURL != "" {
		e.services = append(e.services, papers.OpenAlex(settings.OpenAlexURL, os.Getenv(settings.OpenAlexKeyEnv), cache))
	}
	e.loops.Register(loop.KindResearch, e.step)
	e.loops.Advise(e)
	return e
}
