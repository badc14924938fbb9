package reality

import (
	"fmt"
	"math"
)

// A margin above zenContinue goes on, and one below zenSeal seals. Between them it goes on once.
const (
	zenContinue = 0.5
	zenSeal     = 0.2
)

// Margin is how much one iteration learned. It looks at that iteration alone,
// because counts over the whole loop would never fall.
type Margin struct {
	_         struct{} `rdf:"@type,ZenMargin"`
	Iteration int      `json:"iteration" rdf:"recordedInIteration"`
	Value     float64  `json:"zen_margin" rdf:"marginValue,keep"`

	EntropyFall float64 `json:"entropy_fall" rdf:"entropyFall,keep"`      // clamped to [0,1]
	Hypotheses  int     `json:"hypotheses" rdf:"hypothesisCount,keep"`    // open at any time in it
	Confirmed   int     `json:"confirmed" rdf:"confirmedCount,keep"`      // of those
	Evidence    int     `json:"new_evidence" rdf:"newEvidenceCount,keep"` // new and distinct
	Grounded    int     `json:"grounded" rdf:"groundedCount,keep"`        // of that, OBS and DER
	// G and Witness are the iteration's lowest scores; nil is not measured.
	G       *float64 `json:"g_score" rdf:"gScore"`
	Witness *float64 `json:"witness" rdf:"witnessScore"`
}

// round keeps four places. Thresholds are compared with the figure that is shown.
func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// fall is the first measure's before less the last one's after.
func fall(measures []Entropy) float64 {
	if len(measures) == 0 {
		return 0
	}
	return measures[0].Before - measures[len(measures)-1].After
}

// margin is (ΔS + confirmed/max(H, 1) + grounded/max(E + H, 1)) / 3.
func (q *Inquiry) margin(iteration int) Margin {
	m := Margin{Iteration: iteration, EntropyFall: round(min(1, max(0, fall(during(iteration, q.Entropy)))))}
	for _, h := range q.Hypotheses {
		if h.Status == Open || h.Settled == iteration {
			m.Hypotheses++
		}
		if h.Status == Confirmed && h.Credited == iteration {
			m.Confirmed++
		}
	}
	for _, e := range during(iteration, q.Evidence) {
		if m.Evidence++; e.Label.grounded() {
			m.Grounded++
		}
	}
	for _, score := range during(iteration, q.Scores) {
		lowest := &m.G
		if score.Kind == witnessScore {
			lowest = &m.Witness
		}
		if *lowest == nil || score.Value < **lowest {
			*lowest = &score.Value
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	m.Value = round((m.EntropyFall + share(m.Confirmed, m.Hypotheses) + share(m.Grounded, m.Evidence+m.Hypotheses)) / 3)
	return m
}

// closeIteration records an iteration's margin, and sets Ending if that calls for the seal.
func (q *Inquiry) closeIteration(iteration int) Margin {
	m := q.margin(iteration)
	switch {
	case m.Value < zenSeal:
		q.Ending = fmt.Sprintf("the zen margin of %v is below %v", m.Value, zenSeal)
	case m.Value <= zenContinue && q.ZenMargin != nil && *q.ZenMargin <= zenContinue:
		q.Ending = fmt.Sprintf("the zen margin was no more than %v twice in a row (%v, %v)", zenContinue, *q.ZenMargin, m.Value)
	}
	q.Margins, q.ZenMargin = append(q.Margins, m), &m.Value
	return m
}

func (m Margin) String() string {
	measured := func(score *float64) string {
		if score == nil {
			return "not measured"
		}
		return fmt.Sprint(*score)
	}
	return fmt.Sprintf("zen margin %v: entropy fell by %v, %d of %d hypotheses confirmed, %d of %d new pieces of evidence grounded; G score %s, witness %s",
		m.Value, m.EntropyFall, m.Confirmed, m.Hypotheses, m.Grounded, m.Evidence, measured(m.G), measured(m.Witness))
}
