package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

type files = gittest.Files

func must[T any](value T, err error) func(testing.TB) T { return gittest.Must(value, err) }

// bench is a Memory on a real graph. A symbol exists in a directory that has a file of its name.
type bench struct {
	*Memory
	t         *testing.T
	store     *reasoner.Local
	workspace string
	loops     int
}

func newBench(t *testing.T) *bench {
	graph := must(reasoner.OpenMemory(reasoner.Options{}))(t)
	t.Cleanup(func() { graph.Close() })
	var vocabulary ontology.Batch
	if err := syntax.ReadFile(t.Context(), &vocabulary, "../../ontology/memory.ttl", syntax.Options{}); err != nil {
		t.Fatal(err)
	}
	must(graph.Load(t.Context(), reasoner.Load{Batch: &vocabulary}))(t)
	existing := func(_ context.Context, dir string, symbols []string) ([]string, error) {
		return slices.DeleteFunc(slices.Clone(symbols), func(symbol string) bool {
			_, err := os.Stat(filepath.Join(dir, symbol))
			return err != nil
		}), nil
	}
	return &bench{Memory: New(graph, Options{Dir: t.TempDir(), Existing: existing}), t: t, store: graph, workspace: t.TempDir()}
}

var stale = loop.Failure{ID: loop.FailureID("stale"), Summary: "generated code is stale"}

// next returns a new loop in the workspace, whose check fails with stale.
func (b *bench) next(objective string) loop.Loop {
	b.loops++
	l := loop.Loop{ID: loop.NewID(loop.KindDevelop, fmt.Sprint("n", b.loops))}
	l.Kind, l.Objective, l.Workspace, l.Worker = loop.KindDevelop, objective, b.workspace, "maker"
	l.Check = &loop.Check{Failures: []loop.Failure{stale}}
	return l
}

// learn commits the one iteration of a new loop, and learns from it twice, as a retry would.
func (b *bench) learn(it loop.Iteration) loop.Loop {
	l := b.next("mend it")
	it.ID, it.Loop, it.Number, it.Started = loop.IterationID(l.ID, 1), l.ID, 1, time.Unix(int64(b.loops), 0)
	for range 2 {
		change := must(b.Learn(b.t.Context(), l, it))(b.t)
		change.Add(it)
		if !it.Progress {
			change.Add(loop.DeadEnd{ID: record.Child(it.ID, "end", 1), Of: it.ID, Summary: it.Summary})
		}
		must(b.store.Apply(b.t.Context(), change.System()))(b.t)
	}
	return l
}

func (b *bench) recall(l loop.Loop) loop.Recollection {
	r := must(b.Recall(b.t.Context(), l, ""))(b.t)
	must(b.store.Apply(b.t.Context(), r.Facts.System()))(b.t)
	return r
}

func (b *bench) count(pattern string) int {
	return must(record.Select[int](b.t.Context(), b.graph, record.System(`SELECT (COUNT(*) AS ?n) {`+pattern+`}`, nil)))(b.t)[0]
}

func (b *bench) selected(objective string) string {
	for _, skill := range b.recall(b.next(objective)).Skills {
		return skill.Name
	}
	return ""
}

func attempt(mended bool, paths ...string) loop.Iteration {
	it := loop.Iteration{Progress: mended, Result: loop.Kept, Check: &loop.Check{Green: mended}, Summary: "edited " + strings.Join(paths, " ")}
	if !mended {
		it.Check.Failures = []loop.Failure{stale}
	}
	for _, path := range paths {
		it.Changed = append(it.Changed, loop.File{ID: loop.FileID("", path), Path: path})
	}
	return it
}

func TestLessonIsKeptOncePerNamespaceUntilItsSymbolExists(t *testing.T) {
	b := newBench(t)
	invented := loop.Finding{Rule: "invented_symbol", Symbol: "calc.Sum", Message: "undefined: Sum"}
	refused := loop.Iteration{Result: loop.GateRefused, Gates: []loop.Gate{
		{Blockers: []loop.Finding{invented, {Rule: "type_error", Message: "missing brace"}}}, {Blockers: []loop.Finding{invented}},
	}}
	b.learn(refused)
	b.learn(refused)
	taught := func(l loop.Loop) bool {
		lessons := b.recall(l).Lessons
		return len(lessons) == 1 && strings.Contains(lessons[0], "calc.Sum")
	}
	if n := b.count(`?l a gyre:Lesson`); n != 1 || !taught(b.next("x")) {
		t.Fatalf("%d lessons; recalled %q", n, b.recall(b.next("x")).Lessons)
	}

	elsewhere := b.next("x")
	elsewhere.Workspace = t.TempDir()
	if taught(elsewhere) {
		t.Error("the lesson reached another namespace")
	}
	must(b.store.Update(t.Context(), reasoner.Update{Text: fmt.Sprintf(`INSERT DATA { %s gyre:sharesAdviceWith %s }`,
		namespaceOf(b.workspace).ID, namespaceOf(elsewhere.Workspace).ID)}))(t)
	if !taught(elsewhere) {
		t.Error("the lesson did not reach a namespace that it is shared with")
	}
	gittest.Write(t, elsewhere.Workspace, files{"calc.Sum": ""})
	if taught(elsewhere) || !taught(b.next("x")) {
		t.Error("a symbol in another namespace should hide the lesson there alone")
	}

	branch := b.next("x")
	branch.Dir = t.TempDir()
	gittest.Write(t, branch.Dir, files{"calc.Sum": ""})
	if taught(branch) || !taught(b.next("x")) {
		t.Error("a symbol on one loop's branch should hide the lesson from that loop alone")
	}
	gittest.Write(t, b.workspace, files{"calc.Sum": ""})
	if taught(b.next("x")) || b.count(`?l gyre:expiredAt ?at`) != 1 {
		t.Error("the lesson did not expire")
	}
	if err := os.Remove(filepath.Join(b.workspace, "calc.Sum")); err != nil {
		t.Fatal(err)
	}
	if b.learn(refused); !taught(b.next("x")) {
		t.Error("the same mistake did not revive the lesson")
	}
}

