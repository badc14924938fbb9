package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/reasoner"
)

func (p *page) graphView(result any) bool {
	switch r := result.(type) {
	case reasoner.Commit:
		p.commit(r)
	case api.ExplainResult:
		if r.Entailed {
			p.proof(r.Proof, "", "")
		} else {
			p.linef("Not entailed: %s %s %s", p.names.Format(r.S), p.names.Format(r.P), p.names.Format(r.O))
		}
	case api.CheckResult:
		p.violations(r)
	case api.RuleResult:
		p.linef("%s the %s %s.", cmp.Or(when(r.Dropped, "Removed"), "Stored"), r.Kind, r.Name)
		p.consequences(r.Commit)
	case api.RulesResult:
		rows := [][]string{{"NAME", "KIND", "TEXT"}}
		for _, rule := range r.Rules {
			rows = append(rows, []string{rule.Name, "rule", clip(rule.Text, cellWidth)})
		}
		for _, gap := range r.Gaps {
			rows = append(rows, []string{gap.Name, when(gap.BuiltIn, "built-in ") + "gap", clip(gap.Text, cellWidth)})
		}
		p.table(rows)
	case api.PrefixesResult:
		for _, prefix := range slices.Sorted(maps.Keys(r.Prefixes)) {
			p.linef("PREFIX %s: <%s>", prefix, r.Prefixes[prefix])
		}
	case reasoner.Stats:
		p.table([][]string{
			{"asserted", count(r.Asserted, "triple")}, {"inferred", count(r.Inferred, "triple")},
			{"named graphs", humanize.Comma(int64(r.Graphs))}, {"terms", humanize.Comma(int64(r.Terms))},
			{"violations", humanize.Comma(int64(r.Violations))}, {"on disk", humanize.Bytes(uint64(r.DiskBytes))},
		})
		p.field("stale", r.Stale)
	default:
		return false
	}
	return true
}

func (p *page) commit(c reasoner.Commit) {
	changes := join(" ", when(c.Added > 0, "Added "+count(c.Added, "triple")+"."), when(c.Removed > 0, "Removed "+count(c.Removed, "triple")+"."))
	p.linef("%s", cmp.Or(changes, "No triple was added or removed."))
	p.consequences(c)
}

func (p *page) consequences(c reasoner.Commit) {
	p.notes(c.Notes)
	if c.Violations > 0 {
		p.linef("The graph is inconsistent, with %s: see gyre check.", count(c.Violations, "violation"))
	}
}

func (p *page) violations(r api.CheckResult) {
	for _, violation := range r.Violations {
		p.linef("%s: %s", violation.Rule, violation.Message)
		p.premises(violation.Premises, "")
		p.linef("")
	}
	if r.Consistent {
		p.linef("Consistent.")
	} else {
		p.linef("Inconsistent: %s%s.", when(r.Truncated, "more than "), count(len(r.Violations), "violation"))
	}
}

// proof draws a tree. The first line begins with branch, and those under it with indent.
func (p *page) proof(proof *reasoner.Proof, branch, indent string) {
	p.linef("%s%s %s %s  [%s%s]", branch, p.names.Format(proof.S), p.names.Format(proof.P), p.names.Format(proof.O),
		proof.Rule, when(proof.Repeated, ", as above"))
	p.premises(proof.Premises, indent)
}

func (p *page) premises(premises []*reasoner.Proof, indent string) {
	for i, premise := range premises {
		if i == len(premises)-1 {
			p.proof(premise, indent+"└─ ", indent+"   ")
		} else {
			p.proof(premise, indent+"├─ ", indent+"│  ")
		}
	}
}
