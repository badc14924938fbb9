package reasoner

import (
	"context"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Rules implements Graph.
func (l *Local) Rules(context.Context) ([]Rule, error) {
	return slices.Clone(l.settings.Load().Rules), nil
}

// AddRule implements Graph.
func (l *Local) AddRule(ctx context.Context, rule Rule) (Commit, error) {
	if err := checkRuleName(rule.Name); err != nil {
		return Commit{}, err
	}
	return l.commit(ctx, "", false, func(w *write) error {
		compiled, err := compileRule(rule, w.settings.Prefixes, w.txn.Intern)
		if err != nil {
			return err
		}
		return w.replaceRule(rule.Name, []Rule{rule}, compiled)
	})
}

// RemoveRule implements Graph.
func (l *Local) RemoveRule(ctx context.Context, name string) (Commit, error) {
	return l.commit(ctx, "", false, func(w *write) error {
		if !slices.ContainsFunc(w.settings.Rules, func(r Rule) bool { return r.Name == name }) {
			return fault.New(fault.NotFound, "unknown_rule", "there is no rule named %q", name).WithFix("see gyre rules list")
		}
		return w.replaceRule(name, nil, nil)
	})
}

func checkRuleName(name string) error {
	const maxLength = 128
	allowed := func(r rune) bool { return r > ' ' && r != 0x7f }
	if name == "" || len(name) > maxLength || strings.TrimFunc(name, allowed) != "" {
		return fault.New(fault.Input, "invalid_rule_name", "%q cannot name a rule", name).
			WithFix("use 1 to %d bytes with no spaces", maxLength)
	}
	// A proof names its rules, and must not pass a user's off as one of these.
	if name == RuleAsserted || rules.IsBuiltIn(name) {
		return fault.New(fault.Input, "invalid_rule_name", "%q is the name of a built-in rule", name).WithFix("choose another")
	}
	return nil
}

func (w *write) replaceRule(name string, with []Rule, compiled []*rules.Rule) error {
	stored := slices.DeleteFunc(slices.Clone(w.settings.Rules), func(r Rule) bool { return r.Name == name })
	stored = append(stored, with...)
	slices.SortFunc(stored, func(a, b Rule) int { return strings.Compare(a.Name, b.Name) })
	w.settings = &settings{w.settings.Prefixes, stored, w.settings.Stale}
	user := slices.DeleteFunc(slices.Clone(w.closure.Extras.User), func(r *rules.Rule) bool { return r.Name == name })
	w.closure.Extras.User = append(user, compiled...)
	return w.change(nil, nil)
}

// compileRules translates the stored rules. A prefix never changes its meaning, so today's serve.
func (s *settings) compileRules(id func(ontology.Term) ontology.ID) (all []*rules.Rule, err error) {
	for _, rule := range s.Rules {
		compiled, err := compileRule(rule, s.Prefixes, id)
		if err != nil {
			return nil, err
		}
		all = append(all, compiled...)
	}
	return all, nil
}

// compileRule gives a rule for each triple of a CONSTRUCT's template.
func compileRule(rule Rule, prefixes ontology.Prefixes, id func(ontology.Term) ontology.ID) (all []*rules.Rule, err error) {
	parsed, err := sparql.ParseRule(rule.Text, sparql.ParseOptions{Prefixes: prefixes})
	if err != nil {
		return nil, err
	}
	atom := func(pattern sparql.Pattern) (a rules.Atom) {
		for i, n := range [3]sparql.Node{pattern.S, pattern.P, pattern.O} {
			if a[i] = rules.Var(n.Var); n.Term != "" {
				a[i] = rules.Node(id(n.Term))
			}
		}
		return a
	}
	body := rules.Rule{Name: rule.Name, Kind: rules.User, Vars: len(parsed.Vars)}
	for _, pattern := range parsed.Body {
		body.Body = append(body.Body, atom(pattern))
	}
	body.Filters = compileFilters(rule.Text, parsed.Filters)
	for _, pattern := range parsed.Head {
		r := body
		r.Head = atom(pattern)
		all = append(all, &r)
	}
	return all, nil
}

// compileFilters joins the filters that share a variable, since they must agree
// on which of a set of equal terms it is.
func compileFilters(name string, filters []sparql.Filter) (compiled []rules.Filter) {
	for rest := slices.Clone(filters); len(rest) > 0; {
		group, vars := []sparql.Filter{rest[0]}, slices.Clone(rest[0].Vars)
		rest = rest[1:]
		for before := 0; before < len(group); {
			before = len(group)
			rest = slices.DeleteFunc(rest, func(f sparql.Filter) bool {
				shares := slices.ContainsFunc(f.Vars, func(v int) bool { return slices.Contains(vars, v) })
				if shares {
					group, vars = append(group, f), append(vars, f.Vars...)
				}
				return shares
			})
		}
		slices.Sort(vars)
		vars = slices.Compact(vars)
		filter := rules.Filter{Name: name, Holds: forSomeMembers(func(values []ontology.Term) bool {
			return !slices.ContainsFunc(group, func(f sparql.Filter) bool {
				own := make([]ontology.Term, len(f.Vars))
				for i, v := range f.Vars {
					own[i] = values[slices.Index(vars, v)]
				}
				return !f.Holds(own)
			})
		})}
		for _, v := range vars {
			filter.Args = append(filter.Args, rules.Var(v))
		}
		compiled = append(compiled, filter)
	}
	return compiled
}

// forSomeMembers makes a filter over terms one over representatives: it holds if it does for any terms that they stand for.
func forSomeMembers(holds func([]ontology.Term) bool) func(rules.Terms, []ontology.ID) bool {
	return func(terms rules.Terms, args []ontology.ID) bool {
		values := make([]ontology.Term, len(args))
		var try func(i int) bool
		try = func(i int) bool {
			if i == len(args) {
				return holds(values)
			}
			return slices.ContainsFunc(terms.Members(args[i]), func(member ontology.ID) bool {
				values[i] = terms.Term(member)
				return try(i + 1)
			})
		}
		return try(0)
	}
}
