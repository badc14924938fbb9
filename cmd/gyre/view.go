package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// Text from users, workers and sources is cut to these widths, so that a view fits a screen.
const (
	lineWidth = 160
	cellWidth = 60
)

// meansNo reports whether a result calls for exit code 3.
func meansNo(result any) bool {
	switch r := result.(type) {
	case api.ExplainResult:
		return !r.Entailed
	case api.CheckResult:
		return !r.Consistent
	case api.VerifyResult:
		return !r.OK
	case api.DoctorResult:
		return !r.OK
	case api.LoopResult:
		return r.Drove && !r.Done
	case scheduler.SwarmResult:
		return !r.Done
	case research.ReviewResult:
		return !r.Passed
	case reality.Verification:
		return !r.Intact
	}
	return false
}

// render lays a result out for people.
func (a *app) render(ctx context.Context, result any) ([]byte, error) {
	p := &page{names: syntax.NewAbbreviator(nil)}
	switch r := result.(type) {
	case scheduler.DiffResult:
		return []byte(r.Patch), nil // exactly, for git apply
	case transcript:
		return []byte(r.Text), nil
	case api.ExplainResult, api.CheckResult:
		prefixes, err := a.service.Engine.Graph.Prefixes(ctx)
		if err != nil {
			return nil, err
		}
		p.names = syntax.NewAbbreviator(prefixes)
	}
	if !p.graphView(result) && !p.loopView(result) && !p.researchView(result) && !p.realityView(result) && !p.upkeepView(result) {
		return nil, fmt.Errorf("a %T has no text form", result)
	}
	return []byte(neutralise(p.String())), nil
}

// page is text being laid out.
type page struct {
	bytes.Buffer
	names *syntax.Abbreviator
}

func (p *page) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// field writes a labelled line, unless there is nothing to say.
func (p *page) field(label, text string) {
	if text != "" {
		p.linef("  %-10s %s", label, clip(text, 2*lineWidth))
	}
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.linef("note: %s", note)
	}
}

// list writes items under a heading, unless there are none.
func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.linef("\n%s:", heading)
	}
	for _, item := range items {
		p.linef("  - %s", clip(item, 2*lineWidth))
	}
}

// table aligns rows in columns, each cell on one line.
func (p *page) table(rows [][]string) {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, clip(cell, lineWidth), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		p.linef("%s", strings.TrimRight(line, " \n"))
	}
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// join puts a separator between the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func each[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

func (p *page) more(more api.More) {
	if more.NextOffset > 0 {
		p.linef("There is more: pass --offset %d.", more.NextOffset)
	}
}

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

func (p *page) upkeepView(result any) bool {
	switch r := result.(type) {
	case api.DoctorResult:
		p.findings(r.Checks)
		p.linef("\nThe five blocks of a loop that can be left alone:")
		p.findings(r.Blocks)
	case api.VerifyResult:
		if r.OK {
			p.linef("Sound: the indexes, the closure, %s and %s.", count(r.Blobs, "blob"), count(r.Seals, "seal"))
		} else {
			p.linef("Damaged. Restore a backup into a new directory with gyre restore.")
		}
		p.list("Faults", r.Faults)
	case api.Copy:
		p.linef("Copied to %s.", r.Dir)
	case api.CollectResult:
		p.linef("Removed %s and %s (%s).", count(len(r.Released), "working tree"), count(r.Blobs, "blob"), humanize.Bytes(uint64(r.Bytes)))
	case api.InitResult:
		p.linef("Wrote %s.", r.Path)
		p.notes(r.Notes)
		p.linef("Next: gyre doctor")
	case memory.Skill:
		p.linef("Saved the skill %s in %s.", r.Name, r.Path)
	case build:
		p.linef("gyre version %s", r.Version)
	case listening:
		p.linef("gyre is listening on %s\nSign in to the console: %s", r.URL, r.SignIn)
	default:
		return false
	}
	return true
}

func (p *page) findings(findings []api.Finding) {
	var rows [][]string
	for _, finding := range findings {
		rows = append(rows, []string{string(finding.Health), finding.Name, finding.Detail})
		if finding.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + finding.Fix})
		}
	}
	p.table(rows)
}
