package api

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// Kind is a JSON Schema type name, or "" for a value that may have several types.
type Kind string

// The kinds of field.
const (
	String  Kind = "string"
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Number  Kind = "number"
	List    Kind = "array"
	Object  Kind = "object"
)

// Field is one member of a struct's JSON.
type Field struct {
	Name string
	Help string
	// Required is set on a field without omitempty or omitzero.
	Required bool
	// ServerOnly is set by the tag cli:"-" on a field that makes no sense as a flag.
	ServerOnly bool
	Type       reflect.Type
}

// Fields lists the JSON members of a struct type, in order, with those of embedded structs.
func Fields(t reflect.Type) []Field {
	var fields []Field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && deref(f.Type).Kind() == reflect.Struct:
			fields = append(fields, Fields(deref(f.Type))...)
		case f.IsExported() && name != "-":
			if name == "" {
				name = f.Name
			}
			fields = append(fields, Field{
				Name: name, Help: f.Tag.Get("help"), Type: f.Type,
				Required: !strings.Contains(options, "omit"), ServerOnly: f.Tag.Get("cli") == "-",
			})
		}
	}
	return fields
}

// Kind returns the kind of JSON that the field takes.
func (f Field) Kind() Kind { return kindOf(deref(f.Type)) }

func deref(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// hasOwnJSON reports whether a type's Go structure says nothing about its JSON.
func hasOwnJSON(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[json.Unmarshaler]())
}

func kindOf(t reflect.Type) Kind {
	if hasOwnJSON(t) {
		// Its zero value shows whether it is written as a number or as text.
		switch zero, err := json.Marshal(reflect.New(t).Interface()); {
		case err == nil && zero[0] == '0':
			return Number
		case err == nil && zero[0] == '"':
			return String
		}
		return ""
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return String
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return String
	case t.Kind() == reflect.Bool:
		return Boolean
	case zero.CanInt(), zero.CanUint():
		return Integer
	case zero.CanFloat():
		return Number
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return List
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return Object
	}
	return ""
}

// Phrase names the kind in a sentence.
func (k Kind) Phrase() string {
	switch k {
	case String:
		return "text"
	case Boolean:
		return "true or false"
	case Integer:
		return "a whole number"
	case Number:
		return "a number"
	case List:
		return "a list of strings"
	}
	return "an object"
}
