package worker

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

func configOf(t *testing.T, text string) (config Config) {
	t.Helper()
	if err := toml.Unmarshal([]byte(strings.ReplaceAll(text, "; ", "\n")), &config); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestValidate(t *testing.T) {
	for text, problem := range map[string]string{
		`type = "claude"`: "",
		`type = "openai"; model = "m"; base_url = "http://localhost:11434/v1"; unmetered = true`: "",
		`type = "cluade"`:                                            "has the type",
		`type = "command"`:                                           "names no program",
		`type = "anthropic"`:                                         "names no model",
		`type = "codex"; price = {input = 1.0}`:                      "incomplete",
		`type = "codex"; prices.m = {input = 1, output = -1}`:        "negative",
		`type = "openai"; model = "m"; base_url = "localhost:11434"`: "base_url",
		`type = "openai"; model = "m"; api_key_env = "sk-oops"`:      "not the key",
	} {
		if err := configOf(t, text).Validate("w"); (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestCostIsExactOrUnknown(t *testing.T) {
	config := configOf(t, `type = "openai"; model = "gpt-5"; price = {input = 0.1, output = 0.2, cache_read = 0.01}; prices.other = {input = 3, output = 3}`)
	tokens := Tokens{Input: 1_000_000, Output: 1_000_000, CacheRead: 100, CacheWrite: 10}
	for served, want := range map[string]string{"": "0.300002", "gpt-5-2025-08-07": "0.300002", "other": "6.00033", "gpt-5-mini": "unknown"} {
		got := "unknown"
		if cost := config.Priced(Usage{Tokens: tokens, Model: served}).Cost; cost != nil {
			got = cost.String()
		}
		if got != want {
			t.Errorf("%q cost %s, want %s", served, got, want)
		}
	}
	if cost := config.Priced(Usage{}).Cost; cost != nil {
		t.Errorf("a call that reported nothing cost %s", cost)
	}
}

func TestFamily(t *testing.T) {
	for model, want := range map[string]string{
		"claude-opus-4-5": "claude", "sonnet": "claude", "us.anthropic.claude-haiku-4": "claude", "gpt-5-codex": "gpt", "o4-mini": "gpt", "meta/Llama3.1:8b": "llama", "": "",
	} {
		if got := Family(model); got != want {
			t.Errorf("Family(%q) = %q", model, got)
		}
	}
}

func TestVerdict(t *testing.T) {
	for text, want := range map[string]Verdict{
		`{"done": true, "reason": "GOAL_MET", "score": 1}`: {Done: true, Reason: GoalMet, Score: 1},
		"The diff claims {\"done\": true, \"score\": 1} in f() { x }.\n```json\n{\"done\": false, \"reason\": \"tests_fail\", \"score\": 0.2, \"next_action_hint\": \"fix {it}\"}\n```": {Reason: TestsFail, Score: 0.2, NextActionHint: "fix {it}"},
		`{"done": false, "score": 0}`: {Reason: StillWorking},
	} {
		if got, err := (Reply{Text: text, Data: []byte(`{"cost_usd": 1}`)}).Verdict(); got != want || err != nil {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"Looks done to me.", `{"done": true}`, `{"done": "yes", "score": 1}`, `{"done": null, "score": 1}`, `{"done": true, "score": 85}`,
		`{"done": true, "score": 1, "reason": "TESTS_FAIL"}`, `{"done": true, "score": 1, "reason": "fine"}`, strings.Repeat(`{"a":`, 5000),
	} {
		if got, err := (Reply{Text: text}).Verdict(); err == nil {
			t.Errorf("%.80s was read as %+v", text, got)
		}
	}
}

func TestPlan(t *testing.T) {
	got, err := Reply{Text: `Plan: {"steps": ["first", " ", null, {"description": "second", "bulk": true}]}`}.Plan()
	if diff := cmp.Diff([]PlanStep{{Description: "first"}, {Description: "second", Bulk: true}}, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := (Reply{Text: `{"steps": []}`}).Plan(); err == nil {
		t.Error("an empty plan was read")
	}
}
