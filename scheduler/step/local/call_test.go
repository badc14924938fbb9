package local_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// plain returns a loop with no workspace.
func plain(t *testing.T, options local.Options) *loop {
	options.Dir = t.TempDir()
	if options.Workers == nil {
		options.Workers = map[string]worker.Config{"sh": scripted}
	}
	return &loop{TB: t, Executor: local.New(options)}
}

func TestACommandWorkersContract(t *testing.T) {
	t.Parallel()
	l := plain(t, local.Options{})
	request := l.request(worker.Judge, `echo $GYRE_LOOP_ID $GYRE_ITERATION $GYRE_ROLE $GYRE_IDEMPOTENCY_KEY $GYRE_MAX_COST_USD; ls; echo aside >&2
		echo '{"cost_usd": 0.10, "model": "claude-opus-5", "input_tokens": 7.0, "output_tokens": 2, "done": true, "score": 0.9}' > "$GYRE_RESULT"`)
	request.MaxCost = new(money.Cents(150))
	result := l.call(request)
	same(t, "the answer", result.Reply.Text, "loop:develop:fix-it 1 judge step-1 1.5\n")
	same(t, "usage", result.Reply.Usage, worker.Usage{Tokens: worker.Tokens{Input: 7, Output: 2}, Model: "claude-opus-5", Cost: new(money.Cents(10))})
	same(t, "the family", result.Family, "claude")
	same(t, "the verdict", gittest.Must(result.Reply.Verdict())(t), worker.Verdict{Done: true, Reason: worker.GoalMet, Score: 0.9})
	if !strings.Contains(l.blob(result.Transcript), "aside\n") {
		t.Errorf("transcript: %q", l.blob(result.Transcript))
	}
	var carried step.CallResult
	if err := json.Unmarshal(gittest.Must(json.Marshal(result))(t), &carried); err != nil {
		t.Fatal(err)
	}
	same(t, "the result after JSON", carried, result)
}

func TestFailedCallsAreResults(t *testing.T) {
	t.Parallel()
	l := plain(t, local.Options{})
	for _, c := range []struct {
		script, message string
		class           worker.ErrorClass
		cost            *money.USD
	}{
		{`echo '{"cost_usd": 2}' > $GYRE_RESULT; echo sorry >&2; exit 4`, "sh exited with code 4: sorry", worker.Other, new(money.Cents(200))},
		{`echo '{"cost_usd": 2, "input_tokens": "many"}' > $GYRE_RESULT`, "input_tokens", worker.Other, new(money.Cents(200))},
		{`echo '{"cost_usd": "a lot"}' > $GYRE_RESULT`, "not the JSON object expected", worker.Other, nil},
		{`echo '{"cost_usd": -2}' > $GYRE_RESULT`, "negative", worker.Other, nil},
		{`echo '{"error": {"class": "throttled"}}' > $GYRE_RESULT`, "throttled", worker.Other, nil},
		{`mkfifo $GYRE_RESULT`, "not a file", worker.Other, nil},
		{`echo '{"error": {"class": "rate_limit", "reset_at": "2030-01-01T00:00:00Z"}}' > $GYRE_RESULT; exit 1`, "rate_limit", worker.RateLimited, nil},
	} {
		result := l.call(l.request(worker.Maker, c.script))
		if e := result.Error; e == nil || e.Class != c.class || !strings.Contains(e.Message, c.message) || (e.ResetAt.Year() == 2030) != (c.class == worker.RateLimited) {
			t.Errorf("%s: %+v", c.script, e)
		}
		same(t, c.script, result.Reply.Usage.Cost, c.cost)
	}
}

func TestWorkDoneBeforeATimeoutIsKept(t *testing.T) {
	t.Parallel()
	e := local.New(local.Options{Dir: t.TempDir(), Custom: map[string]worker.Worker{"sh": worker.Func(func(ctx context.Context, call worker.Call) (worker.Reply, error) {
		err := os.WriteFile(filepath.Join(call.Dir, "half"), []byte("done"), 0o600)
		<-ctx.Done()
		return worker.Reply{Usage: worker.Usage{Cost: new(money.Cents(5))}}, errors.Join(err, ctx.Err())
	})}})
	l := startWith(t, e, step.PrepareRequest{Source: gittest.Repository(t, nil), Autonomy: step.Propose})
	request := l.request(worker.Maker, "")
	request.Timeout = time.Millisecond
	result := l.call(request)
	same(t, "the error", result.Error, &worker.Error{Class: worker.Timeout, Message: "the worker was ended after 1ms"})
	same(t, "changes", result.Changed, []step.FileChange{{Path: "half", Status: step.Added}})
	same(t, "cost", result.Reply.Usage.Cost, new(money.Cents(5)))
}

