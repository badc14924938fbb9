package results

import (
	"encoding/json"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
)

// jsonEncoder writes the SPARQL 1.1 Query Results JSON Format. Names, labels,
// tags and IRIs never hold a character that JSON escapes.
type jsonEncoder struct {
	vars      []string
	keys      []string // each variable's part of a binding, up to its type
	separator string
}

func newJSON(vars []string) *jsonEncoder {
	e := &jsonEncoder{vars: vars, keys: make([]string, len(vars)), separator: "\n{"}
	for i, name := range vars {
		e.keys[i] = `"` + name + `":{"type":"`
	}
	return e
}

func (e *jsonEncoder) head(dst []byte) []byte {
	if dst = append(dst, `{"head":{"vars":[`...); len(e.vars) > 0 {
		dst = appendAll(dst, `"`, strings.Join(e.vars, `","`), `"`)
	}
	return append(dst, `]},"results":{"bindings":[`...)
}

func (e *jsonEncoder) row(dst []byte, row []ontology.Term) ([]byte, error) {
	dst, e.separator = append(dst, e.separator...), ",\n{"
	for i, t := range row {
		if t == "" {
			continue
		}
		if dst[len(dst)-1] == '}' {
			dst = append(dst, ',')
		}
		switch dst = append(dst, e.keys[i]...); {
		case t.IsIRI():
			dst = append(append(dst, `uri","value":"`...), t.Value()...)
		case t.IsBlank():
			dst = append(append(dst, `bnode","value":"`...), t.Value()...)
		default:
			text, lang, datatype := splitLiteral(t)
			if dst = appendJSONText(append(dst, `literal","value":"`...), text); lang != "" {
				dst = appendAll(dst, `","xml:lang":"`, lang)
			} else if datatype != "" {
				dst = appendAll(dst, `","datatype":"`, datatype)
			}
		}
		dst = append(dst, `"}`...)
	}
	return append(dst, '}'), nil
}

// appendJSONText appends a string without its quotes.
func appendJSONText(dst []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always can be
			return append(dst, quoted[1:len(quoted)-1]...)
		}
	}
	return append(dst, text...)
}

func (*jsonEncoder) tail(dst []byte) []byte { return append(dst, "\n]}}\n"...) }

func (*jsonEncoder) boolean(dst []byte, answer string) []byte {
	return appendAll(dst, `{"head":{},"boolean":`, answer, "}\n")
}
