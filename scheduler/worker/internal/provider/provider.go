// Package provider holds what the workers that call a model's API have in common.
package provider

import (
	"cmp"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Key returns the API key, which may be empty. The vendor's usual variable is
// read only for the vendor's own address, so that its key never goes to another server.
func Key(config worker.Config, usual string) (string, error) {
	if config.APIKeyEnv == "" && config.BaseURL != "" {
		return "", nil
	}
	name := cmp.Or(config.APIKeyEnv, usual)
	if key := os.Getenv(name); key != "" {
		return key, nil
	}
	return "", worker.Errorf(worker.Auth, "the variable %s holds no API key; set it, or name another as api_key_env", name)
}

// Client follows no redirect, since one would carry the key along.
func Client() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Failure classifies an error response.
func Failure(response *http.Response, message string) *worker.Error {
	failure := &worker.Error{Class: worker.ClassOfStatus(response.StatusCode), Message: response.Status + ": " + message}
	if failure.Class != worker.RateLimited {
		return failure
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds >= 0 && seconds < 1e8 {
		failure.ResetAt = time.Now().Add(time.Duration(seconds * float64(time.Second))).UTC()
	} else if at, err := http.ParseTime(after); err == nil {
		failure.ResetAt = at
	}
	return failure
}
