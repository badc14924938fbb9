package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// statusRows keeps gyre status to one screen.
const statusRows = 15

func (p *page) loopView(result any) bool {
	switch r := result.(type) {
	case api.LoopResult:
		p.driven(r.DriveResult)
	case scheduler.View:
		p.loop(r)
		p.nextStep(r)
	case scheduler.DecideResult:
		p.loop(r.View)
		p.list("Files", each(r.Files, func(f step.FileChange) string { return string(f.Status) + " " + f.Path }))
	case api.ListResult:
		p.loops(r.Loops, "No loops. (--all includes those that are finished or being driven.)")
		p.more(r.More)
	case scheduler.SwarmResult:
		var views []scheduler.View
		for _, member := range r.Loops {
			views = append(views, member.View)
		}
		p.loops(views, "")
		p.linef("\nCost together: %s.", against(r.Cost, r.Charged, r.MaxCost))
	case scheduler.LogResult:
		p.log(r)
	case markdownLog:
		p.markdownLog(scheduler.LogResult(r))
	case scheduler.StatsResult:
		p.workers(r)
	case api.StatusResult:
		p.status(r)
	case api.InboxResult:
		p.inbox(r)
	case api.StopResult:
		if r.HardStop {
			p.linef("The hard stop is in force. Lift it with gyre stop --clear.")
		} else {
			p.linef("The hard stop is lifted. Loops that it stopped go on with gyre loop resume.")
		}
	default:
		return false
	}
	return true
}

func standing(v scheduler.View) string {
	text := string(v.Status)
	switch {
	case v.Proposed && v.Status.Live():
		text = "proposed"
	case len(v.BlockedBy) > 0:
		text += ", blocked by " + string(v.BlockedBy[0])
	case v.Driven:
		text += when(v.Stage != "", " ("+string(v.Stage)+")")
	case v.Status == loop.Waiting:
		text += " on " + strings.ReplaceAll(string(v.WaitingOn), "_", " ")
	case v.Status == loop.Running:
		text += ", with no driver"
	}
	return join(", ", text, string(v.Reason))
}

// dollars never shows an unknown cost as zero.
func dollars(cost *money.USD) string {
	if cost == nil {
		return "unknown"
	}
	return cost.Dollars()
}

// spent gives the known part of a cost that is not all known.
func spent(cost *money.USD, charged money.USD) string {
	if cost == nil && !charged.IsZero() {
		return "at least " + charged.Dollars()
	}
	return dollars(cost)
}

func against(cost *money.USD, charged, most money.USD) string {
	if cost == nil {
		return spent(cost, charged) + " (the cap is " + most.Dollars() + ")"
	}
	return cost.Dollars() + " of " + most.Dollars()
}

func (p *page) loop(v scheduler.View) {
	p.linef("%s  %s%s", v.ID, standing(v), when(v.Existing, " (submitted earlier)"))
	p.field("objective", v.Objective)
	p.field("why", v.Detail)
	p.field("progress", join(", ", fmt.Sprintf("%d of %s", v.Iters, count(v.MaxIters, "iteration")),
		when(v.WorkerCalls > 0, count(v.WorkerCalls, "worker call")), when(v.JudgeCalls > 0, count(v.JudgeCalls, "judge call")),
		when(v.InterruptedCalls > 0, count(v.InterruptedCalls, "call")+" interrupted"), when(v.ElapsedMS > 0, elapsed(v.ElapsedMS))))
	p.field("cost", join(", ", against(v.Cost, v.Charged, v.MaxCost),
		when(!v.Unconfirmed.IsZero(), v.Unconfirmed.Dollars()+" of it unconfirmed"), when(v.Tokens > 0, count(int(v.Tokens), "token"))))
	p.field("workers", join(", ", when(v.Worker != "", "maker "+v.Worker), when(v.Judge != "", "judge "+v.Judge), when(v.Planner != "", "planner "+v.Planner)))
	p.field("check", cmp.Or(v.ValidationCmd, v.EndState))
	p.field("work", join(", ", when(v.Branch != "", "branch "+v.Branch), when(v.Kind.Edits(), string(v.Autonomy)+" autonomy on "+v.Workspace), when(v.Remote, "remote")))
	p.field("caveat", join("; ", when(v.Unjudged, "unjudged: it rests on the check alone"), when(v.Unchanged, "no file was changed")))
	if v.Status == loop.Waiting && !v.NotBefore.IsZero() {
		p.field("due", v.NotBefore.Local().Format(time.DateTime))
	}
	if d := v.Decision; d != nil {
		p.field("decision", fmt.Sprintf("%s by %s, %s", cmp.Or(when(d.Accepted, "accepted"), "rejected"), d.By, humanize.Time(d.At)))
	}
	for _, note := range v.Notes {
		p.field("note", note)
	}
}

