package record

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

// encoded holds a record's triples: its own, and those of the shared records that it links to.
type encoded struct{ own, shared []ontology.Triple }

func encode(record any) encoded {
	var e encoded
	if v := reflect.Indirect(reflect.ValueOf(record)); v.IsValid() {
		e.node(v, "", &e.own)
	}
	return e
}

// node appends the triples of the record v to out, and returns its id.
func (e *encoded) node(v reflect.Value, fallback ontology.Term, out *[]ontology.Triple) ontology.Term {
	s := schemaOf(v.Type())
	id := s.identify(v)
	if id == "" {
		id = fallback
	}
	if id == "" {
		panic(fmt.Sprintf("record: a %s has no id", v.Type()))
	}
	for _, class := range s.classes {
		*out = append(*out, ontology.Triple{S: id, P: ontology.RDFType, O: class})
	}
	for _, f := range s.fields {
		value := v.FieldByIndex(f.index)
		switch {
		case value.Kind() == reflect.Slice:
			for i := range value.Len() {
				e.link(id, f, value.Index(i), i+1, out)
			}
		case !isZero(value) || f.keep && value.Kind() != reflect.Pointer:
			e.link(id, f, value, 0, out)
		}
	}
	return id
}

// link appends the triples of one value of a field. Its place in a slice counts from 1.
func (e *encoded) link(id ontology.Term, f field, value reflect.Value, place int, out *[]ontology.Triple) {
	var object ontology.Term
	switch value = reflect.Indirect(value); {
	case f.nested == nil:
		object = termOf(value)
	case f.shared:
		object = e.node(value, "", &e.shared)
	case place == 0:
		object = e.node(value, ontology.IRI(id.Value()+"/"+f.name), out)
	default:
		object = e.node(value, Child(id, f.name, place), out)
		*out = append(*out, ontology.Triple{S: object, P: position, O: ontology.Integer(int64(place))})
	}
	if f.inverse {
		id, object = object, id
	}
	*out = append(*out, ontology.Triple{S: id, P: f.predicate, O: object})
}

func isZero(v reflect.Value) bool {
	if v.Kind() == reflect.Struct {
		if zeroer, ok := v.Interface().(interface{ IsZero() bool }); ok {
			return zeroer.IsZero()
		}
	}
	return v.IsZero()
}

// Triples returns the triples of a record, or of a pointer to one.
func Triples(record any) []ontology.Triple {
	e := encode(record)
	return append(e.own, e.shared...)
}

// Change is one atomic write to the system graph. The zero Change is empty and ready.
// In Require, Forbid and Delete, a zero term matches any.
type Change struct {
	Require, Forbid []ontology.Triple
	Delete, Insert  []ontology.Triple
}

// Add inserts a record.
func (c *Change) Add(record any) { c.Insert = append(c.Insert, Triples(record)...) }

// Remove deletes a record, with the nested records that are not shared.
func (c *Change) Remove(record any) { c.Delete = append(c.Delete, encode(record).own...) }

// Update writes what differs between two versions of a record. Either may be a nil pointer.
func (c *Change) Update(before, after any) {
	old, now := encode(before), encode(after)
	c.Delete = append(c.Delete, without(old.own, now.own)...)
	c.Insert = append(c.Insert, without(now.own, old.own)...)
	c.Insert = append(c.Insert, without(now.shared, old.shared)...)
}

func without(triples, unwanted []ontology.Triple) []ontology.Triple {
	drop := make(map[ontology.Triple]bool, len(unwanted))
	for _, t := range unwanted {
		drop[t] = true
	}
	return slices.DeleteFunc(slices.Clone(triples), func(t ontology.Triple) bool { return drop[t] })
}

// Link inserts one triple. The predicate is named as in a tag.
func (c *Change) Link(subject ontology.Term, predicate string, object ontology.Term) {
	c.Insert = append(c.Insert, ontology.Triple{S: subject, P: resolve(predicate), O: object})
}

// Merge adds other to c. All deletions still come before all insertions.
func (c *Change) Merge(other Change) {
	c.Require = append(c.Require, other.Require...)
	c.Forbid = append(c.Forbid, other.Forbid...)
	c.Delete = append(c.Delete, other.Delete...)
	c.Insert = append(c.Insert, other.Insert...)
}

// Empty reports whether the change writes nothing.
func (c Change) Empty() bool { return len(c.Delete) == 0 && len(c.Insert) == 0 }

// System returns the change as a commit of the scheduler's, under a new commit id.
func (c Change) System() reasoner.Change {
	inSystem := func(triples []ontology.Triple) []ontology.Quad {
		quads := make([]ontology.Quad, len(triples))
		for i, t := range triples {
			quads[i] = t.In(ontology.SystemGraph)
		}
		return quads
	}
	return reasoner.Change{
		CommitID: rand.Text(), System: true,
		Require: inSystem(c.Require), Forbid: inSystem(c.Forbid),
		Delete: inSystem(c.Delete), Insert: inSystem(c.Insert),
	}
}

// Commit applies a change, unless it is empty. It returns reasoner.ErrPrecondition if a precondition fails.
func Commit(ctx context.Context, g Graph, c Change) error {
	if c.Empty() {
		return nil
	}
	_, err := g.Apply(ctx, c.System())
	return err
}
