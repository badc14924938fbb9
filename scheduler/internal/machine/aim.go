package machine

import (
	"cmp"

	"github.com/gyre-rdf/gyre/scheduler/loop"
)

// Maker routes repairs to the frontier worker and small steps to the cheap one, if the loop has both.
func (s State) Maker() string {
	l := s.Loop
	switch planned := s.PlanStep(); {
	case l.CheapWorker == "" || l.FrontierWorker == "":
	case s.Iteration.Open():
		return l.FrontierWorker
	case planned != nil && planned.Small:
		return l.CheapWorker
	}
	return l.Worker
}

// PlanStep returns the step of the plan that is being worked on, if any.
func (s State) PlanStep() *loop.PlanStep {
	if s.Loop.PlanAt < len(s.Loop.Plan) {
		return &s.Loop.Plan[s.Loop.PlanAt]
	}
	return nil
}

// Skill returns the skill that is being run, if any.
func (s State) Skill() *loop.Skill {
	if s.Loop.SkillAt < len(s.Loop.Skills) {
		return &s.Loop.Skills[s.Loop.SkillAt]
	}
	return nil
}

// Protected returns the globs that the loop may not change: its own, and its current skill's.
func (s State) Protected() []string {
	if skill := s.Skill(); skill != nil {
		return appended(s.Loop.Protect, skill.Forbidden...)
	}
	return s.Loop.Protect
}

// lastLeg reports whether no skill of a workflow comes after the current one.
func (s State) lastLeg() bool { return s.Loop.SkillAt >= len(s.Loop.Skills)-1 }

// Check returns the command and the query that must hold now. Either may be "".
func (s State) Check() (command, query string) {
	if skill := s.Skill(); skill != nil {
		command = skill.Check
	}
	if s.lastLeg() {
		return cmp.Or(s.Loop.ValidationCmd, command), s.Loop.EndQuery()
	}
	return command, ""
}

func (s State) hasCheck() bool {
	command, query := s.Check()
	return command != "" || query != ""
}

// Target returns what the iteration aims at: the plan's step, or else the failure with most leverage.
func (s State) Target() string {
	switch l := s.Loop; {
	case s.Iteration.Open():
		return s.Iteration.Target
	case s.PlanStep() != nil:
		return s.PlanStep().Text
	case l.Check != nil && l.Check.Leading != "":
		return l.Check.Leading
	case s.Skill() != nil:
		return "the skill " + s.Skill().Name
	}
	return s.Loop.Objective
}
