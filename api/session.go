package api

import (
	"context"
	"os"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
)

// Origin is the way by which a request came. A decision records it.
type Origin string

// The origins. All but CLI are confined by the [server] settings.
const (
	CLI     Origin = "cli"
	MCP     Origin = "mcp"
	REST    Origin = "rest"
	Console Origin = "console"
)

// Session is a Service as one caller may use it.
type Session struct {
	*Service
	origin  Origin
	allowed Effect
	// OnEvent, if set, hears what the loops that this session drives are doing.
	// It may be called from several goroutines.
	OnEvent func(scheduler.Event)
	Input   Input
}

// Session returns a session that may ask for operations up to the allowed effect.
func (s *Service) Session(origin Origin, allowed Effect) *Session {
	return &Session{Service: s, origin: origin, allowed: allowed}
}

// Through returns a copy for the same caller by another way in.
func (s *Session) Through(origin Origin) *Session { return s.Session(origin, s.allowed) }

func (s *Session) remote() bool { return s.origin != CLI }

// capped reports whether the caller is held to the configured limits, so that no worker raises its own.
func (s *Session) capped() bool { return s.remote() || InsideWorker() }

// Permit refuses an effect that the session may not have.
func (s *Session) Permit(effect Effect) error {
	switch {
	case effect > Reads && s.allowed == Reads:
		return fault.New(fault.Refused, "read_only", "this token may only read").WithFix("use the full token")
	case effect == Decides && InsideWorker():
		return fault.New(fault.Refused, "person_only", "only a person may do this, and GYRE_LOOP_ID says that this is a worker's environment").
			WithFix("run it from your own shell, or use the console")
	case effect > s.allowed, effect == Decides && s.origin == MCP:
		return fault.New(fault.Refused, "person_only", "only a person may do this").
			WithFix("use the command line, or open the console by the sign-in link that gyre serve prints")
	}
	return nil
}

// InsideWorker reports whether this process was started by a loop's worker or check.
func InsideWorker() bool {
	_, inside := os.LookupEnv("GYRE_LOOP_ID")
	return inside
}

type sessionKey struct{}

// WithSession passes a session to the handlers of a transport.
func WithSession(ctx context.Context, session *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// SessionFrom returns what WithSession was given. It panics if there is none:
// a handler that was mounted without its guard must not run.
func SessionFrom(ctx context.Context) *Session { return ctx.Value(sessionKey{}).(*Session) }
