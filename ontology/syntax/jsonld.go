package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/piprate/json-gold/ld"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// maxJSONBytes bounds a JSON-LD document, which must be held whole, in many times its size.
const maxJSONBytes = 256 << 20

const codeJSONLD = "invalid_jsonld"

func readJSONLD(doc *document, src io.Reader) error {
	tree, data, err := decodeJSON(doc.Name, src)
	if err != nil {
		return err
	}
	place := fault.Place{File: doc.Name}
	nodes, err := expand(tree, doc)
	if err != nil {
		return err
	}
	if len(nodes) == 0 && bytes.ContainsRune(data, '"') && !bytes.Contains(data, []byte(`"@`)) {
		return notRDF(doc.Name, "plain JSON", `add an "@context" that maps its keys to IRIs`)
	}
	walker := jsonLDWalker{block: new(block), hasBase: doc.Base != ""}
	walker.graph(nodes, 0)
	if walker.err != nil {
		return walker.err.At(place)
	}
	doc.mergeLast(walker.block)
	root, _ := tree.(jsonObject)
	context, _ := root["@context"].(jsonObject)
	for prefix, definition := range context {
		namespace, _ := definition.(string)
		if lexer.IsPrefix(prefix) && iriProblem(namespace) == "" && strings.ContainsAny(namespace[len(namespace)-1:], "/#:") {
			doc.prefixes[prefix] = unshield(namespace)
		}
	}
	return nil
}

// expand applies the contexts. The library trusts the types of what it is
// given, so malformed input can make it panic.
func expand(tree any, doc *document) (nodes []any, err error) {
	loader := contextLoader{name: doc.Name, base: doc.Base, dir: doc.dir, trees: map[string]any{}}
	defer func() {
		invalid := func(cause any) error {
			return fault.New(fault.Input, codeJSONLD, "invalid JSON-LD: %.300v", cause).At(fault.Place{File: doc.Name})
		}
		switch panicked := recover(); {
		case loader.err != nil:
			err = loader.err
		case panicked != nil:
			err = invalid("a keyword has a value of the wrong type")
		case err != nil:
			err = invalid(err)
		}
	}()
	if _, isAddress := tree.(string); isAddress {
		return nil, errors.New("a document must be an object or an array")
	}
	options := ld.NewJsonLdOptions(shield(doc.Base))
	options.DocumentLoader = &loader
	return ld.NewJsonLdProcessor().Expand(tree, options)
}

// contextLoader reads contexts from the document's own folder, and from nowhere else.
type contextLoader struct {
	name, base, dir string
	trees           map[string]any // by path
	loads           int
	err             error
}

// maxContextLoads ends contexts that import each other.
const maxContextLoads = 100_000

func (l *contextLoader) LoadDocument(address string) (*ld.RemoteDocument, error) {
	address = unshield(address)
	folder, _ := iri.Resolve(l.base, "./")
	escaped, local := strings.CutPrefix(address, folder)
	path, err := url.PathUnescape(escaped)
	if l.loads++; l.loads > maxContextLoads {
		l.err = fault.New(fault.Input, codeJSONLD, "context files are used more than %d times; %.200q may refer to itself", maxContextLoads, address).
			At(fault.Place{File: l.name})
		return nil, l.err
	}
	if !local || l.dir == "" || err != nil {
		l.err = fault.New(fault.Input, "remote_context", "the context %.200q is not in the document's folder, and gyre fetches nothing", address).
			At(fault.Place{File: l.name}).WithFix(`put the context itself in "@context", or save it beside the file and give its name there`)
		return nil, l.err
	}
	if l.trees[path] == nil {
		l.trees[path], l.err = l.read(path)
	}
	return &ld.RemoteDocument{DocumentURL: address, Document: ld.CloneDocument(l.trees[path])}, l.err
}

func (l *contextLoader) read(path string) (any, error) {
	file, err := os.OpenInRoot(l.dir, path)
	if err != nil {
		return nil, readFault(path, err)
	}
	defer file.Close()
	tree, _, err := decodeJSON(path, file)
	return tree, err
}

// decodeJSON returns a JSON text's value and its bytes.
func decodeJSON(name string, r io.Reader) (any, []byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxJSONBytes+1))
	if err != nil {
		return nil, nil, readFault(name, err)
	}
	place := fault.Place{File: name}
	if len(data) > maxJSONBytes {
		return nil, nil, fault.New(fault.Input, "document_too_large", "JSON-LD is limited to %d MiB", maxJSONBytes>>20).
			At(place).WithFix("split it, or convert it to N-Quads")
	}
	text := lexer.NewText(name, view(data))
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return nil, nil, text.Errorf(i, lexer.CodeSyntax, "the byte 0x%02X is not UTF-8; save the text as UTF-8", data[i])
		}
		i += size
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		at := len(data)
		if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
			at = int(malformed.Offset) - 1
		}
		return nil, nil, text.Errorf(at, lexer.CodeSyntax, "malformed JSON: %v", err)
	}
	if rest := bytes.TrimLeft(data[decoder.InputOffset():], space); len(rest) > 0 {
		return nil, nil, text.Errorf(len(data)-len(rest), lexer.CodeSyntax, "malformed JSON: more follows the first value")
	}
	if !settle(&tree, 0) {
		return nil, nil, fault.New(fault.Input, codeTooDeep, "objects and arrays are nested more than %d deep", MaxDepth).At(place)
	}
	return tree, data, nil
}

// shield protects a string's own percent signs. The library resolves IRIs with
// net/url, which percent-encodes accents and other scripts; unshield then undoes both.
func shield(text string) string { return strings.ReplaceAll(text, "%", "%25") }

func unshield(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// settle shields strings, and turns numbers into the float64 that the library
// expects, except for integers that it could round. It reports false if nesting is too deep.
func settle(value *any, depth int) bool {
	switch v := (*value).(type) {
	case string:
		*value = shield(v)
	case json.Number:
		if strings.ContainsAny(string(v), ".eE") || len(v) <= 15 {
			*value, _ = v.Float64() // too large is infinite, as in xsd:double
		}
	case []any:
		for i := range v {
			if depth >= MaxDepth || !settle(&v[i], depth+1) {
				return false
			}
		}
	case jsonObject:
		settled := make(jsonObject, len(v))
		for key, member := range v {
			if depth >= MaxDepth || !settle(&member, depth+1) {
				return false
			}
			settled[shield(key)] = member
		}
		*value = settled
	}
	return true
}
