package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"runtime/debug"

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
	if _, coded := errors.AsType[*fault.Error](err); !coded && errors.Is(err, context.Canceled) {
		return fault.New(fault.Retryable, "interrupted", "interrupted")
	}
	return fault.From(err)
}

// version is set in a release by -ldflags "-X github.com/gyre-rdf/gyre/api.version=...".
var version string

// Version returns the version of this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
