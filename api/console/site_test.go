package console_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/api/console"
	"github.com/gyre-rdf/gyre/api/rest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// The project is a file of settings, and its check wants each of them switched on.
const (
	settingsFile = "checkout.conf"
	checkScript  = `grep ' = off' checkout.conf | awk '{ print "--- FAIL: Test_" $1 " (0.00s)"; n++ } END { if (n) print "FAIL\tshop\t0.1s"; exit n > 0 }'`
	markup       = `<img src=x onerror="document.title='owned'"><b>bold</b> & </script>`
)

var settings = []string{"idempotency_keys", "retry_on_timeout", "round_half_even"}

// site is a server with the console, over a new data directory and a git repository.
type site struct {
	t       *testing.T
	link    string // that signs in
	project string
	session *api.Session
	proceed chan struct{} // lets the worker "slow" finish a call
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mend switches one setting on in each iteration, except the second, in which it edits a protected file.
func mend(_ context.Context, call worker.Call) (worker.Reply, error) {
	reply := worker.Reply{Usage: worker.Usage{Cost: new(money.Cents(int64(31 + 17*(call.Iteration%3))))}}
	if call.Iteration == 2 {
		reply.Text = "Skip the slow tests in CI"
		return reply, os.WriteFile(filepath.Join(call.Dir, "ci.yml"), []byte("skip: slow\n"), 0o600)
	}
	path := filepath.Join(call.Dir, settingsFile)
	text, err := os.ReadFile(path)
	before, after, _ := strings.Cut(string(text), " = off")
	reply.Text = "Turn on " + strings.ReplaceAll(before[strings.LastIndex(before, "\n")+1:], "_", " ")
	return reply, errors.Join(err, os.WriteFile(path, []byte(before+" = on"+after), 0o600))
}

func idle(context.Context, worker.Call) (worker.Reply, error) {
	return worker.Reply{Text: "Found nothing to change", Usage: worker.Usage{Cost: new(money.Cents(12))}}, nil
}

func judge(_ context.Context, call worker.Call) (worker.Reply, error) {
	text, err := os.ReadFile(filepath.Join(call.Dir, settingsFile))
	on := strings.Count(string(text), " = on")
	verdict := fmt.Sprintf(`{"done": %t, "score": %.2f}`, on == len(settings), 0.04+0.3*float64(on))
	return worker.Reply{Text: verdict, Usage: worker.Usage{Cost: new(money.Cents(4))}}, err
}

func newSite(t *testing.T, adjustments ...func(*gyre.Engine)) *site {
	t.Helper()
	s := &site{t: t, project: filepath.Join(t.TempDir(), "shop"), proceed: make(chan struct{})}
	must(t, os.Mkdir(s.project, 0o700))
	must(t, os.WriteFile(filepath.Join(s.project, settingsFile), []byte("# Checkout\n"+strings.Join(settings, " = off\n")+" = off\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(s.project, "test.sh"), []byte(checkScript), 0o600))
	git := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm start")
	git.Dir, git.Env = s.project, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	must(t, git.Run())

	slow := func(ctx context.Context, call worker.Call) (worker.Reply, error) {
		select {
		case <-s.proceed:
			return mend(ctx, call)
		case <-ctx.Done():
			return worker.Reply{}, ctx.Err()
		}
	}
	config := gyre.DefaultConfig()
	config.Defaults.MaxRounds = new(0)
	options := []gyre.Option{gyre.WithConfig(config), gyre.WithWorkDir(s.project)}
	for name, work := range map[string]worker.Func{"fixer": mend, "idler": idle, "reviewer": judge, "slow": slow} {
		options = append(options, gyre.WithWorker(name, work))
	}
	service, err := api.Open(t.TempDir(), options...)
	must(t, err)
	s.session = service.Session(api.CLI, api.Decides)
	for _, adjust := range adjustments {
		adjust(s.session.Engine)
	}
	server, err := rest.New(service, rest.Options{Console: console.Handler()})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.link = server.SignInLink(listener.Addr())
	served := make(chan error, 1)
	go func() { served <- server.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(t, errors.Join(<-served, service.Close())) })
	return s
}

type fields = map[string]any

// do runs an operation as the command line would, and returns the loop in its result.
func (s *site) do(operation string, request fields) (result loop.Loop) {
	s.t.Helper()
	text, err := json.Marshal(request)
	must(s.t, err)
	arguments, err := api.ParseArguments(text)
	must(s.t, err)
	answer, err := s.session.Call(s.t.Context(), api.Find(operation), arguments)
	must(s.t, err)
	text, err = api.Marshal(answer)
	must(s.t, errors.Join(err, json.Unmarshal(text, &result)))
	return result
}

func (s *site) develop(objective, maker string, more fields) loop.ID {
	s.t.Helper()
	request := fields{"objective": objective, "kind": "develop", "validation_cmd": "sh test.sh", "worker": maker, "protect": []string{"ci.yml"}}
	maps.Copy(request, more)
	return s.do("loop submit", request).ID
}

func (s *site) show(id loop.ID) loop.Loop { return s.do("loop show", fields{"loop_id": id}) }

// inquire takes a reality loop through two iterations to RETURN.
func (s *site) inquire(intent, evidence string) loop.ID {
	s.t.Helper()
	id := s.do("reality start", fields{"intent": intent}).ID
	for _, records := range [][][2]any{{
		{"hypothesis", fields{"id": "h1", "statement": "The connection pool is too small at peak", "status": "confirmed"}},
		{"evidence", fields{"label": "OBS", "source": "pool.log", "content": evidence, "supports": "h1"}},
		{"entropy", fields{"before": 0.9, "after": 0.4}},
	}, {
		{"hypothesis", fields{"id": "h2", "statement": "Retries amplify the load"}},
		{"evidence", fields{"label": "SPEC", "source": "a hunch", "content": "Clients may retry without backing off", "confidence": 0.95}},
		{"scar", fields{"description": "Staging has no peak traffic, so do not measure there"}},
	}} {
		for _, r := range records {
			s.do("reality record", fields{"loop_id": id, "record_type": r[0], "record_value": r[1]})
		}
		for s.do("reality advance", fields{"loop_id": id}).Stage != "VERIFY" {
		}
		s.do("reality advance", fields{"loop_id": id})
	}
	s.do("reality seal", fields{"loop_id": id})
	return id
}
