package reality

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

type hypothesisValue struct {
	ID                name
	Statement, Status string
	Confidence        *float64
}

// find returns the hypothesis with an id, or else with a statement; nil if there is none.
func (q *Inquiry) find(id name, statement string) *Hypothesis {
	i := slices.IndexFunc(q.Hypotheses, func(h Hypothesis) bool { return h.ID == string(id) })
	if i < 0 {
		i = slices.IndexFunc(q.Hypotheses, func(h Hypothesis) bool { return same(h.Statement, statement) })
	}
	if i < 0 {
		return nil
	}
	return &q.Hypotheses[i]
}

func (q *Inquiry) nodesOf(ids names) ([]ontology.Term, error) {
	var nodes []ontology.Term
	for _, id := range ids {
		h := q.find(id, "")
		if h == nil {
			return nil, invalid("there is no hypothesis %q", id).WithFix("record it before the evidence that bears on it")
		}
		nodes = append(nodes, h.Node)
	}
	return nodes, nil
}

// freeID returns the wanted id if no hypothesis has it, and otherwise the first free one of h1, h2...
func (q *Inquiry) freeID(wanted string) string {
	for n := 1; wanted == "" || q.find(name(wanted), "") != nil; n++ {
		wanted = fmt.Sprint("h", n)
	}
	return wanted
}

func (q *Inquiry) add(h Hypothesis) *Hypothesis {
	h.Node, h.ID, h.Status = q.child("hypothesis", len(q.Hypotheses)+1), q.freeID(h.ID), Open
	q.Hypotheses = append(q.Hypotheses, h)
	return &q.Hypotheses[len(q.Hypotheses)-1]
}

func (t *turn) hypothesis(v hypothesisValue, at Stamp) error {
	// With an id, the statement is no key: two ids are two hypotheses.
	h := t.find(v.ID, "")
	if v.ID == "" {
		h = t.find("", v.Statement)
	}
	stated := strings.TrimSpace(v.Statement) != ""
	// A caller that does not know which ids were carried in must not write over one.
	var displaced *Hypothesis
	if h != nil && h.CarriedFrom != "" && stated && !same(h.Statement, v.Statement) {
		displaced, h = h, nil
	}
	if h == nil && !stated {
		return invalid("a new hypothesis needs its statement")
	}
	status, err := t.allowedStatus(h, v, at)
	if err != nil {
		return err
	}
	if displaced != nil {
		displaced.ID = t.freeID(displaced.ID + "-carried")
		t.note("The hypothesis that was carried in as %s is now %s.", v.ID, displaced.ID)
	}
	if h == nil {
		h = t.add(Hypothesis{Stamp: at, ID: string(v.ID)})
	}
	if stated {
		h.Statement = v.Statement
	}
	h.Confidence = cmp.Or(v.Confidence, h.Confidence)
	h.settle(status, at.Iteration)
	return nil
}

// allowedStatus returns the status that a hypothesis, nil if it is new, may now be given.
func (t *turn) allowedStatus(h *Hypothesis, v hypothesisValue, at Stamp) (Finding, error) {
	var was Finding
	if h != nil {
		was = h.Status
	}
	status := cmp.Or(Finding(strings.ToLower(v.Status)), was, Open)
	if status != Open && status != Confirmed && status != Refuted {
		return "", invalid("a hypothesis is open, confirmed or refuted, not %q", v.Status)
	}
	if status == Confirmed && was != Confirmed && slices.ContainsFunc(during(at.Iteration, t.Scores), func(s Score) bool { return s.Low }) {
		status = Open
		t.note("The hypothesis stays open, because a score of this iteration is under its minimum.")
	}
	if limit := t.Config.MaxHypotheses; status == Open && was != Open && len(t.withStatus(Open)) >= limit {
		return "", fault.New(fault.Refused, ErrTooManyHypotheses.Code, "the loop has its max_hypotheses of %d open", limit).
			WithFix("confirm or refute one first")
	}
	return status, unit("confidence", v.Confidence)
}

func (h *Hypothesis) settle(status Finding, iteration int) {
	switch {
	case status == h.Status:
		return
	case status == Open:
		h.reopen(iteration)
	case status == Confirmed:
		h.Settled, h.Credited = iteration, cmp.Or(h.Credited, iteration)
	case h.Status == Open:
		h.Settled = iteration
	}
	h.Status = status
}

func (h *Hypothesis) reopen(iteration int) {
	h.Status = Open
	if h.Credited == iteration {
		h.Credited = 0
	}
}
