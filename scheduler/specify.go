package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// maxText bounds an objective, an end state and each command.
const maxText = 32 << 10

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Input, "invalid_loop", format, args...)
}

// specify checks a draft and fills in its defaults. The notes tell of limits that were capped.
func (s *Scheduler) specify(ctx context.Context, draft Draft) (spec loop.Spec, notes []string, err error) {
	r, defaults := draft.SubmitRequest, s.config.Defaults
	if err := r.validate(); err != nil {
		return spec, nil, err
	}
	if cmp.Or(draft.Origin, loop.OriginRequest) == loop.OriginRequest {
		if err := r.refuseSecrets(); err != nil {
			return spec, nil, err
		}
	}
	if strings.Trim(draft.Slug, slugLetters) != "" || len(draft.Slug) > maxSlug {
		return spec, nil, invalid("%.200q is not a slug", draft.Slug).WithFix("use at most %d of a-z, 0-9 and hyphens", maxSlug)
	}
	spec = loop.Spec{
		Kind: cmp.Or(r.Kind, loop.KindResearch), Objective: strings.TrimSpace(r.Objective), EndState: strings.TrimSpace(r.EndState),
		Worker: named(r.Worker, defaults.Worker), Priority: r.Priority, Limits: r.over(s.config.Limits()),
	}
	if r.Capped {
		notes = capLimits(&spec.Limits, s.config.Limits())
	}
	if draft.Proposed {
		spec.Worker = ""
	}
	if r.Workspace != "" || spec.Kind.Edits() {
		if spec.Workspace, err = s.directory(r.Workspace); err != nil {
			return spec, nil, err
		}
	}
	if spec.EveryS, err = parseEvery(r.Every); err != nil {
		return spec, nil, err
	}
	for _, name := range r.DependsOn {
		id, err := s.Resolve(ctx, name)
		if err != nil {
			return spec, nil, err
		}
		spec.DependsOn = append(spec.DependsOn, id)
	}
	if spec.Kind.Edits() {
		err = s.specifyWork(ctx, &spec, r)
	} else {
		err = s.specifyStudy(&spec, r)
	}
	if err != nil {
		return spec, nil, err
	}
	return spec, notes, s.checkWorkers(ctx, spec)
}

func (r SubmitRequest) validate() error {
	if strings.TrimSpace(r.Objective) == "" {
		return invalid("the objective is empty").WithFix("say in a sentence what the loop is to achieve")
	}
	for _, field := range append(r.texts(), text{"workspace", r.Workspace}) {
		switch {
		case len(field.value) > maxText:
			return invalid("%s is %d bytes long, and the limit is %d", field.name, len(field.value), maxText).
				WithFix("put the long part in a file in the workspace, and refer to it")
		case !utf8.ValidString(field.value) || strings.ContainsRune(field.value, 0):
			return invalid("%s is not UTF-8 text", field.name)
		}
	}
	return cmp.Or(
		oneOf("kind", r.Kind, loop.Kinds()),
		oneOf("metric_goal", r.MetricGoal, []loop.Goal{loop.Maximize, loop.Minimize}),
		within("metric_target", r.MetricTarget, -math.MaxFloat64, math.MaxFloat64),
		r.Settings.validate(),
	)
}

// refuseSecrets keeps out a key that was pasted into a request, or that a shell expanded into it.
func (r SubmitRequest) refuseSecrets() error {
	for _, field := range r.texts() {
		if found := secret.Find(field.value); len(found) > 0 {
			return fault.New(fault.Input, "secret_in_request", "%s holds a secret (%s), which would be stored and could reach a prompt", field.name, found[0].Kind).
				WithFix("take it out; a command can read it from a variable that pass_env names under [gate]")
		}
	}
	return nil
}

type text struct{ name, value string }

// texts returns the fields that are stored as they were written.
func (r SubmitRequest) texts() []text {
	return append(r.commands(), text{"objective", r.Objective}, text{"end_state", r.EndState})
}

// commands returns the fields that only a develop or skill loop can have.
func (r SubmitRequest) commands() []text {
	return []text{
		{"validation_cmd", r.ValidationCmd}, {"holdout_cmd", r.HoldoutCmd}, {"setup_cmd", r.SetupCmd},
		{"metric_cmd", r.MetricCmd}, {"skill_ref", r.SkillRef}, {"git_remote", r.GitRemote},
	}
}

func named(given, otherwise string) string {
	if name := cmp.Or(given, otherwise); name != noWorker {
		return name
	}
	return ""
}

