// Package metrics gives Prometheus the state of a data directory. The figures
// are read from the graph at each scrape, so they cover the loops of every
// process and survive a restart.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gyre-rdf/gyre"
)

const (
	scrapeTimeout = 10 * time.Second
	// concurrentScrapes keeps a pile of scrapers from starving the loops.
	concurrentScrapes = 4
)

// Handler serves the metrics of an engine, and those of this process.
func Handler(engine *gyre.Engine) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{engine}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: concurrentScrapes})
}

type collector struct{ engine *gyre.Engine }

// Describe sends nothing, which makes the collector one whose series may come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect fails the scrape if the graph cannot be read, so that "up" tells the truth.
func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	s := scrape{c.engine, out}
	for _, read := range []func(context.Context) error{s.budgets, s.margins, s.history, s.durations, s.scores, s.graph} {
		if err := read(ctx); err != nil {
			out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
			return
		}
	}
}

// scrape is one reading of the engine.
type scrape struct {
	engine *gyre.Engine
	out    chan<- prometheus.Metric
}

// family describes the series of one name.
func family(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("gyre_"+name, help, labels, nil)
}

func (s scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (s scrape) counter(desc *prometheus.Desc, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (s scrape) graph(ctx context.Context) error {
	stats, err := s.engine.Graph.Stats(ctx)
	if err != nil {
		return err
	}
	triples := family("graph_triples", "Triples in the closure.", "origin")
	s.gauge(triples, float64(stats.Asserted), "asserted")
	s.gauge(triples, float64(stats.Inferred), "inferred")
	s.gauge(family("graph_violations", "Inconsistencies in the graph."), float64(stats.Violations))
	s.gauge(family("graph_stale", "1 if reasoning passed a limit, so that inferences may be missing."), flag(stats.Stale != ""))
	s.counter(family("graph_commits_total", "Commits to the graph."), float64(stats.Commits))

	activity := stats.Activity
	s.counter(family("reasoner_seconds_total", "Time spent reasoning."), activity.ReasonSeconds)
	s.counter(family("queries_total", "SPARQL queries run."), float64(activity.Queries))
	s.counter(family("query_seconds_total", "Time spent in SPARQL queries."), activity.QuerySeconds)
	s.counter(family("cache_hits_total", "Reads that the store's caches answered."), float64(activity.CacheHits))
	s.counter(family("cache_misses_total", "Reads that the store's caches did not answer."), float64(activity.CacheMisses))
	s.gauge(family("pebble_disk_bytes", "The size of the store on disk."), float64(stats.DiskBytes))
	s.gauge(family("pebble_memtable_bytes", "The size of Pebble's memtables."), float64(activity.MemtableBytes))
	s.gauge(family("pebble_read_amplification", "The sorted runs that a read may consult."), float64(activity.ReadAmp))
	s.counter(family("pebble_flushes_total", "Flushes of Pebble's memtables."), float64(activity.Flushes))
	s.counter(family("pebble_compactions_total", "Pebble's compactions."), float64(activity.Compactions))
	return nil
}