func TestAJudgesEditsAreUndoneAndReported(t *testing.T) {
	t.Parallel()
	for _, autonomy := range []step.Autonomy{step.Branch, step.Execute} {
		l := start(t, gittest.Repository(t, files{"a": "a\n"}), autonomy)
		result := l.call(l.request(worker.Judge, "echo b > a"))
		same(t, "refused", result.Refused, []step.FileChange{{Path: "a", Status: step.Modified}})
		same(t, "the tree", result.Tree, l.Base)
		same(t, "the file", sh(t, l.Dir, "cat a"), "a")
	}
}

func TestWorkersThatMayNotRun(t *testing.T) {
	t.Parallel()
	l := plain(t, local.Options{Workers: map[string]worker.Config{"tokens": {Type: worker.Codex, Command: []string{"false"}}}})
	if _, err := l.Call(t.Context(), step.CallRequest{Worker: "sh"}); !errors.Is(err, step.ErrUnknownWorker) {
		t.Errorf("an unknown worker: %v", err)
	}
	if _, err := l.Call(t.Context(), step.CallRequest{Worker: "tokens"}); err == nil || !strings.Contains(err.Error(), "no price") {
		t.Errorf("an unpriced worker: %v", err)
	}
}

func TestSecretsStayOutOfChildrenAndRecords(t *testing.T) {
	const passed, withheld, own = "passed-value-1234", "withheld-value-5678", "configured-value-90"
	token := "ghp_" + strings.Repeat("a1B", 12)
	t.Setenv("MY_SERVICE_TOKEN", passed)
	t.Setenv("GYRE_TOKEN", withheld)
	t.Setenv("DATABASE_URL", "postgres://app:"+withheld+"@db/app")
	config := scripted
	config.PassEnv, config.Env = []string{"MY_SERVICE_TOKEN"}, map[string]string{"OWN_KEY": own}
	l := startWith(t, plain(t, local.Options{Workers: map[string]worker.Config{"sh": config}}).Executor, step.PrepareRequest{Source: gittest.Repository(t, nil), Autonomy: step.Propose})

	result := l.call(l.request(worker.Maker, `echo "[$MY_SERVICE_TOKEN] [$OWN_KEY] [$GYRE_TOKEN] [$DATABASE_URL] `+token+`" | tee seen
		printf '\033[31mred\033]0;title\007\n'; printf '{"next_action_hint": "%s \\u001b[2J"}' $OWN_KEY > $GYRE_RESULT; echo $OWN_KEY >&2; exit 1`))
	same(t, "what the worker saw", sh(t, l.Dir, "cat seen"), "["+passed+"] ["+own+"] [] [] "+token)
	same(t, "its answer", result.Reply.Text, "[[redacted]] [[redacted]] [] [] [redacted]\nred\n")
	validation := l.validate(`echo "[$MY_SERVICE_TOKEN]"; cat seen; false`)
	diff := gittest.Must(l.Diff(t.Context(), step.DiffRequest{Workspace: l.Workspace, From: l.Base, To: l.tree}))(t)
	recorded := string(gittest.Must(json.Marshal([]any{result, validation, diff}))(t)) + l.blob(result.Transcript) + l.blob(validation.Output) + l.blob(diff.Patch)
	for _, leak := range []string{passed, withheld, own, token, "\x1b", `\u001b`} {
		if strings.Contains(recorded, leak) {
			t.Errorf("%q is in %s", leak, recorded)
		}
	}
	if !strings.HasPrefix(validation.Output.Text, "[]\n") {
		t.Errorf("the check saw %q", validation.Output.Text)
	}
}

func TestAFloodKeepsItsStartAndEnd(t *testing.T) {
	t.Parallel()
	l := plain(t, local.Options{})
	result := l.act("echo start; yes 'some line of output' | head -c 30000000; echo; echo end")
	kept := l.blob(result.Transcript)
	if len(kept) > 9<<20 || !strings.HasPrefix(kept, "start\n") || !strings.HasSuffix(kept, "end\n") || !strings.Contains(kept, "bytes left out]") {
		t.Errorf("the blob has %d bytes", len(kept))
	}
	if text := result.Transcript.Text; len(text) > step.MaxText || !strings.HasSuffix(text, "end\n") || !result.Transcript.Truncated {
		t.Errorf("the text has %d bytes", len(text))
	}
}