func parseEvery(given string) (int, error) {
	if given == "" {
		return 0, nil
	}
	if _, err := strconv.Atoi(given); err == nil {
		given += "s"
	}
	every, err := time.ParseDuration(given)
	if err != nil || every < time.Second || every > maxSeconds*time.Second {
		return 0, invalid("every is %q", given).WithFix("give an interval of a second or more, such as 90s, 30m or 24h")
	}
	return int(every / time.Second), nil
}

// capLimits lowers each limit that is above the configured one, and says so.
func capLimits(limits *loop.Limits, most loop.Limits) (notes []string) {
	capped := func(name string, value any) {
		notes = append(notes, fmt.Sprintf("%s was lowered to the configured limit, %v", name, value))
	}
	for _, limit := range []struct {
		name  string
		value *int
		most  int
	}{
		{"max_iters", &limits.MaxIters, most.MaxIters}, {"max_rounds", &limits.MaxRounds, most.MaxRounds},
		{"max_replans", &limits.MaxReplans, most.MaxReplans}, {"timeout_per_iter_s", &limits.TimeoutS, most.TimeoutS},
		{"max_time_s", &limits.MaxTimeS, cmp.Or(most.MaxTimeS, maxSeconds)},
	} {
		if *limit.value > limit.most {
			*limit.value = limit.most
			capped(limit.name, limit.most)
		}
	}
	if most.MaxTokens > 0 && limits.MaxTokens > most.MaxTokens {
		limits.MaxTokens = most.MaxTokens
		capped("max_tokens", most.MaxTokens)
	}
	if limits.MaxCost.Cmp(most.MaxCost) > 0 {
		limits.MaxCost = most.MaxCost
		capped("max_cost_usd", most.MaxCost)
	}
	return notes
}

// specifyStudy completes a research or reality loop's specification.
func (s *Scheduler) specifyStudy(spec *loop.Spec, r SubmitRequest) error {
	for _, field := range append(r.commands(), text{"a query as its end_state", spec.EndQuery()}) {
		if field.value != "" {
			return invalid("a %s loop cannot have %s", spec.Kind, field.name).WithFix("give the kind develop, or skill for a skill_ref")
		}
	}
	if r.Remote {
		return invalid("a %s loop cannot be remote", spec.Kind).WithFix("give the kind develop or skill")
	}
	if spec.Kind == loop.KindReality && spec.EveryS > 0 {
		return invalid("a reality loop cannot recur, since only a person ends it")
	}
	if spec.Kind == loop.KindResearch {
		spec.MinSources = valueOr(cmp.Or(r.MinSources, s.config.Defaults.MinSources), 1)
	}
	return nil
}

// specifyWork completes a develop or skill loop's specification.
func (s *Scheduler) specifyWork(ctx context.Context, spec *loop.Spec, r SubmitRequest) error {
	d := s.config.Defaults
	spec.ValidationCmd, spec.HoldoutCmd = strings.TrimSpace(r.ValidationCmd), strings.TrimSpace(r.HoldoutCmd)
	spec.SetupCmd, spec.MetricCmd, spec.MetricTarget = strings.TrimSpace(r.SetupCmd), strings.TrimSpace(r.MetricCmd), r.MetricTarget
	spec.SkillRef, spec.AllowTestRemoval, spec.Remote, spec.GitRemote = r.SkillRef, r.AllowTestRemoval, r.Remote, r.GitRemote
	spec.Autonomy = cmp.Or(r.Autonomy, s.config.Autonomy())
	spec.Protect = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.Protect, r.Protect))))
	spec.Judge, spec.Checker = named(r.Judge, d.Judge), cmp.Or(r.Checker, d.Checker, loop.CheckerEnforce)
	spec.CheckerMinCost, spec.CheckerMinPriority = cmp.Or(r.CheckerMinCost, d.CheckerMinCost), cmp.Or(r.CheckerMinPriority, d.CheckerMinPriority)
	spec.JudgeEvery = valueOr(cmp.Or(r.JudgeEvery, d.JudgeEvery), 1)
	spec.JudgeThreshold = valueOr(cmp.Or(r.JudgeThreshold, d.JudgeThreshold), defaultJudgeThreshold)
	if spec.MetricCmd != "" {
		spec.MetricGoal = cmp.Or(r.MetricGoal, loop.Maximize)
	}
	if spec.Remote {
		spec.GitRemote = cmp.Or(spec.GitRemote, "origin")
	}
	if r.Worker != noWorker {
		spec.Worker = cmp.Or(spec.Worker, named(r.FrontierWorker, d.FrontierWorker), named(r.CheapWorker, d.CheapWorker))
	}
	if spec.Worker != "" {
		cheap, frontier := s.config.routes()
		spec.CheapWorker, spec.FrontierWorker = named(r.CheapWorker, cheap), named(r.FrontierWorker, frontier)
	}
	plans := r.Planner != "" || r.PlannerHorizon != nil || s.config.Planning().EffectiveHorizon > 0
	if plans && spec.Worker != "" && cmp.Or(r.Planner, d.Planner) != noWorker {
		spec.Planner = cmp.Or(r.Planner, d.Planner, spec.Worker)
		spec.PlannerHorizon = valueOr(cmp.Or(r.PlannerHorizon, d.PlannerHorizon), defaultHorizon)
	}

	ceiling := s.config.ceiling()
	if r.Capped {
		ceiling = cmp.Or(s.config.Ceiling, s.config.Autonomy())
	}
	if spec.Autonomy.Exceeds(ceiling) {
		return aboveCeiling(spec.Autonomy, ceiling)
	}
	if err := s.readSkills(ctx, spec); err != nil {
		return err
	}
	if spec.EndQuery() != "" {
		if _, err := endQuery(spec.EndQuery()); err != nil {
			return err
		}
	}
	return checkWork(*spec, r)
}

