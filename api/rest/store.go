package rest

import (
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const (
	storePath      = "/store"
	mediaMultipart = "multipart/form-data"
)

func (s *Server) storeRoute() route {
	return route{
		path: storePath, subtree: true, handler: handler(s.serveStore),
		methods:     []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete},
		description: "The SPARQL 1.1 Graph Store Protocol, on graphs as asserted.",
		parameters:  []string{"graph", "default"},
		consumes:    append(mediaTypes(syntax.Turtle, syntax.NTriples, syntax.TriG, syntax.NQuads, syntax.RDFXML, syntax.JSONLD), mediaMultipart),
		produces:    mediaTypes(syntax.Turtle, syntax.NTriples, syntax.TriG, syntax.NQuads),
	}
}

func mediaTypes(notations ...syntax.Notation) []string {
	types := make([]string, len(notations))
	for i, notation := range notations {
		types[i] = notation.MediaType()
	}
	return types
}

// target is what a Graph Store request is about: one graph, or the whole dataset.
type target struct {
	graph   ontology.Term // zero for the default graph
	dataset bool
}

func targetOf(r *http.Request) (target, error) {
	parameters, err := url.ParseQuery(r.URL.RawQuery)
	direct := r.URL.Path != storePath && r.URL.Path != storePath+"/"
	switch {
	case err != nil:
	case len(parameters) == 0 && direct:
		graph, err := api.GraphName(location(r))
		return target{graph: graph}, err
	case len(parameters) == 0:
		return target{dataset: true}, nil
	case len(parameters) > 1 || direct:
	case parameters.Has("default"):
		return target{}, nil
	case len(parameters["graph"]) == 1 && parameters.Get("graph") != "":
		graph, err := api.GraphName(parameters.Get("graph"))
		return target{graph: graph}, err
	}
	return target{}, fault.New(fault.Input, "bad_request", "the request does not name one graph").WithFix("use ?default, or ?graph= with an encoded IRI")
}

// location is the request's address without its parameters.
func location(r *http.Request) string { return "http://" + r.Host + r.URL.EscapedPath() }

func (s *Server) serveStore(w http.ResponseWriter, r *http.Request) error {
	t, err := targetOf(r)
	if err != nil {
		return err
	}
	session := api.SessionFrom(r.Context())
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	if !reads {
		if err := session.Permit(api.Deletes); err != nil {
			return err
		}
	}
	if t.dataset && !reads && r.Method != http.MethodPost {
		return fault.New(fault.Input, "bad_request", "%s needs a graph", r.Method).WithFix("add ?default or ?graph=IRI")
	}
	existed, err := graphExists(r, t.graph)
	switch {
	case err != nil:
		return err
	case r.Method == http.MethodPut, r.Method == http.MethodPost:
		return s.writeGraph(w, r, t, existed)
	case !existed:
		return fault.New(fault.NotFound, "no_such_graph", "there is no graph %s", t.graph)
	case reads:
		return readGraph(w, r, t)
	}
	var commit reasoner.Commit
	if t.graph == "" {
		commit, err = session.Engine.Graph.Load(r.Context(), reasoner.Load{Batch: &ontology.Batch{}, Replace: []ontology.Term{""}})
	} else {
		commit, err = session.Engine.Graph.Apply(r.Context(), reasoner.Change{DropGraphs: []ontology.Term{t.graph}})
	}
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, commit)
}

func graphExists(r *http.Request, graph ontology.Term) (bool, error) {
	if graph == "" {
		return true, nil
	}
	var answer sparql.Answer
	query := reasoner.Query{Text: "ASK { GRAPH " + syntax.Format(graph) + " {} }", Asserted: true}
	_, err := api.SessionFrom(r.Context()).Engine.Graph.Query(r.Context(), query, &answer)
	return len(answer.Rows) > 0, err
}

