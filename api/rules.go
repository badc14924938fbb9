package api

import (
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// RuleRequest gives a rule or a gap query.
type RuleRequest struct {
	Name string `json:"name" help:"Its name: lower-case letters, digits and hyphens. One of that name is replaced."`
	Text string `json:"text" help:"A SPARQL CONSTRUCT for a rule, or a SELECT for a gap query."`
}

// RuleName names a rule or a gap query.
type RuleName struct {
	Name string `json:"name" help:"The name of the rule or gap query."`
}

// RuleResult reports a change to the rules.
type RuleResult struct {
	Name string `json:"name"`
	Kind string `json:"kind" help:"rule or gap"`
	// Dropped tells a removal from an addition.
	Dropped bool `json:"dropped"`
	reasoner.Commit
}

// RulesResult lists the user's rules, and every gap query.
type RulesResult struct {
	Rules []reasoner.Rule `json:"rules"`
	research.GapsResult
}

// The kinds of RuleResult.
const (
	kindRule = "rule"
	kindGap  = "gap"
)

// AddRule stores a CONSTRUCT as a rule of the reasoner, or a SELECT as a gap query.
func (s *Session) AddRule(ctx context.Context, request RuleRequest) (RuleResult, error) {
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	if err != nil {
		return RuleResult{}, err
	}
	query, err := sparql.ParseQuery(request.Text, sparql.ParseOptions{Prefixes: prefixes})
	if err != nil {
		return RuleResult{}, err
	}
	if query.Form() == sparql.FormSelect {
		_, err := s.Engine.Research.AddGap(ctx, research.GapRequest(request))
		return RuleResult{Name: request.Name, Kind: kindGap}, err
	}
	commit, err := s.Engine.Graph.AddRule(ctx, reasoner.Rule(request))
	return RuleResult{Name: request.Name, Kind: kindRule, Commit: commit}, err
}

// RemoveRule drops a rule and what only it derived, or else a gap query.
func (s *Session) RemoveRule(ctx context.Context, request RuleName) (RuleResult, error) {
	known, err := s.Rules(ctx, Empty{})
	switch {
	case err != nil:
		return RuleResult{}, err
	case slices.ContainsFunc(known.Rules, func(rule reasoner.Rule) bool { return rule.Name == request.Name }):
		commit, err := s.Engine.Graph.RemoveRule(ctx, request.Name)
		return RuleResult{Name: request.Name, Kind: kindRule, Dropped: true, Commit: commit}, err
	case slices.ContainsFunc(known.Gaps, func(gap research.Gap) bool { return gap.Name == request.Name }):
		_, err := s.Engine.Research.RemoveGap(ctx, research.GapName(request))
		return RuleResult{Name: request.Name, Kind: kindGap, Dropped: true}, err
	}
	return RuleResult{}, fault.New(fault.NotFound, "rule_not_found", "there is no rule or gap query named %q", request.Name).WithFix("see gyre rules list")
}

// Rules lists the rules and gap queries.
func (s *Session) Rules(ctx context.Context, _ Empty) (RulesResult, error) {
	rules, err := s.Engine.Graph.Rules(ctx)
	if err != nil {
		return RulesResult{}, err
	}
	gaps, err := s.Engine.Research.Gaps(ctx, struct{}{})
	return RulesResult{append([]reasoner.Rule{}, rules...), gaps}, err
}
