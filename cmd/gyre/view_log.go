package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

// details gives an iteration's facts as labels and texts, of which some are empty.
func details(it loop.Iteration, steps []loop.Step) [][2]string {
	var gates, hosts, blobs []string
	for _, gate := range it.Gates {
		findings := strings.Join(each(slices.Concat(gate.Blockers, gate.Warnings), loop.Finding.String), "; ")
		gates = append(gates, join(": ", gate.Verdict, strings.TrimPrefix(findings, gate.Verdict+": ")))
	}
	for _, s := range steps {
		if s.Iteration == it.Number && s.Host != "" && !slices.Contains(hosts, s.Host) {
			hosts = append(hosts, s.Host)
		}
		if s.Iteration == it.Number && s.Stage == loop.StageAct && s.Transcript != "" {
			blobs = []string{s.Transcript} // the last call's; --json has them all
		}
	}
	var metric string
	if it.Metric != nil {
		metric = strconv.FormatFloat(*it.Metric, 'g', -1, 64)
	}
	return [][2]string{
		{"target", join(": ", string(it.Strategy), it.Target)}, {"summary", it.Summary},
		{"changed", strings.Join(each(it.Changed, func(f loop.File) string { return f.Path }), ", ")},
		{"gate", strings.Join(gates, " → ")},
		{"check", describeCheck(it.Check)},
		{"outcome", join(", ", string(it.Outcome), when(it.Exit != "" && string(it.Exit) != string(it.Outcome), "repairs ended by "+string(it.Exit)))},
		{"metric", metric}, {"judge", describeVerdict(it.Verdict)},
		{"refused", strings.Join(it.Refusals, "; ")}, {"error", join("; ", it.Error, when(it.TimedOut, "the maker timed out"))},
		{"ran on", strings.Join(hosts, ", ")}, {"commit", it.Commit}, {"transcript", strings.Join(blobs, ", ")},
	}
}

func heading(it loop.Iteration) string {
	return fmt.Sprintf("Iteration %d: %s", it.Number, join(", ", string(it.Result), when(it.Open(), "unfinished"), when(it.Calls > 0, count(it.Calls, "call")), "cost "+dollars(it.Cost)))
}

func (p *page) log(r scheduler.LogResult) {
	p.loop(r.View)
	p.list("Plan", each(r.Plan, func(s loop.PlanStep) string { return s.Text }))
	for _, it := range r.Iterations {
		p.linef("\n%s", heading(it))
		for _, detail := range details(it, r.Steps) {
			p.field(detail[0], clip(detail[1], lineWidth))
		}
	}
}

func (p *page) markdownLog(r scheduler.LogResult) {
	// Text from people and workers stays text.
	plain := strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, "&", `\&`, "#", `\#`, "~", `\~`)
	item := func(label, text string) {
		if text != "" {
			p.linef("- **%s:** %s", label, plain.Replace(clip(text, 4*lineWidth)))
		}
	}
	p.linef("# %s\n", plain.Replace(clip(r.Objective, lineWidth)))
	item("loop", string(r.ID))
	item("status", join(": ", standing(r.View), r.Detail))
	item("cost", against(r.Cost, r.Charged, r.MaxCost))
	for _, it := range r.Iterations {
		p.linef("\n## %s\n", heading(it))
		for _, detail := range details(it, r.Steps) {
			item(detail[0], detail[1])
		}
	}
}
