package reality

import (
	"encoding/json"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func anyRecord(t *rapid.T) (kind string, value json.RawMessage) {
	small := rapid.IntRange(1, 8)
	switch kind = rapid.SampledFrom([]string{"evidence", "hypothesis", "entropy", "score"}).Draw(t, "kind"); kind {
	case "evidence":
		label := rapid.SampledFrom([]Label{Observed, Derived, Interpreted, Speculated}).Draw(t, "label")
		return kind, fmt.Appendf(nil, `{"label": %q, "source": "s", "content": "c%d"}`, label, small.Draw(t, "content"))
	case "hypothesis":
		status := rapid.SampledFrom([]Finding{Open, Confirmed, Refuted}).Draw(t, "status")
		return kind, fmt.Appendf(nil, `{"id": %d, "statement": "s", "status": %q}`, small.Draw(t, "id"), status)
	case "entropy":
		return kind, fmt.Appendf(nil, `{"before": %g, "after": %g}`, rapid.Float64().Draw(t, "before"), rapid.Float64Range(0, 2).Draw(t, "after"))
	}
	return kind, fmt.Appendf(nil, `{"g": %g}`, rapid.Float64Range(0.5, 1).Draw(t, "g"))
}

func TestMarginStaysInUnitRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		work := &turn{Inquiry: &Inquiry{ID: "loop:reality:x", Config: new(defaultConfig())}}
		iterations, credited := rapid.IntRange(1, 5).Draw(t, "iterations"), 0
		for n := 1; n <= iterations; n++ {
			work.now = Stamp{n, Observe}
			for range rapid.IntRange(0, 25).Draw(t, "records") {
				kind, value := anyRecord(t)
				_ = work.record("", kind, value) // refusals are a part of the mix
			}
			m := work.closeIteration(n)
			if credited += m.Confirmed; !(m.Value >= 0 && m.Value <= 1) || m.Confirmed > m.Hypotheses || m.Grounded > m.Evidence {
				t.Fatalf("iteration %d: %s", n, m)
			}
		}
		if credited > len(work.Hypotheses) {
			t.Fatalf("%d confirmations were counted of %d hypotheses", credited, len(work.Hypotheses))
		}
		if idle := work.margin(iterations + 1); idle.Value != 0 {
			t.Fatalf("an iteration that adds nothing has a %s", idle)
		}
	})
}
