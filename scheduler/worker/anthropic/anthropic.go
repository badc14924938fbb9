// Package anthropic is the worker that calls Anthropic's Messages API. It judges and plans; it cannot edit files.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/worker/internal/provider"
)

const defaultMaxTokens = 8192

type client struct{ config worker.Config }

// New is the worker.Factory of the type "anthropic".
func New(config worker.Config) worker.Worker { return client{config} }

func (c client) Work(ctx context.Context, call worker.Call) (reply worker.Reply, err error) {
	free := worker.Reply{Usage: worker.Usage{Cost: &money.USD{}}} // a refused request is not billed
	key, err := provider.Key(c.config, "ANTHROPIC_API_KEY")
	if err != nil {
		return free, err
	}
	// The loop does the retrying, so that each paid call is counted. Without a timeout
	// of its own the SDK refuses a large max_tokens; the step's is shorter.
	options := []option.RequestOption{
		option.WithBaseURL(cmp.Or(c.config.BaseURL, "https://api.anthropic.com/")), option.WithHTTPClient(provider.Client()),
		option.WithMaxRetries(0), option.WithRequestTimeout(time.Hour),
	}
	if key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	service := sdk.NewMessageService(options...)
	response, err := service.New(ctx, sdk.MessageNewParams{
		Model: c.config.Model, MaxTokens: cmp.Or(c.config.MaxOutputTokens, defaultMaxTokens),
		Messages: []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(call.Prompt))},
	})
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		return free, provider.Failure(refusal.Response, refusal.Message)
	}
	if err != nil {
		return reply, err
	}
	usage := response.Usage
	reply.Usage = worker.Usage{Model: response.Model, Tokens: worker.Tokens{
		Input: usage.InputTokens, Output: usage.OutputTokens, CacheRead: usage.CacheReadInputTokens, CacheWrite: usage.CacheCreationInputTokens,
	}}
	for _, block := range response.Content {
		reply.Text += block.Text
	}
	_, _ = io.WriteString(call.Transcript, reply.Text)
	if response.StopReason == sdk.StopReasonMaxTokens {
		return reply, worker.Errorf(worker.Other, "the answer was cut off; raise max_output_tokens")
	}
	return reply, nil
}
