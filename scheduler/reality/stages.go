package reality

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// work changes a turn's inquiry, and says where the loop goes.
type work func(context.Context, *turn) (loop.Advance, error)

// opening is what a loop is opened with.
type opening struct {
	config Config
	caller Caller
}

// stepper wraps work with reading the inquiry and writing what changed. A loop
// that was submitted like any other is opened by its first step, with the defaults.
func stepper(graph record.Graph, with *opening, do work) loop.Stepper {
	return func(ctx context.Context, given loop.Turn) (loop.Advance, error) {
		q, err := load(ctx, graph, given.Loop.ID)
		if err != nil {
			return loop.Advance{}, err
		}
		t := &turn{Inquiry: q, loop: given.Loop, ask: given.Ask, now: Stamp{given.Iteration, cmp.Or(given.Loop.Stage, Meaning)}}
		if t.now.Stage == Return {
			return t.returned(), nil
		}
		if t.now.Stage == Sealing {
			t.now.Iteration = given.Loop.Iters
		}
		var before *Inquiry
		if q.Config != nil {
			before = q.clone()
		} else if err := t.open(ctx, graph, *cmp.Or(with, &opening{config: defaultConfig()})); err != nil {
			return loop.Advance{}, err
		}
		advance, err := do(ctx, t)
		advance.Facts = t.facts
		advance.Facts.Update(before, q)
		return advance, err
	}
}

// clone copies the lists whose members are changed in place; the others only grow.
func (q Inquiry) clone() *Inquiry {
	q.Evidence, q.Hypotheses = slices.Clone(q.Evidence), slices.Clone(q.Hypotheses)
	return &q
}

func (t *turn) open(ctx context.Context, graph record.Graph, with opening) error {
	t.Config, t.Caller = &with.config, with.caller
	if !t.Config.CarryForward {
		return nil
	}
	carried, err := record.Find[Hypothesis](ctx, graph, record.System(carriedQuery, record.Bindings{"workspace": record.Text(t.loop.Workspace)}))
	for _, h := range carried {
		if len(t.Hypotheses) < t.Config.MaxHypotheses {
			t.add(Hypothesis{Stamp: t.now, ID: h.ID, Statement: h.Statement, CarriedFrom: h.Node})
		}
	}
	if n := len(t.Hypotheses); n > 0 {
		t.note("Open hypotheses carried forward from earlier loops: %d of %d.", n, len(carried))
	}
	return err
}

// advance ends the current stage.
func (t *turn) advance(ctx context.Context, graph record.Graph) (loop.Advance, error) {
	switch t.now.Stage {
	case Sealing:
		return t.seal(ctx, graph)
	case Verify:
		margin := t.closeIteration(t.now.Iteration)
		t.note("Iteration %d had a %s.", t.now.Iteration, margin)
		advance := loop.Advance{Stage: Observe, EndsIteration: true, Summary: margin.String()}
		if t.Ending != "" {
			advance.Stage, advance.Closing = Sealing, true
		}
		return advance, nil
	}
	return loop.Advance{Stage: stages[slices.Index(stages, t.now.Stage)+1]}, nil
}

// seal appends the loop to the vault. An iteration that has records is closed first.
func (t *turn) seal(ctx context.Context, graph record.Graph) (loop.Advance, error) {
	last, err := lastLink(ctx, graph)
	if err != nil {
		return loop.Advance{}, err
	}
	var summary string
	if t.now.Stage != Sealing {
		if len(t.Margins) == 0 || t.worked(t.now.Iteration) {
			summary = t.closeIteration(t.now.Iteration).String()
		}
		t.Ending = cmp.Or(t.Ending, "the caller asked for it")
	}
	if seal := t.appendSeal(last, time.Now()); len(seal.Failed) > 0 {
		t.note("These floors fail: %s.", strings.Join(seal.Failed, ", "))
	}
	advance := t.returned()
	advance.EndsIteration, advance.Summary = summary != "", summary
	return advance, nil
}

// worked reports whether an iteration has done anything that a margin or a floor looks at.
func (q *Inquiry) worked(iteration int) bool {
	return len(during(iteration, q.Evidence))+len(during(iteration, q.Entropy))+len(during(iteration, q.Actions))+
		len(during(iteration, q.Mods))+len(during(iteration, q.Scores)) > 0 ||
		slices.ContainsFunc(q.Hypotheses, func(h Hypothesis) bool { return h.Iteration == iteration || h.Settled == iteration })
}

func (t *turn) returned() loop.Advance {
	return loop.Advance{
		Stage: Return, Status: loop.Waiting, WaitingOn: loop.WaitPerson, Reason: loop.ReasonZenSealed,
		Detail: "sealed because " + t.Ending + "; a person accepts or rejects the findings",
	}
}

// guidance says what each stage wants.
var guidance = map[loop.Stage]string{
	Meaning: "Be clear about the intent and what would settle it. Record what you suspect as hypotheses, then advance.",
	Observe: "Look, and change nothing. Record each thing that you find as labelled evidence with its source, then advance.",
	Encode:  "Make hypotheses of the evidence, link the evidence that supports or contradicts each, record a score {g} if you have one, then advance.",
	Improve: "Take reversible steps that test the hypotheses or mend what they found. Record each action or mod, then advance.",
	Verify:  "Confirm or refute hypotheses, record entropy {before, after}, any scar and a score {human, ai, external} if you have one, then advance.",
	Sealing: "The loop has stopped learning. Record any last scar, then advance to seal it.",
	Return:  "Present the findings and stop. A person accepts or rejects them, with the gyre command or in the console.",
}
