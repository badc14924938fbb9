package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// MaxRequestBytes bounds a request over MCP or REST, other than a document sent to the graph store.
const MaxRequestBytes = 16 << 20

// Marshal returns the JSON of a result. Every front end uses it. Unlike
// json.Marshal it leaves the angle brackets of IRIs readable.
func Marshal(result any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// Fault gives any error a class and a code.
func Fault(err error) *fault.Error {
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return coded
	}
	if errors.Is(err, context.Canceled) {
		return fault.New(fault.Retryable, "interrupted", "interrupted")
	}
	return cmp.Or(diskFault(err), fault.From(err))
}

// Failure is the JSON of an error, on every front end.
type Failure struct {
	Error *fault.Error `json:"error"`
}

// InFile names the text that an error's line and column are in.
func InFile(err error, name string) error {
	if failure := fault.From(err); failure.Place.Line > 0 && failure.Place.File == "" {
		return failure.At(fault.Place{File: name, Line: failure.Place.Line, Column: failure.Place.Column})
	}
	return err
}
