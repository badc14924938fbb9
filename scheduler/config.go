package scheduler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Config is the scheduler's part of config.toml. The zero Config holds every default.
type Config struct {
	// Ceiling caps the autonomy of every loop. While it is empty, only requests
	// over MCP and REST are capped, at the default autonomy.
	Ceiling loop.Autonomy `toml:"ceiling"`
	// AutoMerge accepts a completed branch that is green, gated and judged at MergeThreshold (0.85) or above.
	AutoMerge      bool     `toml:"auto_merge" env:"KG_GOLDEN_AUTO_MERGE"`
	MergeThreshold *float64 `toml:"merge_threshold" env:"KG_GOLDEN_MERGE_THRESHOLD"`

	Defaults Defaults                 `toml:"defaults"`
	Workers  map[string]worker.Config `toml:"workers"`
	Gate     step.GateConfig          `toml:"gate"`
}

// Defaults is the [defaults] table: the settings of a loop that names none.
type Defaults struct {
	Settings
	// Planning switches the planner on with the default horizon.
	Planning bool `toml:"planning" env:"TAO_OM1_ENABLED"`
	// MaxDailyCost (50) caps what all loops together spend in a UTC day.
	MaxDailyCost *money.USD `toml:"max_daily_cost_usd"`
}

// Settings are what both a request and the [defaults] table may give. Empty and nil are not given.
type Settings struct {
	Worker         string `json:"worker,omitempty" toml:"worker" help:"The configured worker that does the work."`
	Judge          string `json:"judge,omitempty" toml:"judge" help:"The configured worker that judges the work, or none."`
	Planner        string `json:"planner,omitempty" toml:"planner" help:"The configured worker that splits the goal into steps, or none."`
	CheapWorker    string `json:"cheap_worker,omitempty" toml:"cheap_worker" help:"The worker for small bulk steps of a plan."`
	FrontierWorker string `json:"frontier_worker,omitempty" toml:"frontier_worker" help:"The worker for repairs."`

	Autonomy loop.Autonomy `json:"autonomy,omitempty" toml:"autonomy" help:"read_only, propose, branch (the default) or execute."`
	Protect  []string      `json:"protect,omitempty" toml:"protect" help:"Globs of paths that the loop may not change."`

	Checker            loop.Checker `json:"checker,omitempty" toml:"checker" help:"The weight of the judge's verdict: enforce (the default), advisory or off."`
	CheckerMinCost     *money.USD   `json:"checker_min_cost_usd,omitempty" toml:"checker_min_cost_usd" help:"Judge only once the loop has cost this much."`
	CheckerMinPriority *int         `json:"checker_min_priority,omitempty" toml:"checker_min_priority" help:"Judge only loops of this priority or above."`
	JudgeEvery         *int         `json:"judge_every_n_iters,omitempty" toml:"judge_every_n_iters" help:"Judge every so many iterations (1), and always before completing."`
	JudgeThreshold     *float64     `json:"judge_threshold,omitempty" toml:"judge_threshold" help:"The score that completion needs (0.7)."`
	PlannerHorizon     *int         `json:"planner_horizon,omitempty" toml:"planner_horizon" env:"TAO_PLANNER_HORIZON" help:"Plan at most this many steps ahead, from 1 to 20."`
	MinSources         *int         `json:"min_sources,omitempty" toml:"min_sources" help:"The sources that complete a research loop (1)."`

	Limits
}

// Limits are the bounds that a request or the [defaults] table gives. Nil is not given.
type Limits struct {
	MaxIters   *int       `json:"max_iters,omitempty" toml:"max_iters" env:"TAO_MAX_ITERS" help:"The most iterations (25)."`
	MaxCost    *money.USD `json:"max_cost_usd,omitempty" toml:"max_cost_usd" env:"TAO_MAX_COST_USD" help:"The most dollars, for maker, planner and judge together (5.00)."`
	MaxTokens  *int64     `json:"max_tokens,omitempty" toml:"max_tokens" help:"The most tokens."`
	MaxTimeS   *int       `json:"max_time_s,omitempty" toml:"max_time_s" help:"The most seconds spent in steps."`
	MaxRounds  *int       `json:"max_rounds,omitempty" toml:"max_rounds" help:"The most repairs in one iteration (2)."`
	MaxReplans *int       `json:"max_replans,omitempty" toml:"max_replans" env:"TAO_PLANNER_MAX_REPLANS" help:"The most new plans after the first (2)."`
	TimeoutS   *int       `json:"timeout_per_iter_s,omitempty" toml:"timeout_per_iter_s" help:"The seconds that the maker has in one iteration, and that each check has (600)."`
}

