package rest

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

const (
	mediaForm   = "application/x-www-form-urlencoded"
	mediaQuery  = "application/sparql-query"
	mediaUpdate = "application/sparql-update"
	// staleField says why an answer's inferences may be out of date. It is known only
	// at the end, so it is a trailer, and also a header if the answer is still held.
	staleField = "Gyre-Stale"
)

func sparqlRoute() route {
	return route{
		path: "/sparql", subtree: true, handler: handler(serveSPARQL), methods: []string{http.MethodGet, http.MethodPost},
		description: "The SPARQL 1.1 Protocol, for queries and updates. The default graph is the closure, unless asserted is true. A GET with no parameters gives the service description.",
		parameters:  []string{"query", "default-graph-uri", "named-graph-uri", "using-graph-uri", "using-named-graph-uri", "asserted", "timeout"},
		consumes:    []string{mediaQuery, mediaUpdate, mediaForm},
		produces:    append(offersFor(sparql.FormSelect), offersFor(sparql.FormGraph)...),
	}
}

func offersFor(form sparql.Form) []string {
	var offers []string
	for _, format := range results.For(form) {
		offers = append(offers, format.MediaType())
	}
	if form != sparql.FormGraph {
		offers = append(offers, mediaJSON)
	}
	return offers
}

func serveSPARQL(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodPost && r.URL.RawQuery == "" {
		return describeService(w, r)
	}
	parameters, err := protocolParameters(w, r)
	if err != nil {
		return err
	}
	if len(parameters["query"])+len(parameters["update"]) != 1 {
		return fault.New(fault.Input, "bad_request", "a request has exactly one query or one update").
			WithFix("give ?query=, or POST a form, %s or %s", mediaQuery, mediaUpdate)
	}
	query := reasoner.Query{Text: parameters.Get("query"), Base: location(r)}
	if query.Asserted, query.Timeout, err = extensions(parameters); err != nil {
		return err
	}
	if parameters.Has("query") {
		if query.DefaultGraphs, query.NamedGraphs, err = dataset(parameters["default-graph-uri"], parameters["named-graph-uri"]); err != nil {
			return err
		}
		return answerQuery(w, r, query)
	}
	if r.Method != http.MethodPost {
		return methodNotAllowed(w, r, http.MethodPost)
	}
	update := reasoner.Update{Text: parameters.Get("update"), Base: query.Base, Asserted: query.Asserted, Timeout: query.Timeout}
	if update.DefaultGraphs, update.NamedGraphs, err = dataset(parameters["using-graph-uri"], parameters["using-named-graph-uri"]); err != nil {
		return err
	}
	commit, err := api.SessionFrom(r.Context()).RunUpdate(r.Context(), update)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, commit)
}

// protocolParameters gathers the parameters of the URL and the body. A query or update sent directly becomes one too.
func protocolParameters(w http.ResponseWriter, r *http.Request) (url.Values, error) {
	encoded, direct := r.URL.RawQuery, ""
	var body []byte
	if r.Method == http.MethodPost {
		media, err := mediaType(r.Header.Get("Content-Type"))
		if err != nil {
			return nil, err
		}
		if body, err = readBody(w, r); err != nil {
			return nil, err
		}
		switch media {
		case mediaForm:
			encoded += "&" + string(body)
		case mediaQuery:
			direct = "query"
		case mediaUpdate:
			direct = "update"
		default:
			return nil, fault.New(fault.Input, "unsupported_media_type", "the SPARQL Protocol does not take the Content-Type %q", media).
				WithFix("use %s, %s or %s", mediaQuery, mediaUpdate, mediaForm)
		}
	}
	parameters, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, fault.New(fault.Input, "bad_request", "cannot read the parameters: %w", err).WithFix("percent-encode their values")
	}
	if direct != "" {
		parameters.Add(direct, string(body))
	}
	return parameters, nil
}

// extensions reads the parameters that gyre adds to the protocol. Others are
// ignored, since clients send their own, such as format and output.
func extensions(parameters url.Values) (asserted bool, timeout time.Duration, err error) {
	if text := parameters.Get("asserted"); text != "" {
		if asserted, err = strconv.ParseBool(text); err != nil {
			return false, 0, fault.New(fault.Input, "bad_field", "asserted must be true or false")
		}
	}
	if text := parameters.Get("timeout"); text != "" {
		err = (*api.Duration)(&timeout).UnmarshalText([]byte(text))
	}
	return asserted, timeout, err
}

func dataset(defaultIRIs, namedIRIs []string) (defaults, named []ontology.Term, err error) {
	if defaults, err = graphNames(defaultIRIs); err == nil {
		named, err = graphNames(namedIRIs)
	}
	return defaults, named, err
}

// graphNames skips empty values, which query forms send for a field left blank.
func graphNames(iris []string) ([]ontology.Term, error) {
	var names []ontology.Term
	for _, iri := range iris {
		name, err := api.GraphName(iri)
		if err != nil {
			return nil, err
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

func answerQuery(w http.ResponseWriter, r *http.Request, query reasoner.Query) error {
	return stream(w, func(out io.Writer) error {
		sink := &negotiatingSink{response: w, request: r, out: out}
		info, err := api.SessionFrom(r.Context()).RunQuery(r.Context(), query, sink)
		if err != nil {
			return err
		}
		if info.Stale != "" {
			why := strconv.QuoteToASCII(info.Stale)
			w.Header().Set(staleField, why)
			w.Header().Set(http.TrailerPrefix+staleField, why)
		}
		return sink.Close()
	})
}

// negotiatingSink picks its format when it learns the answer's form.
type negotiatingSink struct {
	*results.Writer
	response http.ResponseWriter
	request  *http.Request
	out      io.Writer
}

func (s *negotiatingSink) Head(head sparql.Head) error {
	media, err := negotiate(s.response, s.request, offersFor(head.Form))
	if err != nil {
		return err
	}
	format := results.Format(media)
	if media == mediaJSON {
		format = results.JSON
	}
	s.Writer = results.NewWriter(s.out, format)
	return s.Writer.Head(head)
}
