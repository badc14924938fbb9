package rest

import (
	"net/http"
	"strings"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

const mediaJSON = "application/json"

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
