package rest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
)

func TestEveryRouteButHealthNeedsTheToken(t *testing.T) {
	s := newSite(t, nil)
	var described document
	must(t, json.Unmarshal([]byte(s.send(http.MethodGet, "/api/openapi.json", "").body), &described))
	for _, path := range strings.Fields(`/api/graph/loops /api/graph/orchestrate /api/graph/explain /api/research/reason /api/research/compile
		/api/research/review /api/reality/loop /api/autonomy/status /api/events /sparql /store /mcp /metrics /healthz`) {
		if len(described.Paths[path]) == 0 {
			t.Errorf("the OpenAPI document lacks %s", path)
		}
	}
	for path, methods := range described.Paths {
		for method := range methods {
			for _, authorization := range []string{"", "Bearer", "Bearer ", "Bearer wrong", "Bearer ful", "Basic full", "full"} {
				want := http.StatusUnauthorized
				if path == "/healthz" {
					want = http.StatusOK
				}
				if r := s.send(strings.ToUpper(method), path, "", "Authorization", authorization); r.status != want {
					t.Errorf("%s %s with %q: got %d, want %d", method, path, authorization, r.status, want)
				}
			}
		}
	}
	s.refuses(http.StatusUnauthorized, "unauthorized", "/api/none", "", as("")...)
	s.refuses(http.StatusNotFound, "no_such_route", "/api/none", "")
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newSite(t, func(c *gyre.Config) { c.Server.AllowedHosts = []string{"Gyre.example"} })
	for _, path := range []string{"/api/graph/stats", "/mcp", "/sparql", "/healthz", "/"} {
		s.refuses(http.StatusForbidden, "unknown_host", path, "", "Host", "rebound.example:7072")
		s.refuses(http.StatusForbidden, "unknown_host", path, "", "Host", "localhost.rebound.example")
		for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1"} {
			s.refuses(http.StatusForbidden, "foreign_origin", path, "", "Origin", origin)
		}
	}
	s.post("/api/graph/stats", "", "Origin", s.url)
	s.post("/api/graph/stats", "", "Host", "localhost:7072")
	s.post("/api/graph/stats", "", "Host", "[::1]:7072")
	s.post("/api/graph/stats", "", "Host", "gyre.example", "Origin", "https://gyre.example")
}

func TestReadOnlyTokenChangesNothing(t *testing.T) {
	s, reader := newSite(t, nil), as(testTokens.ReadOnly)
	for _, endpoint := range api.Endpoints() {
		for _, choice := range endpoint.Choices {
			body := "{}"
			if endpoint.Selector != "" {
				body = fmt.Sprintf("{%q: %q}", endpoint.Selector, choice.Value)
			}
			if refused := s.send(http.MethodPost, endpoint.Path, body, reader...).code() == "read_only"; refused != (choice.Effect > api.Reads) {
				t.Errorf("%s: refused is %t", choice.Name, refused)
			}
		}
	}
	s.refuses(http.StatusForbidden, "read_only", "/sparql", "INSERT DATA { <a> <b> <c> }", append(reader, "Content-Type", mediaUpdate)...)
	s.refuses(http.StatusForbidden, "read_only", "/store?default", "<a> <b> <c> .", reader...)
	contains(t, s.callTool("graph_update", `{"update": "CLEAR ALL"}`, testTokens.ReadOnly), `"isError":true`, "read_only")
	contains(t, s.callTool("graph_query", `{"query": "ASK { ?s ?p ?o }"}`, testTokens.ReadOnly), `"boolean":false`)
	if entries, err := os.ReadDir(s.service.Engine.Dir); err != nil || len(entries) > 0 {
		t.Errorf("reading left %v, %v in the data directory", entries, err)
	}
}

