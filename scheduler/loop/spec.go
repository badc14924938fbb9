package loop

import (
	"strings"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/money"
)

// Spec is what was asked of a loop, with every default filled in.
type Spec struct {
	Kind      Kind   `json:"kind" rdf:"kind"`
	Objective string `json:"objective" rdf:"objective"`
	Workspace string `json:"workspace,omitempty" rdf:"workspace"`

	ValidationCmd string   `json:"validation_cmd,omitempty" rdf:"validationCmd"`
	EndState      string   `json:"end_state,omitempty" rdf:"endState"`
	HoldoutCmd    string   `json:"-" rdf:"holdoutCmd"`
	SetupCmd      string   `json:"setup_cmd,omitempty" rdf:"setupCmd"`
	MetricCmd     string   `json:"metric_cmd,omitempty" rdf:"metricCmd"`
	MetricGoal    Goal     `json:"metric_goal,omitempty" rdf:"metricGoal"`
	MetricTarget  *float64 `json:"metric_target,omitempty" rdf:"metricTarget"`
	SkillRef      string   `json:"skill_ref,omitempty" rdf:"skillRef"`
	// Skills is SkillRef as it read at submission, so that no loop can rewrite its own instructions.
	Skills []Skill `json:"-" rdf:"runsSkill"`

	Worker         string `json:"worker,omitempty" rdf:"worker"`
	Judge          string `json:"judge,omitempty" rdf:"judge"`
	Planner        string `json:"planner,omitempty" rdf:"planner"`
	CheapWorker    string `json:"cheap_worker,omitempty" rdf:"cheapWorker"`
	FrontierWorker string `json:"frontier_worker,omitempty" rdf:"frontierWorker"`

	Autonomy         Autonomy `json:"autonomy,omitempty" rdf:"autonomy"`
	Protect          []string `json:"protect,omitempty" rdf:"protect"`
	AllowTestRemoval bool     `json:"allow_test_removal,omitempty" rdf:"allowTestRemoval"`

	Checker            Checker    `json:"checker,omitempty" rdf:"checker"`
	CheckerMinCost     *money.USD `json:"checker_min_cost_usd,omitempty" rdf:"checkerMinCostUsd"`
	CheckerMinPriority *int       `json:"checker_min_priority,omitempty" rdf:"checkerMinPriority"`
	JudgeEvery         int        `json:"judge_every_n_iters,omitempty" rdf:"judgeEveryNIters"`
	JudgeThreshold     float64    `json:"judge_threshold,omitempty" rdf:"judgeThreshold"`
	PlannerHorizon     int        `json:"planner_horizon,omitempty" rdf:"plannerHorizon"` // 0 is no planner
	MinSources         int        `json:"min_sources,omitempty" rdf:"minSources"`

	Priority  int  `json:"priority" rdf:"priority,keep"`
	DependsOn []ID `json:"depends_on,omitempty" rdf:"dependsOn"`
	EveryS    int  `json:"every_s,omitempty" rdf:"everyS"`

	Remote    bool   `json:"remote,omitempty" rdf:"remote"`
	GitRemote string `json:"git_remote,omitempty" rdf:"gitRemote"`

	Limits
}

// Limits are a loop's bounds. MaxTokens and MaxTimeS are 0 when there is none.
type Limits struct {
	MaxIters int       `json:"max_iters" rdf:"maxIters"`
	MaxCost  money.USD `json:"max_cost_usd" rdf:"maxCostUsd"`
	// CostCapSet says that a person chose MaxCost, so a call of unknown cost must stop the loop.
	CostCapSet bool  `json:"-" rdf:"costCapSet"`
	MaxTokens  int64 `json:"max_tokens,omitempty" rdf:"maxTokens"`
	MaxTimeS   int   `json:"max_time_s,omitempty" rdf:"maxTimeS"`
	MaxRounds  int   `json:"max_rounds" rdf:"maxRounds,keep"`
	MaxReplans int   `json:"max_replans" rdf:"maxReplans,keep"`
	TimeoutS   int   `json:"timeout_per_iter_s" rdf:"timeoutPerIterS"`
}

// Skill is one skill's instructions and completion state.
type Skill struct {
	_ struct{} `rdf:"@type,SkillStep"`
	// Source is the record that outcomes are credited to, if there is one.
	Source       ontology.Term `rdf:"ofSkill"`
	Name         string        `rdf:"skillName"`
	Instructions string        `rdf:"instructions"`
	Check        string        `rdf:"skillCheck"`    // a command, or ""
	Forbidden    []string      `rdf:"forbiddenPath"` // globs that it must never touch
}

// EndQuery returns the end state if it is a SPARQL query, and "" if it is prose.
// Prose may begin with "Ask", so in lower case the keyword counts only before a query's braces.
func (s Spec) EndQuery() string {
	text := strings.TrimSpace(s.EndState)
	first := text
	if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		first = text[:end]
	}
	rest := strings.TrimSpace(text[len(first):])
	switch {
	case first == "ASK", first == "PREFIX":
	case strings.EqualFold(first, "ask") && strings.Contains(rest, "{") && strings.HasSuffix(rest, "}"):
	case strings.EqualFold(first, "prefix") && strings.Contains(rest, "<") && strings.HasSuffix(rest, "}"):
	default:
		return ""
	}
	return text
}