func elapsed(ms int64) string {
	span := time.Duration(ms) * time.Millisecond
	if span > time.Second {
		span = span.Round(time.Second)
	}
	return span.String()
}

func (p *page) nextStep(v scheduler.View) {
	switch id := string(v.ID); {
	case v.Driven, v.Decision != nil, len(v.BlockedBy) > 0:
	case v.Proposed && v.Status.Live():
		p.field("next", "gyre topics accept (or dismiss) "+id)
	case api.Undecided(v.Loop):
		p.field("next", "gyre loop diff, then accept or reject "+id)
	case v.Status == loop.Waiting && v.WaitingOn == loop.WaitPerson:
		p.field("next", "gyre loop accept (or reject) "+id)
	case v.Status == loop.Paused, v.Status == loop.Stopped:
		p.field("next", "gyre loop resume "+id)
	case v.Status.Live():
		p.field("next", "gyre loop drive "+id)
	}
}

func (p *page) driven(r scheduler.DriveResult) {
	p.loop(r.View)
	if dry := r.DryRun; dry != nil {
		p.field("limits", join(", ", count(r.MaxRounds, "repair")+" and "+strconv.Itoa(r.TimeoutS)+" s an iteration",
			when(r.MaxTokens > 0, count(int(r.MaxTokens), "token")), when(r.MaxTimeS > 0, strconv.Itoa(r.MaxTimeS)+" s in all")))
		p.field("command", when(len(dry.Command) > 0, strings.Join(each(dry.Command, shellWord), " ")))
		p.linef("\nA dry run: nothing was started.%s", when(dry.Prompt != "", " The first prompt would be:\n\n"+dry.Prompt))
		return
	}
	if last := r.FinalState; last != nil {
		p.field("last check", describeCheck(last.Check))
		p.field("blocked", strings.Join(each(last.Blockers(), loop.Finding.String), "; "))
		p.field("error", last.Error)
	}
	if n := len(r.JudgeHistory); n > 0 {
		p.field("judge", describeVerdict(&r.JudgeHistory[n-1]))
	}
	p.nextStep(r.View)
	if r.Status == loop.Stopped {
		p.list("Dead ends", each(r.DeadEnds, func(d loop.DeadEnd) string { return clip(d.Summary, lineWidth) }))
	}
}

// shellWord quotes an argument that would not read as one word.
func shellWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\n'\"$&|;<>(){}*?#\\`") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func describeCheck(check *loop.Check) string {
	if check == nil {
		return ""
	}
	return join(": ", cmp.Or(when(check.Green, "green"), "red"), check.Summary)
}

func describeVerdict(verdict *loop.Verdict) string {
	if verdict == nil {
		return ""
	}
	return join(": ", fmt.Sprintf("%s %.2f", verdict.Reason, verdict.Score), verdict.Hint)
}

func (p *page) loops(views []scheduler.View, none string) {
	if len(views) == 0 {
		p.linef("%s", none)
		return
	}
	rows := [][]string{{"LOOP", "STATUS", "ITERS", "COST", "OBJECTIVE"}}
	for _, v := range views {
		rows = append(rows, []string{string(v.ID), standing(v), fmt.Sprintf("%d/%d", v.Iters, v.MaxIters), spent(v.Cost, v.Charged), clip(v.Objective, cellWidth)})
	}
	p.table(rows)
}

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

