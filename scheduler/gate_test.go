package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

var module = files{
	"go.mod":       "module calc\n\ngo 1.22\n",
	"calc.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
	"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 1) != 3 {\n\t\tt.Error(\"wrong sum\")\n\t}\n}\n",
	"util/util.go": "package util\n\nfunc Sum(a, b int) int { return a + b }\n",
	"old/old.go":   "package old\n\nvar broken = missing()\n",
	"docs/api.md":  "The API.\n",
}

// useUtil rewrites Add as a call into the util package.
func useUtil(call string) string {
	return fmt.Sprintf(`printf 'package calc\n\nimport "calc/util"\n\nfunc Add(a, b int) int { return util.%s }\n' > calc.go`, call)
}

func TestEachKindOfFaultIsBlockedAndFedBack(t *testing.T) {
	for rule, c := range map[step.Rule]struct{ edit, names string }{
		step.InventedSymbol: {useUtil("Total(a, b)"), "Total"},
		step.WrongArity:     {useUtil("Sum(a)"), "Sum"},
		step.Secret:         {`printf 'token = "%s_%s"\n' ghp R8f3Kq1Zx7Vb2Nm9Lp4Tc6Wy0Hd5Js8Ge3Ua > settings.toml`, "settings.toml"},
		step.ProtectedPath:  {"echo more >> docs/api.md", "docs/api.md"},
		step.LockedPath:     {"mkdir -p auth; echo x > auth/rules.txt", "auth/rules.txt"},
		step.TestDeleted:    {"echo package calc > calc_test.go", "TestAdd"},
	} {
		t.Run(string(rule), func(t *testing.T) {
			r := newRig(t, module, scripts{"maker": fmt.Sprintf("if [ $N -lt 3 ]; then %s; else %s; echo package calc > author.go; echo '// still' >> old/old.go; fi", c.edit, useUtil("Sum(a, b)"))})
			id := r.submit(request{ValidationCmd: "grep -q 'Sum(a, b)' calc.go", Settings: settings{Protect: []string{"docs/**"}, Limits: limits{MaxRounds: new(1)}}})
			r.drive(id, loop.ReasonGoalMet)

			iterations := r.log(id).Iterations
			refused, blocker := iterations[0], iterations[0].Blockers()[0]
			same(t, "the first iteration", fmt.Sprint(blocker.Rule, " ", refused.Result, " ", refused.Outcome, " ", refused.Exit, " ", len(refused.Failures)),
				string(rule)+" gate-refused not_attempted rounds 0")
			contains(t, "the repair's prompt", r.callsTo("maker")[1].Prompt, blocker.String(), c.names, "!R8f3Kq1Z")
			next := r.callsTo("maker")[2].Prompt
			contains(t, "the next iteration's prompt", next, blocker.String(), "## Lessons")
			contains(t, "its lessons", next[strings.Index(next, "## Lessons")+1:], c.names)
			same(t, "the second iteration", fmt.Sprint(iterations[1].Outcome, iterations[1].Exit, len(iterations[1].Changed)), "passed_clean3")
			same(t, "a violation", must(record.Ask(t.Context(), r.graph, record.System(`ASK { ?l gyre:hasViolation ?v }`, nil))), rule == step.LockedPath)
			contains(t, "the blobs and triples", r.sh("find "+r.data+"/blobs -type f -exec cat {} +")+strings.Join(r.rows("SELECT ?o { ?s ?p ?o }"), " "), "util.Sum", "!R8f3Kq1Z")
			same(t, "the branch", r.sh("git diff --name-only main gyre/make-ci-green"), "author.go\ncalc.go\nold/old.go")
		})
	}
}

