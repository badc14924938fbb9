package api

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology/fault"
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

// ParseArguments reads a JSON object. No text at all is an empty request.
func ParseArguments(text []byte) (Arguments, error) {
	arguments := Arguments{}
	if len(bytes.TrimSpace(text)) == 0 {
		return arguments, nil
	}
	if !utf8.Valid(text) {
		return nil, fault.New(fault.Input, "bad_request", "the request is not UTF-8")
	}
	if err := json.Unmarshal(text, &arguments); err != nil {
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fault.New(fault.Input, "bad_request", "the request is not a JSON object")
		}
		return nil, fault.New(fault.Input, "bad_request", "the request is not valid JSON: %w", err)
	}
	return arguments, nil
}

// Decode makes a request of arguments. Unlike encoding/json it matches names
// exactly, refuses unknown ones and names the field at fault. Null is absence.
func Decode[Request any](arguments Arguments) (Request, error) {
	var request Request
	fields := Fields(reflect.TypeFor[Request]())
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(names, name) && arguments.has(name) {
			err := fault.New(fault.Input, "unknown_field", "unknown field %q", name)
			if len(names) == 0 {
				return request, err.WithFix("this operation takes no fields")
			}
			return request, err.WithFix("the fields are: %s", strings.Join(names, ", "))
		}
	}
	for _, field := range fields {
		if !arguments.has(field.Name) {
			if field.Required {
				return request, fault.New(fault.Input, "missing_field", "%s is required", field.Name)
			}
			continue
		}
		// To JSON Schema 3.0 is an integer, and some clients write one so.
		member, err := json.Marshal(Arguments{field.Name: bytes.TrimSuffix(arguments[field.Name], []byte(".0"))})
		if err == nil {
			err = json.Unmarshal(member, &request)
		}
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return request, fault.New(fault.Input, "bad_field", "%s must be %s, not %s", field.Name, field.Kind().Phrase(), mistyped.Value)
		}
		if err != nil {
			return request, fault.New(fault.Input, "bad_field", "%s: %w", field.Name, err)
		}
	}
	return request, nil
}

func (a Arguments) has(name string) bool {
	value, ok := a[name]
	return ok && string(value) != "null"
}