func (p *page) workers(r scheduler.StatsResult) {
	per := func(cost *money.USD, n int) string { return cmp.Or(when(n > 0, dollars(cost)), "-") }
	rows := [][]string{{"WORKER", "CALLS", "COST", "KEPT", "PER KEPT", "ACCEPTED", "PER ACCEPTED"}}
	for _, w := range r.Workers {
		rows = append(rows, []string{
			w.Worker, strconv.Itoa(w.Calls), dollars(w.Cost),
			strconv.Itoa(w.Kept), per(w.CostPerKept, w.Kept), strconv.Itoa(w.Accepted), per(w.CostPerAccepted, w.Accepted),
		})
	}
	p.table(rows)
	if r.DisagreementRate != nil {
		p.linef("\nThe checker disagreed with the maker in %d of %s (%.0f%%), and cost %s.",
			r.Disagreements, count(r.Compared, "verdict"), *r.DisagreementRate*100, r.CheckerCost.Dollars())
	}
}

func (p *page) status(r api.StatusResult) {
	if r.HardStop {
		p.linef("The hard stop is in force: no loop can run until gyre stop --clear.\n")
	}
	var counts []string
	for _, status := range append(loop.LiveStatuses(), loop.Stopped, loop.Completed, loop.Cancelled) {
		counts = append(counts, when(r.Counts[status] > 0, fmt.Sprintf("%d %s", r.Counts[status], status)))
	}
	p.linef("Loops: %s", cmp.Or(join(", ", counts...), "none yet; begin with gyre loop submit"))
	p.field("today", r.SpentToday.Dollars()+" of "+r.MaxDailyCost.Dollars())
	p.field("a loop", fmt.Sprintf("at most %s and %s, at %s autonomy", count(r.Limits.MaxIters, "iteration"), r.Limits.MaxCost.Dollars(), r.Autonomy)+
		when(r.Ceiling != "", " (the ceiling is "+string(r.Ceiling)+")"))
	p.field("planner", when(r.Planner.EffectiveHorizon > 0, count(r.Planner.EffectiveHorizon, "step")+" ahead"))
	p.field("tick", when(r.Tick.Enabled, fmt.Sprintf("every %d s under gyre serve", r.Tick.IntervalS)))
	if remote := r.Remote; remote != nil {
		p.field("remote", cmp.Or(remote.Problem, count(len(remote.Workers), "worker")+" polling "+remote.Address))
		for _, out := range remote.Steps[:min(len(remote.Steps), statusRows)] {
			p.field("step", fmt.Sprintf("%s: %s of iteration %d, %s", out.LoopID, out.Step, out.Iteration, cmp.Or(when(out.Worker != "", "on "+out.Worker), "waiting for a worker")))
		}
	}
	if len(r.Live) > 0 {
		p.linef("")
		shown := r.Live[:min(len(r.Live), statusRows)]
		p.loops(shown, "")
		if hidden := len(r.Live) - statusRows; hidden > 0 {
			p.linef("and %d more: gyre loop list --all", hidden)
		}
		for _, v := range shown {
			for _, note := range v.Notes {
				p.linef("%s: %s", v.ID, note)
			}
		}
	}
	if len(r.Recent) > 0 {
		p.linef("\nLately finished:")
		p.loops(r.Recent, "")
	}
}

func (p *page) inbox(r api.InboxResult) {
	if len(r.Decisions)+len(r.Stopped)+len(r.Topics) == 0 {
		p.linef("Nothing waits for you.")
	}
	if len(r.Decisions) > 0 {
		p.linef("To decide, with gyre loop accept or reject:")
		p.loops(r.Decisions, "")
		p.linef("")
	}
	if len(r.Stopped) > 0 {
		p.linef("Stopped, for gyre loop resume or cancel:")
		p.loops(r.Stopped, "")
		p.linef("")
	}
	if len(r.Topics) > 0 {
		p.linef("Topics, for gyre topics accept or dismiss:")
		p.topics(r.Topics)
	}
}
