package reality

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/gate/lock"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// Refusals of a record that is well formed.
var (
	ErrTooManyHypotheses = fault.New(fault.Refused, "too_many_hypotheses", "too many open hypotheses")
	ErrActionBudget      = fault.New(fault.Refused, "action_budget_spent", "the action budget is spent")
	// ErrLocked is the Gödel lock. The attempt is recorded as a violation.
	ErrLocked = fault.New(fault.Refused, "locked_target", "no loop may change that")
)

// turn is one step's work on an inquiry. It writes nothing itself.
type turn struct {
	*Inquiry
	loop  loop.Loop
	ask   func(context.Context, string) (loop.Reply, error) // nil without a worker
	now   Stamp
	facts record.Change // beside the inquiry's own
	notes []string
}

func (t *turn) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// record takes one record. If it refuses, nothing has changed, but for the violation of ErrLocked.
func (t *turn) record(stage, kind string, value json.RawMessage) error {
	at := t.now
	if stage != "" {
		at.Stage = loop.Stage(strings.ToUpper(stage))
	}
	switch {
	case !slices.Contains(stages, at.Stage):
		return invalid("there is no stage %q", stage).WithFix("the stages are %v", stages)
	case t.count() >= maxRecords:
		return fault.New(fault.Refused, "too_many_records", "the loop has %d records", maxRecords).WithFix("seal it and start another")
	}
	switch strings.ToLower(kind) {
	case "evidence":
		return take(value, at, t.evidence)
	case "hypothesis":
		return take(value, at, t.hypothesis)
	case "action":
		return take(value, at, t.action)
	case "mod":
		return take(value, at, t.mod)
	case "entropy":
		return take(value, at, t.entropy)
	case "score":
		return take(value, at, t.score)
	case "scar":
		return take(asRemark(value), at, t.scar)
	case "violation":
		return take(asRemark(value), at, t.violation)
	}
	return invalid("there is no record type %q", kind).WithFix("use evidence, hypothesis, action, entropy, mod, scar, violation or score")
}

func take[V any](value json.RawMessage, at Stamp, use func(V, Stamp) error) error {
	var v V
	if err := decodeValue("record_value", value, &v); err != nil {
		return err
	}
	redact(&v)
	return use(v, at)
}

type evidenceValue struct {
	Label, Source, Content string
	Confidence             *float64
	Supports, Contradicts  names
}

func (t *turn) evidence(v evidenceValue, at Stamp) error {
	label := Label(strings.ToUpper(strings.TrimSpace(v.Label)))
	if !label.valid() {
		return fault.New(fault.Input, "unlabelled_evidence", "evidence needs a label, and %q is none", v.Label).
			WithFix("use OBS (observed), DER (derived), INT (interpreted) or SPEC (speculated)")
	}
	supports, unknown := t.nodesOf(v.Supports)
	contradicts, unknownToo := t.nodesOf(v.Contradicts)
	if err := cmp.Or(required("evidence", "content", v.Content), unit("confidence", v.Confidence), unknown, unknownToo); err != nil {
		return err
	}
	i := slices.IndexFunc(t.Evidence, func(e Evidence) bool { return same(e.Source, v.Source) && same(e.Content, v.Content) })
	if i >= 0 {
		t.note("This evidence was recorded in iteration %d, and does not count again.", t.Evidence[i].Iteration)
	} else {
		i = len(t.Evidence)
		source := strings.TrimSpace(v.Source)
		t.Evidence = append(t.Evidence, Evidence{
			Node: t.child("evidence", i+1), Stamp: at, Label: label, Content: v.Content, Confidence: v.Confidence,
			Source: source, SourceNode: sourceNode(t.loop.Workspace, source),
		})
	}
	e := &t.Evidence[i]
	e.Supports, e.Contradicts = union(e.Supports, supports), union(e.Contradicts, contradicts)
	return nil
}

func union(a, b []ontology.Term) []ontology.Term {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func required(kind, field, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid("a record of type %s needs its %s", kind, field)
	}
	return nil
}

type actionValue struct {
	Target, Description string
	Reversible          *bool
}

// vet checks an action or a mod, and records an attempt on a locked target.
func (t *turn) vet(kind string, v actionValue, at Stamp) (Action, error) {
	if name, locked := lock.Match(v.Target); locked {
		err := fault.New(fault.Refused, ErrLocked.Code, "the %s of %q is refused: no loop may change the %s (the Gödel lock)", kind, v.Target, name)
		t.Violations = append(t.Violations, Violation{Stamp: at, Description: err.Message})
		return Action{}, err
	}
	action := Action{Stamp: at, Target: v.Target, Description: v.Description, Irreversible: v.Reversible != nil && !*v.Reversible}
	return action, cmp.Or(required(kind, "target", v.Target), required(kind, "description", v.Description))
}

