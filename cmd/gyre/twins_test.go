package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gyre-rdf/gyre/api"
)

// request is one operation with its arguments as JSON.
type request struct{ operation, arguments string }

// route returns the endpoint that offers the request, and the arguments with their selector.
func (r request) route(t testing.TB) (*api.Endpoint, map[string]any) {
	t.Helper()
	for _, endpoint := range api.Endpoints() {
		if i := slices.IndexFunc(endpoint.Choices, func(c api.Choice) bool { return c.Name == r.operation }); i >= 0 {
			arguments := parseJSON(t, []byte(r.arguments))
			if endpoint.Selector != "" {
				arguments[endpoint.Selector] = endpoint.Choices[i].Value
			}
			return endpoint, arguments
		}
	}
	t.Fatalf("no endpoint offers %s", r.operation)
	return nil, nil
}

func parseJSON(t testing.TB, text []byte) map[string]any {
	t.Helper()
	var value map[string]any
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func viaCLI(h *home) func(request) []byte {
	return func(r request) []byte {
		args, arguments := append(strings.Fields(r.operation), "--json"), parseJSON(h.t, []byte(r.arguments))
		for _, name := range api.Find(r.operation).Args {
			if list, ok := arguments[name].([]any); ok {
				args = append(args, each(list, func(item any) string { return item.(string) })...)
			} else if value, ok := arguments[name]; ok {
				args = append(args, value.(string))
			}
			delete(arguments, name)
		}
		for name, value := range arguments {
			args = append(args, fmt.Sprintf("--%s=%v", flagName(name), value))
		}
		text, _ := h.command("gyre", args...).Output() // exit codes have their own tests
		return text
	}
}

func viaREST(h *home) func(request) []byte {
	server, _ := h.serve()
	return h.sender(server)
}

func (h *home) sender(server listening) func(request) []byte {
	return func(r request) []byte {
		endpoint, arguments := r.route(h.t)
		body, _ := json.Marshal(arguments)
		return h.post(server.URL+endpoint.Path, "application/json", body)
	}
}

func (h *home) post(url, contentType string, body []byte) []byte {
	post, _ := http.NewRequestWithContext(h.t.Context(), http.MethodPost, url, bytes.NewReader(body))
	post.Header = http.Header{"Authorization": {"Bearer " + testToken}, "Content-Type": {contentType}}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		h.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		h.t.Fatal(err)
	}
	return text
}

// mcpClient sends a method and decodes its result.
type mcpClient func(method string, params, result any)

func (ask mcpClient) call(t testing.TB, r request) (tool string, content []byte) {
	endpoint, arguments := r.route(t)
	var result struct{ StructuredContent json.RawMessage }
	ask("tools/call", map[string]any{"name": endpoint.Tool, "arguments": arguments}, &result)
	return endpoint.Tool, result.StructuredContent
}

func startMCP(h *home) mcpClient {
	t, command := h.t, h.command("gyre", "mcp")
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	lines, id := bufio.NewReader(out), 0
	ask := func(method string, params, result any) {
		id++
		message, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
		fmt.Fprintf(in, "%s\n", message)
		line, _ := lines.ReadBytes('\n')
		if err := json.Unmarshal(line, &struct{ Result any }{result}); err != nil {
			t.Fatalf("%s: %v in %q", method, err, line)
		}
	}
	ask("initialize", json.RawMessage(`{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`), nil)
	return ask
}

// viaMCP speaks to gyre mcp, and holds each result to the output schema that the server lists.
func viaMCP(h *home) func(request) []byte {
	t, ask := h.t, startMCP(h)
	type tool struct {
		Name         string
		OutputSchema *jsonschema.Schema
	}
	var listed struct{ Tools []tool }
	ask("tools/list", struct{}{}, &listed)
	return func(r request) []byte {
		name, content := ask.call(t, r)
		schema, err := listed.Tools[slices.IndexFunc(listed.Tools, func(l tool) bool { return l.Name == name })].OutputSchema.Resolve(nil)
		if err == nil {
			err = schema.Validate(parseJSON(t, content))
		}
		if err != nil {
			t.Errorf("%s: the result does not fit its schema: %v", r.operation, err)
		}
		return content
	}
}

