package record

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
)

// position orders the members of a slice of records, from 1.
const position ontology.Term = "<" + ontology.Gyre + "position>"

// schema is what the tags of one struct type say.
type schema struct {
	id      []int // index of the @id field, if any
	classes []ontology.Term
	fields  []field
}

type field struct {
	index     []int
	name      string // as in the tag
	predicate ontology.Term
	nested    reflect.Type // the record type of the field or of its members; nil for literals

	inverse, keep, shared bool
}

var schemas sync.Map // reflect.Type to *schema

func schemaOf(t reflect.Type) *schema {
	if known, ok := schemas.Load(t); ok {
		return known.(*schema)
	}
	s := &schema{}
	for _, f := range reflect.VisibleFields(t) {
		tag, ok := f.Tag.Lookup("rdf")
		if !ok {
			continue
		}
		options := strings.Split(tag, ",")
		name, options := options[0], options[1:]
		if name == "@id" || name == "@type" {
			if name == "@id" {
				s.id = f.Index
			}
			for _, class := range options {
				s.classes = append(s.classes, resolve(class))
			}
			continue
		}
		name, inverse := strings.CutPrefix(name, "^")
		s.fields = append(s.fields, field{
			index: f.Index, name: name, predicate: resolve(name), nested: recordType(f.Type),
			inverse: inverse, keep: slices.Contains(options, "keep"), shared: slices.Contains(options, "shared"),
		})
	}
	schemas.Store(t, s)
	return s
}

func resolve(name string) ontology.Term {
	prefix, local, ok := strings.Cut(name, ":")
	if !ok {
		return Vocab(name)
	}
	if namespace, ok := ontology.StandardPrefixes()[prefix]; ok {
		return ontology.IRI(namespace + local)
	}
	return ontology.IRI(name)
}

// recordType returns the struct behind t's pointers and slices, unless that is a literal.
func recordType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() || reflect.PointerTo(t).Implements(reflect.TypeFor[Literal]()) {
		return nil
	}
	return t
}

// identify returns the id that the record v gives itself, or the zero Term.
func (s *schema) identify(v reflect.Value) ontology.Term {
	if s.id == nil {
		return ""
	}
	id := v.FieldByIndex(s.id)
	switch {
	case id.Kind() != reflect.String:
		panic(fmt.Sprintf("record: the @id of %s is not a string type", v.Type()))
	case id.Type() == reflect.TypeFor[ontology.Term]() || id.String() == "":
		return ontology.Term(id.String())
	}
	return ontology.IRI(id.String())
}

// Vocabulary returns every class and predicate that records of type T can write,
// so that a test can hold them against an ontology.
func Vocabulary[T any]() []ontology.Term {
	var terms []ontology.Term
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if t == nil || seen[t] {
			return
		}
		seen[t] = true
		s := schemaOf(t)
		terms = append(terms, s.classes...)
		for _, f := range s.fields {
			terms = append(terms, f.predicate)
			if f.nested != nil && !f.shared && t.FieldByIndex(f.index).Type.Kind() == reflect.Slice {
				terms = append(terms, position)
			}
			visit(f.nested)
		}
	}
	visit(reflect.TypeFor[T]())
	slices.Sort(terms)
	return slices.Compact(terms)
}
