package sparql

import "github.com/gyre-rdf/gyre/ontology"

// Form is the kind of answer that a query gives.
type Form string

// The forms of answer. CONSTRUCT and DESCRIBE both give a graph.
const (
	FormSelect Form = "select"
	FormAsk    Form = "ask"
	FormGraph  Form = "graph"
)

// Head describes the rows of an answer.
type Head struct {
	Form     Form
	Vars     []string          // of a SELECT, without the question mark
	Prefixes ontology.Prefixes // in force in the query, for readable output; read-only
}

// Sink receives an answer as it is computed: Head once, then each row. A row
// of a SELECT has a term per variable, zero where unbound. An ASK has one
// empty row if it is true and none if not. A graph has a row of subject,
// predicate and object per triple. An error from the sink stops the query.
type Sink interface {
	Head(Head) error
	// Row may keep the terms, but not the slice.
	Row([]ontology.Term) error
}

// Answer is a Sink that keeps the whole answer.
type Answer struct {
	Form Form
	Vars []string
	Rows [][]ontology.Term
}

// Head implements Sink.
func (a *Answer) Head(h Head) error {
	a.Form, a.Vars, a.Rows = h.Form, h.Vars, nil
	return nil
}

// Row implements Sink.
func (a *Answer) Row(row []ontology.Term) error {
	a.Rows = append(a.Rows, append([]ontology.Term(nil), row...))
	return nil
}

// Plan is one operator of an executed query, with its inputs in join order.
type Plan struct {
	Operator  string  `json:"operator"`
	Detail    string  `json:"detail,omitempty"`
	Estimated int     `json:"estimated_rows"`
	Rows      int     `json:"rows"`
	Inputs    []*Plan `json:"inputs,omitempty"`
}
