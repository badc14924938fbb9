package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

func TestMain(m *testing.M) {
	os.Unsetenv("GYRE_LOOP_ID") // these tests may themselves be a loop's check
	goleak.VerifyTestMain(m)
}

// patience bounds a wait for something that normally takes milliseconds.
const patience = time.Minute

var testTokens = Tokens{Full: "full", ReadOnly: "reader", Console: "person"}

// site is a server on a loopback port, over a new data directory. Its one root holds a repository, "project".
type site struct {
	t       *testing.T
	url     string
	root    string
	service *api.Service
	client  *http.Client
}

// counter writes the iteration's number to the file count, for a quarter of a dollar.
func counter(_ context.Context, call worker.Call) (worker.Reply, error) {
	err := os.WriteFile(filepath.Join(call.Dir, "count"), []byte(strconv.Itoa(call.Iteration)), 0o600)
	return worker.Reply{Usage: worker.Usage{Cost: new(money.Cents(25))}}, err
}

func newSite(t *testing.T, configure func(*gyre.Config), options ...gyre.Option) *site {
	t.Helper()
	s := &site{t: t, root: t.TempDir(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100, ExpectContinueTimeout: patience}}}
	config := gyre.DefaultConfig()
	config.Defaults.Worker, config.Defaults.MaxRounds = "counter", new(0)
	if configure != nil {
		configure(&config)
	}
	var err error
	s.service, err = api.Open(t.TempDir(), append(options, gyre.WithConfig(config), gyre.WithWorkDir(s.root), gyre.WithWorker("counter", worker.Func(counter)))...)
	must(t, err)
	server, err := New(s.service, Options{Tokens: testTokens})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.url = "http://" + listener.Addr().String()
	served := make(chan error, 1)
	go func() { served <- server.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		must(t, errors.Join(<-served, s.service.Close()))
	})
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) write(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.root, name)
	must(s.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	return path
}

func (s *site) makeProject() {
	s.t.Helper()
	git := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm start")
	git.Dir, git.Env = filepath.Dir(s.write("project/count", "0")), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if text, err := git.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, text)
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// code returns the code of an error's body.
func (r reply) code() string {
	var failure api.Failure
	if json.Unmarshal([]byte(r.body), &failure) != nil || failure.Error == nil {
		return ""
	}
	return failure.Error.Code
}

// open sends a request with the full token, unless headers, which are names and values in turn, say otherwise.
func (s *site) open(method, path string, body io.Reader, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+testTokens.Full)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	return s.client.Do(request)
}

func (s *site) try(method, path, body string, headers ...string) (reply, error) {
	response, err := s.open(method, path, strings.NewReader(body), headers...)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(text)}, err
}

func (s *site) send(method, path, body string, headers ...string) reply {
	s.t.Helper()
	r, err := s.try(method, path, body, headers...)
	must(s.t, err)
	return r
}

// post sends a request that must succeed, and returns the body.
func (s *site) post(path, body string, headers ...string) string {
	s.t.Helper()
	r := s.send(http.MethodPost, path, body, headers...)
	if r.status/100 != 2 {
		s.t.Fatalf("POST %s %s: %d %s", path, body, r.status, r.body)
	}
	return r.body
}

// refuses checks that a POST fails with a status and a code.
func (s *site) refuses(status int, code, path, body string, headers ...string) {
	s.t.Helper()
	if r := s.send(http.MethodPost, path, body, headers...); r.status != status || r.code() != code {
		s.t.Errorf("POST %s %.200s %q: got %d %.300s, want %d %s", path, body, headers, r.status, r.body, status, code)
	}
}

func as(token string) []string { return []string{"Authorization", "Bearer " + token} }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

const (
	loopsPath  = "/api/graph/loops"
	countToTwo = `"kind": "develop", "workspace": "project", "validation_cmd": "grep -q 2 count"`
)
