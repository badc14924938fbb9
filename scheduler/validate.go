package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// maxSeconds, ten years, keeps every span of time far from overflow.
const maxSeconds = 10 * 365 * 24 * 3600

func (s Settings) validate() error {
	return cmp.Or(
		oneOf("autonomy", s.Autonomy, loop.Autonomies()),
		oneOf("checker", s.Checker, []loop.Checker{loop.CheckerEnforce, loop.CheckerAdvisory, loop.CheckerOff}),
		positive("checker_min_cost_usd", s.CheckerMinCost),
		within("judge_every_n_iters", s.JudgeEvery, 1, math.MaxInt32),
		within("judge_threshold", s.JudgeThreshold, 0, 1),
		within("planner_horizon", s.PlannerHorizon, 1, maxHorizon),
		within("min_sources", s.MinSources, 1, math.MaxInt32),
		s.Limits.validate(),
	)
}

func (l Limits) validate() error {
	return cmp.Or(
		within("max_iters", l.MaxIters, 1, math.MaxInt32),
		positive("max_cost_usd", l.MaxCost),
		within("max_tokens", l.MaxTokens, 1, math.MaxInt64),
		within("max_time_s", l.MaxTimeS, 1, maxSeconds),
		within("max_rounds", l.MaxRounds, 0, math.MaxInt32),
		within("max_replans", l.MaxReplans, 0, math.MaxInt32),
		within("timeout_per_iter_s", l.TimeoutS, 1, maxSeconds),
	)
}

func within[T int | int64 | float64](name string, given *T, least, most T) error {
	if given == nil || least <= *given && *given <= most {
		return nil
	}
	err := fault.New(fault.Input, "invalid_limit", "%s is %v", name, *given)
	if *given < least && most > maxHorizon {
		return err.WithFix("give %v or more", least)
	}
	return err.WithFix("give a number from %v to %v", least, most)
}

func positive(name string, given *money.USD) error {
	if given == nil || given.Sign() > 0 {
		return nil
	}
	return fault.New(fault.Input, "invalid_limit", "%s is %s", name, given).WithFix("give an amount above 0")
}

func oneOf[T ~string](name string, given T, allowed []T) error {
	if given == "" || slices.Contains(allowed, given) {
		return nil
	}
	return fault.New(fault.Input, "invalid_setting", "%s is %q", name, given).WithFix("give one of %v", allowed)
}

func aboveCeiling(asked, ceiling loop.Autonomy) error {
	return fault.New(fault.Refused, step.ErrCeiling.Code, "the autonomy %s is above the ceiling, %s", asked, ceiling).
		WithFix("ask for less, or raise ceiling in config.toml")
}
