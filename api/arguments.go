package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Arguments is a request as JSON, field by field.
type Arguments map[string]json.RawMessage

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
