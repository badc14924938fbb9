package rest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"mime"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

const (
	ht       = "http://www.w3.org/2011/http#"
	cnt      = "http://www.w3.org/2011/content#"
	rdfLabel = "http://www.w3.org/2000/01/rdf-schema#label"
)

func TestW3CProtocols(t *testing.T) {
	t.Parallel()
	for suite, want := range map[string]int{"protocol": 34, "graph-store-protocol": 13} {
		entries := rdftest.Entries(t, rdftest.Suite(t, "w3c/sparql/sparql11", suite, "manifest.ttl"))
		if len(entries) != want {
			t.Errorf("%s has %d tests, want %d", suite, len(entries), want)
		}
		for _, entry := range entries {
			t.Run(suite+"/"+entry.Name(), func(t *testing.T) { runProtocolTest(t, entry) })
		}
	}
}

func runProtocolTest(t *testing.T, entry rdftest.Node) {
	connection := entry.Get(rdftest.MF + "action")
	host := connection.Get(ht + "connectionAuthority").Term.Value()
	s := newSite(t, func(c *gyre.Config) { c.Server.AllowedHosts = []string{host} })
	for _, data := range entry.All(rdftest.UT + "graphData") {
		text, err := os.ReadFile(data.Get(rdftest.UT + "graph").Path())
		must(t, err)
		s.post("/store?graph="+url.QueryEscape(data.Get(rdfLabel).Term.Value()), string(text), "Content-Type", "text/turtle")
	}
	requests := connection.Get(ht + "requests").List()
	if len(requests) == 0 {
		t.Fatal("the test has no requests")
	}
	variables := strings.NewReplacer()
	for _, request := range requests {
		path := variables.Replace(request.Get(ht + "absolutePath").Term.Value())
		if rest, ok := strings.CutPrefix(path, "/gsp"); ok {
			path = storePath + rest
		}
		headers := []string{"Host", host}
		for _, header := range request.Get(ht + "headers").List() {
			headers = append(headers, header.Get(ht+"fieldName").Term.Value(), header.Get(ht+"fieldValue").Term.Value())
		}
		body := variables.Replace(request.Get(ht + "body").Get(cnt + "chars").Term.Value())
		if request.Get(ht+"body").Get(cnt+"characterEncoding").Term.Value() == "UTF-16" {
			body, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(body)
		}
		got, expected := s.send(request.Get(ht+"methodName").Term.Value(), path, body, headers...), request.Get(ht+"resp")
		if name := expected.Get(rdftest.MF + "expectedLocation").Term.Value(); name != "" {
			if got.header.Get("Location") == "" {
				t.Fatal("there is no Location")
			}
			variables = strings.NewReplacer(name, got.header.Get("Location"))
		}
		checkResponse(t, got, expected, variables)
	}
}

func checkResponse(t *testing.T, got reply, expected rdftest.Node, variables *strings.Replacer) {
	t.Helper()
	if !slices.ContainsFunc(expected.All(rdftest.MF+"expectedStatus"), func(status rdftest.Node) bool {
		return status.Name() == "StatusCode"+strconv.Itoa(got.status/100)+"xx" || status.Name() == strings.ReplaceAll(http.StatusText(got.status), " ", "")
	}) {
		t.Fatalf("unexpected status %d: %s", got.status, got.body)
	}
	for _, header := range expected.Get(ht + "headers").List() {
		if name, want := header.Get(ht+"fieldName").Term.Value(), header.Get(ht+"fieldValue").Term.Value(); got.header.Get(name) != want {
			t.Errorf("%s is %q, want %q", name, got.header.Get(name), want)
		}
	}
	if want := expected.Get(ht + "body").Get(cnt + "chars").Term; want != "" {
		if diff := rdftest.Diff(rdftest.Quads(t, variables.Replace(want.Value())), rdftest.Quads(t, got.body)); diff != "" {
			t.Error(diff)
		}
	}
	media, _, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
	wantMedia := map[string]string{"boolean": "application/sparql-results+json", "tabular": "application/sparql-results+json", "RDF": "text/turtle"}
	if format := expected.Get(rdftest.MF + "expectedFormat").Term.Value(); format != "" && media != wantMedia[format] {
		t.Errorf("the media type of a %s answer is %s", format, media)
	}
	if want := expected.Get(rdftest.MF + "expectedBoolean").Term.Value(); want != "" {
		var answer struct{ Boolean json.RawMessage }
		if err := json.Unmarshal([]byte(got.body), &answer); err != nil || string(answer.Boolean) != want {
			t.Errorf("got %s, want %s", got.body, want)
		}
	}
}

