package main

import (
	"errors"
	"os"

	"github.com/gyre-rdf/gyre/bench/workload"
)

func newScaleTable() *table {
	return &table{
		caption: "gyre against itself, in whole commands. The large load is ten renumbered copies of lubm10.",
		head:    []string{"Measure", "Figure", "Against", "Ratio", "Target"},
	}
}

const pointQuery = "SELECT * { <http://www.Department3.University7.edu/FullProfessor1> ?p ?o }"

func (h *harness) measureScale(r workload.Reference, out *table) error {
	const times = 10
	larger := r
	larger.Name, larger.Copies = r.Name+"-large", times-1
	input, inputErr := h.input(r)
	largeInput, largeErr := h.input(larger)
	dir, empty, idle := h.path("store"), h.path("empty-store"), h.path("idle")
	defer os.Remove(largeInput)
	defer os.RemoveAll(dir)
	err := errors.Join(inputErr, largeErr, os.WriteFile(idle+".go", []byte("package main\n\nfunc main() {}\n"), 0o600))
	if err == nil {
		_, err = h.output("go", "build", "-o", idle, idle+".go")
	}

	// After a failure, these do nothing.
	load := func(dir string, command ...string) (found figures) {
		if err == nil {
			found, err = h.load(dir, command...)
		}
		return found
	}
	milliseconds := func(command ...string) float64 {
		var found figures
		if err == nil {
			found, err = h.best(func() (figures, error) { return h.launched(command...) })
		}
		return 1000 * found["seconds"]
	}
	small := load(dir, h.gyre, "--data", dir, "load", input)
	serial := load(dir, "env", "GOMAXPROCS=1", h.gyre, "--data", dir, "load", largeInput)
	large := load(dir, h.gyre, "--data", dir, "load", largeInput)
	load(empty, h.gyre, "--data", empty, "update", "CREATE GRAPH <urn:empty>")
	lookUp, emptyLookUp := milliseconds(h.gyre, "--data", dir, "query", pointQuery), milliseconds(h.gyre, "--data", empty, "query", pointQuery)
	version, nothing := milliseconds(h.gyre, "--version"), milliseconds(idle)
	if err != nil {
		return err
	}

	atMost := func(measure, unit string, value, against, limit float64) {
		out.add(measure, figure(value, unit), figure(against, unit), figure(value/against, "×"), ceiling(value/against, limit, "×"))
	}
	atMost("Large load, against ten small ones", " s", large["seconds"], times*small["seconds"], 1.5)
	atMost("Its peak memory, against ten times the small one's", " MB", large["peak"]/1e6, times*small["peak"]/1e6, 1.5)
	speedUp := serial["seconds"] / large["seconds"]
	out.add("Large load with GOMAXPROCS=1, against every core", figure(serial["seconds"], " s"), figure(large["seconds"], " s"), figure(speedUp, "×"), verdict(speedUp, 1.5))
	atMost("Point look-up in the large store, against an empty one", " ms", lookUp, emptyLookUp, 2)
	atMost("`gyre --version`, against a Go program that does nothing", " ms", version, nothing, 20)
	return nil
}
