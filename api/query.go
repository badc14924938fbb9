package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

// The size of a page of rows. A page ends early once its terms reach pageBytes.
const (
	defaultRows = 1000
	maxRows     = 10_000
	pageBytes   = 1 << 20
)

// QueryRequest is a SPARQL query.
type QueryRequest struct {
	Query    string   `json:"query" help:"The text of a SPARQL 1.1 query. rdf:, rdfs:, owl:, xsd:, gyre:, loop: and the prefixes of loaded files are declared."`
	Asserted bool     `json:"asserted,omitempty" help:"Query the dataset as loaded, not the closure."`
	Base     string   `json:"base,omitempty" help:"The IRI that relative IRIs are resolved against."`
	Timeout  Duration `json:"timeout,omitzero" help:"Give up after this long, such as 30s."`
	Plan     bool     `json:"plan,omitempty" help:"Also report the join order, with estimated and real rows."`
	Limit    *int     `json:"limit,omitempty" cli:"-" help:"The most rows to return (1000, and at most 10000)."`
	Offset   int      `json:"offset,omitempty" cli:"-" help:"How many rows to skip: the next_offset of the page before. Use ORDER BY for a stable order."`
}

// Whole returns the query that the request asks, with no paging.
func (r QueryRequest) Whole() reasoner.Query {
	return reasoner.Query{Text: r.Query, Asserted: r.Asserted, Base: r.Base, Timeout: time.Duration(r.Timeout), Plan: r.Plan}
}

// QueryResult is a page of an answer in the SPARQL 1.1 Query Results JSON
// Format. A graph is given as rows of subject, predicate and object.
type QueryResult struct {
	Head struct {
		Vars []string `json:"vars,omitzero"`
	} `json:"head"`
	Results *Rows `json:"results,omitempty"`
	Boolean *bool `json:"boolean,omitempty"`
	More
	reasoner.QueryInfo
}

// Rows maps each bound variable of each row to its value.
type Rows struct {
	Bindings []map[string]Value `json:"bindings"`
}

// Value is an RDF term in a query's results.
type Value struct {
	Type     string `json:"type" help:"uri, literal or bnode"`
	Value    string `json:"value"`
	Lang     string `json:"xml:lang,omitempty"`
	Datatype string `json:"datatype,omitempty"`
}

// RunQuery streams a whole answer, within the session's time limit.
func (s *Session) RunQuery(ctx context.Context, query reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	query.Timeout = s.limitTime(query.Timeout)
	return s.Engine.Graph.Query(ctx, query, sink)
}

// Query returns one page of an answer.
func (s *Session) Query(ctx context.Context, request QueryRequest) (QueryResult, error) {
	var text bytes.Buffer
	writer := results.NewWriter(&text, results.JSON)
	page := &pageSink{Sink: writer, first: request.Offset, size: defaultRows, finish: request.Plan}
	if request.Limit != nil {
		page.size = *request.Limit
	}
	if page.size < 1 || page.size > maxRows {
		return QueryResult{}, fault.New(fault.Input, "invalid_limit", "limit is %d", page.size).
			WithFix("give 1 to %d, and page with offset; /sparql and gyre query have no limit", maxRows)
	}
	if err := checkOffset(request.Offset); err != nil {
		return QueryResult{}, err
	}
	info, err := s.RunQuery(ctx, request.Whole(), page)
	if err != nil && !errors.Is(err, errPageFull) {
		return QueryResult{}, err
	}
	if err := writer.Close(); err != nil {
		return QueryResult{}, err
	}
	result := QueryResult{More: page.More, QueryInfo: info}
	return result, json.Unmarshal(text.Bytes(), &result)
}

var errPageFull = errors.New("the page is full")

// pageSink passes on one page of rows, and then stops the query unless it has to finish.
type pageSink struct {
	sparql.Sink
	More
	first, size int
	finish      bool
	seen, bytes int
}

func (p *pageSink) Head(head sparql.Head) error {
	if head.Form == sparql.FormAsk {
		p.first = 0 // skipping its one row would make it false
	}
	return p.Sink.Head(head)
}

func (p *pageSink) Row(row []ontology.Term) error {
	at := p.seen
	p.seen++
	switch {
	case at < p.first, p.NextOffset > 0:
		return nil
	case at-p.first == p.size, p.bytes > pageBytes:
		if p.NextOffset = at; p.finish {
			return nil
		}
		return errPageFull
	}
	for _, term := range row {
		p.bytes += len(term) + len(`"name":{"type":"literal","value":""},`)
	}
	return p.Sink.Row(row)
}