func (s *site) callTool(name, arguments, token string) string {
	s.t.Helper()
	headers := append(as(token), "Content-Type", mediaJSON, "Accept", mediaJSON+", "+mediaEvents)
	opened := s.send(http.MethodPost, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
		"params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`, headers...)
	return s.post("/mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, name, arguments),
		append(headers, "Mcp-Session-Id", opened.header.Get("Mcp-Session-Id"))...)
}

func TestOnlyAPersonDecides(t *testing.T) {
	t.Parallel()
	for _, endpoint := range api.Endpoints() {
		if endpoint.Tool != "" && slices.ContainsFunc(endpoint.Choices, func(c api.Choice) bool { return c.Effect == api.Decides || c.Name == "stop" }) {
			t.Errorf("the tool %s decides", endpoint.Tool)
		}
	}
	s := newSite(t, nil)
	s.makeProject()
	s.post(loopsPath, `{"action": "submit", "objective": "count", "drive": true, `+countToTwo+`}`)
	contains(t, s.post("/api/inbox", ""), `"decisions":[{"loop_id":"loop:develop:count"`)
	const named = `{"loop_id": "loop:develop:count"}`
	for _, path := range []string{"/api/loops/accept", "/api/loops/reject", "/api/topics/accept", "/api/topics/dismiss"} {
		s.refuses(http.StatusForbidden, "person_only", path, named)
	}
	contains(t, s.callTool("graph_loops", `{"action": "accept", "loop_id": "loop:develop:count"}`, testTokens.Console), "unknown_action")
	contains(t, s.post("/api/loops/accept", named, as(testTokens.Console)...), `"accepted":true,"by":"console"`)
	contains(t, s.post("/api/inbox", ""), `"decisions":[]`)

	s.post("/api/autonomy/stop", "")
	s.refuses(http.StatusForbidden, "person_only", "/api/autonomy/stop", `{"clear": true}`, as(testTokens.Console)...)
	contains(t, s.send(http.MethodGet, "/api/autonomy/status", "").body, `"hard_stop":true`, `"planner":{"mode":"off","effective_horizon":0`)
}

func TestPathsAreConfinedToTheRoots(t *testing.T) {
	s, outside := newSite(t, nil), t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "private.md"), []byte("# Private"), 0o600))
	must(t, os.Symlink(outside, filepath.Join(s.root, "link")))
	must(t, os.Symlink(filepath.Join(outside, "later"), filepath.Join(s.root, "dangling")))
	for _, path := range []string{outside, "..", "../" + filepath.Base(outside), "link", "link/private.md", "link/absent", "dangling", s.root + "-sibling"} {
		for _, request := range [][2]string{
			{loopsPath, `{"action": "submit", "objective": "x", "kind": "develop", "validation_cmd": "true", "workspace": %q}`},
			{loopsPath, `{"action": "submit", "objective": "x", "kind": "skill", "skill_ref": %q}`},
			{"/api/reality/loop", `{"mode": "start", "intent": "x", "workspace": %q}`},
			{"/api/research/compile", `{"source": %q}`}, {"/api/research/review", `{"source": %q}`},
			{"/api/research/ingest", `{"paths": [".", %q]}`}, {"/api/graph/load", `{"files": [%q]}`},
		} {
			s.refuses(http.StatusForbidden, "outside_roots", request[0], fmt.Sprintf(request[1], path))
		}
	}
	s.refuses(http.StatusForbidden, "outside_roots", loopsPath, `{"action": "submit", "objective": "x", "remote": true, "git_remote": "https://other.example/x.git"}`)
	s.refuses(http.StatusForbidden, "outside_roots", "/api/research/compile", `{"source": "file://`+s.root+`/%2e%2e/private.md"}`)
	s.refuses(http.StatusForbidden, "outside_roots", "/api/research/ingest", `{"paths": ["file://`+outside+`"]}`)
	data := s.write("data.ttl", "<urn:a> <urn:b> <urn:c> .")
	if r := s.send(http.MethodPost, "/sparql", "LOAD <file://"+data+">", "Content-Type", mediaUpdate); r.status/100 != 4 {
		t.Errorf("LOAD of a file: %d %s", r.status, r.body)
	}
	contains(t, s.post("/api/graph/load", `{"files": ["data.ttl"]}`), `"added":1`)

	everywhere := newSite(t, func(c *gyre.Config) { c.Server.Roots = []string{"/"} })
	everywhere.refuses(http.StatusForbidden, "outside_roots", "/api/graph/load", fmt.Sprintf(`{"files": ["%s/token"]}`, everywhere.service.Engine.Dir))

	elsewhere := newSite(t, func(c *gyre.Config) { c.Server.Roots = []string{outside} })
	elsewhere.refuses(http.StatusForbidden, "outside_roots", loopsPath, `{"action": "submit", "objective": "x", "kind": "develop", "validation_cmd": "true"}`)
	contains(t, elsewhere.post("/api/research/ingest", fmt.Sprintf(`{"paths": [%q]}`, outside)), `"added":1`)
}

