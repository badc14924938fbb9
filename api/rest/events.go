package rest

import (
	"fmt"
	"net/http"
	"time"

	"github.com/gyre-rdf/gyre/api"
)

const (
	mediaEvents = "text/event-stream"
	// keepAlive is shorter than the idle time after which common proxies close a connection.
	keepAlive = 20 * time.Second
)

func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) error {
	subscription, err := s.service.Subscribe(r.Context())
	if err != nil {
		return err
	}
	defer subscription.Close()
	w.Header().Set("Content-Type", mediaEvents)
	if r.Method != http.MethodHead {
		_ = sendEvents(w, r, subscription) // the status has gone out, so a failure can only end the stream
	}
	return nil
}

func sendEvents(w http.ResponseWriter, r *http.Request, subscription *api.Subscription) error {
	out, control := &pacedWriter{response: w}, http.NewResponseController(w)
	var sent time.Time
	for pending := []byte{}; ; pending = pending[:0] {
		if time.Since(sent) > keepAlive {
			pending = append(pending, ": listening\n\n"...)
		} else {
			events, err := subscription.Next(r.Context())
			if err != nil {
				return err
			}
			for _, event := range events {
				data, err := api.Marshal(event)
				if err != nil {
					return err
				}
				pending = fmt.Appendf(pending, "event: %s\ndata: %s\n\n", event.Type, data)
			}
		}
		if len(pending) == 0 {
			continue
		}
		if _, err := out.Write(pending); err != nil {
			return err
		}
		if err := control.Flush(); err != nil {
			return err
		}
		sent = time.Now()
	}
}
