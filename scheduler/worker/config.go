package worker

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/money"
)

// Type names an implementation of Worker.
type Type string

// The types of worker. Custom is a Worker that a Go program supplies; no file can name it.
const (
	Command   Type = "command"
	Claude    Type = "claude"
	Codex     Type = "codex"
	OpenAI    Type = "openai"
	Anthropic Type = "anthropic"
	Custom    Type = "custom"
)

// Config is one [workers.NAME] section of config.toml.
type Config struct {
	Type Type `toml:"type"`
	// Command is the program and its arguments. For claude and codex it replaces the program's name.
	Command []string `toml:"command"`
	Model   string   `toml:"model"`
	Family  string   `toml:"family"` // overrides the family that the model's name gives

	Price     *Price           `toml:"price"`     // of Model
	Prices    map[string]Price `toml:"prices"`    // by the name of the model that served
	Unmetered bool             `toml:"unmetered"` // calls cost nothing: a local model or a flat rate

	Env     map[string]string `toml:"env"`      // set in the child's environment
	PassEnv []string          `toml:"pass_env"` // secret variables that the child may see

	AllowedTools []string `toml:"allowed_tools"` // claude: what a maker may use unasked, such as "Bash(go test:*)"

	BaseURL         string `toml:"base_url"`          // openai, anthropic
	APIKeyEnv       string `toml:"api_key_env"`       // openai, anthropic: the variable that holds the key
	MaxOutputTokens int64  `toml:"max_output_tokens"` // openai, anthropic
}

// Validate checks a section read from a file. Whether the worker has the price that it needs is for Info.
func (c Config) Validate(name string) error {
	bad := func(problem, fix string) error {
		return fault.New(fault.Input, "bad_worker", "[workers.%s] %s", name, problem).WithFix("%s", fix)
	}
	api := c.Type == OpenAI || c.Type == Anthropic
	switch {
	case !api && c.Type != Command && c.Type != Claude && c.Type != Codex:
		return bad("has the type \""+string(c.Type)+"\"", "set type to command, claude, codex, openai or anthropic")
	case c.Type == Command && len(c.Command) == 0, len(c.Command) > 0 && c.Command[0] == "":
		return bad("names no program", `set command, such as ["sh", "/opt/fix.sh"]`)
	case api && c.Model == "":
		return bad("names no model", "set model")
	case api && len(c.Command)+len(c.Env)+len(c.PassEnv) > 0:
		return bad("starts no program", "remove command, env and pass_env")
	case !api && (c.BaseURL != "" || c.APIKeyEnv != "" || c.MaxOutputTokens != 0):
		return bad("calls no API itself", "remove base_url, api_key_env and max_output_tokens")
	case c.Type != Claude && len(c.AllowedTools) > 0:
		return bad("is not a claude worker", "remove allowed_tools")
	case c.MaxOutputTokens < 0:
		return bad("has a negative max_output_tokens", "give a positive number")
	case strings.ContainsAny(c.APIKeyEnv, "-. ="):
		return bad("has an api_key_env that is not a variable's name", "give the name of the variable, not the key")
	case c.Unmetered && (c.Price != nil || len(c.Prices) > 0):
		return bad("is unmetered and has a price", "remove one of them")
	case c.Price != nil && !c.Price.valid(), slices.ContainsFunc(slices.Collect(maps.Values(c.Prices)), func(p Price) bool { return !p.valid() }):
		return bad("has an incomplete or negative price", "give input and output, in dollars per million tokens")
	}
	if u, err := url.Parse(c.BaseURL); c.BaseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return bad("has a base_url that is not an http or https URL", "write it as http://localhost:11434/v1")
	}
	return nil
}

// Metering says where a worker's cost comes from.
type Metering string

// The sources of cost.
const (
	Reported  Metering = "reported"  // the provider reports dollars
	Priced    Metering = "priced"    // reported tokens times the configured price
	Unmetered Metering = "unmetered" // declared free: every call costs $0
	Unpriced  Metering = "unpriced"  // reports only tokens and has no price: it may not run
	Optional  Metering = "optional"  // a command or custom worker: known only if the call reports it
)

// Info is what a loop needs to know of a worker before calling it.
type Info struct {
	Name     string   `json:"name"`
	Type     Type     `json:"type"`
	Model    string   `json:"model,omitempty"`
	Family   string   `json:"family"`
	Metering Metering `json:"metering"`
	Edits    bool     `json:"edits"`             // it can change files, so it can be a maker
	Command  []string `json:"command,omitempty"` // what a maker's call runs
}

// Info describes the worker. Command is left for its implementation to fill in.
func (c Config) Info(name string) Info {
	info := Info{Name: name, Type: c.Type, Model: c.Model, Family: c.FamilyOf(name, ""), Edits: c.Type != OpenAI && c.Type != Anthropic}
	switch {
	case c.Unmetered:
		info.Metering = Unmetered
	case c.Type == Claude:
		info.Metering = Reported
	case c.Type == Command || c.Type == Custom:
		info.Metering = Optional
	case c.Price != nil || len(c.Prices) > 0:
		info.Metering = Priced
	default:
		info.Metering = Unpriced
	}
	return info
}

// FamilyOf returns the model family of a call that the given model served (it
// may be unknown). A worker that names no model is a family of its own.
func (c Config) FamilyOf(name, served string) string {
	byType := map[Type]string{Claude: "claude", Codex: "gpt"}
	return cmp.Or(c.Family, Family(served), Family(c.Model), byType[c.Type], name)
}

// Priced returns usage with its cost, where that can be known without an estimate.
func (c Config) Priced(usage Usage) Usage {
	usage.Model = cmp.Or(usage.Model, c.Model)
	if c.Unmetered {
		usage.Cost = &money.USD{}
	}
	if price := c.priceOf(usage.Model); usage.Cost == nil && usage.Total() > 0 && price != nil {
		usage.Cost = new(price.of(usage.Tokens))
	}
	return usage
}

func (c Config) priceOf(served string) *Price {
	for _, model := range []string{served, undated(served)} {
		if price, ok := c.Prices[model]; ok {
			return &price
		}
	}
	if c.Model == "" || undated(served) == undated(c.Model) {
		return c.Price
	}
	return nil
}

// undated drops a snapshot's suffix: a request for gpt-5 is served by gpt-5-2025-08-07.
func undated(model string) string {
	for _, suffix := range []string{"-0000-00-00", "-00000000", "-latest", ":latest"} {
		stem := len(model) - len(suffix)
		if stem > 0 && suffix == strings.Map(zeroDigit, model[stem:]) {
			return model[:stem]
		}
	}
	return model
}

func zeroDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return '0'
	}
	return r
}