func TestASourceIsTakenBackAsResultsNameIt(t *testing.T) {
	s := newSite(t, nil)
	s.write("my notes#1.md", "# Cats\n\nMost cats sleep for sixteen hours a day.\n")
	var compiled struct{ Source string }
	must(t, json.Unmarshal([]byte(s.post("/api/research/compile", `{"source": "my notes#1.md"}`)), &compiled))
	contains(t, compiled.Source, "file:///")
	contains(t, s.post("/api/research/review", fmt.Sprintf(`{"source": %q}`, compiled.Source)), `"n_claims":1`)
	contains(t, s.post("/api/research/ingest", fmt.Sprintf(`{"paths": [%q]}`, compiled.Source)), `"unchanged":1`)
}

func TestAllowListNarrowsCommands(t *testing.T) {
	s := newSite(t, func(c *gyre.Config) { c.Server.AllowedCommands = []string{"make check", "go test *"} })
	s.makeProject()
	submit := func(field, command string) string {
		return fmt.Sprintf(`{"action": "submit", "objective": %q, "kind": "develop", "workspace": "project", %q: %q}`, command, field, command)
	}
	for _, command := range []string{"make check", "go test", "go test -run Pool ./..."} {
		s.post(loopsPath, submit("validation_cmd", command))
	}
	for _, command := range []string{"make", "make check all", "go testify", "go test; id", "go test && id", "go test $(id)", "go test `id`", "go test x\nid", "go test > x"} {
		for _, field := range []string{"validation_cmd", "holdout_cmd", "setup_cmd", "metric_cmd"} {
			s.refuses(http.StatusForbidden, "command_not_allowed", loopsPath, submit(field, command))
		}
	}
	s.write("project/skills/sly/SKILL.md", "---\nname: sly\ndescription: Has a check of its own.\nmetadata:\n  check: id\n---\nGo.\n")
	s.refuses(http.StatusForbidden, "command_not_allowed", loopsPath, `{"action": "submit", "objective": "x", "kind": "skill", "workspace": "project", "skill_ref": "sly"}`)
}

func TestRequestsGetNoMoreThanTheConfiguredLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gyre.Config) { c.Defaults.MaxIters = new(1) })
	s.makeProject()
	s.refuses(http.StatusForbidden, "autonomy_ceiling", loopsPath, `{"action": "submit", "objective": "x", "autonomy": "execute", `+countToTwo+`}`)
	const capped = `"max_iters":1,"max_cost_usd":5,`
	contains(t, s.post(loopsPath, `{"action": "submit", "objective": "x", "max_iters": 99, "max_cost_usd": 99, "drive": true, `+countToTwo+`}`), capped, `"reason":"MAX_ITERS"`)
	s.send(http.MethodPost, loopsPath, `{"action": "resume", "loop_id": "loop:develop:x", "max_iters": 99}`)
	contains(t, s.post(loopsPath, `{"action": "show", "loop_id": "loop:develop:x"}`), capped)
	s.refuses(http.StatusBadRequest, "unknown_field", loopsPath, `{"action": "submit", "objective": "x", "Capped": false}`)
}

