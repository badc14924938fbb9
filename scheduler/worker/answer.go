package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Reason is why a judge ruled as it did.
type Reason string

// The reasons that a verdict can give.
const (
	GoalMet              Reason = "GOAL_MET"
	StillWorking         Reason = "STILL_WORKING"
	TestsFail            Reason = "TESTS_FAIL"
	InsufficientProgress Reason = "INSUFFICIENT_PROGRESS"
	TimedOut             Reason = "TIMEOUT"
)

// Verdict is a judge's answer.
type Verdict struct {
	Done           bool    `json:"done"`
	Reason         Reason  `json:"reason"`
	Score          float64 `json:"score"` // in [0,1]
	NextActionHint string  `json:"next_action_hint,omitempty"`
}

// Verdict reads the reply as a judge's. An error means that the judge failed, not that the work did.
// A verdict with no reason gets GOAL_MET or STILL_WORKING, as done says.
func (r Reply) Verdict() (Verdict, error) {
	var raw struct {
		Done   *bool    `json:"done"`
		Reason string   `json:"reason"`
		Score  *float64 `json:"score"`
		Hint   string   `json:"next_action_hint"`
	}
	if err := r.Decode("done", &raw); err != nil {
		return Verdict{}, fmt.Errorf("unreadable verdict: %w", err)
	}
	if raw.Done == nil || raw.Score == nil || *raw.Score < 0 || *raw.Score > 1 {
		return Verdict{}, errors.New("unreadable verdict: it needs done, and a score from 0 to 1")
	}
	v := Verdict{Done: *raw.Done, Reason: Reason(strings.ToUpper(strings.TrimSpace(raw.Reason))), Score: *raw.Score, NextActionHint: raw.Hint}
	switch {
	case v.Reason == "" && v.Done:
		v.Reason = GoalMet
	case v.Reason == "":
		v.Reason = StillWorking
	case !slices.Contains([]Reason{GoalMet, StillWorking, TestsFail, InsufficientProgress, TimedOut}, v.Reason):
		return Verdict{}, fmt.Errorf("unreadable verdict: the reason %.80q is none of GOAL_MET, STILL_WORKING, TESTS_FAIL, INSUFFICIENT_PROGRESS and TIMEOUT", raw.Reason)
	case v.Done && v.Reason != GoalMet:
		return Verdict{}, fmt.Errorf("unreadable verdict: done contradicts the reason %s", v.Reason)
	}
	return v, nil
}

// PlanStep is one step of a plan. In JSON it is an object, or just its description.
type PlanStep struct {
	Description string `json:"description"`
	Bulk        bool   `json:"bulk,omitempty"` // small or mechanical: a cheap worker can do it
}

// UnmarshalJSON accepts a string as well as an object.
func (s *PlanStep) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.Description)
	}
	type object PlanStep
	return json.Unmarshal(data, (*object)(s))
}

// Plan reads the reply as a planner's: {"steps": [...]}, with at least one step.
func (r Reply) Plan() ([]PlanStep, error) {
	var raw struct {
		Steps []PlanStep `json:"steps"`
	}
	if err := r.Decode("steps", &raw); err != nil {
		return nil, fmt.Errorf("unreadable plan: %w", err)
	}
	steps := slices.DeleteFunc(raw.Steps, func(s PlanStep) bool { return strings.TrimSpace(s.Description) == "" })
	if len(steps) == 0 {
		return nil, errors.New("unreadable plan: it has no step with a description")
	}
	return steps, nil
}

// Decode unmarshals the reply's JSON object that has the given field: Data, or
// else the last such object in Text, where prose and code fences may surround it.
func (r Reply) Decode(field string, into any) error {
	for _, text := range []string{string(r.Data), r.Text} {
		if object := lastObjectWith(field, text); object != nil {
			return json.Unmarshal(object, into)
		}
	}
	return fmt.Errorf("the answer holds no JSON object with %q", field)
}

func lastObjectWith(field, text string) (found json.RawMessage) {
	// Each false start can cost a scan of the rest, so their number is bounded.
	for falseStarts := 0; falseStarts < 1000; {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		text = text[start:]
		if !strings.HasPrefix(strings.TrimLeft(text[1:], " \t\r\n"), `"`) {
			text = text[1:]
			continue
		}
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&fields) != nil {
			text = text[1:]
			falseStarts++
			continue
		}
		if _, ok := fields[field]; ok {
			found = json.RawMessage(text[:decoder.InputOffset()])
		}
		text = text[decoder.InputOffset():]
	}
	return found
}
