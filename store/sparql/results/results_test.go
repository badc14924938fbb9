package results

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func write(out io.Writer, format Format, head sparql.Head, rows ...[]ontology.Term) error {
	w := NewWriter(out, format)
	head.Prefixes = ontology.Prefixes{"ex": "urn:ex:"}
	err := w.Head(head)
	for i := 0; err == nil && i < len(rows); i++ {
		err = w.Row(rows[i])
	}
	if err != nil {
		return err
	}
	return w.Close()
}

func expect(t *testing.T, want string, format Format, head sparql.Head, rows ...[]ontology.Term) {
	t.Helper()
	var out strings.Builder
	if err := write(&out, format, head, rows...); err != nil || out.String() != want {
		t.Errorf("%s: got %v and\n%s\nwant\n%s", format, err, &out, want)
	}
}

func selecting(vars ...string) sparql.Head { return sparql.Head{Form: sparql.FormSelect, Vars: vars} }

func TestSelect(t *testing.T) {
	rows := [][]ontology.Term{{"<urn:ex:a>", ontology.Tagged("\"x\",\r\n\t\\<&", "en")}, {"", ontology.Integer(7)}, {"_:b", ""}, {"<urn:a,b&c>", `"é"`}}
	for format, want := range map[Format]string{
		JSON: `{"head":{"vars":["s","o"]},"results":{"bindings":[
{"s":{"type":"uri","value":"urn:ex:a"},"o":{"type":"literal","value":"\"x\",\r\n\t\\\u003c\u0026","xml:lang":"en"}},
{"o":{"type":"literal","value":"7","datatype":"http://www.w3.org/2001/XMLSchema#integer"}},
{"s":{"type":"bnode","value":"b"}},
{"s":{"type":"uri","value":"urn:a,b&c"},"o":{"type":"literal","value":"é"}}
]}}
`,
		XML: xmlOpening + `<head><variable name="s"/><variable name="o"/></head>
<results>
<result><binding name="s"><uri>urn:ex:a</uri></binding><binding name="o"><literal xml:lang="en">&#34;x&#34;,&#xD;&#xA;&#x9;\&lt;&amp;</literal></binding></result>
<result><binding name="o"><literal datatype="http://www.w3.org/2001/XMLSchema#integer">7</literal></binding></result>
<result><binding name="s"><bnode>b</bnode></binding></result>
<result><binding name="s"><uri>urn:a,b&amp;c</uri></binding><binding name="o"><literal>é</literal></binding></result>
</results>
</sparql>
`,
		CSV: "s,o\r\nurn:ex:a,\"\"\"x\"\",\r\n\t\\<&\"\r\n,7\r\n_:b,\r\n\"urn:a,b&c\",é\r\n",
		TSV: "?s\t?o\n<urn:ex:a>\t" + `"\"x\",\r\n\t\\<&"@en` + "\n\t7\n_:b\t\n<urn:a,b&c>\t\"é\"\n",
		"": `s            o
-----------  ---------------------
ex:a         "\"x\",\r\n\t\\<&"@en
             7
_:b
<urn:a,b&c>  "é"
(4 rows)
`,
	} {
		expect(t, want, format, selecting("s", "o"), rows...)
	}
	expect(t, "{\"head\":{\"vars\":[]},\"results\":{\"bindings\":[\n{}\n]}}\n", JSON, selecting(), nil)
}

func TestAskAndGraph(t *testing.T) {
	ask, graph := sparql.Head{Form: sparql.FormAsk}, sparql.Head{Form: sparql.FormGraph}
	triple := []ontology.Term{"<urn:ex:a>", "<urn:ex:p>", `"x"`}
	expect(t, "{\"head\":{},\"boolean\":true}\n", JSON, ask, nil)
	expect(t, xmlOpening+"<head/>\n<boolean>false</boolean>\n</sparql>\n", XML, ask)
	expect(t, "false\n", Table, ask)
	expect(t, "true\r\n", CSV, ask, nil)
	expect(t, "<urn:ex:a> <urn:ex:p> \"x\" .\n", NTriples, graph, triple)
	expect(t, "@prefix ex: <urn:ex:> .\n\nex:a ex:p \"x\" .\n", "", graph, triple)
	expect(t, "subject,predicate,object\r\nurn:ex:a,urn:ex:p,x\r\n", CSV, graph, triple)
}

func TestTableCannotSteerTheTerminal(t *testing.T) {
	expect(t, "x\n"+strings.Repeat("-", 29)+"\n"+`"\u001B[2J\u009B\u202E\u0007"`+"\n(1 row)\n",
		Table, selecting("x"), []ontology.Term{ontology.String("\x1b[2J\u009b\u202e\a")})
	expect(t, "x       y\n------  -\n\"日本\"  1\n(1 row)\n", Table, selecting("x", "y"), []ontology.Term{`"日本"`, ontology.Integer(1)})
}

func TestRefusals(t *testing.T) {
	for code, err := range map[string]error{
		"wrong_format":   write(io.Discard, Turtle, selecting("x")),
		"unknown_format": write(io.Discard, "trig", selecting("x")),
		"not_xml":        write(io.Discard, XML, selecting("x"), []ontology.Term{ontology.String("\x01")}),
	} {
		if err == nil || fault.From(err).Code != code {
			t.Errorf("want %s, got %v", code, err)
		}
	}
}

func TestRowsStream(t *testing.T) {
	for _, format := range append(For(sparql.FormSelect), For(sparql.FormGraph)...) {
		if parsed, err := ParseFormat(format.MediaType()); parsed != format {
			t.Errorf("%s parses as %s, %v", format.MediaType(), parsed, err)
		}
		var out bytes.Buffer
		_, broken := io.Pipe()
		broken.Close()
		w, failing := NewWriter(&out, format), NewWriter(broken, format)
		err := errors.Join(w.Head(sparql.Head{Form: sparql.FormGraph}), failing.Head(sparql.Head{Form: sparql.FormGraph}))
		for i := int64(0); err == nil && i < 100_000; i++ {
			row := []ontology.Term{"<urn:a>", "<urn:p>", ontology.Integer(i)}
			err = errors.Join(w.Row(row), failing.Row(row))
		}
		if out.Len() == 0 || !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s wrote %d bytes before Close, and its broken output gave %v", format, out.Len(), err)
		}
	}
}