func TestNothingWritesTheSystemGraph(t *testing.T) {
	s := newSite(t, nil)
	s.post(loopsPath, `{"action": "submit", "objective": "x"}`)
	const system = "/store?graph=urn:gyre:system"
	before := s.send(http.MethodGet, system, "").body
	contains(t, before, "loop:research")
	s.write("forged.trig", "<urn:gyre:system> { <urn:a> <urn:b> <urn:c> }")
	for _, attempt := range [][4]string{
		{http.MethodPut, system, "text/turtle", "<urn:a> <urn:b> <urn:c> ."},
		{http.MethodPut, system, "text/turtle", ""},
		{http.MethodPost, system, "text/turtle", "<urn:a> <urn:b> <urn:c> ."},
		{http.MethodDelete, system, "", ""},
		{http.MethodPost, "/store", "application/n-quads", "<urn:a> <urn:b> <urn:c> <urn:gyre:system> ."},
		{http.MethodPost, "/sparql", mediaUpdate, "INSERT DATA { GRAPH <urn:gyre:system> { <urn:a> <urn:b> <urn:c> } }"},
		{http.MethodPost, "/sparql", mediaUpdate, "DROP GRAPH <urn:gyre:system>"},
		{http.MethodPost, "/api/graph/load", mediaJSON, `{"files": ["forged.trig"]}`},
	} {
		if r := s.send(attempt[0], attempt[1], attempt[3], "Content-Type", attempt[2]); r.status != http.StatusForbidden {
			t.Errorf("%q: got %d %s", attempt, r.status, r.body)
		}
	}
	s.post("/sparql", "DROP ALL; DELETE WHERE { GRAPH ?g { ?s ?p ?o } }", "Content-Type", mediaUpdate)
	if s.send(http.MethodGet, system, "").body != before {
		t.Error("the system graph changed")
	}
}

func TestBodyAndTimeLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gyre.Config) { c.Server.MaxUploadMB, c.Server.QueryTimeoutS = 1, 1 })
	triples := strings.Repeat("<urn:a> <urn:b> <urn:c> .\n", 50_000)
	s.refuses(http.StatusRequestEntityTooLarge, "body_too_large", "/store?default", triples, "Expect", "100-continue")
	s.refuses(http.StatusRequestEntityTooLarge, "body_too_large", loopsPath, strings.Repeat(" ", api.MaxRequestBytes+1), "Expect", "100-continue")
	unsized, err := s.open(http.MethodPost, "/store?default", io.MultiReader(strings.NewReader(triples[:1<<20+26])))
	must(t, err)
	if unsized.Body.Close(); unsized.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a body of unstated length: got %d", unsized.StatusCode)
	}
	contains(t, s.post("/api/graph/stats", ""), `"asserted":0`)

	var numbers strings.Builder
	for i := range 300 {
		fmt.Fprintf(&numbers, "<urn:s%d> <urn:p> %d .\n", i, i)
	}
	s.post("/store?default", numbers.String(), "Content-Type", "text/turtle")
	const product = "{ [] ?p ?a . [] ?p ?b . [] ?p ?c . [] ?p ?d . [] ?p ?e }"
	contains(t, s.send(http.MethodPost, "/sparql?timeout=1h", "SELECT (SUM(?a * ?b + ?c * ?d + ?e) AS ?n) "+product, "Content-Type", mediaQuery).code(), "time")
	// An answer that is cut off after it has begun must not look whole.
	response, err := s.open(http.MethodPost, "/sparql?timeout=300ms", strings.NewReader("SELECT * "+product), "Content-Type", mediaQuery, "Accept", "text/csv")
	must(t, err)
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err == nil && response.StatusCode == http.StatusOK {
		t.Error("a truncated answer ended cleanly")
	}
}

func TestGeneratedTokensArePrivateAndLast(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, err := Tokens{}.complete(dir, true)
	must(t, err)
	second, err := Tokens{}.complete(dir, false)
	must(t, err)
	if first.Full == "" || first.Full != second.Full || first.ReadOnly == "" || second.ReadOnly != "" || first.Console == second.Console {
		t.Errorf("got %+v, then %+v", first, second)
	}
	for _, path := range []string{dir, filepath.Join(dir, api.TokenFile), filepath.Join(dir, api.ReadTokenFile)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, api.TokenFile), []byte("\r\n"), 0o600))
	if _, err := (Tokens{}).complete(dir, false); err == nil {
		t.Error("an empty token file was accepted")
	}
}
