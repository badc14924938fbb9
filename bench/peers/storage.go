package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/reasoner"
)

func newStorageTable() *table {
	return &table{
		caption: "Store and parsers. gyre's load is the whole command, with reasoning; Oxigraph's is its bulk load and flush, " +
			"without. gyre's parse includes interning; serd's passes the triples to nothing.",
		head: []string{"Measure", "gyre", "Peer", "Ratio", "Target"},
	}
}

func newQueryTable() *table {
	return &table{
		caption: "Milliseconds for a query on lubm10 in a warm process, every row serialised as TSV. gyre has the published text, and keeps its plan. " +
			"Oxigraph has the closure and the best join order, on disk or in memory, whichever is faster.",
		head: []string{"Query", "Rows", "gyre", "Oxigraph", "Ratio"},
	}
}

func addRatio(out *table, measure, unit string, ours float64, peer string, theirs, target float64) {
	out.add(measure, figure(ours, unit), peer+" "+figure(theirs, unit), figure(theirs/ours, "×"), verdict(theirs/ours, target))
}

// load runs a command that fills a new store in dir, and adds the store's "bytes" to its figures.
func (h *harness) load(dir string, command ...string) (figures, error) {
	found, err := h.best(func() (figures, error) {
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
		return h.launched(command...)
	})
	if err != nil {
		return nil, err
	}
	return found, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found["bytes"] += float64(info.Size())
		}
		return err
	})
}

func (h *harness) compareLoads(r workload.Reference, out *table) error {
	input, err := h.input(r)
	if err != nil {
		return err
	}
	dir := h.path("store")
	defer os.RemoveAll(dir)
	ours, err := h.load(dir, h.gyre, "--data", dir, "load", input)
	if err != nil {
		return err
	}
	var stats reasoner.Stats
	text, err := h.output(h.gyre, "--data", dir, "stats", "--json")
	if err := errors.Join(err, json.Unmarshal(text, &stats)); err != nil {
		return err
	}
	var theirs figures
	if h.peers[oxigraph] != "" {
		if theirs, err = h.load(dir, h.driver(oxigraph, "load", dir, input)...); err != nil {
			return err
		}
		counted, err := h.figures(h.driver(oxigraph, "count", dir)...)
		if err != nil {
			return err
		}
		h.agree(r.Name+", triples loaded", stats.Asserted, oxigraph, int(counted["triples"]))
	}
	addRatio(out, "Load "+r.Name, " s", ours["seconds"], "Oxigraph", theirs["seconds"], 5)
	addRatio(out, "Peak memory of that load", " MB", ours["peak"]/1e6, "Oxigraph", theirs["peak"]/1e6, 2)
	perTriple := ours["bytes"] / float64(stats.Asserted)
	out.add("Bytes on disk per asserted triple", figure(perTriple, ""), "Oxigraph "+figure(theirs["bytes"]/float64(stats.Asserted), ""),
		figure(theirs["bytes"]/ours["bytes"], "×"), ceiling(perTriple, 20, ""))
	return nil
}

func (h *harness) compareParsers(r workload.Reference, out *table) error {
	input, err := h.input(r)
	if err != nil {
		return err
	}
	compare := func(notation, path string, target float64) (asserted int, err error) {
		ours, err := h.reason(path, "parse_ms")
		var theirs figures
		if err == nil && h.peers[serd] != "" {
			theirs, err = h.bestOf(h.driver(serd, path)...)
		}
		if err == nil {
			addRatio(out, "Parse "+r.Name+" as "+notation, " s", ours["seconds"], "serd", theirs["seconds"], target)
		}
		return int(ours["asserted"]), err
	}
	fromLines, err := compare("N-Triples", input, 2)
	if err != nil || h.peers[serd] == "" {
		return err
	}
	turtle, err := h.output("serdi", "-o", "turtle", input)
	path := h.path(r.Name + ".ttl")
	if err := errors.Join(err, os.WriteFile(path, turtle, 0o600), settle(path)); err != nil {
		return err
	}
	fromTurtle, err := compare("Turtle", path, 1)
	h.agree(r.Name+", triples parsed", fromLines, "serdi's Turtle", fromTurtle)
	return err
}

func (h *harness) compareQueries(r workload.Reference, summary, out *table) error {
	queries, err := h.folder.Queries(r.Name)
	if err != nil {
		return err
	}
	theirs, err := h.queryOxigraph(r, queries)
	if err != nil {
		return err
	}
	graph, err := h.folder.Workload(r).Store(h.ctx, h.path("query-store"))
	if err != nil {
		return err
	}
	defer graph.Close()
	ourMean, theirMean, slower := 1.0, 1.0, 0
	for _, q := range queries {
		ours, rows := math.Inf(1), 0
		for range 7 { // as the driver does
			start := time.Now()
			if rows, err = workload.Answer(h.ctx, graph, q.Text); err != nil {
				return err
			}
			ours = min(ours, time.Since(start).Seconds())
		}
		h.agree(q.Name, rows, "answer-counts.tsv", q.Rows)
		peer := theirs[q.Name+" seconds"]
		if theirs != nil {
			h.agree(q.Name, rows, oxigraph, int(theirs[q.Name+" rows"]))
		}
		if peer > 0 && ours > peer {
			slower++
		}
		ourMean *= math.Pow(1000*ours, 1/float64(len(queries)))
		theirMean *= math.Pow(1000*peer, 1/float64(len(queries)))
		out.add(q.Name, fmt.Sprint(rows), figure(1000*ours, ""), figure(1000*peer, ""), figure(peer/ours, "×"))
	}
	addRatio(summary, "Queries, geometric mean", " ms", ourMean, "Oxigraph", theirMean, 3)
	if theirs != nil {
		summary.add("Queries slower than Oxigraph's", fmt.Sprint(slower), "", "", ceiling(float64(slower), 0, ""))
	}
	return nil
}

func (h *harness) queryOxigraph(r workload.Reference, queries []workload.Query) (figures, error) {
	if h.peers[oxigraph] == "" {
		return nil, nil
	}
	input, err := h.input(r)
	if err != nil {
		return nil, err
	}
	closure, err := h.writeClosure(input)
	if err != nil {
		return nil, err
	}
	dir := h.path("closure-store")
	defer os.Remove(closure)
	defer os.RemoveAll(dir)
	args := []string{"query", dir, closure}
	for _, q := range queries {
		args = append(args, h.folder.Path("queries-ordered", q.Name+".rq"))
	}
	return h.figures(h.driver(oxigraph, args...)...)
}
