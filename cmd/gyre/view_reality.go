package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gyre-rdf/gyre/scheduler/reality"
)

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
