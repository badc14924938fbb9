package record

import (
	"cmp"
	"context"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// ErrNotFound is returned by Load when the system graph says nothing of the node.
var ErrNotFound = fault.New(fault.NotFound, "record_not_found", "no such record")

// Load reads a record, and those nested in it, from the system graph's asserted triples.
// Each node is read from one commit, but two nodes may be from different ones.
func Load[T any](ctx context.Context, g Graph, id ontology.Term) (T, error) {
	var record T
	r := reader{graph: g, nodes: map[ontology.Term]properties{}}
	known, err := r.node(ctx, id)
	if err != nil {
		return record, err
	}
	if len(known) == 0 {
		return record, ErrNotFound
	}
	return record, r.decode(ctx, reflect.ValueOf(&record).Elem(), id)
}

// Find loads the record named in the first column of each row, in the query's order.
func Find[T any](ctx context.Context, g Graph, q Query) ([]T, error) {
	ids, err := Select[ontology.Term](ctx, g, q)
	if err != nil {
		return nil, err
	}
	return LoadAll[T](ctx, g, ids)
}

// LoadAll loads a record for each id. One that the system graph says nothing of has only its id.
func LoadAll[T any](ctx context.Context, g Graph, ids []ontology.Term) ([]T, error) {
	r := reader{graph: g, nodes: map[ontology.Term]properties{}}
	records := make([]T, 0, len(ids))
	for batch := range slices.Chunk(ids, batchSize) {
		clear(r.nodes)
		if err := r.prefetch(ctx, reflect.TypeFor[T](), batch); err != nil {
			return nil, err
		}
		for _, id := range batch {
			var record T
			if err := r.decode(ctx, reflect.ValueOf(&record).Elem(), id); err != nil {
				return nil, err
			}
			records = append(records, record)
		}
	}
	return records, nil
}

const (
	// batchSize bounds the records whose triples are held at once.
	batchSize = 256
	// minBatch nodes are worth a query of their own text, which is not cached.
	minBatch = 16
)

// plainIRI matches the ids that can stand in a query's text as they are. Any other is read by itself.
var plainIRI = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<[a-z]+:[\w:/#-]+>$`) })

// prefetch reads records of one type, and those nested in them, with a query for each level and not for each node.
func (r *reader) prefetch(ctx context.Context, t reflect.Type, ids []ontology.Term) error {
	var values strings.Builder
	var fresh []ontology.Term
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if _, known := r.nodes[id]; !known && plainIRI().MatchString(string(id)) {
			fresh = append(fresh, id)
			values.WriteString(string(id))
		}
	}
	if len(fresh) < minBatch {
		return nil
	}
	answer, err := run(ctx, r.graph, System(`SELECT ?node ?p ?o { VALUES ?node { `+values.String()+` } ?node ?p ?o }`, nil))
	if err != nil {
		return err
	}
	for _, row := range answer.Rows {
		if r.nodes[row[0]] == nil {
			r.nodes[row[0]] = properties{}
		}
		r.nodes[row[0]][row[1]] = append(r.nodes[row[0]][row[1]], row[2])
	}
	for _, f := range schemaOf(recordType(t)).fields {
		if f.nested == nil || f.inverse {
			continue
		}
		var children []ontology.Term
		for _, id := range fresh {
			children = append(children, r.nodes[id][f.predicate]...)
		}
		if err := r.prefetch(ctx, f.nested, children); err != nil {
			return err
		}
	}
	return nil
}

// properties are a node's objects by predicate.
type properties map[ontology.Term][]ontology.Term

type reader struct {
	graph Graph
	nodes map[ontology.Term]properties // shared records are read once
}

func (r *reader) node(ctx context.Context, id ontology.Term) (properties, error) {
	if known, ok := r.nodes[id]; ok {
		return known, nil
	}
	answer, err := run(ctx, r.graph, System(`SELECT ?p ?o { ?node ?p ?o }`, Bindings{"node": id}))
	if err != nil {
		return nil, err
	}
	known := make(properties, len(answer.Rows))
	for _, row := range answer.Rows {
		known[row[0]] = append(known[row[0]], row[1])
	}
	r.nodes[id] = known
	return known, nil
}

func (r *reader) decode(ctx context.Context, v reflect.Value, id ontology.Term) error {
	known, err := r.node(ctx, id)
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	s := schemaOf(v.Type())
	if s.id != nil {
		if err := setTerm(v.FieldByIndex(s.id), id); err != nil {
			return err
		}
	}
	for _, f := range s.fields {
		objects := known[f.predicate]
		if f.inverse || len(objects) == 0 {
			continue
		}
		if err := r.decodeField(ctx, v.FieldByIndex(f.index), f, objects); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) decodeField(ctx context.Context, v reflect.Value, f field, objects []ontology.Term) error {
	set := func(v reflect.Value, object ontology.Term) error {
		if f.nested != nil {
			return r.decode(ctx, v, object)
		}
		return unreadable(setTerm(v, object), f.name, object)
	}
	slices.Sort(objects)
	if v.Kind() != reflect.Slice {
		return set(v, objects[0])
	}
	if f.nested != nil && !f.shared {
		if err := r.sortByPosition(ctx, objects); err != nil {
			return err
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(objects), len(objects)))
	for i, object := range objects {
		if err := set(v.Index(i), object); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) sortByPosition(ctx context.Context, ids []ontology.Term) error {
	places := make(map[ontology.Term]int, len(ids))
	for _, id := range ids {
		known, err := r.node(ctx, id)
		if err != nil {
			return err
		}
		for _, place := range known[position] {
			if places[id], err = strconv.Atoi(place.Value()); err != nil {
				return unreadable(err, "position", place)
			}
		}
	}
	slices.SortStableFunc(ids, func(a, b ontology.Term) int { return cmp.Compare(places[a], places[b]) })
	return nil
}

func unreadable(err error, name string, value ontology.Term) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failure, "record_unreadable", "the value %s of %s cannot be read: %w", value, name, err)
}
