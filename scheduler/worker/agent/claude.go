package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// defaultTools is what a maker may run unasked: the usual ways to build, to test and to look at changes.
var defaultTools = []string{
	"Bash(go build:*)", "Bash(go test:*)", "Bash(go vet:*)", "Bash(go doc:*)", "Bash(gofmt:*)",
	"Bash(npm test:*)", "Bash(npx tsc:*)", "Bash(pytest:*)", "Bash(python -m pytest:*)", "Bash(python3 -m pytest:*)",
	"Bash(cargo build:*)", "Bash(cargo check:*)", "Bash(cargo test:*)", "Bash(make test:*)",
	"Bash(git status:*)", "Bash(git diff:*)", "Bash(git log:*)",
}

type claude struct{ config worker.Config }

// NewClaude is the worker.Factory of the type "claude".
func NewClaude(config worker.Config) worker.Worker { return claude{config} }

func (claude) Credentials() []string { return []string{"ANTHROPIC_*", "CLAUDE_CODE_*"} }

func (c claude) Args(call worker.Call) []string {
	args := program(c.config, "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence")
	if c.config.Model != "" {
		args = append(args, "--model", c.config.Model)
	}
	if call.MaxCost != nil && !c.config.Unmetered {
		args = append(args, "--max-budget-usd", call.MaxCost.String())
	}
	if call.ReadOnly {
		return append(args, "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config")
	}
	args = append(args, "--permission-mode", "acceptEdits")
	tools := c.config.AllowedTools
	if tools == nil {
		tools = defaultTools
	}
	if len(tools) > 0 {
		args = append(args, "--allowedTools", strings.Join(tools, ","))
	}
	return args
}

type claudeResult struct {
	Subtype    string          `json:"subtype"`
	IsError    bool            `json:"is_error"`
	Result     string          `json:"result"`
	Errors     []string        `json:"errors"`
	Structured json.RawMessage `json:"structured_output"`
	Cost       *money.USD      `json:"total_cost_usd"`
	APIStatus  int             `json:"api_error_status"`
	Denials    []struct {
		Tool  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
	} `json:"permission_denials"`
	// Unlike "usage", this includes subagents.
	Models map[string]struct {
		Input      int64     `json:"inputTokens"`
		Output     int64     `json:"outputTokens"`
		CacheRead  int64     `json:"cacheReadInputTokens"`
		CacheWrite int64     `json:"cacheCreationInputTokens"`
		Cost       money.USD `json:"costUSD"`
	} `json:"modelUsage"`
}

type claudeLimit struct {
	Status   string  `json:"status"`
	ResetsAt float64 `json:"resetsAt"`
}

func (c claude) Work(ctx context.Context, call worker.Call) (worker.Reply, error) {
	var (
		result     claudeResult
		limit      claudeLimit
		problem    string // the class that the last message gave to its error
		unreadable error
	)
	err := stream(ctx, c.Args(call), call, func(line []byte) bool {
		var event struct {
			Type  string      `json:"type"`
			Error string      `json:"error"`
			Limit claudeLimit `json:"rate_limit_info"`
		}
		_ = json.Unmarshal(line, &event) // what is not an event has no type
		switch event.Type {
		case "rate_limit_event":
			limit = event.Limit
		case "assistant":
			problem = event.Error
		case "result":
			unreadable = json.Unmarshal(line, &result)
		}
		return event.Type == "result"
	})
	reply := result.reply()
	// A call that ends at its share of the budget has still done work. The loop's own budget decides what follows.
	atCap := result.Subtype == "error_max_budget_usd" && call.Role == worker.Maker
	if err = cmp.Or(err, unreadable); err == nil && (atCap || result.Subtype == "success" && !result.IsError) {
		return reply, nil
	}
	if reply.Usage.Cost != nil && reply.Usage.Cost.IsZero() && result.Subtype == "error_during_execution" && result.APIStatus == 0 {
		reply.Usage.Cost = nil // after a crash it reads zero, whatever was spent
	}
	failure := &worker.Error{Class: worker.ClassOfStatus(result.APIStatus), Message: "claude: " + cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype)}
	if err != nil {
		failure.Message = err.Error()
	}
	switch {
	case problem == "authentication_failed" || problem == "billing_error":
		failure.Class = worker.Auth
	case limit.Status == "rejected" && failure.Class != worker.Auth:
		if failure.Class = worker.RateLimited; limit.ResetsAt > 0 {
			failure.ResetAt = time.Unix(int64(limit.ResetsAt), 0).UTC()
		}
	}
	return reply, failure
}

func (r claudeResult) reply() worker.Reply {
	reply := worker.Reply{Text: r.Result, Data: r.Structured}
	var sum, dearest money.USD
	for _, name := range slices.Sorted(maps.Keys(r.Models)) {
		model, usage := r.Models[name], &reply.Usage
		usage.Input += model.Input
		usage.Output += model.Output
		usage.CacheRead += model.CacheRead
		usage.CacheWrite += model.CacheWrite
		if sum = sum.Add(model.Cost); usage.Model == "" || model.Cost.Cmp(dearest) > 0 {
			usage.Model, dearest = name, model.Cost
		}
	}
	if reply.Usage.Cost = r.Cost; sum.Sign() > 0 && (r.Cost == nil || r.Cost.IsZero()) {
		reply.Usage.Cost = &sum
	}
	for _, denial := range r.Denials {
		reply.Denials = append(reply.Denials, fmt.Sprintf("%s %s", denial.Tool, denial.Input))
	}
	return reply
}