func (s *Scheduler) readSkills(ctx context.Context, spec *loop.Spec) (err error) {
	switch {
	case spec.Kind != loop.KindSkill && spec.SkillRef != "":
		return invalid("a %s loop cannot have skill_ref", spec.Kind).WithFix("give the kind skill")
	case spec.Kind != loop.KindSkill:
		return nil
	case spec.SkillRef == "":
		return invalid("a skill loop needs skill_ref").WithFix("name a SKILL.md, a workflow or a saved skill")
	case s.options.Memory == nil:
		return invalid("this scheduler has no Memory, so it cannot read skills")
	}
	spec.Skills, err = s.options.Memory.Skills(ctx, spec.SkillRef, spec.Workspace)
	return err
}

// checkWork refuses a loop that nothing could ever declare done, and settings that would be ignored.
func checkWork(spec loop.Spec, r SubmitRequest) error {
	verifier := spec.ValidationCmd != "" || spec.EndQuery() != "" || spec.MetricTarget != nil ||
		len(spec.Skills) > 0 && spec.Skills[len(spec.Skills)-1].Check != ""
	const addCheck = "give validation_cmd, or an ASK query as end_state"
	switch {
	case spec.MetricCmd == "" && (r.MetricTarget != nil || r.MetricGoal != ""):
		return invalid("metric_goal and metric_target need metric_cmd")
	case !verifier && spec.Judge == "":
		return invalid("nothing could tell when this loop is done: it has neither a check nor a judge").WithFix(addCheck + ", or name a judge")
	case !verifier && spec.Checker != loop.CheckerEnforce:
		return invalid("with no check the judge decides, so checker cannot be %s", spec.Checker).WithFix(addCheck)
	case !verifier && spec.EveryS > 0:
		return invalid("a loop that recurs unattended needs a verifier").WithFix(addCheck)
	case !spec.Remote && spec.GitRemote != "":
		return invalid("git_remote is for remote loops").WithFix("give remote as well")
	case spec.Remote && spec.Autonomy == loop.Execute:
		return invalid("a remote loop cannot work in place").WithFix("use the autonomy branch, then accept its work")
	}
	return step.ValidateGlobs(spec.Protect)
}

// checkWorkers refuses workers that could not do their part. A remote loop's are configured on other machines.
func (s *Scheduler) checkWorkers(ctx context.Context, spec loop.Spec) error {
	makers := []string{spec.Worker, spec.CheapWorker, spec.FrontierWorker}
	for _, name := range append(makers, spec.Judge, spec.Planner) {
		if name == "" || spec.Remote {
			continue
		}
		info, err := s.executor.Describe(ctx, step.DescribeRequest{Worker: name})
		switch {
		case err != nil:
			return err
		case info.Metering == worker.Unpriced:
			return invalid("the worker %s reports tokens but has no price, so no dollar cap could be kept", name).
				WithFix("give [workers.%s] a price, or unmetered = true", name)
		case spec.Kind.Edits() && !info.Edits && slices.Contains(makers, name):
			return invalid("the worker %s, of the type %s, cannot change files", name, info.Type).
				WithFix("use it as the judge or the planner, and a command, claude or codex worker as the maker")
		}
	}
	return nil
}
