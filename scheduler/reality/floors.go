package reality

import (
	"fmt"
	"slices"
	"strings"
)

const maxConfidence = 0.9

// Floor is one condition that a seal reports on.
type Floor struct {
	_    struct{} `rdf:"@type,Floor"`
	Name string   `json:"name" rdf:"floorName"`
	Held bool     `json:"held" rdf:"floorHeld,keep"`
	// Detail lists what breaches it.
	Detail string `json:"detail,omitempty" rdf:"summary"`
}

// floors gives each floor's breaches. A violation that names a floor breaches it too, and
// that is the only way to breach those with no function: the engine refuses what would.
var floors = []struct {
	name     string
	breaches func(*Inquiry) []string
}{
	{"actions_reversible", (*Inquiry).irreversible},
	{"evidence_labelled", nil},
	{"entropy_not_risen", (*Inquiry).entropyRises},
	{"confidence_capped", (*Inquiry).overconfident},
	{"everything_recorded", (*Inquiry).unrecorded},
	{"person_decides", nil},
}

func floorNames() []string {
	var names []string
	for _, floor := range floors {
		names = append(names, floor.name)
	}
	return names
}

func (q *Inquiry) runFloors() []Floor {
	var results []Floor
	for _, floor := range floors {
		var breaches []string
		if floor.breaches != nil {
			breaches = floor.breaches(q)
		}
		for _, v := range q.Violations {
			if v.Floor == floor.name {
				breaches = append(breaches, v.Description)
			}
		}
		results = append(results, Floor{Name: floor.name, Held: len(breaches) == 0, Detail: strings.Join(breaches, "; ")})
	}
	return results
}

func (q *Inquiry) irreversible() (breaches []string) {
	for _, action := range slices.Concat(q.Actions, q.Mods) {
		if action.Irreversible {
			breaches = append(breaches, fmt.Sprintf("the change to %s cannot be undone", action.Target))
		}
	}
	return breaches
}

func (q *Inquiry) entropyRises() (breaches []string) {
	for _, m := range q.Margins {
		if fell := round(fall(during(m.Iteration, q.Entropy))); fell < 0 {
			breaches = append(breaches, fmt.Sprintf("entropy rose by %v in iteration %d", -fell, m.Iteration))
		}
	}
	if fell := round(fall(q.Entropy)); fell < 0 && len(breaches) == 0 {
		breaches = append(breaches, fmt.Sprintf("entropy rose by %v over the loop", -fell))
	}
	return breaches
}

func (q *Inquiry) overconfident() (breaches []string) {
	check := func(what string, confidence *float64) {
		if confidence != nil && *confidence > maxConfidence {
			breaches = append(breaches, fmt.Sprintf("%s claims a confidence of %v, above %v", what, *confidence, maxConfidence))
		}
	}
	for i, e := range q.Evidence {
		check(fmt.Sprint("evidence ", i+1), e.Confidence)
	}
	for _, h := range q.Hypotheses {
		check("hypothesis "+h.ID, h.Confidence)
	}
	return breaches
}

func (q *Inquiry) unrecorded() (breaches []string) {
	for i, e := range q.Evidence {
		if e.Source == "" {
			breaches = append(breaches, fmt.Sprintf("evidence %d names no source", i+1))
		}
	}
	if len(q.withStatus(Confirmed)) > 0 && len(q.Evidence) == 0 {
		breaches = append(breaches, "hypotheses were confirmed with no evidence on record")
	}
	if len(q.Refusals) > 0 {
		breaches = append(breaches, fmt.Sprintf("%d of the worker's records were refused", len(q.Refusals)))
	}
	return breaches
}
