package rest

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	// stallTimeout is how long a client may send or take nothing in the middle of a body.
	stallTimeout = time.Minute
	// heldBytes of a streamed answer wait in memory, so that an early error still gets its own status.
	heldBytes = 64 << 10
)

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
