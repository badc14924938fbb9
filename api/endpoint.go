package api

import (
	"encoding/json"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Endpoint is a REST route and, if it has a Tool name, the MCP tool with the
// same arguments. An operation that no endpoint lists is for the command line alone.
type Endpoint struct {
	Path        string
	Tool        string
	Description string
	// Selector is the argument that picks among Choices. Without one there is a single choice.
	Selector string
	Choices  []Choice
}

// Choice is an operation under the value of the selector that picks it.
type Choice struct {
	Value string
	*Operation
}

// Effect returns the strongest effect among the choices.
func (e *Endpoint) Effect() Effect {
	effect := Reads
	for _, choice := range e.Choices {
		effect = max(effect, choice.Effect)
	}
	return effect
}

// Choose returns the operation that the arguments select, and takes the selector out of them.
func (e *Endpoint) Choose(arguments Arguments) (*Operation, error) {
	if e.Selector == "" {
		return e.Choices[0].Operation, nil
	}
	given, ok := arguments[e.Selector]
	var value string
	if ok && json.Unmarshal(given, &value) == nil {
		for _, choice := range e.Choices {
			if choice.Value == value {
				delete(arguments, e.Selector)
				return choice.Operation, nil
			}
		}
	}
	err := fault.New(fault.Input, "missing_field", "%s is required", e.Selector)
	if ok {
		err = fault.New(fault.Input, "unknown_"+e.Selector, "there is no %s %s", e.Selector, given)
	}
	return nil, err.WithFix("use one of: %s", strings.Join(e.values(), ", "))
}

func (e *Endpoint) values() []string {
	values := make([]string, len(e.Choices))
	for i, choice := range e.Choices {
		values[i] = choice.Value
	}
	return values
}
