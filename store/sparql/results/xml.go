package results

import (
	"bytes"
	"encoding/xml"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// xmlEncoder writes the SPARQL Query Results XML Format, for these variables.
type xmlEncoder []string

const xmlOpening = xml.Header + `<sparql xmlns="http://www.w3.org/2005/sparql-results#">` + "\n"

func (e xmlEncoder) head(dst []byte) []byte {
	dst = append(dst, xmlOpening+"<head>"...)
	for _, name := range e {
		dst = appendAll(dst, `<variable name="`, name, `"/>`)
	}
	return append(dst, "</head>\n<results>\n"...)
}

func (e xmlEncoder) row(dst []byte, row []ontology.Term) ([]byte, error) {
	dst = append(dst, "<result>"...)
	for i, t := range row {
		if t == "" {
			continue
		}
		dst = appendAll(dst, `<binding name="`, e[i], `">`)
		text, closing := t.Value(), "</literal></binding>"
		switch {
		case t.IsIRI():
			dst, closing = append(dst, "<uri>"...), "</uri></binding>"
		case t.IsBlank():
			dst, closing = append(dst, "<bnode>"...), "</bnode></binding>"
		default:
			if _, lang, datatype := splitLiteral(t); lang != "" {
				dst = appendAll(dst, `<literal xml:lang="`, lang, `">`)
			} else if datatype != "" {
				dst = append(appendXMLText(append(dst, `<literal datatype="`...), datatype), `">`...)
			} else {
				dst = append(dst, "<literal>"...)
			}
		}
		if isPlainXML(text) {
			dst = appendAll(dst, text, closing)
		} else if strings.ContainsFunc(text, beyondXML) {
			return dst, fault.New(fault.Input, "not_xml", "the value %.60q has a character that XML cannot hold", text).
				WithFix("use json or tsv")
		} else {
			dst = append(appendXMLText(dst, text), closing...)
		}
	}
	return append(dst, "</result>\n"...), nil
}

func isPlainXML(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c >= 0xEF || c == '<' || c == '>' || c == '&' {
			return false
		}
	}
	return true
}

func beyondXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

func appendXMLText(dst []byte, text string) []byte {
	out := bytes.NewBuffer(dst)
	_ = xml.EscapeText(out, []byte(text)) // a Buffer never fails
	return out.Bytes()
}

func (xmlEncoder) tail(dst []byte) []byte { return append(dst, "</results>\n</sparql>\n"...) }

func (xmlEncoder) boolean(dst []byte, answer string) []byte {
	return appendAll(dst, xmlOpening, "<head/>\n<boolean>", answer, "</boolean>\n</sparql>\n")
}
