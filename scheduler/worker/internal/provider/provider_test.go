package provider_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/worker/anthropic"
	"github.com/gyre-rdf/gyre/scheduler/worker/openai"
)

var vendors = map[string]struct {
	factory        worker.Factory
	base, path     string
	answer, cutOff string
}{
	"openai": {
		openai.New, "/v1", "/v1/chat/completions",
		`{"model": "served", "novel": 1, "choices": [{"finish_reason": "stop", "message": {"content": "hello"}}],
		  "usage": {"prompt_tokens": 130, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 30}}}`,
		`{"choices": [{"finish_reason": "length", "message": {"content": "hel"}}], "usage": {"prompt_tokens": 7}}`,
	},
	"anthropic": {
		anthropic.New, "", "/v1/messages",
		`{"model": "served", "novel": 1, "stop_reason": "end_turn", "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "hello"}],
		  "usage": {"input_tokens": 100, "output_tokens": 5, "cache_read_input_tokens": 30, "cache_creation_input_tokens": null}}`,
		`{"stop_reason": "max_tokens", "content": [{"type": "text", "text": "hel"}], "usage": {"input_tokens": 7}}`,
	},
}

// exchange calls a worker against a server that gives one response, and returns the requests that it got.
func exchange(t *testing.T, vendor, keyEnv string, status int, header http.Header, body string) (reply worker.Reply, failure *worker.Error, requests []*http.Request) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent, _ := io.ReadAll(r.Body); !strings.Contains(string(sent), "the prompt") || !strings.Contains(string(sent), `"model":"asked"`) {
			t.Errorf("%s sent %s", vendor, sent)
		}
		requests = append(requests, r)
		w.Header().Set("Content-Type", "application/json")
		for name := range header {
			w.Header().Set(name, header.Get(name))
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	w := vendors[vendor].factory(worker.Config{Model: "asked", BaseURL: server.URL + vendors[vendor].base, APIKeyEnv: keyEnv})
	reply, err := w.Work(t.Context(), worker.Call{Prompt: "the prompt", Transcript: io.Discard})
	server.Close()
	if err != nil && !errors.As(err, &failure) {
		failure = &worker.Error{Class: worker.Other, Message: err.Error()}
	}
	return reply, failure, requests
}

func TestAnAnswerAndItsTokens(t *testing.T) {
	t.Setenv("TEST_KEY", "made-up")
	for name, vendor := range vendors {
		reply, failure, requests := exchange(t, name, "TEST_KEY", 200, nil, vendor.answer)
		want := worker.Reply{Text: "hello", Usage: worker.Usage{Model: "served", Tokens: worker.Tokens{Input: 100, Output: 5, CacheRead: 30}}}
		if diff := cmp.Diff(want, reply); diff != "" || failure != nil {
			t.Fatalf("%s: %v\n%s", name, failure, diff)
		}
		if r := requests[0]; r.URL.Path != vendor.path || r.Header.Get("Authorization") != "Bearer made-up" {
			t.Errorf("%s asked %s with %v", name, r.URL, r.Header)
		}
		if reply, failure, _ = exchange(t, name, "", 200, nil, vendor.cutOff); failure == nil || reply.Usage.Input != 7 {
			t.Errorf("%s, cut off: %+v, %v", name, reply, failure)
		}
	}
}

func TestAVendorsKeyGoesToNoOtherServer(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up")
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	for name, vendor := range vendors {
		if _, failure, requests := exchange(t, name, "", 200, nil, vendor.answer); failure != nil || strings.Contains(fmt.Sprint(requests[0].Header), "made-up") {
			t.Errorf("%s: %v, %v", name, failure, requests)
		}
		if _, failure, requests := exchange(t, name, "TEST_UNSET_KEY", 200, nil, vendor.answer); failure == nil || failure.Class != worker.Auth || len(requests) > 0 {
			t.Errorf("%s with no key: %v, %v", name, failure, requests)
		}
	}
}

func TestErrorsAreClassifiedAndNotRetried(t *testing.T) {
	const body = `{"type": "error", "error": {"type": "some_error", "message": "not now"}}`
	for name := range vendors {
		for _, c := range []struct {
			status int
			header http.Header
			body   string
			class  worker.ErrorClass
			resets bool
		}{
			{401, nil, body, worker.Auth, false},
			{429, http.Header{"Retry-After": {"7200"}}, body, worker.RateLimited, true},
			{429, http.Header{"Retry-After": {time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)}}, body, worker.RateLimited, true},
			{429, nil, "<html>slow down</html>", worker.RateLimited, false},
			{529, nil, body, worker.RateLimited, false},
			{500, nil, body, worker.Other, false},
			{307, http.Header{"Location": {"/elsewhere"}}, "", worker.Other, false},
			{200, nil, "not JSON", worker.Other, false},
		} {
			_, failure, requests := exchange(t, name, "", c.status, c.header, c.body)
			if failure == nil || failure.Class != c.class || len(requests) != 1 || time.Until(failure.ResetAt) > time.Hour != c.resets ||
				c.body == body && !strings.Contains(failure.Message, "not now") {
				t.Errorf("%s, %d %s: %+v after %d requests", name, c.status, c.body, failure, len(requests))
			}
		}
	}
	if _, failure, _ := exchange(t, "openai", "", 429, nil, `{"error": {"code": "insufficient_quota", "message": "pay"}}`); failure.Class != worker.Auth {
		t.Errorf("an empty account: %+v", failure)
	}
}
