package main

import (
	"cmp"
	"fmt"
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
