package agent

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/worker"
)

type codex struct{ config worker.Config }

// NewCodex is the worker.Factory of the type "codex".
func NewCodex(config worker.Config) worker.Worker { return codex{config} }

func (codex) Credentials() []string { return []string{"OPENAI_*", "CODEX_*"} }

func (c codex) Args(call worker.Call) []string {
	sandbox := "workspace-write"
	if call.ReadOnly {
		sandbox = "read-only"
	}
	// A plain call, or one in place, may run outside any repository.
	args := program(c.config, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", sandbox)
	if call.Dir != "" {
		args = append(args, "--cd", call.Dir)
	}
	if c.config.Model != "" {
		args = append(args, "--model", c.config.Model)
	}
	return args
}

type codexEvent struct {
	Type string `json:"type"`
	Item struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Command string `json:"command"`
		Status  string `json:"status"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage struct {
		Input      int64 `json:"input_tokens"` // includes the cached
		CacheRead  int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"` // includes reasoning
	} `json:"usage"`
}

func (c codex) Work(ctx context.Context, call worker.Call) (reply worker.Reply, failure error) {
	err := stream(ctx, c.Args(call), call, func(line []byte) bool {
		var event codexEvent
		_ = json.Unmarshal(line, &event) // what is not an event has no type
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			reply.Text = event.Item.Text
		case event.Type == "item.completed" && event.Item.Status == "declined":
			reply.Denials = append(reply.Denials, event.Item.Command)
		case event.Type == "turn.completed":
			u := event.Usage
			reply.Usage.Tokens = worker.Tokens{Input: max(0, u.Input-u.CacheRead-u.CacheWrite), Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
			return true
		case event.Type == "turn.failed":
			failure = worker.Errorf(codexClass(event.Error.Message), "codex: %s", event.Error.Message)
			return true
		}
		return false
	})
	if err != nil {
		return reply, err
	}
	return reply, failure
}

// codexClass reads the message of a failed turn, which is all that codex says of it.
func codexClass(message string) worker.ErrorClass {
	switch message = strings.ToLower(message); {
	case strings.Contains(message, "usage limit"), strings.Contains(message, "429 too many requests"):
		return worker.RateLimited
	case strings.Contains(message, "401 unauthorized"):
		return worker.Auth
	}
	return worker.Other
}
