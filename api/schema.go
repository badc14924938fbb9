package api

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// InputSchema describes the endpoint's arguments. Choices share one flat
// object, because several MCP clients refuse a schema with alternatives at its root.
func (e *Endpoint) InputSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type: string(Object), Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	add := func(name string, property *jsonschema.Schema) {
		schema.Properties[name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, name)
	}
	if e.Selector != "" {
		add(e.Selector, e.selectorSchema())
		schema.Required = []string{e.Selector}
	}
	users := map[string][]string{}
	for _, choice := range e.Choices {
		for _, field := range Fields(choice.Request) {
			if schema.Properties[field.Name] == nil {
				add(field.Name, argumentSchema(field))
			}
			if e.Selector != "" {
				users[field.Name] = append(users[field.Name], choice.Value)
			} else if field.Required {
				schema.Required = append(schema.Required, field.Name)
			}
		}
	}
	for name, values := range users {
		property := schema.Properties[name]
		property.Description = fmt.Sprintf("(%s) %s", strings.Join(values, ", "), property.Description)
	}
	return schema
}

func (e *Endpoint) selectorSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(String)}
	var lines []string
	for _, choice := range e.Choices {
		schema.Enum = append(schema.Enum, choice.Value)
		line := choice.Value + ": " + choice.Summary
		for _, field := range Fields(choice.Request) {
			if field.Required {
				line += "; needs " + field.Name
			}
		}
		lines = append(lines, line+".")
	}
	schema.Description = strings.Join(lines, "\n")
	return schema
}

func argumentSchema(field Field) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(field.Kind()), Description: field.Help}
	if field.Kind() == List {
		schema.Items = &jsonschema.Schema{Type: string(kindOf(deref(field.Type).Elem()))}
	}
	return schema
}

// Definitions collects the schemas of named struct types, which lets a proof refer to itself.
type Definitions struct {
	// Prefix turns a name into a reference, such as "#/$defs/".
	Prefix  string
	Schemas map[string]*jsonschema.Schema
}

// ResultSchema describes what the endpoint returns when it succeeds.
func (d *Definitions) ResultSchema(e *Endpoint) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(Object)}
	var seen []reflect.Type
	for _, choice := range e.Choices {
		if result := deref(choice.Result); !slices.Contains(seen, result) {
			seen = append(seen, result)
			schema.AnyOf = append(schema.AnyOf, d.Schema(result))
		}
	}
	return schema
}

// Schema describes the JSON that encoding/json writes for a type.
func (d *Definitions) Schema(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{d.Schema(t.Elem()), {Type: "null"}}}
	}
	switch kind := kindOf(t); {
	case kind == "":
		return &jsonschema.Schema{Description: "any JSON value"}
	case hasOwnJSON(t):
		return &jsonschema.Schema{Types: []string{string(kind), "null"}}
	case kind == List:
		return &jsonschema.Schema{Types: []string{string(kind), "null"}, Items: d.Schema(t.Elem())}
	case kind == Object && t.Kind() == reflect.Map:
		return &jsonschema.Schema{Types: []string{string(kind), "null"}, AdditionalProperties: d.Schema(t.Elem())}
	case kind == Object:
		return d.structSchema(t)
	default:
		return &jsonschema.Schema{Type: string(kind)}
	}
}

func (d *Definitions) structSchema(t reflect.Type) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(Object), Properties: map[string]*jsonschema.Schema{}}
	result := schema
	if t.Name() != "" {
		name := path.Base(t.PkgPath()) + "." + t.Name()
		result = &jsonschema.Schema{Ref: d.Prefix + name}
		if d.Schemas[name] != nil {
			return result
		}
		if d.Schemas == nil {
			d.Schemas = map[string]*jsonschema.Schema{}
		}
		d.Schemas[name] = schema
	}
	for _, field := range Fields(t) {
		if schema.Properties[field.Name] != nil {
			continue
		}
		property := d.Schema(field.Type)
		if field.Help != "" {
			property.Description = field.Help
		}
		schema.Properties[field.Name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, field.Name)
		if field.Required {
			schema.Required = append(schema.Required, field.Name)
		}
	}
	return result
}
