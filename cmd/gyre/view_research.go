package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gyre-rdf/gyre/api"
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
