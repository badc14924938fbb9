package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// shownNotes keeps a large ingestion to one screen.
const shownNotes = 15

func (p *page) researchView(result any) bool {
	switch r := result.(type) {
	case research.IngestResult:
		p.linef("Sources: %d added, %d updated, %d removed, %d unchanged, %d of other kinds.", r.Added, r.Updated, r.Removed, r.Unchanged, r.Unsupported)
		p.notes(each(r.Notes[:min(len(r.Notes), shownNotes)], func(n research.FileNote) string { return n.Path + ": " + n.Note }))
		if hidden := len(r.Notes) - shownNotes; hidden > 0 {
			p.linef("and %d more, which --json lists", hidden)
		}
	case research.SearchResult:
		for _, hit := range r.Hits {
			p.linef("%s  %s%s\n    %s", hit.Location, clip(hit.Title, cellWidth), when(!hit.Relevant, " (weak)"), clip(cmp.Or(hit.Excerpt, hit.Text), 2*lineWidth))
		}
		if len(r.Hits) == 0 {
			p.linef("Nothing found. Sources come from gyre research ingest.")
		}
	case research.ReasonResult:
		p.linef("%s inferred; %s%s.", count(r.Inferred, "triple"), count(len(r.NewTopics), "new topic"),
			when(r.Deferred > 0, fmt.Sprintf(", and %d more next time", r.Deferred)))
		p.topics(r.NewTopics)
		p.list("Withdrawn", r.Withdrawn)
		p.notes(r.Notes)
	case research.CycleResult:
		p.cycle(r)
	case research.CompileResult:
		p.linef("%s: %s, %d grounded.", r.Source, count(r.NClaims, "claim"), r.NGrounded)
		p.list("Claims", each(r.Claims, func(c research.Claim) string { return c.Location + when(c.Grounded, " (grounded)") + ": " + c.Text }))
	case research.ReviewResult:
		p.linef("%s %s review: %s, %d grounded.", r.Source, cmp.Or(when(r.Passed, "passes"), "fails"), count(r.NClaims, "claim"), r.NGrounded)
		p.list("Violations", each(r.Violations, func(v research.Violation) string { return join(": ", v.Location, v.Kind, v.Message) }))
	case research.Brief:
		p.linef("%s", strings.TrimRight(r.Markdown, "\n"))
	case api.TopicsResult:
		if len(r.Topics) == 0 {
			p.linef("No topics. They come from gyre research reason, once loops have run or sources are ingested.")
		}
		p.topics(r.Topics)
		p.more(r.More)
	case research.Topic:
		p.topics([]research.Topic{r})
		if len(r.Why) > 0 {
			p.linef("\nThe proof:")
		}
		for _, line := range r.Why {
			p.linef("  %s", line)
		}
	default:
		return false
	}
	return true
}

func (p *page) topics(topics []research.Topic) {
	for _, topic := range topics {
		p.linef("%s  %s, %s", topic.LoopID, topic.Pattern, topic.State)
		p.field("topic", topic.Objective)
		p.field("why", topic.Reason)
		p.field("sources", strings.Join(each(topic.Sources, func(s research.Passage) string { return s.Location }), ", "))
	}
}

func (p *page) cycle(r research.CycleResult) {
	rows := [][]string{{"STAGE", "MS", "RESULT"}}
	for _, stage := range r.Stages {
		rows = append(rows, []string{stage.Name, fmt.Sprintf("%.0f", stage.MS), join("; ", when(stage.Skipped, "off"), stage.Summary, when(stage.Error != "", "failed: "+stage.Error))})
	}
	p.table(rows)
	p.list("Advanced", r.Executed)
	p.list("Drift", each(r.Drift, func(d research.Drift) string {
		return join(": ", d.Term, d.Problem) + when(d.Proposal != "", " Proposed: "+d.Proposal)
	}))
	if len(r.NewTopics) > 0 {
		p.linef("\nNew topics:")
		p.topics(r.NewTopics)
	}
}

func (p *page) realityView(result any) bool {
	switch r := result.(type) {
	case reality.Result:
		p.inquiry(r)
		p.list("Open hypotheses", each(r.OpenHypotheses, describeHypothesis))
	case reality.Report:
		p.inquiry(r.Result)
		p.list("Hypotheses", each(r.Hypotheses, describeHypothesis))
		p.list("Evidence", each(r.Evidence, func(e reality.Evidence) string { return join(": ", string(e.Label), e.Source, e.Content) }))
		p.list("Actions", each(r.Actions, describeAction))
		p.list("Mods", each(r.Mods, describeAction))
		p.list("Scars", each(r.Scars, func(s reality.Scar) string { return s.Description }))
		p.list("Violations", each(r.Violations, func(v reality.Violation) string { return v.Description }))
		p.list("Hypotheses that rest on an invalid source", r.Tainted)
	case reality.List:
		rows := [][]string{{"LOOP", "STAGE", "STATUS", "ZEN", "OPEN", "INTENT"}}
		for _, s := range r.Loops {
			rows = append(rows, []string{string(s.LoopID), string(s.Stage), string(s.Status), measured(s.ZenMargin), strconv.Itoa(len(s.OpenHypotheses)), clip(s.Intent, cellWidth)})
		}
		p.table(rows)
	case reality.CarryForward:
		p.linef("%s, entropy delta %s", r.LoopID, measured(r.EntropyDelta))
		p.list("Completed", r.Completed)
		p.list("Gaps closed", r.GapsClosed)
		p.list("Left open", r.OpenLoops)
	case reality.Verification:
		p.linef("The vault is %s: %s.", cmp.Or(when(r.Intact, "intact"), "broken"), count(r.Seals, "seal"))
		p.field("head", r.Head)
		p.list("Problems", each(r.Problems, func(problem reality.Problem) string { return problem.Message }))
	default:
		return false
	}
	return true
}

func (p *page) inquiry(r reality.Result) {
	p.linef("%s  %s", r.LoopID, join(", ", string(r.Stage), string(r.Status), string(r.Reason)))
	p.field("intent", r.Intent)
	p.field("found", fmt.Sprintf("%s of evidence; %d of %d hypotheses confirmed", count(r.EvidenceCount, "piece"), r.ConfirmedHypotheses, r.HypothesisCount))
	p.field("zen margin", measured(r.ZenMargin))
	if seal := r.Seal; seal != nil {
		p.field("seal", fmt.Sprintf("%d, %s", seal.Number, seal.Hash))
		for _, floor := range seal.Floors {
			p.field("breached", when(!floor.Held, join(": ", floor.Name, floor.Detail)))
		}
	}
	p.field("next", r.Next)
	p.notes(r.Notes)
	p.list("Lessons", r.Lessons)
}

func measured(figure *float64) string {
	if figure == nil {
		return "not measured"
	}
	return strconv.FormatFloat(*figure, 'f', 4, 64)
}

func describeHypothesis(h reality.Hypothesis) string {
	return fmt.Sprintf("%s (%s): %s", h.ID, h.Status, h.Statement)
}

func describeAction(a reality.Action) string { return a.Target + ": " + a.Description }
