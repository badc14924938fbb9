package corpus

import (
	"context"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

func readJUnit(_ context.Context, s *source, text string) error {
	report, err := check.ParseJUnit(strings.NewReader(text))
	s.addReport(report)
	return err
}

func readGoTest(_ context.Context, s *source, text string) error {
	report, err := check.Parse(strings.NewReader(text))
	s.addReport(report)
	return err
}

// addReport records each test as a trial of this report alone: only within one run is the code known to be the same.
func (s *source) addReport(report check.Report) {
	for _, test := range report.Tests {
		trial := record.Mint("trial", s.id.Value(), test.ID())
		s.link(s.id, "ranTrial", trial)
		s.classify(trial, "Trial")
		s.say(trial, "summary", test.ID())
		switch test.Outcome {
		case check.Pass:
			s.link(trial, "hasOutcome", loop.Pass)
		case check.Fail:
			s.link(trial, "hasOutcome", loop.Fail)
		case check.Skip:
			s.link(trial, "hasOutcome", loop.Skip)
		}
	}
	for _, failure := range report.Failures() {
		id := loop.FailureID(failure.Fingerprint)
		s.link(s.id, "reportsFailure", id)
		s.classify(id, "Failure")
		s.say(id, "summary", failure.Summary)
		s.addPassage(0, failure.Test, failure.Summary)
	}
}
