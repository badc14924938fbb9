package reality

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// The bounds on a prompt and on a reply.
const (
	maxRecalled     = 40  // records of each kind in a prompt, the latest
	maxRecalledSize = 400 // characters of each
	maxReplyRecords = 200
)

// driven steps a loop that is being driven. The worker is called once in an
// iteration, at OBSERVE, for the records of all four of its stages.
func driven(graph record.Graph) loop.Stepper {
	return stepper(graph, nil, func(ctx context.Context, t *turn) (loop.Advance, error) {
		if t.ask == nil && t.now.Stage != Sealing {
			return loop.Advance{}, fault.New(fault.Input, "no_worker", "%s has no worker to drive it", t.ID).
				WithFix("start it with a worker, or step it with gyre reality advance or the reality_loop tool")
		}
		if t.now.Stage == Observe {
			if err := t.consult(ctx, graph); err != nil {
				return loop.Advance{}, err
			}
		}
		return t.advance(ctx, graph)
	})
}

// consult asks the worker, and takes those of its records that the rules allow.
func (t *turn) consult(ctx context.Context, graph record.Graph) error {
	lessons, err := memory.Lessons(ctx, graph, t.loop)
	if err != nil {
		return err
	}
	reply, err := t.ask(ctx, t.prompt(lessons))
	switch {
	case err != nil:
		return err
	case reply.Records == nil && strings.TrimSpace(reply.Text) != "":
		return fmt.Errorf("%w: it has no records; to add nothing, answer {\"records\": []}", loop.ErrBadReply)
	case len(reply.Records) > maxReplyRecords:
		return fmt.Errorf("%w: it has %d records, and the most is %d", loop.ErrBadReply, len(reply.Records), maxReplyRecords)
	}
	// Hypotheses go first, so that evidence can name one that comes after it.
	for _, hypotheses := range []bool{true, false} {
		for i, raw := range reply.Records {
			stage, kind, value := unwrap(raw)
			if strings.EqualFold(kind, "hypothesis") != hypotheses {
				continue
			}
			if err := t.record(cmp.Or(stage, string(usualStage(kind))), kind, value); err != nil && !errors.Is(err, ErrLocked) && t.count() < maxRecords {
				t.Refusals = append(t.Refusals, Refusal{Stamp: t.now, Reason: fmt.Sprintf("record %d: %v", i+1, err)})
			}
		}
	}
	return nil
}

// unwrap reads a worker's record. It is written as the tool's arguments are, with
// or without record_ before each name, or with the value's fields beside its type.
func unwrap(raw json.RawMessage) (stage, kind string, value json.RawMessage) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return "", "", raw
	}
	cut := func(name string) json.RawMessage {
		for _, key := range []string{"record_" + name, name} {
			if field, ok := fields[key]; ok {
				delete(fields, key)
				return field
			}
		}
		return nil
	}
	// What is not a string stays empty, and an empty type is refused with the reason.
	_, _ = json.Unmarshal(cut("stage"), &stage), json.Unmarshal(cut("type"), &kind)
	if value = cut("value"); value == nil {
		value, _ = json.Marshal(fields) // it was JSON a moment ago
	}
	return stage, kind, value
}

func usualStage(kind string) loop.Stage {
	switch strings.ToLower(kind) {
	case "evidence":
		return Observe
	case "hypothesis":
		return Encode
	case "action", "mod":
		return Improve
	}
	return Verify
}

const replyFormat = `
## Your answer
Answer with one JSON object, {"records": [{"record_type": TYPE, "record_value": VALUE}, ...]}. The types and their values:
- evidence: {"label": "OBS" observed, "DER" derived, "INT" interpreted or "SPEC" speculated, "source", "content", and optionally "confidence" (0.9 at most), "supports" and "contradicts" (lists of hypothesis ids)}
- hypothesis: {"id", "statement", "status": "open", "confirmed" or "refuted"}; at most %d may be open
- action: {"target", "description"}; at most %d
- mod: {"target", "description", "bottleneck"}, for a change to the way of working
- entropy: {"before", "after"}, your doubt from 0 to 1
- score: {"g"}, or {"human", "ai", "external"}, only if measured
- scar: {"description"}, a mistake that later work must not repeat
Record only what is new. When there is nothing, answer {"records": []}, and the loop is sealed. You decide nothing: a person does.
`

func (t *turn) prompt(lessons []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Intent\n%s\n\n## Iteration %d\n", t.loop.Objective, t.now.Iteration)
	b.WriteString("Observe, make hypotheses of what you find, test them, and verify. Changes to files are discarded.\n")
	section(&b, "Lessons from earlier work", lessons, func(lesson string) string { return lesson })
	section(&b, "Hypotheses", slices.Concat(t.withStatus(Refuted), t.withStatus(Confirmed), t.withStatus(Open)),
		func(h Hypothesis) string { return fmt.Sprintf("%s (%s): %s", h.ID, h.Status, h.Statement) })
	section(&b, "Evidence on record", t.Evidence, func(e Evidence) string { return fmt.Sprintf("%s, %s: %s", e.Label, e.Source, e.Content) })
	section(&b, "Actions taken", t.Actions, func(a Action) string { return a.Target + ": " + a.Description })
	section(&b, "Violations", t.Violations, func(v Violation) string { return v.Description })
	section(&b, "Refused in your last answer", during(t.now.Iteration-1, t.Refusals), func(r Refusal) string { return r.Reason })
	section(&b, "Iterations so far", t.Margins, Margin.String)
	fmt.Fprintf(&b, replyFormat, t.Config.MaxHypotheses, t.Config.ActionBudget)
	return b.String()
}

func section[T any](b *strings.Builder, title string, items []T, line func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n## %s\n", title)
	}
	for _, item := range items[max(0, len(items)-maxRecalled):] {
		fmt.Fprintf(b, "- %.*s\n", maxRecalledSize, strings.Join(strings.Fields(line(item)), " "))
	}
}
