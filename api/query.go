package api

import (
	"context"
	"time"

	"github.com/gyre-rdf/gyre/api/internal/paging"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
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
	Offset   int      `json:"offset,omitempty" cli:"-" help:"How many rows to skip."`
	Cursor   string   `json:"cursor,omitempty" cli:"-" help:"The next_cursor of the page before, with the same query. The pages then make one answer, whatever is written meanwhile."`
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
	NextCursor string `json:"next_cursor,omitempty" help:"Present when there is more: ask again with this cursor."`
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

func valueOf(term ontology.Term) Value {
	switch {
	case term.IsIRI():
		return Value{Type: "uri", Value: term.Value()}
	case term.IsBlank():
		return Value{Type: "bnode", Value: term.Value()}
	}
	value := Value{Type: "literal", Value: term.Value(), Lang: term.Lang()}
	if datatype := term.Datatype(); value.Lang == "" && datatype != ontology.XSDString {
		value.Datatype = datatype.Value()
	}
	return value
}

// RunQuery streams a whole answer, within the session's time limit.
func (s *Session) RunQuery(ctx context.Context, query reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	query.Timeout = s.limitTime(query.Timeout)
	return s.Engine.Graph.Query(ctx, query, sink)
}

// Query returns one page of an answer.
func (s *Session) Query(ctx context.Context, request QueryRequest) (QueryResult, error) {
	size := defaultRows
	if request.Limit != nil {
		size = *request.Limit
	}
	if size < 1 || size > maxRows {
		return QueryResult{}, fault.New(fault.Input, "invalid_limit", "limit is %d", size).
			WithFix("give 1 to %d, and page with cursor; /sparql and gyre query have no limit", maxRows)
	}
	if err := checkOffset(request.Offset); err != nil {
		return QueryResult{}, err
	}
	page, err := s.pager.Page(ctx, s.RunQuery, paging.Request{
		Query: request.Whole(), Offset: request.Offset, Cursor: request.Cursor, MaxRows: size, MaxBytes: pageBytes,
	})
	if err != nil {
		return QueryResult{}, err
	}
	result := QueryResult{More: More{page.NextOffset}, NextCursor: page.NextCursor, QueryInfo: page.Info}
	switch page.Form {
	case sparql.FormAsk:
		result.Boolean = new(len(page.Rows) > 0)
		return result, nil
	case sparql.FormGraph:
		result.Head.Vars = []string{"subject", "predicate", "object"}
	default:
		result.Head.Vars = append([]string{}, page.Vars...)
	}
	result.Results = bind(result.Head.Vars, page.Rows)
	return result, nil
}

func bind(vars []string, rows [][]ontology.Term) *Rows {
	bindings := make([]map[string]Value, len(rows))
	for i, row := range rows {
		bindings[i] = make(map[string]Value, len(row))
		for column, term := range row {
			if term != "" {
				bindings[i][vars[column]] = valueOf(term)
			}
		}
	}
	return &Rows{bindings}
}
