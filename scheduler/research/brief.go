package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Brief returns a research loop's cited brief: of a completed loop as it
// concluded, and of any other from the corpus as it is now. It writes nothing.
func (e *Engine) Brief(ctx context.Context, request TopicRequest) (Brief, error) {
	id, err := e.loops.Resolve(ctx, request.LoopID)
	if err != nil {
		return Brief{}, err
	}
	if id != loop.NewID(loop.KindResearch, id.Slug()) {
		return Brief{}, fault.New(fault.Input, "not_a_research_loop", "%s is not a research loop", id).WithFix("see gyre loop show %s", id)
	}
	q, err := record.Load[inquiry](ctx, e.graph, id.Term())
	if err == nil && q.Status != loop.Completed {
		q.dossier, err = e.gather(ctx, q)
	}
	if err != nil {
		return Brief{}, err
	}
	invalid, err := record.Select[string](ctx, e.graph,
		record.Closure(`SELECT ?source { ?loop gyre:addressedBy ?source . ?source a gyre:Invalid }`, record.Bindings{"loop": id.Term()}))
	for i, c := range q.Citations {
		q.Citations[i].Relevant = !slices.Contains(invalid, c.Source)
	}
	return q.brief(), err
}

func (q inquiry) brief() Brief {
	b := Brief{
		LoopID: string(q.ID), Objective: q.Objective, Sources: append([]Passage{}, q.Citations...),
		Findings: append([]Finding{}, q.Findings...), Plan: q.plan(), Questions: append([]string{}, q.Questions...),
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", plain(q.Objective))
	if q.Reason != "" {
		fmt.Fprintf(&text, "\n%s\n", plain(q.Reason))
	}
	var findings, evidence, sources []string
	for _, f := range b.Findings {
		findings = append(findings, fmt.Sprintf("%s [%d]\n  > %s", plain(f.Statement), f.Source, plain(f.Quotation)))
	}
	for i, c := range b.Sources {
		evidence = append(evidence, fmt.Sprintf(`"%s" [%d]`, plain(c.Excerpt), i+1))
		sources = append(sources, strings.TrimSuffix(fmt.Sprintf("[%d] %s: %s", i+1, plain(c.Location), plain(c.Title)), ": "))
		if !c.Relevant {
			sources[i] += " (no longer valid)"
		}
	}
	if len(b.Sources) == 0 {
		text.WriteString("\nNo source in the corpus addresses this.\n")
	}
	section(&text, "Findings", findings)
	section(&text, "What the sources say", evidence)
	section(&text, "Proposed plan", plainAll(b.Plan))
	section(&text, "Follow-up questions", plainAll(b.Questions))
	section(&text, "Sources", sources)
	b.Markdown = text.String()
	return b
}

func section(text *strings.Builder, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(text, "\n## %s\n\n- %s\n", title, strings.Join(items, "\n- "))
	}
}

// plain keeps a source's words from becoming a heading, a link, an image or HTML in Markdown.
func plain(text string) string {
	return strings.NewReplacer("<", `\<`, "](", `]\(`, `\`, `\\`).Replace(words.Line(text, maxQuestion))
}

func plainAll(texts []string) []string {
	escaped := make([]string, len(texts))
	for i, text := range texts {
		escaped[i] = plain(text)
	}
	return escaped
}

func (q inquiry) plan() []string {
	first := "Ingest sources that cover the question, or switch on the discover stage."
	if len(q.Citations) > 0 {
		first = "Start from " + q.Citations[0].Location + " [1]."
	}
	if len(q.Citations) == 0 && q.Plan != "" {
		return strings.Split(strings.TrimSpace(q.Plan), "\n")
	}
	return strings.Split(strings.TrimSpace(first+"\n"+q.Plan), "\n")
}
