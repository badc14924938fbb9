package agent

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// standIn runs a worker against a script that prints the events and then does what follows. It also returns what the script was given.
func standIn(t *testing.T, factory worker.Factory, call worker.Call, events, then string) (reply worker.Reply, failure *worker.Error, given string) {
	t.Helper()
	call.Dir, call.Env, call.Prompt, call.Transcript = t.TempDir(), os.Environ(), "the prompt", io.Discard
	gittest.Write(t, call.Dir, gittest.Files{"events": events + "\n"})
	config := worker.Config{Model: "m", Command: []string{"sh", "-c", `echo "$* < $(cat)" > given; cat events; ` + then, "agent"}}
	reply, err := factory(config).Work(t.Context(), call)
	if err != nil && !errors.As(err, &failure) {
		t.Fatal(err)
	}
	return reply, failure, strings.ReplaceAll(gittest.Await(t, call.Dir+"/given"), call.Dir, "DIR")
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestClaudeAnswersThenHangs(t *testing.T) {
	t.Parallel()
	reply, failure, given := standIn(t, NewClaude, worker.Call{ReadOnly: true, MaxCost: new(money.Cents(150))}, `not JSON
{"type":"novel","error":{"deep":1}}
{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","resetsAt":1900000000}}
{"type":"result","subtype":"success","is_error":false,"result":"401 usage limit, it said","total_cost_usd":0.3,"api_error_status":null,"usage":{"input_tokens":1},`+
		`"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"ls"}}],"modelUsage":{"a-small":{"inputTokens":1,"outputTokens":2,"costUSD":0.1},`+
		`"big":{"inputTokens":10,"outputTokens":20,"cacheReadInputTokens":30,"cacheCreationInputTokens":40,"costUSD":0.2}}}`, "sleep 600")
	same(t, failure, nil)
	same(t, reply, worker.Reply{
		Text: "401 usage limit, it said", Denials: []string{`Bash {"command":"ls"}`},
		Usage: worker.Usage{Model: "big", Cost: new(money.Cents(30)), Tokens: worker.Tokens{Input: 11, Output: 22, CacheRead: 30, CacheWrite: 40}},
	})
	same(t, given, "-p --output-format stream-json --verbose --no-session-persistence --model m --max-budget-usd 1.5 "+
		"--permission-mode dontAsk --tools Read,Grep,Glob --strict-mcp-config < the prompt")
}

func TestClaudeFailures(t *testing.T) {
	t.Parallel()
	const rejected = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1900000000}}` + "\n"
	reset := time.Unix(1900000000, 0)
	for _, c := range []struct {
		events string
		want   *worker.Error
		cost   *money.USD
	}{
		{`{"type":"result","subtype":"success","is_error":true,"result":"log in","api_error_status":401,"total_cost_usd":0}`, &worker.Error{Class: worker.Auth, Message: "claude: log in"}, &money.USD{}},
		{rejected + `{"type":"result","subtype":"success","is_error":true,"result":"wait","total_cost_usd":0.5}`, &worker.Error{Class: worker.RateLimited, Message: "claude: wait", ResetAt: reset}, new(money.Cents(50))},
		{rejected, &worker.Error{Class: worker.RateLimited, Message: "sh exited with code 1 before its result: crashed", ResetAt: reset}, nil},
		{`{"type":"result","subtype":"error_during_execution","is_error":true,"total_cost_usd":0}`, &worker.Error{Class: worker.Other, Message: "claude: error_during_execution"}, nil},
		{`{"type":"result","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":2}`, nil, new(money.Cents(200))},
	} {
		reply, failure, given := standIn(t, NewClaude, worker.Call{Role: worker.Maker}, c.events, "echo crashed >&2; exit 1")
		same(t, failure, c.want)
		same(t, reply.Usage.Cost, c.cost)
		if !strings.Contains(given, "--permission-mode acceptEdits --allowedTools Bash(") {
			t.Errorf("a maker was given %s", given)
		}
	}
}

func TestCodex(t *testing.T) {
	t.Parallel()
	reply, failure, given := standIn(t, NewCodex, worker.Call{}, `{"type":"thread.started"}
{"type":"error","message":"Reconnecting... usage limit"}
{"type":"item.completed","item":{"type":"agent_message","text":"first"}}
{"type":"item.completed","item":{"type":"agent_message","text":"last"}}
{"type":"item.completed","item":{"type":"reasoning","text":"hm"}}
{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":60,"output_tokens":9,"reasoning_output_tokens":4}}`, "")
	same(t, failure, nil)
	same(t, reply, worker.Reply{Text: "last", Usage: worker.Usage{Tokens: worker.Tokens{Input: 40, CacheRead: 60, Output: 9}}})
	same(t, given, "exec --json --ephemeral --skip-git-repo-check --sandbox workspace-write --cd DIR --model m < the prompt")

	for message, class := range map[string]worker.ErrorClass{"You've hit your usage limit.": worker.RateLimited, "unexpected status 401 Unauthorized": worker.Auth, "stream ended": worker.Other} {
		_, failure, given = standIn(t, NewCodex, worker.Call{ReadOnly: true}, `{"type":"turn.failed","error":{"message":"`+message+`"}}`, "exit 1")
		same(t, failure, &worker.Error{Class: class, Message: "codex: " + message})
		same(t, strings.Contains(given, "--sandbox read-only"), true)
	}
}
