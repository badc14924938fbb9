package results

import (
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// csvEncoder writes the SPARQL 1.1 Query Results CSV Format, for these variables.
// encoding/csv would change the line ends within a value.
type csvEncoder []string

func (e csvEncoder) head(dst []byte) []byte { return appendAll(dst, strings.Join(e, ","), "\r\n") }

func (csvEncoder) row(dst []byte, row []ontology.Term) ([]byte, error) {
	for i, t := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch text := t.Value(); {
		case t.IsBlank():
			dst = append(dst, t...)
		case strings.Contains(text, ",") || t.IsLiteral() && (strings.ContainsAny(text, "\"\r\n") || text == "" && len(row) == 1):
			dst = appendAll(dst, `"`, strings.ReplaceAll(text, `"`, `""`), `"`)
		default:
			dst = append(dst, text...)
		}
	}
	return append(dst, "\r\n"...), nil
}

func (csvEncoder) tail(dst []byte) []byte { return dst }

func (csvEncoder) boolean(dst []byte, answer string) []byte { return appendAll(dst, answer, "\r\n") }

// tsvEncoder writes the SPARQL 1.1 Query Results TSV Format.
type tsvEncoder struct {
	vars  []string
	terms *syntax.Abbreviator // with no prefixes
}

func (e tsvEncoder) head(dst []byte) []byte {
	if len(e.vars) > 0 {
		dst = appendAll(dst, "?", strings.Join(e.vars, "\t?"))
	}
	return append(dst, '\n')
}

func (e tsvEncoder) row(dst []byte, row []ontology.Term) ([]byte, error) {
	for i, t := range row {
		if i > 0 {
			dst = append(dst, '\t')
		}
		if t.IsLiteral() {
			dst = e.terms.Append(dst, t)
		} else {
			dst = append(dst, t...)
		}
	}
	return append(dst, '\n'), nil
}

func (tsvEncoder) tail(dst []byte) []byte { return dst }

func (tsvEncoder) boolean(dst []byte, answer string) []byte { return appendAll(dst, answer, "\n") }
