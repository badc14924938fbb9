package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// Bounds on what one step puts into triples. The blobs hold the rest.
const (
	maxSummary  = 300
	maxSentence = 2000
	maxExcerpt  = 6000
	maxFindings = 50
	maxFiles    = 1000
)

// Clip cuts text to at most limit bytes and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Line is Clip for text that must fit on one line.
func Line(text string, limit int) string { return Clip(strings.Join(strings.Fields(text), " "), limit) }

// ends keeps the beginning and the end of long output, where compilers and test runners say most.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Clip(text, limit/3) + "\n…" + strings.ToValidUTF8(text[len(text)-limit*2/3:], "")
}

func union[T comparable](list []T, more ...T) []T {
	for _, member := range more {
		if !slices.Contains(list, member) {
			list = appended(list, member)
		}
	}
	return list
}

func sortedByID(failures []loop.Failure) []loop.Failure {
	return slices.SortedFunc(slices.Values(failures), func(a, b loop.Failure) int { return cmp.Compare(a.ID, b.ID) })
}

// claim returns the maker's own word on whether it is done, if it gave one.
func claim(reply worker.Reply) *bool {
	var said struct {
		Done *bool `json:"done"`
	}
	if reply.Decode("done", &said) != nil {
		return nil
	}
	return said.Done
}

// refusals lists what the autonomy ceiling, or the agent's own permissions, kept a call from doing.
func refusals(role loop.Role, call step.CallResult) []string {
	var refused []string
	for _, file := range call.Refused[:min(len(call.Refused), maxFindings)] {
		refused = append(refused, fmt.Sprintf("the read-only %s %s %s, which was undone", role, file.Status, file.Path))
	}
	for _, denial := range call.Reply.Denials[:min(len(call.Reply.Denials), maxFindings)] {
		refused = append(refused, fmt.Sprintf("the %s was denied %s", role, Line(denial, maxSummary)))
	}
	return refused
}

func (m *machine) creditSkills(selected []loop.Skill) {
	if own := m.Skill(); own != nil {
		selected = appended(selected, *own)
	}
	for _, skill := range selected {
		if skill.Source != "" {
			m.it.Skills = union(m.it.Skills, skill.Source)
		}
	}
}

func (m *machine) recordGate(result step.GateResult, diff step.Diff) {
	l, it := m.l, m.it
	it.Gates = appended(it.Gates, loop.Gate{
		Merge: result.Merge, Verdict: string(result.Verdict), Blockers: findings(result.Blockers), Warnings: findings(result.Warnings),
	})
	for _, blocker := range it.Blockers() {
		if blocker.Rule == string(step.LockedPath) {
			id := record.Mint("violation", string(it.ID), blocker.Path)
			m.Facts.Add(loop.Violation{ID: id, Loop: l.ID, Summary: blocker.String()})
		}
	}
	it.Diff, it.Changed = diff.Patch.Blob, nil
	command, _ := m.Check()
	for _, change := range diff.Files[:min(len(diff.Files), maxFiles)] {
		file := loop.File{ID: loop.FileID(l.Workspace, change.Path), Path: change.Path}
		// A new test adds to the check; only an edit can weaken it.
		if command != "" && (names(command, l.Subdir, change.Path) || change.Status != step.Added && isTest(change.Path)) {
			file.Within = &loop.CheckDefinition{ID: record.Mint("check", l.Workspace, command), Loop: l.ID, Command: command}
		}
		it.Changed = append(it.Changed, file)
	}
}

func findings(found []step.Finding) []loop.Finding {
	var kept []loop.Finding
	for _, f := range found[:min(len(found), maxFindings)] {
		kept = append(kept, loop.Finding{Rule: string(f.Rule), Message: Clip(f.Message, maxSentence), Path: f.Path, Line: f.Line, Symbol: f.Symbol})
	}
	return kept
}