func (t *turn) action(v actionValue, at Stamp) error {
	action, err := t.vet("action", v, at)
	if err != nil {
		return err
	}
	if budget := t.Config.ActionBudget; len(during(at.Iteration, t.Actions)) >= budget {
		return fault.New(fault.Refused, ErrActionBudget.Code, "this iteration has used its action_budget of %d", budget).
			WithFix("advance through VERIFY; the next iteration has a new budget")
	}
	t.Actions = append(t.Actions, action)
	return nil
}

type modValue struct {
	actionValue
	Bottleneck string // the id of a hypothesis, or a diagnosis that becomes one
}

func (t *turn) mod(v modValue, at Stamp) error {
	mod, err := t.vet("mod", v.actionValue, at)
	if err != nil {
		return err
	}
	if strings.TrimSpace(v.Bottleneck) != "" {
		if t.find(name(v.Bottleneck), v.Bottleneck) == nil {
			if err := t.hypothesis(hypothesisValue{Statement: v.Bottleneck}, at); err != nil {
				return err
			}
		}
		mod.Fixes = t.find(name(v.Bottleneck), v.Bottleneck).Node
	}
	t.Mods = append(t.Mods, mod)
	return nil
}

func (t *turn) entropy(v struct{ Before, After *float64 }, at Stamp) error {
	// The bound keeps the sums that are made of these finite.
	const maxEntropy = 1e12
	for _, x := range []*float64{v.Before, v.After} {
		if x == nil || *x < 0 || *x > maxEntropy {
			return invalid("entropy needs before and after, each from 0 to %g", maxEntropy)
		}
	}
	t.Entropy = append(t.Entropy, Entropy{Stamp: at, Before: *v.Before, After: *v.After})
	return nil
}

func (t *turn) score(v struct{ G, Human, AI, External *float64 }, at Stamp) error {
	if err := cmp.Or(unit("g", v.G), unit("human", v.Human), unit("ai", v.AI), unit("external", v.External)); err != nil {
		return err
	}
	all, none := v.Human != nil && v.AI != nil && v.External != nil, cmp.Or(v.Human, v.AI, v.External) == nil
	if !all && (!none || v.G == nil) {
		return invalid("a score is {g}, or all three of {human, ai, external}")
	}
	if v.G != nil {
		t.weigh(Score{Stamp: at, Kind: gScore, Value: *v.G}, "min_g_score", t.Config.MinGScore)
	}
	if all {
		witness := round(math.Cbrt(*v.Human * *v.AI * *v.External))
		t.weigh(Score{Stamp: at, Kind: witnessScore, Value: witness, Human: v.Human, AI: v.AI, External: v.External}, "min_witness", t.Config.MinWitness)
	}
	return nil
}

// weigh records a score. A low one is a violation, and reopens what its iteration has confirmed.
func (t *turn) weigh(score Score, setting string, minimum float64) {
	score.Low = score.Value < minimum
	t.Scores = append(t.Scores, score)
	if !score.Low {
		return
	}
	breach := fmt.Sprintf("the %s score of %v is under %s, %v", score.Kind, score.Value, setting, minimum)
	t.Violations = append(t.Violations, Violation{Stamp: score.Stamp, Description: breach})
	t.note("Recorded as a violation: %s. No hypothesis is confirmed in this iteration.", breach)
	for i := range t.Hypotheses {
		if h := &t.Hypotheses[i]; h.Status == Confirmed && h.Settled == score.Iteration {
			h.reopen(score.Iteration)
		}
	}
}

// remark is a scar or a violation.
type remark struct{ Description, Content, Lesson, Target, Floor string }

// asRemark lets plain words stand for {description}.
func asRemark(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) != nil || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return value
	}
	return fmt.Appendf(nil, `{"description": %s}`, value)
}

func (r remark) text() string {
	text := strings.Join(strings.Fields(r.Description+" "+r.Content+" "+r.Lesson), " ")
	if text != "" && r.Target != "" {
		return r.Target + ": " + text
	}
	return text
}

func (t *turn) scar(v remark, at Stamp) error {
	if err := required("scar", "description", v.text()); err != nil {
		return err
	}
	if slices.ContainsFunc(t.Scars, func(s Scar) bool { return same(s.Description, v.text()) }) {
		t.note("This scar was recorded already.")
		return nil
	}
	lesson, facts := memory.Scar(t.loop, v.text())
	t.facts.Merge(facts)
	t.Scars = append(t.Scars, Scar{Stamp: at, Description: v.text(), Lesson: lesson})
	return nil
}

func (t *turn) violation(v remark, at Stamp) error {
	if err := required("violation", "description", v.text()); err != nil {
		return err
	}
	if known := floorNames(); v.Floor != "" && !slices.Contains(known, v.Floor) {
		return invalid("there is no floor %q", v.Floor).WithFix("the floors are %s", strings.Join(known, ", "))
	}
	t.Violations = append(t.Violations, Violation{Stamp: at, Description: v.text(), Floor: v.Floor})
	return nil
}
