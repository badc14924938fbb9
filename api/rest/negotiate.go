package rest

import (
	"cmp"
	"mime"
	"net/http"
	"strings"

	"github.com/munnerz/goautoneg"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// mediaType returns the type of a Content-Type header whose charset, if it names one, is UTF-8.
func mediaType(header string) (string, error) {
	if header == "" {
		return "", nil
	}
	media, parameters, err := mime.ParseMediaType(header)
	if err != nil {
		return "", fault.New(fault.Input, "unsupported_media_type", "cannot read the Content-Type %q: %w", header, err)
	}
	if charset := strings.ToLower(parameters["charset"]); charset != "" && charset != "utf-8" && charset != "utf8" && charset != "us-ascii" {
		return "", fault.New(fault.Input, "unsupported_media_type", "the charset %s is not supported", charset).WithFix("send UTF-8")
	}
	return media, nil
}

// negotiate picks among media types, of which the first is the default, and sets the response's Content-Type.
func negotiate(w http.ResponseWriter, r *http.Request, offers []string) (string, error) {
	media := accepted(r, offers)
	if media == "" && accepted(r, semanticWebTypes) != "" {
		media = offers[0]
	}
	if media == "" {
		return "", fault.New(fault.Input, "not_acceptable", "the answer cannot be given in any type that the Accept header lists").
			WithFix("accept one of: %s", strings.Join(offers, ", "))
	}
	w.Header().Set("Vary", "Accept")
	if strings.HasPrefix(media, "text/") {
		w.Header().Set("Content-Type", media+"; charset=utf-8")
	} else {
		w.Header().Set("Content-Type", media)
	}
	return media, nil
}

// semanticWebTypes are what SPARQL clients ask for whatever the query's form.
// They get the form's default, which they read by its Content-Type, and not a refusal.
var semanticWebTypes = []string{"application/sparql-results+json", "application/sparql-results+xml", "application/rdf+xml"}

func accepted(r *http.Request, offers []string) string {
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	return goautoneg.Negotiate(cmp.Or(accept, "*/*"), offers)
}