func TestLessonOfALoopsOwnRuleReachesOnlyLoopsUnderIt(t *testing.T) {
	b := newBench(t)
	strict := b.next("x")
	strict.Protect = []string{"ci/**", "docs/**"}
	change := must(b.Learn(t.Context(), strict, loop.Iteration{ID: loop.IterationID(strict.ID, 1), Gates: []loop.Gate{{Blockers: []loop.Finding{
		{Rule: "protected_path", Path: "docs/api.md", Message: "this path is protected (docs/**) and was modified"},
		{Rule: "test_deleted", Path: "a_test.go", Message: "TestA is gone"},
	}}}}))(t)
	must(b.store.Apply(t.Context(), change.System()))(t)
	for name, c := range map[string]struct {
		spec        loop.Spec
		docs, tests bool
	}{
		"the same glob":    {loop.Spec{Protect: []string{"docs/**"}}, true, true},
		"a skill's glob":   {loop.Spec{Skills: []loop.Skill{{Name: "k", Forbidden: []string{"docs/**"}}}}, true, true},
		"another glob":     {loop.Spec{Protect: []string{"ci/**"}}, false, true},
		"may delete tests": {loop.Spec{AllowTestRemoval: true}, false, false},
	} {
		l := b.next("x")
		l.Protect, l.Skills, l.AllowTestRemoval = c.spec.Protect, c.spec.Skills, c.spec.AllowTestRemoval
		told := strings.Join(b.recall(l).Lessons, "\n")
		if strings.Contains(told, "docs/api.md") != c.docs || strings.Contains(told, "TestA") != c.tests {
			t.Errorf("%s: told %q", name, told)
		}
	}
}

func TestInstinctNeedsFiveConfirmationsAndConfidence(t *testing.T) {
	for failures, needed := range []int{5, 5, 8} {
		b := newBench(t)
		for range failures {
			b.learn(attempt(false, "gen.go"))
		}
		for n := 1; n <= needed; n++ {
			if name := b.selected("x"); name != "" {
				t.Fatalf("%s graduated with %d of %d", name, n-1, failures+n-1)
			}
			b.learn(attempt(true, []string{"gen.go", fmt.Sprint("extra", n)}[:min(n, 2)]...))
		}
		skill, err := ReadSkill(b.selected("x"), b.workspace, b.options.Dir)
		if want := fmt.Sprintf("change gen.go. That worked %d of %d times", needed, needed+failures); err != nil || !strings.Contains(skill.Instructions, want) {
			t.Fatalf("after %d of %d: %+v, %v", needed, needed+failures, skill, err)
		}
		green, elsewhere := b.next("generated code is stale"), b.next("x")
		green.Check, elsewhere.Workspace = nil, t.TempDir()
		if len(b.recall(green).Skills)+len(b.recall(elsewhere).Skills) > 0 {
			t.Error("the skill was selected without its failure, or in another workspace")
		}
	}
}

func TestBrokenBuildConfirmsNothing(t *testing.T) {
	b := newBench(t)
	masked := attempt(false, "gen.go")
	masked.Check.Failures = []loop.Failure{{ID: loop.FailureID("build"), Summary: "build failed"}}
	if b.learn(masked); b.count(`?i gyre:heldIn ?it`) > 0 {
		t.Error("a failure that was only hidden counts as mended")
	}
}

func TestDeadEndsReachOtherLoopsAndMemoryStaysBounded(t *testing.T) {
	b := newBench(t)
	var last loop.Loop
	for n := range 15 {
		last = b.learn(attempt(false, fmt.Sprint("file", n)))
	}
	if ends := b.recall(b.next("x")).DeadEnds; len(ends) != maxDeadEnds || ends[0] != "edited file14" {
		t.Errorf("another loop is told %q", ends)
	}
	if ends := b.recall(last).DeadEnds; slices.Contains(ends, "edited file14") {
		t.Errorf("a loop is told its own dead end as another's: %q", ends)
	}
	for range maxTrials + 3 {
		b.learn(attempt(true, "gen.go"))
	}
	if instincts, trials := b.count(`?i a gyre:Instinct`), b.count(`?i gyre:heldIn ?it`); instincts != maxKnownInstincts || trials != maxTrials {
		t.Errorf("%d instincts and %d confirmations are kept", instincts, trials)
	}
}