// The defaults that are not limits.
const (
	defaultHorizon        = 15
	maxHorizon            = 20
	defaultJudgeThreshold = 0.7
	defaultMergeThreshold = 0.85
	defaultDailyCents     = 50_00
	defaultMaxTopics      = 5
)

// noWorker, as a worker's name in a request, sets a configured default aside.
const noWorker = "none"

// Validate refuses a value that is out of range, and a worker that is set up wrongly.
func (c Config) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(c.Workers)) {
		if err := c.Workers[name].Validate(name); err != nil {
			return err
		}
	}
	if err := cmp.Or(
		oneOf("ceiling", c.Ceiling, loop.Autonomies()),
		within("merge_threshold", c.MergeThreshold, 0, 1),
		positive("max_daily_cost_usd", c.Defaults.MaxDailyCost),
		c.Defaults.validate(),
	); err != nil {
		return err
	}
	if c.Defaults.Autonomy.Exceeds(c.ceiling()) {
		return aboveCeiling(c.Defaults.Autonomy, c.Ceiling)
	}
	return nil
}

// Limits returns the limits of a loop that names none.
func (c Config) Limits() loop.Limits {
	return c.Defaults.over(loop.Limits{MaxIters: 25, MaxCost: money.Cents(5_00), MaxRounds: 2, MaxReplans: 2, TimeoutS: 600})
}

// DailyCap returns what all loops together may spend in a day.
func (c Config) DailyCap() money.USD {
	return valueOr(c.Defaults.MaxDailyCost, money.Cents(defaultDailyCents))
}

// Autonomy returns the autonomy of a loop that names none.
func (c Config) Autonomy() loop.Autonomy {
	if loop.Branch.Exceeds(c.ceiling()) {
		return cmp.Or(c.Defaults.Autonomy, c.Ceiling)
	}
	return cmp.Or(c.Defaults.Autonomy, loop.Branch)
}

func (c Config) ceiling() loop.Autonomy { return cmp.Or(c.Ceiling, loop.Execute) }

// routes returns the default cheap and frontier workers: those that [defaults] names, or else a pair with those very names.
func (c Config) routes() (cheap, frontier string) {
	if c.Workers["cheap"].Type != "" && c.Workers["frontier"].Type != "" {
		cheap, frontier = "cheap", "frontier"
	}
	return cmp.Or(c.Defaults.CheapWorker, cheap), cmp.Or(c.Defaults.FrontierWorker, frontier)
}

// Planning says whether a loop that names no planner plans, and how far ahead.
type Planning struct {
	// Mode is off, on (with the default horizon) or explicit (with a configured one).
	Mode             string `json:"mode"`
	EffectiveHorizon int    `json:"effective_horizon"`
	MaxReplans       int    `json:"max_replans"`
}

// Planning describes the default planner.
func (c Config) Planning() Planning {
	p := Planning{Mode: "off", MaxReplans: c.Limits().MaxReplans}
	switch d := c.Defaults; {
	case d.PlannerHorizon != nil:
		p.Mode, p.EffectiveHorizon = "explicit", *d.PlannerHorizon
	case d.Planning || d.Planner != "":
		p.Mode, p.EffectiveHorizon = "on", defaultHorizon
	}
	return p
}

// over returns base with each limit that was given in its place.
func (l Limits) over(base loop.Limits) loop.Limits {
	return loop.Limits{
		MaxIters:   valueOr(l.MaxIters, base.MaxIters),
		MaxCost:    valueOr(l.MaxCost, base.MaxCost),
		CostCapSet: base.CostCapSet || l.MaxCost != nil,
		MaxTokens:  valueOr(l.MaxTokens, base.MaxTokens),
		MaxTimeS:   valueOr(l.MaxTimeS, base.MaxTimeS),
		MaxRounds:  valueOr(l.MaxRounds, base.MaxRounds),
		MaxReplans: valueOr(l.MaxReplans, base.MaxReplans),
		TimeoutS:   valueOr(l.TimeoutS, base.TimeoutS),
	}
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
