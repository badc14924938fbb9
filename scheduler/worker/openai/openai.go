// Package openai is the worker that calls a server compatible with OpenAI's chat
// completions, such as Ollama or llama.cpp. It judges and plans; it cannot edit files.
package openai

import (
	"cmp"
	"context"
	"errors"
	"io"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/worker/internal/provider"
)

type client struct{ config worker.Config }

// New is the worker.Factory of the type "openai".
func New(config worker.Config) worker.Worker { return client{config} }

func (c client) Work(ctx context.Context, call worker.Call) (reply worker.Reply, err error) {
	free := worker.Reply{Usage: worker.Usage{Cost: &money.USD{}}} // a refused request is not billed
	key, err := provider.Key(c.config, "OPENAI_API_KEY")
	if err != nil {
		return free, err
	}
	// The loop does the retrying, so that each paid call is counted.
	options := []option.RequestOption{
		option.WithBaseURL(cmp.Or(c.config.BaseURL, "https://api.openai.com/v1/")), option.WithHTTPClient(provider.Client()), option.WithMaxRetries(0),
	}
	if key != "" {
		options = append(options, option.WithAPIKey(key))
	}
	request := sdk.ChatCompletionNewParams{Model: c.config.Model, Messages: []sdk.ChatCompletionMessageParamUnion{sdk.UserMessage(call.Prompt)}}
	if c.config.MaxOutputTokens > 0 {
		request.MaxCompletionTokens = sdk.Int(c.config.MaxOutputTokens)
	}
	service := sdk.NewChatCompletionService(options...)
	response, err := service.New(ctx, request)
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		failure := provider.Failure(refusal.Response, refusal.Message)
		if refusal.Code == "insufficient_quota" { // a 429 that no waiting cures
			failure.Class = worker.Auth
		}
		return free, failure
	}
	if err != nil {
		return reply, err
	}
	usage, cached := response.Usage, response.Usage.PromptTokensDetails
	reply.Usage = worker.Usage{Model: response.Model, Tokens: worker.Tokens{
		Input: max(0, usage.PromptTokens-cached.CachedTokens-cached.CacheWriteTokens), Output: usage.CompletionTokens,
		CacheRead: cached.CachedTokens, CacheWrite: cached.CacheWriteTokens,
	}}
	if len(response.Choices) == 0 {
		return reply, worker.Errorf(worker.Other, "the server's response holds no answer")
	}
	choice := response.Choices[0]
	reply.Text = cmp.Or(choice.Message.Content, choice.Message.Refusal)
	_, _ = io.WriteString(call.Transcript, reply.Text)
	if choice.FinishReason == "length" {
		return reply, worker.Errorf(worker.Other, "the answer was cut off; raise max_output_tokens")
	}
	return reply, nil
}