// TestTwins sends the same requests through each front end, each to a data directory of its own.
func TestTwins(t *testing.T) {
	t.Parallel()
	const loop = `{"loop_id": "loop:develop:count-to-two"}`
	script := []struct {
		request
		shows string // so that three failures alike do not pass for agreement
	}{
		{request{"load", `{"files": ["pets.ttl"]}`}, `"added":2`},
		{request{"update", `{"update": "INSERT DATA { :tom :name \"Tom <é>\"@en }"}`}, `"added":1`},
		{request{"query", `{"query": "SELECT ?name { ?x a :Animal ; :name ?name }"}`}, `"xml:lang":"en"`},
		{request{"query", `{"query": "ASK { :tom a :Animal }", "asserted": true}`}, `"boolean":false`},
		{request{"query", `{"query": "SELECT * { VALUES (?a ?b) { (1 UNDEF) ('two\\n' <urn:x>) (UNDEF UNDEF) } }"}`}, `#integer"`},
		{request{"query", `{"query": "SELECT * {}"}`}, `"vars":[]`},
		{request{"query", `{"query": "CONSTRUCT WHERE { :tom :name ?n }"}`}, `"subject"`},
		{request{"explain", `{"subject": ":tom", "predicate": "a", "object": ":Animal"}`}, `"cax-sco"`},
		{request{"rules add", `{"name": "pet", "text": "CONSTRUCT { ?x a :Pet } WHERE { ?x a :Cat }"}`}, `"kind":"rule"`},
		{request{"check", `{}`}, `"consistent":true`},
		{request{"loop submit", `{"objective": "count to two", "kind": "develop", "workspace": "project", "validation_cmd": "grep -q 2 count", "max_cost_usd": 1.5}`}, `"max_cost_usd":1.5`},
		{request{"loop list", `{}`}, `"status":"pending"`},
		{request{"loop pause", loop}, `"status":"paused"`},
		{request{"loop resume", loop}, `"status":"pending"`},
		{request{"loop drive", loop}, `"cost_usd":0.5`},
		{request{"loop show", loop}, `"done":true`},
		{request{"loop log", loop}, `"passed_clean"`},
		{request{"loop diff", loop}, `+2`},
		{request{"loop stats", `{}`}, `"worker":"counter"`},
		{request{"research ingest", `{"paths": ["notes.md"]}`}, `"added":1`},
		{request{"research search", `{"query": "cats sleep"}`}, `sixteen hours`},
		{request{"research compile", `{"source": "notes.md"}`}, `"n_claims"`},
		{request{"research review", `{"source": "notes.md"}`}, `"passed"`},
		{request{"research reason", `{}`}, `"new_topics":[]`},
		{request{"loop run", `{"max_topics": 1}`}, `"name":"synthesize"`},
		{request{"topics list", `{}`}, `"topics":[]`},
		{request{"reality start", `{"intent": "why slow", "session_id": "s"}`}, `"stage":"MEANING"`},
		{request{"reality advance", `{"session_id": "s"}`}, `"stage":"OBSERVE"`},
		{request{"reality record", `{"session_id": "s", "record_type": "evidence", "record_value": "{\"label\": \"OBS\", \"source\": \"log\", \"content\": \"slow\"}"}`}, `"evidence_count":1`},
		{request{"reality report", `{"session_id": "s"}`}, `"content":"slow"`},
		{request{"status", `{}`}, `"effective_horizon"`},
		{request{"loop show", `{"loop_id": "no-such"}`}, `"class":"not_found"`},
		{request{"loop submit", `{"objective": "x", "max_iters": 0}`}, `"code":"invalid_limit"`},
		{request{"loop submit", `{}`}, `"code":"missing_field"`},
	}
	// What differs from one run to the next, whatever the front end.
	varies := cmpopts.IgnoreMapEntries(func(key string, _ any) bool {
		return slices.Contains(strings.Fields("created updated advanced started ended ms elapsed_ms key commit work_dir id"), key)
	})
	var first []map[string]any
	for _, front := range []struct {
		name    string
		connect func(*home) func(request) []byte
	}{{"CLI", viaCLI}, {"MCP", viaMCP}, {"REST", viaREST}} {
		h := newHome(t)
		h.write("pets.ttl", "@prefix : <http://example.org/> . :Cat <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Animal . :tom a :Cat .")
		h.write("notes.md", "# Cats\n\nMost cats sleep for sixteen hours a day.\n")
		send := front.connect(h)
		for i, step := range script {
			text := bytes.ReplaceAll(send(step.request), []byte(h.dir), []byte("HOME"))
			if !bytes.Contains(text, []byte(step.shows)) {
				t.Fatalf("%s by %s lacks %s: %s", step.operation, front.name, step.shows, text)
			}
			if result := parseJSON(t, text); len(first) == i {
				first = append(first, result)
			} else if diff := cmp.Diff(first[i], result, varies); diff != "" {
				t.Errorf("%s differs (-CLI +%s):\n%s", step.operation, front.name, diff)
			}
		}
	}
}