func readGraph(w http.ResponseWriter, r *http.Request, t target) error {
	session := api.SessionFrom(r.Context())
	if t.dataset {
		media, err := negotiate(w, r, mediaTypes(syntax.NQuads, syntax.TriG))
		if err != nil {
			return err
		}
		return stream(w, func(out io.Writer) error {
			return session.Export(r.Context(), api.ExportRequest{Asserted: true, Format: media}, out)
		})
	}
	query := reasoner.Query{Text: "CONSTRUCT WHERE { ?s ?p ?o }", Asserted: true}
	if t.graph != "" {
		query.DefaultGraphs = []ontology.Term{t.graph}
	}
	return answerQuery(w, r, query)
}

func (s *Server) writeGraph(w http.ResponseWriter, r *http.Request, t target, existed bool) error {
	if err := limitBody(w, r, int64(s.config.MaxUploadMB)<<20); err != nil {
		return err
	}
	// Triples posted to the store itself make a new graph; quads go to the graphs that they name.
	notation, _ := syntax.ParseNotation(r.Header.Get("Content-Type"))
	creates := t.dataset && !notation.HasGraphs()
	if creates {
		t.graph, existed = ontology.IRI("http://"+r.Host+storePath+"/"+rand.Text()), false
	}
	load := reasoner.Load{Batch: &ontology.Batch{}}
	options := syntax.Options{Name: location(r), Base: location(r), Graph: t.graph}
	if t.graph != "" {
		options.Name, options.Base = t.graph.Value(), t.graph.Value()
		load.Batch.Runs = []ontology.Run{{Graph: load.Batch.Terms.Intern(t.graph)}} // an empty document makes an empty graph
	}
	if err := readDocuments(r, load.Batch, options); err != nil {
		return err
	}
	for _, run := range load.Batch.Runs {
		if other := load.Batch.Terms.Term(run.Graph); other != t.graph && !t.dataset {
			return fault.New(fault.Input, "bad_request", "the document names another graph, %s", other).WithFix("POST it to %s with no parameter", storePath)
		}
	}
	if r.Method == http.MethodPut {
		load.Replace = []ontology.Term{t.graph}
	}
	commit, err := s.service.Engine.Graph.Load(r.Context(), load)
	if err != nil {
		return err
	}
	if creates {
		w.Header().Set("Location", t.graph.Value())
	}
	if existed {
		return writeJSON(w, http.StatusOK, commit)
	}
	return writeJSON(w, http.StatusCreated, commit)
}

// readDocuments reads the request's body, or each part of a form.
func readDocuments(r *http.Request, batch *ontology.Batch, options syntax.Options) error {
	media, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if media != mediaMultipart {
		return readDocument(r, batch, r.Body, r.Header.Get("Content-Type"), options)
	}
	parts, name := multipart.NewReader(r.Body, parameters["boundary"]), options.Name
	for {
		part, err := parts.NextPart()
		if err == io.EOF { // a wrapped EOF is a form that was cut short
			return nil
		}
		if _, coded := errors.AsType[*fault.Error](err); coded {
			return err
		} else if err != nil {
			return fault.New(fault.Input, "bad_request", "cannot read the form: %w", err)
		}
		options.Name = name + " " + part.FileName()
		if err := readDocument(r, batch, part, part.Header.Get("Content-Type"), options); err != nil {
			return err
		}
	}
}

func readDocument(r *http.Request, batch *ontology.Batch, body io.Reader, contentType string, options syntax.Options) error {
	media, err := mediaType(contentType)
	if err != nil {
		return err
	}
	// For a type that says nothing, the reader looks at the document.
	if media != "application/octet-stream" && media != "text/plain" {
		if options.Format, err = syntax.ParseNotation(media); err != nil {
			return fault.New(fault.Input, "unsupported_media_type", "%s is not an RDF media type", media).WithFix("send a Content-Type such as text/turtle")
		}
	}
	watched := &watchedReader{Reader: body}
	err = syntax.Read(r.Context(), batch, watched, options)
	if refused, ok := errors.AsType[*fault.Error](watched.err); ok {
		return refused
	}
	return err
}

// watchedReader keeps the transport's own error, which a parser would report as its failure to read.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(data []byte) (n int, err error) {
	n, r.err = r.Reader.Read(data)
	return n, r.err
}
