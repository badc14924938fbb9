package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// busySite has a loop that a judge completed, a loop held in its second
// iteration after $0.25, and a reality loop whose zen margin is 0.4667.
func busySite(t *testing.T) *site {
	t.Helper()
	held := make(chan struct{})
	holding := func(ctx context.Context, call worker.Call) (worker.Reply, error) {
		if call.Iteration == 1 {
			return counter(ctx, call)
		}
		close(held)
		<-ctx.Done()
		return worker.Reply{}, ctx.Err()
	}
	judge := func(context.Context, worker.Call) (worker.Reply, error) {
		return worker.Reply{Data: json.RawMessage(`{"done": true, "reason": "GOAL_MET", "score": 0.8}`)}, nil
	}
	s := newSite(t, nil, gyre.WithWorker("holding", worker.Func(holding)), gyre.WithWorker("judge", worker.Func(judge)))
	s.makeProject()
	s.post(loopsPath, `{"action": "submit", "objective": "judged", "judge": "judge", "drive": true, `+countToTwo+`}`)
	s.post(loopsPath, `{"action": "run"}`)
	s.post(loopsPath, `{"action": "submit", "objective": "held", "worker": "holding", "max_cost_usd": 2, "background": true, `+countToTwo+`}`)
	await(t, "the second iteration", func() bool {
		select {
		case <-held:
			return true
		default:
			return false
		}
	})

	step := func(fields string) string { return s.post("/api/reality/loop", `{"session_id": "s", `+fields+`}`) }
	record := func(kind, value string) {
		step(fmt.Sprintf(`"mode": "record", "record_type": %q, "record_value": %s`, kind, value))
	}
	step(`"mode": "start", "intent": "why slow"`)
	step(`"mode": "advance"`)
	for i := range 6 {
		record("evidence", fmt.Sprintf(`{"label": "OBS", "source": "log", "content": "line %d"}`, i))
	}
	for i, status := range []string{"confirmed", "confirmed", "open", "open"} {
		record("hypothesis", fmt.Sprintf(`{"id": "h%d", "statement": "cause %d", "status": %q}`, i, i, status))
	}
	record("entropy", `{"before": 0.8, "after": 0.5}`)
	for range 4 {
		step(`"mode": "advance"`)
	}
	return s
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := busySite(t)
	text := s.send(http.MethodGet, "/metrics", "", as(testTokens.ReadOnly)...).body
	contains(t, strings.Join(regexp.MustCompile(`(?m)^gyre_(loop|judge|research).*`).FindAllString(text, -1), "\n"),
		`gyre_loop_budget_used{axis="iters",loop="loop:develop:held"} 1`,
		`gyre_loop_budget_limit{axis="iters",loop="loop:develop:held"} 25`,
		`gyre_loop_budget_limit{axis="cost_usd",loop="loop:develop:held"} 2`,
		`gyre_loop_zen_margin{loop="loop:reality:why-slow"} 0.466`,
		`gyre_loops{kind="develop",status="completed"} 1`, `gyre_loops{kind="develop",status="running"} 1`,
		`gyre_loop_stops{reason="GOAL_MET"} 1`, `gyre_loop_stage_duration_seconds_count{stage="act"} 3`,
		`gyre_research_stage_duration_seconds_count{stage="reason"} 1`,
		`gyre_judge_score_bucket{le="0.7"} 0`, `gyre_judge_score_bucket{le="0.85"} 2`, `gyre_judge_disagreements_total 1`,
	)
	if strings.Contains(text, "loop:develop:judged") {
		t.Error("a finished loop still has a label")
	}
	rules, err := os.ReadFile("../metrics/alerts.yml")
	must(t, err)
	for _, name := range regexp.MustCompile(`gyre_\w+`).FindAllString(string(rules), -1) {
		contains(t, text, "# TYPE "+name+" ")
	}
}

// TestPrometheus has a real server scrape with the configuration and rules that gyre ships.
func TestPrometheus(t *testing.T) {
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("install Prometheus to have it scrape gyre: %v", err)
		}
	}
	t.Parallel()
	s, dir := busySite(t), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../metrics")))
	shipped, err := os.ReadFile(filepath.Join(dir, "prometheus.yml"))
	must(t, err)
	config := strings.NewReplacer("127.0.0.1:7072", strings.TrimPrefix(s.url, "http://"), "15s", "1s").Replace(string(shipped))
	must(t, errors.Join(os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(dir, "gyre-token"), []byte(testTokens.ReadOnly+"\n"), 0o600)))

	for _, args := range []string{"check config prometheus.yml", "check metrics", "test rules alerts_test.yml"} {
		promtool := exec.CommandContext(t.Context(), "promtool", strings.Fields(args)...)
		promtool.Dir, promtool.Stdin = dir, strings.NewReader(s.send(http.MethodGet, "/metrics", "").body)
		if text, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, text)
		}
	}

	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, probe.Close())
	prometheus := exec.CommandContext(t.Context(), "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
		"--web.listen-address="+probe.Addr().String(), "--log.level=error")
	prometheus.Dir, prometheus.Stderr = dir, t.Output()
	must(t, prometheus.Start())
	t.Cleanup(func() { _ = prometheus.Wait() }) // the test's context has ended it
	scraper := site{t: t, url: "http://" + probe.Addr().String(), client: s.client}
	for query, want := range map[string]float64{
		`gyre_loop_budget_used{loop="loop:develop:held",axis="iters"}`:      1,
		`gyre_loop_budget_limit{loop="loop:develop:held",axis="cost_usd"}`:  2,
		`round(10000 * gyre_loop_zen_margin{loop="loop:reality:why-slow"})`: 4667,
	} {
		await(t, query, func() bool {
			r, _ := scraper.try(http.MethodGet, "/api/v1/query?query="+url.QueryEscape(query), "")
			return strings.Contains(r.body, `,"`+strconv.FormatFloat(want, 'f', -1, 64)+`"]`)
		})
	}
}
