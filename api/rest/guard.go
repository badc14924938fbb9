package rest

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// checkSite refuses what a web page on another site can make a browser send.
func (s *Server) checkSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if r.ContentLength != 0 {
			// Even the body of a refused request is read, and must not be waited for without end.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(stallTimeout))
		}
		switch origin := r.Header.Get("Origin"); {
		case !s.knowsHost(r.Host):
			writeError(w, fault.New(fault.Refused, "unknown_host", "this server does not answer to the name %q", r.Host).
				WithFix("use its IP address, or add the name to server.allowed_hosts in config.toml"))
		case origin != "" && !sameHost(origin, r.Host):
			writeError(w, fault.New(fault.Refused, "foreign_origin", "requests from pages at %q are refused", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knowsHost stops DNS rebinding, which needs a name that someone else controls.
func (s *Server) knowsHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" ||
		slices.ContainsFunc(s.config.AllowedHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}

func sameHost(origin, hostPort string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && strings.EqualFold(u.Host, hostPort)
}

// authenticate gives the request the session that its token earns.
func (s *Server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session := s.sessionFor(r.Header.Get("Authorization"))
		if session == nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="gyre"`)
			writeError(w, errUnauthorized())
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(api.WithSession(r.Context(), session)))
	})
}

func (s *Server) sessionFor(authorization string) *api.Session {
	scheme, given, _ := strings.Cut(authorization, " ")
	is := func(token string) bool {
		return token != "" && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(token)) == 1
	}
	switch {
	case !strings.EqualFold(scheme, "Bearer"):
		return nil
	case is(s.tokens.ReadOnly):
		return s.service.Session(api.REST, api.Reads)
	case is(s.tokens.Full):
		return s.service.Session(api.REST, api.Runs)
	case is(s.tokens.Console):
		return s.service.Session(api.Console, api.Decides)
	}
	return nil
}

func errUnauthorized() error {
	return fault.New(fault.Refused, "unauthorized", "the request has no valid token").
		WithFix("send the header Authorization: Bearer TOKEN, with GYRE_TOKEN or else the contents of the file token in the data directory")
}
