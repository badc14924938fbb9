// Package papers searches arXiv and OpenAlex within their terms of use.
package papers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/cachefile"
)

// Paper is what a service says of one paper.
type Paper struct {
	IRI       string // see Identify
	Title     string
	Abstract  string
	Field     string // the subject area, if known
	Published string // the date, as YYYY-MM-DD
	Retracted bool
}

const (
	cacheLife   = 24 * time.Hour
	maxAttempts = 4
	maxBody     = 64 << 20
	// maxWait is the longest Retry-After that is waited out, so that a cycle is not held up for hours.
	maxWait        = time.Minute
	requestTimeout = time.Minute
)

// Service is one search service. It is safe for concurrent use, and makes one request at a time.
type Service struct {
	Name string
	// Interval is the least time between two requests, and the first pause before a retry.
	Interval time.Duration

	endpoint, key, cacheDir string
	search                  func(ctx context.Context, s *Service, query string, limit int) ([]Paper, error)
	// transient reports whether a request that got this status is worth making again.
	transient func(status int) bool

	mu sync.Mutex
}

type cached struct {
	Fetched time.Time
	Papers  []Paper
}

// Search returns up to limit papers. An answer is reused for a day. No papers
// and no error means that the service answered, and has nothing.
func (s *Service) Search(ctx context.Context, query string, limit int) ([]Paper, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := filepath.Join(s.cacheDir, record.Hash(s.endpoint, query, strconv.Itoa(limit)))
	if known := cachefile.Read[cached](path); time.Since(known.Fetched) < cacheLife {
		return known.Papers, nil
	}
	found, err := s.search(ctx, s, query, limit)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fault.New(fault.Retryable, "source_unavailable", "%s is unavailable: %w", s.Name, err)
	}
	found = found[:min(limit, len(found))]
	cachefile.Sweep(s.cacheDir, cacheLife)
	return found, cachefile.Write(path, cached{time.Now(), found})
}

// statusError is an answer other than 200.
type statusError struct {
	status int
	body   []byte
}

func (e *statusError) Error() string {
	return "it answered " + strconv.Itoa(e.status) + " " + http.StatusText(e.status)
}

// fetch gets one page and decodes it. It tries again after a transient status, a
// broken connection, and any error of decode's that is not backoff.Permanent.
func (s *Service) fetch(ctx context.Context, parameters url.Values, decode func([]byte) error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = s.Interval, 2
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if err := s.awaitTurn(ctx); err != nil {
			return struct{}{}, backoff.Permanent(err)
		}
		body, wait, err := s.get(ctx, parameters)
		if err == nil {
			err = decode(body)
		}
		last = err
		if refusal, ok := errors.AsType[*statusError](err); ok {
			if !s.transient(refusal.status) || wait > maxWait {
				err = backoff.Permanent(err)
			} else if wait > 0 {
				err = &backoff.RetryAfterError{Duration: wait}
			}
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxAttempts))
	if err != nil && last != nil {
		return last
	}
	return err
}

// awaitTurn spaces out the requests of all processes that share the cache. The time of the last is that of a locked file.
func (s *Service) awaitTurn(ctx context.Context) error {
	path := filepath.Join(s.cacheDir, "turns", s.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	_, neverAsked := os.Stat(path)
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if last, err := os.Stat(path); err == nil && neverAsked == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(s.Interval, s.Interval-time.Since(last.ModTime()))):
		}
	}
	return os.Chtimes(path, time.Time{}, time.Now())
}

// get makes one request. Its errors never hold the URL, which may hold a key.
func (s *Service) get(ctx context.Context, parameters url.Values) (body []byte, retryAfter time.Duration, err error) {
	defer func() {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.endpoint+"?"+parameters.Encode(), nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("User-Agent", "gyre (https://github.com/gyre-rdf/gyre)")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
	if err == nil && response.StatusCode != http.StatusOK {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, time.Duration(seconds) * time.Second, &statusError{response.StatusCode, body}
	}
	return body, 0, err
}
