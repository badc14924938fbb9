package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

const (
	manyRows  = 100_000
	manyQuery = "SELECT * { ?s ?p ?o } LIMIT 100000"
)

// frontEnd is one way in: how it takes a request, and how it gives all the rows of manyQuery as JSON.
type frontEnd struct {
	send func(request) []byte
	many func() []byte
}

// BenchmarkInterfaces times the same operations through each way in, on ten universities.
func BenchmarkInterfaces(b *testing.B) {
	h := newHome(b)
	data := filepath.Join(h.dir, "universities.nq")
	if err := workload.University(10).WriteFile(data); err != nil {
		b.Fatal(err)
	}
	h.run("gyre", "load", data)
	for i := range 20 {
		h.run("gyre", "loop", "submit", fmt.Sprint("question ", i))
	}
	student, person, inserted := workload.Term("student", 1, 1, 1), workload.Term("Person"), 0
	for _, front := range []struct {
		name    string
		connect func(*home) frontEnd
	}{{"Go", goFrontEnd}, {"CLI", cliFrontEnd}, {"MCP", mcpFrontEnd}, {"REST", restFrontEnd}} {
		b.Run(front.name, func(b *testing.B) {
			way := front.connect(&home{b, h.dir, h.env})
			time := func(name, shows string, times int, ask func() []byte) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if text := ask(); bytes.Count(text, []byte(shows)) != times {
							b.Fatalf("want %s %d times in %.500s", shows, times, text)
						}
					}
				})
			}
			time("point", `"boolean":true`, 1, func() []byte {
				return way.send(request{"query", fmt.Sprintf(`{"query": "ASK { %s a %s }"}`, student, person)})
			})
			time("explain", `"entailed":true`, 1, func() []byte {
				return way.send(request{"explain", fmt.Sprintf(`{"subject": %q, "predicate": "a", "object": %q}`, student, person)})
			})
			time("update", `"added":1,`, 1, func() []byte {
				inserted++
				return way.send(request{"update", fmt.Sprintf(`{"update": "INSERT DATA { <urn:new:%d> a %s }"}`, inserted, workload.Term("Student"))})
			})
			time("list", `"loop_id"`, 20, func() []byte { return way.send(request{"loop list", `{}`}) })
			time("rows", `"p":{`, manyRows, way.many)
		})
	}
}

func goFrontEnd(h *home) frontEnd {
	check := func(err error) {
		if err != nil {
			h.t.Fatal(err)
		}
	}
	service, err := api.Open(filepath.Join(h.dir, "data"))
	check(err)
	h.t.Cleanup(func() { check(service.Close()) })
	session := service.Session(api.CLI, api.Runs)
	return frontEnd{
		send: func(r request) []byte {
			arguments, err := api.ParseArguments([]byte(r.arguments))
			check(err)
			result, err := session.Call(h.t.Context(), api.Find(r.operation), arguments)
			check(err)
			text, err := api.Marshal(result)
			check(err)
			return text
		},
		many: func() []byte {
			var text bytes.Buffer
			writer := results.NewWriter(&text, results.JSON)
			_, err := service.Engine.Graph.Query(h.t.Context(), reasoner.Query{Text: manyQuery}, writer)
			check(err)
			check(writer.Close())
			return text.Bytes()
		},
	}
}

func cliFrontEnd(h *home) frontEnd {
	send := viaCLI(h)
	return frontEnd{send, func() []byte { return send(request{"query", fmt.Sprintf(`{"query": %q}`, manyQuery)}) }}
}

func restFrontEnd(h *home) frontEnd {
	server, _ := h.serve()
	return frontEnd{h.sender(server), func() []byte { return h.post(server.URL+"/sparql", "application/sparql-query", []byte(manyQuery)) }}
}

func mcpFrontEnd(h *home) frontEnd {
	ask := startMCP(h)
	send := func(r request) []byte {
		_, content := ask.call(h.t, r)
		return content
	}
	return frontEnd{send, func() (pages []byte) {
		for cursor, more := []byte{}, true; more; {
			page := send(request{"query", fmt.Sprintf(`{"query": %q, "limit": 10000, "cursor": %q}`, manyQuery, cursor)})
			_, cursor, more = bytes.Cut(page, []byte(`"next_cursor":"`))
			cursor, _, _ = bytes.Cut(cursor, []byte(`"`))
			pages = append(pages, page...)
		}
		return pages
	}}
}