func TestSelectionLeansToWhatWorkedHere(t *testing.T) {
	b := newBench(t)
	gittest.Write(t, b.workspace, files{
		".gyre/skills/retry/SKILL.md":    "---\nname: retry\ndescription: Mend flaky network tests with retries.\n---\n",
		".gyre/skills/isolate/SKILL.md":  "---\nname: isolate\ndescription: Mend flaky tests by isolating state.\n---\n",
		".gyre/skills/broken/SKILL.md":   "flaky network tests",
		".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploy the site to production.\n---\n",
	})
	const task = "fix the flaky network test"
	use := func(skill string, helped bool) {
		b.learn(loop.Iteration{Skills: []ontology.Term{nodeOf(skill).ID}, Progress: helped})
	}
	expect := func(objective, want string) {
		t.Helper()
		if got := b.selected(objective); got != want {
			t.Errorf("selected %q for %q, want %q", got, objective, want)
		}
	}
	expect(task, "retry")
	expect("deploy the site to production", "")
	use("retry", false)
	expect(task, "isolate")
	use("retry", true)
	expect(task, "retry")
	for range 5 {
		use("retry", false)
		use("isolate", false)
	}
	expect(task, "")
}

func TestConventionsFollowTheFiles(t *testing.T) {
	b, outside := newBench(t), t.TempDir()
	gittest.Write(t, outside, files{"private": "not for prompts"})
	gittest.Write(t, b.workspace, files{"AGENTS.md": "Use tabs.\r\n", "uv.lock": ""})
	err := errors.Join(os.Symlink("AGENTS.md", filepath.Join(b.workspace, "CLAUDE.md")),
		os.Symlink(filepath.Join(outside, "private"), filepath.Join(b.workspace, "CONTRIBUTING.md")))
	if err != nil {
		t.Fatal(err)
	}
	must(b.store.Update(t.Context(), reasoner.Update{
		Text: `INSERT DATA { <urn:x> a gyre:Convention ; gyre:inNamespace gyre:Everywhere ; gyre:advice "No emoji." }`,
	}))(t)
	for _, rule := range []string{"Use tabs.", "Use spaces."} {
		want := []string{"No emoji.", "Manage packages with uv, not pip.", "From AGENTS.md:\n" + rule}
		if got := b.recall(b.next("x")).Conventions; !slices.Equal(got, want) || b.count(`?c a gyre:Convention`) != 2 {
			t.Errorf("got %q, want %q", got, want)
		}
		if again := b.recall(b.next("x")); !again.Facts.Empty() {
			t.Errorf("nothing changed, yet recall writes %v", again.Facts)
		}
		gittest.Write(t, b.workspace, files{"AGENTS.md": "Use spaces."})
	}
}

func TestSavedLoopReadsBackAsASkill(t *testing.T) {
	b := newBench(t)
	l := b.learn(attempt(true, "gen.go"))
	l.Objective, l.ValidationCmd, l.HoldoutCmd, l.Protect = "regenerate: all\n---\nof it", `go test "./..."`, "hidden-check", []string{"*.{a,b}", "ci/**"}
	if _, err := b.Save(t.Context(), l, ""); err == nil {
		t.Error("an unfinished loop was saved")
	}
	l.Status = loop.Completed
	if _, err := b.Save(t.Context(), l, "../escape"); !errors.Is(err, ErrSkillInvalid) {
		t.Errorf("a path as a name gave %v", err)
	}
	saved := must(b.Save(t.Context(), l, "regenerate"))(t)
	read := must(ReadSkill("regenerate", b.workspace, b.options.Dir))(t)
	if read.Check != l.ValidationCmd || !slices.Equal(read.Forbidden, l.Protect) || !strings.Contains(read.Instructions, "- edited gen.go (in gen.go)") {
		t.Errorf("read back %+v", read)
	}
	if strings.Contains(string(must(os.ReadFile(saved.Path))(t)), l.HoldoutCmd) {
		t.Error("the holdout check is in the skill")
	}
	if _, err := b.Save(t.Context(), l, "regenerate"); !errors.Is(err, ErrSkillExists) {
		t.Errorf("saving over a skill gave %v", err)
	}
}

func TestEveryTermIsDocumented(t *testing.T) {
	b := newBench(t)
	for _, term := range slices.Concat(record.Vocabulary[lesson](), record.Vocabulary[instinct](), record.Vocabulary[convention](), record.Vocabulary[trackRecord]()) {
		documented := must(record.Ask(t.Context(), b.graph, record.Closure(`ASK { ?term rdfs:comment ?comment }`, record.Bindings{"term": term})))(t)
		if !documented && term != ontology.RDFSLabel {
			t.Errorf("memory.ttl lacks %s", term)
		}
	}
}