// names reports whether a command runs the file: as a script, or as its task runner's recipes.
// A file that it merely reads, as in grep -q ok out.txt, is the work and not the check.
func names(command, subdir, file string) bool {
	for simple := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|()\n", r) }) {
		words := slices.DeleteFunc(strings.Fields(simple), func(word string) bool { return word[0] == '-' || strings.Contains(word, "=") })
		if len(words) == 0 {
			continue
		}
		script := words[0]
		switch path.Base(script) {
		case "make":
			script = "Makefile"
		case "npm", "yarn", "pnpm":
			script = "package.json"
		case "sh", "bash", "python", "python3", "node", "ruby", "perl":
			script = words[min(1, len(words)-1)]
		}
		if path.Join(subdir, strings.Trim(script, `'"`)) == file {
			return true
		}
	}
	return false
}

func isTest(file string) bool {
	base := path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	return strings.HasPrefix(stem, "test_") || stem == "conftest" ||
		slices.ContainsFunc([]string{"_test", ".test", ".spec", "_spec", "Test"}, func(end string) bool { return strings.HasSuffix(stem, end) }) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
			return slices.Contains([]string{"test", "tests", "__tests__", "testdata"}, dir)
		})
}

func checkOf(result step.ValidateResult) *loop.Check {
	run := &loop.Check{
		Green: result.Green, Summary: result.Summary,
		Passed: result.Report.Passed, Failed: result.Report.Failed, Skipped: result.Report.Skipped,
		Excerpt: ends(result.Output.Text, maxExcerpt), Output: result.Output.Blob,
	}
	for _, failure := range result.Failures[:min(len(result.Failures), loop.MaxFailures)] {
		run.Failures = append(run.Failures, loop.Failure{ID: loop.FailureID(failure.Fingerprint), Summary: Line(failure.Summary, maxSummary)})
	}
	if len(run.Failures) > 0 {
		run.Leading = run.Failures[0].Summary
	}
	return run
}

var trialOutcomes = map[check.Outcome]ontology.Term{check.Pass: loop.Pass, check.Fail: loop.Fail, check.Skip: loop.Skip}

// recordCheck writes a trial for each test that a run names, or else one for the whole command.
func (m *machine) recordCheck(result step.ValidateResult, ranBy ontology.Term, tree string) *loop.Check {
	run := checkOf(result)
	for _, failure := range run.Failures {
		// A failure keeps one summary, though its line numbers vary from run to run.
		m.Facts.Delete = append(m.Facts.Delete, ontology.Triple{S: failure.ID, P: record.Vocab("summary")})
		m.Facts.Add(failure)
	}
	command, query := m.Check()
	trial := func(name string, outcome check.Outcome) {
		id := record.Mint("trial", m.l.Workspace, tree, command, name)
		m.Facts.Add(loop.Trial{ID: id, RanBy: ranBy, Summary: name, Outcome: trialOutcomes[outcome]})
	}
	for _, test := range result.Report.Tests {
		trial(test.ID(), test.Outcome)
	}
	switch {
	case len(result.Report.Tests) > 0, query != "": // a query's answer does not follow from the tree
	case run.Green:
		trial(command, check.Pass)
	default:
		trial(command, check.Fail)
	}
	return run
}

// resolvedBy lists the failures that the iteration has mended as of a run. A run that
// is no better mends nothing, since a build error hides the failures behind it.
func (m *machine) resolvedBy(run *loop.Check) []loop.Failure {
	if m.it.To == m.it.From {
		return nil
	}
	var resolved []loop.Failure
	earlier := m.it.Resolved
	for _, before := range []*loop.Check{m.l.Check, m.it.Check} {
		if before != nil && (run.Green || run.Count() < before.Count() && run.Passed > before.Passed) {
			earlier = appended(earlier, before.Failures...)
		}
	}
	for _, failure := range earlier {
		if !failure.Among(run.Failures) && !failure.Among(resolved) {
			resolved = append(resolved, failure)
		}
	}
	return resolved
}
