package scheduler_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// eventful returns a rig after a night with a refusal, a failure, an overruled maker, a success, a flaky check and a stop.
func eventful(t *testing.T) (*rig, loop.ID) {
	r := newRig(t, nil, scripts{
		"maker": `case $N in 1) touch frozen;; 2) echo 1 > app;; 3) echo 2 > app;; 4) echo 22 > app;; esac; echo '{"cost_usd": 0.25}'`,
		"judge": `if [ $N = 3 ]; then ` + approve + `; else echo '{"done": false, "score": 0.5, "next_action_hint": "more", "cost_usd": 0.05}'; fi`,
	})
	id := r.submit(request{ValidationCmd: "grep -qs 2 app || { echo error: no app; false; }", Priority: 2, Settings: settings{
		Judge: "judge", Protect: []string{"frozen"}, Limits: limits{MaxRounds: new(0)},
	}})
	r.drive(id, loop.ReasonGoalMet)
	r.drive(r.submit(request{Objective: "flaky", ValidationCmd: "test $GYRE_IDEMPOTENCY_KEY != ${GYRE_IDEMPOTENCY_KEY%-2} || { echo error: no app; false; }",
		Settings: settings{Limits: limits{MaxIters: new(1), MaxRounds: new(0)}}}), loop.ReasonMaxIters)
	return r, id
}

// rows returns an answer with a line to a row, and spaces between the values.
func (r *rig) rows(text string) (lines []string) {
	var answer sparql.Answer
	if _, err := r.graph.Query(r.t.Context(), reasoner.Query{Text: text}, &answer); err != nil {
		r.t.Fatalf("%v\n%s", err, text)
	}
	for _, row := range answer.Rows {
		var values []string
		for _, term := range row {
			values = append(values, term.Value())
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(values, " ")), " "))
	}
	return lines
}

func TestTheDocumentedQueries(t *testing.T) {
	r, _ := eventful(t)
	const green = "loop:develop:make-ci-green"
	want := map[string]string{
		"What happened overnight":             green + " completed GOAL_MET 4 1.15\nloop:develop:flaky stopped MAX_ITERS 1 0.25",
		"What needs a person":                 "loop:develop:flaky MAX_ITERS\n" + green + " gyre/make-ci-green",
		"One loop's iterations":               "1 gate-refused not_attempted 0.25\n2 kept rounds 0.5 0.3\n3 kept passed_clean 0.5 0.3\n4 kept passed_clean 0.9 0.3",
		"Where the money went":                "maker maker 5 1.25\njudge judge 3 0.15",
		"Where the time went":                 `(?s).*\bact 5 \d+.*`,
		"The failures that most loops meet":   "error: no app 2",
		"Which files mended a failure":        "error: no app app " + green,
		"What the gate blocked":               "protected_path frozen 1",
		"Flaky tests":                         `test \$GYRE.* 1`,
		"Where the judge overruled the maker": green + " 3 0.5 more",
	}
	queries := regexp.MustCompile("(?s)\n## ([^\n]+)\n.*?```sparql\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../docs/loop-queries.md"))), -1)
	same(t, "queries", len(queries), len(want))
	for _, query := range queries {
		if got := strings.Join(r.rows(query[2]), "\n"); got == "" || !regexp.MustCompile("^"+want[query[1]]+"$").MatchString(got) {
			t.Errorf("%s:\n%s\nwant:\n%s", query[1], got, want[query[1]])
		}
	}
}

func TestEveryFieldOfAResultCanBeHadBySPARQL(t *testing.T) {
	r, id := eventful(t)
	must(r.Accept(t.Context(), decision(id)))
	result := must(r.Show(t.Context(), named(id)))
	var fields map[string]any
	is(t, "JSON", json.Unmarshal(must(json.Marshal(result)), &fields), nil)
	special := map[string]struct{ pattern, want string }{
		"loop_id":       {`BIND(?loop AS ?v) ?loop a gyre:Loop`, string(result.ID)},
		"done":          {`?loop gyre:status ?s BIND(?s = "completed" AS ?v)`, fmt.Sprint(result.Done)},
		"judge_history": {`?loop gyre:hasIteration/gyre:hasVerdict/gyre:score ?v`, fmt.Sprint(result.JudgeHistory[0].Score, result.JudgeHistory[1].Score, result.JudgeHistory[2].Score)},
		"final_state":   {`?loop gyre:latestIteration/gyre:commit ?v`, result.FinalState.Commit},
		"dead_ends":     {`?loop gyre:hasDeadEnd/gyre:afterIteration ?v`, fmt.Sprint(result.DeadEnds[0].Iteration, result.DeadEnds[1].Iteration)},
		"decision":      {`?loop gyre:hasDecision/gyre:decidedBy ?v`, result.Decision.By},
	}
	delete(fields, "driven")
	for name, value := range fields {
		c, ok := special[name]
		if !ok {
			property := regexp.MustCompile("_.").ReplaceAllStringFunc(name, func(s string) string { return strings.ToUpper(s[1:]) })
			c.pattern, c.want = "?loop gyre:"+property+" ?v", strings.Trim(fmt.Sprint(value), "[]")
			if at, err := time.Parse(time.RFC3339Nano, c.want); err == nil {
				c.want = at.UTC().Format(time.RFC3339Nano)
			}
		}
		values := must(record.Select[string](t.Context(), r.graph, record.Closure("SELECT ?v { "+c.pattern+" }", record.Bindings{"loop": id.Term()})))
		same(t, name, strings.Join(slices.Sorted(slices.Values(values)), " "), c.want)
	}
}
