package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// fieldFlag is a flag that writes one field of a request as JSON, so that the
// command line is decoded and checked by the same code as MCP and REST.
type fieldFlag struct {
	field     api.Field
	arguments api.Arguments
	items     []string
}

func flagName(field string) string { return strings.ReplaceAll(field, "_", "-") }

func (f *fieldFlag) String() string { return "" }

// Type is the placeholder that help shows.
func (f *fieldFlag) Type() string {
	switch f.field.Kind() {
	case api.Boolean:
		return "bool"
	case api.Integer:
		return "N"
	case api.Number:
		return "X"
	case api.List:
		return "TEXT..."
	}
	return "TEXT"
}

func (f *fieldFlag) Set(text string) error {
	if !utf8.ValidString(text) {
		return fault.New(fault.Input, "bad_field", "%s is not UTF-8", f.field.Name)
	}
	var value any = text
	var err error
	kind := f.field.Kind()
	switch kind {
	case api.Boolean:
		value, err = strconv.ParseBool(text)
	case api.Integer:
		value, err = strconv.ParseInt(text, 10, 64)
	case api.Number:
		var number float64
		number, err = strconv.ParseFloat(text, 64)
		// Money keeps its digits; only a spelling that JSON lacks, such as .5, goes through a float.
		if value = number; json.Valid([]byte(text)) {
			value = json.Number(text)
		}
	case api.List:
		f.items = append(f.items, text)
		value = f.items
	}
	if err == nil {
		f.arguments[f.field.Name], err = json.Marshal(value)
	}
	if err != nil {
		return fault.New(fault.Input, "bad_field", "%s must be %s", f.field.Name, kind.Phrase())
	}
	return nil
}

// form is a request as it is filled in from flags and positional arguments.
type form struct {
	arguments  api.Arguments
	positional []*fieldFlag
}

// newForm gives a command a flag for each field, and positions for those that positional names.
func newForm(command *cobra.Command, fields []api.Field, positional []string) *form {
	f := &form{arguments: api.Arguments{}, positional: make([]*fieldFlag, len(positional))}
	for _, field := range fields {
		value := &fieldFlag{field: field, arguments: f.arguments}
		if i := slices.Index(positional, field.Name); i >= 0 {
			f.positional[i] = value
		} else if !field.ServerOnly {
			flag := command.Flags().VarPF(value, flagName(field.Name), "", field.Help)
			if field.Kind() == api.Boolean {
				flag.NoOptDefVal = "true"
			}
		}
	}
	var help strings.Builder
	for _, value := range f.positional {
		command.Use += " " + placeholder(value.field)
		fmt.Fprintf(&help, "\n  %-14s %s", placeholder(value.field), value.field.Help)
	}
	if help.Len() > 0 {
		command.Long = command.Short + ".\n\nArguments:" + help.String()
	}
	command.Args = func(_ *cobra.Command, args []string) error { return f.take(args) }
	return f
}

func placeholder(field api.Field) string {
	name := strings.ToUpper(field.Name)
	if field.Kind() == api.List {
		name = strings.TrimSuffix(name, "S") + "..."
	}
	if !field.Required {
		name = "[" + name + "]"
	}
	return name
}

// take fills in the positional fields. Whether one is missing is for the decoder to say.
func (f *form) take(args []string) error {
	for _, value := range f.positional {
		for len(args) > 0 {
			if err := value.Set(args[0]); err != nil {
				return err
			}
			if args = args[1:]; value.field.Kind() != api.List {
				break
			}
		}
	}
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q (text with spaces needs quotes)", args[0])
	}
	return nil
}

// set gives a field the value that it would have by flag.
func (f *form) set(name, text string) {
	f.arguments[name], _ = json.Marshal(text) // a string always encodes
}
