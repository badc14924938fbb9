package bench

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
)

// eachWorkload runs a benchmark on the generated workloads, and on the reference ones if they are there.
func eachWorkload(b *testing.B, run func(*testing.B, workload.Workload)) {
	all := workload.Generated()
	if folder := workload.FromEnvironment(); folder != "" {
		for _, r := range workload.References {
			all = append(all, folder.Workload(r))
		}
	}
	for _, w := range all {
		b.Run(w.Name, func(b *testing.B) { run(b, w) })
	}
}

// untimed prepares an iteration, and collects the garbage of doing so.
func untimed(b *testing.B, prepare func()) {
	b.StopTimer()
	prepare()
	runtime.GC()
	b.StartTimer()
}

func reportPerTriple(b *testing.B, triples int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(triples), "ns/triple")
}

func parseFile(b *testing.B, path string) *ontology.Batch {
	var batch ontology.Batch
	check(b, syntax.ReadFile(b.Context(), &batch, path, syntax.Options{}))
	return &batch
}

func written(b *testing.B, w workload.Workload, name string) string {
	path := filepath.Join(b.TempDir(), name)
	check(b, w.WriteFile(path))
	return path
}

func timeParsing(b *testing.B, path string) {
	info, err := os.Stat(path)
	check(b, err)
	b.SetBytes(info.Size())
	triples := 0
	for b.Loop() {
		triples = parseFile(b, path).Len()
	}
	reportPerTriple(b, triples)
}

func BenchmarkParse(b *testing.B) {
	for _, extension := range []string{"nq", "trig"} {
		b.Run(extension, func(b *testing.B) {
			eachWorkload(b, func(b *testing.B, w workload.Workload) { timeParsing(b, written(b, w, "data."+extension)) })
		})
	}
	// gyre writes neither of these, so they describe the same people in their own ways.
	const people = 50_000
	for extension, parts := range map[string][4]string{
		"rdf": {xml.Header + `<rdf:RDF xmlns:rdf="` + ontology.RDF + `" xmlns="` + workload.Namespace + `">`,
			`<Person rdf:about="urn:person:%[1]d"><name>Person %[1]d</name><knows rdf:resource="urn:person:%[2]d"/></Person>`, "\n", "</rdf:RDF>"},
		"jsonld": {`{"@context": {"@vocab": "` + workload.Namespace + `"}, "@graph": [`,
			`{"@id": "urn:person:%[1]d", "@type": "Person", "name": "Person %[1]d", "knows": {"@id": "urn:person:%[2]d"}}`, ",\n", "]}"},
	} {
		b.Run(extension, func(b *testing.B) {
			records := make([]string, people)
			for i := range records {
				records[i] = fmt.Sprintf(parts[1], i, i*31%people)
			}
			path := filepath.Join(b.TempDir(), "people."+extension)
			check(b, os.WriteFile(path, []byte(parts[0]+strings.Join(records, parts[2])+parts[3]), 0o600))
			timeParsing(b, path)
		})
	}
}

// BenchmarkReason times all that follows parsing, without a store.
func BenchmarkReason(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload.Workload) {
		var batch *ontology.Batch
		triples := 0
		for b.Loop() {
			untimed(b, func() { batch = batchOf(b, w) })
			closure, err := reasoner.Reason(b.Context(), batch, reasoner.Options{})
			check(b, err)
			triples = closure.Asserted + closure.Inferred
		}
		reportPerTriple(b, triples)
	})
}

// BenchmarkLoad times a file's whole way into a new store: parsing, reasoning, syncing and closing.
func BenchmarkLoad(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload.Workload) {
		path, dir, triples := written(b, w, "data.nq"), filepath.Join(b.TempDir(), "store"), 0
		for b.Loop() {
			untimed(b, func() { check(b, os.RemoveAll(dir)) })
			batch := parseFile(b, path)
			triples = batch.Len()
			check(b, workload.Load(b.Context(), dir, batch))
		}
		reportPerTriple(b, triples)
	})
}

func BenchmarkExport(b *testing.B) {
	for scope, notation := range map[reasoner.Scope]syntax.Notation{reasoner.ScopeClosure: syntax.NTriples, reasoner.ScopeAsserted: syntax.TriG} {
		b.Run(string(scope), func(b *testing.B) {
			eachWorkload(b, func(b *testing.B, w workload.Workload) {
				graph, triples := stored(b, w), 0
				for b.Loop() {
					out, err := syntax.NewWriter(io.Discard, notation, ontology.Prefixes{"": workload.Namespace})
					check(b, err)
					triples = 0
					check(b, graph.Export(b.Context(), scope, func(q ontology.Quad) error {
						triples++
						return out.Write(q)
					}))
					check(b, out.Close())
				}
				reportPerTriple(b, triples)
			})
		})
	}
}
