package record

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Query is a SPARQL query with its bindings and dataset.
type Query = reasoner.Query

// Bindings give a query's variables their values, so that data is never spliced into its text.
type Bindings = map[string]ontology.Term

// System returns a query whose default graph is the system graph as asserted.
// Control state is read this way only: no loaded triple or axiom can forge it.
func System(text string, bindings Bindings) Query {
	return Query{Text: text, Bindings: bindings, Asserted: true, DefaultGraphs: []ontology.Term{ontology.SystemGraph}}
}

// Closure returns a query over every graph and all inferences. What it finds may
// propose topics, add hints and order the queue, and nothing more.
func Closure(text string, bindings Bindings) Query { return Query{Text: text, Bindings: bindings} }

// maxAttempts bounds the tries of a query whose answer breaks off, as when the process that holds the store dies.
const maxAttempts = 3

func run(ctx context.Context, g Graph, q Query) (answer sparql.Answer, err error) {
	for range maxAttempts {
		answer = sparql.Answer{}
		if _, err = g.Query(ctx, q, &answer); err == nil || fault.From(err).Class != fault.Retryable {
			break
		}
	}
	return answer, err
}

// Ask reports whether a query has an answer.
func Ask(ctx context.Context, g Graph, q Query) (bool, error) {
	answer, err := run(ctx, g, q)
	return len(answer.Rows) > 0, err
}

// Select decodes a query's rows. If T is a plain struct, each variable fills the
// field of its name, whatever the case; any other T takes the first column.
// An unbound variable leaves a zero value.
func Select[T any](ctx context.Context, g Graph, q Query) ([]T, error) {
	answer, err := run(ctx, g, q)
	if err != nil {
		return nil, err
	}
	t := reflect.TypeFor[T]()
	var columns [][]int
	if recordType(t) == t {
		fields := reflect.VisibleFields(t)
		for _, name := range answer.Vars {
			i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return strings.EqualFold(f.Name, name) })
			if i < 0 {
				panic(fmt.Sprintf("record: %s has no field for ?%s", t, name))
			}
			columns = append(columns, fields[i].Index)
		}
	}
	rows := make([]T, len(answer.Rows))
	for i, row := range answer.Rows {
		for column, term := range row[:max(1, len(columns))] {
			if term == "" {
				continue
			}
			target := reflect.ValueOf(&rows[i]).Elem()
			if columns != nil {
				target = target.FieldByIndex(columns[column])
			}
			if err := setTerm(target, term); err != nil {
				return nil, unreadable(err, "?"+answer.Vars[column], term)
			}
		}
	}
	return rows, nil
}
