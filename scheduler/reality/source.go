package reality

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// sourceNode names a source as ingestion does, so that when one is found
// invalid, what rests on it is tainted whichever way it came in.
func sourceNode(workspace, source string) ontology.Term {
	if source == "" {
		return ""
	}
	if address, err := url.Parse(source); err == nil && address.IsAbs() && !strings.ContainsAny(source, " \t\n<>\"{}|\\^`") && !strings.Contains(address.Scheme, ".") {
		return ontology.IRI(source)
	}
	path := source
	if !filepath.IsAbs(path) {
		path = filepath.Join(workspace, path)
	}
	if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
		return ontology.IRI((&url.URL{Scheme: "file", Path: filepath.Clean(path)}).String())
	}
	return record.Mint("testimony", workspace, source)
}