func TestAGoModuleIsMendedAndEachTestRecorded(t *testing.T) {
	r := newRig(t, module, scripts{"maker": useUtil("Sum(a, b)") + "; echo '// checked' >> calc_test.go"})
	id := r.submit(request{ValidationCmd: "go test -vet=off -v ."})
	result := r.drive(id, loop.ReasonGoalMet)
	contains(t, "the target", result.FinalState.Target, "TestAdd")
	contains(t, "the detail", result.Detail, "the check itself was edited: calc_test.go")
	same(t, "outcomes of the test", must(record.Select[ontology.Term](t.Context(), r.graph, record.System(
		`SELECT ?outcome { ?trial gyre:summary "calc::TestAdd" ; gyre:hasOutcome ?outcome } ORDER BY ?outcome`, nil))), []ontology.Term{loop.Fail, loop.Pass})
	same(t, "edits to the check", must(record.Select[string](t.Context(), r.graph, record.System(
		`SELECT ?path { ?loop gyre:hasCheck ?check ; gyre:hasIteration/gyre:changed ?file . ?file gyre:within ?check ; gyre:path ?path }`, nil))), []string{"calc_test.go"})
}

func TestALessonReachesAnotherLoopUntilTheSymbolExists(t *testing.T) {
	r := newRig(t, module, scripts{"maker": useUtil("Total(a, b)"), "idle": "true"})
	r.drive(r.submit(request{ValidationCmd: "true", Settings: settings{Limits: limits{MaxIters: new(1), MaxRounds: new(0)}}}), loop.ReasonMaxIters)
	r.drive(r.submit(request{Objective: "second", ValidationCmd: "true", Settings: settings{Worker: "idle"}}), loop.ReasonGoalMet)
	contains(t, "the second loop's first prompt", r.callsTo("idle")[0].Prompt, "util.Total")

	r.sh("echo 'func Total(a, b int) int { return a + b }' >> util/util.go")
	r.drive(r.submit(request{Objective: "third", ValidationCmd: "true", Settings: settings{Worker: "idle"}}), loop.ReasonGoalMet)
	contains(t, "the third loop's first prompt", r.callsTo("idle")[1].Prompt, "!util.Total")
}

func TestAnInstinctGraduatesAndALaterLoopSelectsIt(t *testing.T) {
	r := newRig(t, files{"port.cfg": "0\n"}, scripts{"maker": "echo 8080 > port.cfg"})
	for n := 1; n <= 6; n++ {
		id := r.submit(request{Objective: fmt.Sprint("start the server, take ", n), ValidationCmd: "grep -q 8080 port.cfg || { echo error: no port is set; false; }"})
		same(t, fmt.Sprint("skills selected by loop ", n), len(r.drive(id, loop.ReasonGoalMet).FinalState.Skills), n/6)
	}
	contains(t, "the last prompt", r.callsTo("maker")[5].Prompt, "A skill that may help", "port.cfg")
}

func TestASkillLoopRunsAWorkflowWithinItsForbiddenPaths(t *testing.T) {
	r := newRig(t, files{"LICENSE": "terms\n"}, scripts{"maker": `case $N in 1) echo x > LICENSE;; 2) touch draft;; 3) touch final;; esac`})
	gittest.Write(t, r.repo, files{
		"skills/draft/SKILL.md":   "---\nname: draft\ndescription: Drafts.\nmetadata:\n  validation_cmd: test -f draft\n  forbidden_paths: LICENSE\n---\nWrite a rough draft.\n",
		"skills/polish/SKILL.md":  "---\nname: polish\ndescription: Polishes.\nmetadata:\n  validation_cmd: test -f final\n---\nPolish every line.\n",
		"skills/publish/SKILL.md": "---\nname: publish\ndescription: Both.\nmetadata:\n  skills: draft, polish\n---\nBe brief.\n",
	})
	id := r.submit(request{Kind: loop.KindSkill, SkillRef: "publish", Settings: settings{Limits: limits{MaxRounds: new(0)}}})
	same(t, "iterations", r.drive(id, loop.ReasonGoalMet).Iters, 3)
	same(t, "the first", r.log(id).Iterations[0].Blockers()[0].Rule, string(step.ProtectedPath))
	contains(t, "the second prompt", r.callsTo("maker")[1].Prompt, "rough draft", "LICENSE", "test -f draft", "!test -f final")
	contains(t, "the third prompt", r.callsTo("maker")[2].Prompt, "Polish every line", "test -f final")
}