// TestServiceDescription makes the three checks that the W3C service-description manifest names, and gives no data for.
func TestServiceDescription(t *testing.T) {
	s := newSite(t, nil)
	r := s.send(http.MethodGet, "/sparql", "")
	contains(t, r.header.Get("Content-Type"), "text/turtle")
	quads := rdftest.Quads(t, r.body)
	services := rdftest.Instances(quads, rdftest.SD+"Service")
	if len(services) != 1 || services[0].Get(rdftest.SD+"endpoint").Term != ontology.IRI(s.url+"/sparql") {
		t.Fatalf("got %s", r.body)
	}
	for _, q := range quads {
		property := strings.TrimPrefix(q.P.Value(), rdftest.SD)
		if q.P != ontology.RDFType && !slices.Contains([]string{"endpoint", "supportedLanguage", "resultFormat", "feature"}, property) || !q.O.IsIRI() {
			t.Errorf("%v is outside the schema", q)
		}
	}
}

func TestContentNegotiation(t *testing.T) {
	s := newSite(t, nil)
	s.post("/store?default", `<urn:tom> a <urn:Cat> . <urn:Cat> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:Animal> .`)
	const selecting, constructing = "SELECT ?x { ?x a <urn:Animal> }", "CONSTRUCT WHERE { ?x a <urn:Animal> }"
	for _, c := range []struct{ query, accept, media, shows string }{
		{selecting, "*/*", "application/sparql-results+json", `"value":"urn:tom"`},
		{selecting, "application/json", "application/json", `"value":"urn:tom"`},
		{selecting, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml", xml.Header[:5]},
		{selecting, "Text/CSV", "text/csv; charset=utf-8", "urn:tom\r\n"},
		{constructing, "application/n-triples", "application/n-triples", "<urn:Animal> .\n"},
		{constructing, "application/sparql-results+xml, application/rdf+xml", "text/turtle; charset=utf-8", "<urn:tom>"},
		{selecting, "image/png", mediaJSON, "not_acceptable"},
	} {
		r := s.send(http.MethodGet, "/sparql?query="+url.QueryEscape(c.query), "", "Accept", c.accept)
		if r.header.Get("Content-Type") != c.media || !strings.Contains(r.body, c.shows) {
			t.Errorf("%+v: got %s %s", c, r.header.Get("Content-Type"), r.body)
		}
	}
	contains(t, s.post("/sparql?asserted=true", "ASK { ?x a <urn:Animal> }", "Content-Type", mediaQuery), `"boolean":false`)
}

func TestStaleClosureIsReported(t *testing.T) {
	s := newSite(t, func(c *gyre.Config) { c.Reasoner.MaxTriples = 10 })
	s.post(loopsPath, `{"action": "submit", "objective": "x"}`)
	if r := s.send(http.MethodGet, "/sparql?query=ASK%7B%7D", ""); r.header.Get(staleField) == "" {
		t.Errorf("got %+v", r)
	}
	contains(t, s.post("/api/graph/query", `{"query": "ASK {}"}`), `"stale":"`)
}

func TestGraphStore(t *testing.T) {
	s := newSite(t, nil)
	const graph = "/store?graph=urn:g"
	if r := s.send(http.MethodPut, graph, "", "Content-Type", "text/turtle"); r.status != http.StatusCreated || s.send(http.MethodGet, graph, "").status != http.StatusOK {
		t.Errorf("an empty document made no graph: %d %s", r.status, r.body)
	}
	s.post(graph, "<urn:a> <urn:b> <urn:c> .")
	for _, bad := range [][2]string{
		{"text/turtle", "<urn:x> <urn:y> <urn:z> . <urn:x> oops"},
		{"application/trig", "<urn:other> { <urn:x> <urn:y> <urn:z> }"},
		{"image/png", "x"}, {"text/turtle; charset=latin1", "<urn:x> <urn:y> 'z' ."},
		{mediaMultipart + "; boundary=b", "--b\r\nContent-Type: text/turtle\r\n\r\n<urn:x> <urn:y> <urn:z> ."},
		{mediaMultipart + "; boundary=b", "no parts at all"},
	} {
		if r := s.send(http.MethodPut, graph, bad[1], "Content-Type", bad[0]); r.status/100 != 4 {
			t.Errorf("%q: got %d %s", bad, r.status, r.body)
		}
	}
	s.post("/store?default", "<urn:d> <urn:e> <urn:f> .")
	if r := s.send(http.MethodDelete, "/store", ""); r.status != http.StatusBadRequest {
		t.Errorf("DELETE of the whole store: got %d", r.status)
	}
	s.send(http.MethodDelete, "/store?default", "")
	if all := s.send(http.MethodGet, "/store", "").body; all != "<urn:a> <urn:b> <urn:c> <urn:g> .\n" {
		t.Errorf("the store holds %q", all)
	}
}

// TestRDFLib has an outside SPARQL client update and query the endpoint.
func TestRDFLib(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("GYRE_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import rdflib").Run(); err != nil {
		t.Skipf("install rdflib, or set GYRE_PYTHON to a Python that has it: %v", err)
	}
	s := newSite(t, nil)
	if text, err := exec.CommandContext(t.Context(), python, "testdata/rdflib_client.py", s.url+"/sparql", testTokens.Full).CombinedOutput(); err != nil || string(text) != "passed\n" {
		t.Errorf("%v\n%s", err, text)
	}
}
