package worker

import (
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/money"
)

// Tokens counts a call's tokens. The four counts do not overlap.
type Tokens struct {
	Input      int64 `json:"input_tokens,omitempty"`
	Output     int64 `json:"output_tokens,omitempty"`
	CacheRead  int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite int64 `json:"cache_write_tokens,omitempty"`
}

// Total is the sum of the four counts.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Usage is what a call consumed, as its provider reported it.
type Usage struct {
	Tokens
	Model string     `json:"model,omitempty"` // the model that served
	Cost  *money.USD `json:"cost_usd"`        // nil is unknown, never $0
}

// Price is dollars per million tokens. Cached tokens with no price of their own cost as input.
type Price struct {
	Input      *money.USD `toml:"input"`
	Output     *money.USD `toml:"output"`
	CacheRead  *money.USD `toml:"cache_read"`
	CacheWrite *money.USD `toml:"cache_write"`
}

func (p Price) valid() bool {
	for _, rate := range []*money.USD{p.Input, p.Output, p.CacheRead, p.CacheWrite} {
		if rate != nil && rate.Sign() < 0 {
			return false
		}
	}
	return p.Input != nil && p.Output != nil
}

func (p Price) of(t Tokens) money.USD {
	cached := func(rate *money.USD, tokens int64) money.USD {
		if rate == nil {
			rate = p.Input
		}
		return rate.PerMillion(tokens)
	}
	sum := p.Input.PerMillion(t.Input).Add(p.Output.PerMillion(t.Output))
	return sum.Add(cached(p.CacheRead, t.CacheRead)).Add(cached(p.CacheWrite, t.CacheWrite))
}

// Family returns the line of models that a model name belongs to, such as
// "claude" or "gpt": the first word of the name, without its vendor or version.
func Family(model string) string {
	name := strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	for _, word := range words {
		switch word {
		case "claude", "opus", "sonnet", "haiku":
			return "claude"
		case "gpt", "chatgpt", "codex":
			return "gpt"
		}
	}
	switch {
	case len(words) == 0:
		return name
	case words[0] == "o": // o3, o4-mini
		return "gpt"
	}
	return words[0]
}
