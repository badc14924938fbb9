package rest

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/munnerz/goautoneg"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	// stallTimeout is how long a client may send or take nothing in the middle of a body.
	stallTimeout = time.Minute
	// heldBytes of a streamed answer wait in memory, so that an early error still gets its own status.
	heldBytes = 64 << 10
	mediaJSON = "application/json"
)

// handler is an http.Handler that leaves errors to writeError.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		writeError(w, err)
	}
}

func writeError(w http.ResponseWriter, err error) {
	failure := api.Fault(err)
	if failure.Class == fault.Retryable {
		w.Header().Set("Retry-After", "1")
	}
	_ = writeJSON(w, statusOf(failure), api.Failure{Error: failure}) // a Failure always encodes
}

func statusOf(failure *fault.Error) int {
	switch failure.Code {
	case "unauthorized":
		return http.StatusUnauthorized
	case "method_not_allowed":
		return http.StatusMethodNotAllowed
	case "not_acceptable":
		return http.StatusNotAcceptable
	case "body_too_large":
		return http.StatusRequestEntityTooLarge
	case "unsupported_media_type":
		return http.StatusUnsupportedMediaType
	}
	switch failure.Class {
	case fault.Input:
		return http.StatusBadRequest
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Refused:
		return http.StatusForbidden
	case fault.Conflict:
		return http.StatusConflict
	case fault.Retryable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// writeJSON fails only if the value cannot be encoded, and has then sent nothing.
func writeJSON(w http.ResponseWriter, status int, value any) error {
	text, err := api.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mediaJSON)
	w.WriteHeader(status)
	_, _ = (&pacedWriter{response: w}).Write(append(text, '\n')) // there is nobody left to tell
	return nil
}

func methodNotAllowed(w http.ResponseWriter, r *http.Request, allowed ...string) error {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return fault.New(fault.Input, "method_not_allowed", "%s does not take %s", r.URL.Path, r.Method).
		WithFix("use %s", strings.Join(allowed, " or "))
}

// stream sends what produce writes. An error after the status has gone out
// breaks the connection, so that no client takes part of an answer for the whole.
func stream(w http.ResponseWriter, produce func(io.Writer) error) error {
	paced := &pacedWriter{response: w}
	held := bufio.NewWriterSize(paced, heldBytes)
	// The wrapper keeps a writer that would reuse a *bufio.Writer from flushing this one.
	err := produce(struct{ io.Writer }{held})
	if err == nil {
		err = held.Flush()
	}
	if err != nil && paced.started {
		panic(http.ErrAbortHandler)
	}
	return err
}

// pacedWriter gives up on a client that stops reading, which would otherwise hold a snapshot for ever.
type pacedWriter struct {
	response http.ResponseWriter
	started  bool
}

func (p *pacedWriter) Write(data []byte) (int, error) {
	p.started = true
	_ = http.NewResponseController(p.response).SetWriteDeadline(time.Now().Add(stallTimeout)) // not every writer has deadlines
	return p.response.Write(data)
}

// pacedBody gives up on a client that stops sending, or sends too much.
type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func limitBody(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return errTooLarge(limit)
	}
	r.Body = pacedBody{http.MaxBytesReader(w, r.Body, limit), http.NewResponseController(w)}
	return nil
}

func (b pacedBody) Read(data []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := b.ReadCloser.Read(data)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, errTooLarge(tooLarge.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, fault.New(fault.Input, "body_stalled", "nothing of the request's body came for %s", stallTimeout)
	}
	// A deadline left in place would cancel a long request that has been read in full.
	_ = b.control.SetReadDeadline(time.Time{})
	return n, err
}

func errTooLarge(limit int64) error {
	return fault.New(fault.Input, "body_too_large", "the request's body is larger than %d bytes", limit).
		WithFix("send large documents to /store, or load them with gyre load")
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if err := limitBody(w, r, api.MaxRequestBytes); err != nil {
		return nil, err
	}
	return io.ReadAll(r.Body)
}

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
