package machine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// TestScenarios plays the scripts in testdata. Each begins with "== name", and its lines are:
//
//	loop FIELD=VALUE...    the loop's settings, as in its JSON; it starts the drive
//	world KEY=VALUE...     hard_stop, cancel, pause, ceiling, unmet, merge_at, yield_at, pool=SPENT/CAP/SHARERS, later=DURATION
//	start, crash, resume FIELD=VALUE..., interrupt, overran, fail
//	STAGE KEY=VALUE...     the step that must be in flight, and how it goes (see player.outcome)
//	want PATH=VALUE...     fields of the loop's JSON, of the iteration's (it.) or of the effect (do.)
//
// A prepare, search, learn or checkpoint step, or a gate that passes, may be left out. A line may end in "xN".
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scripts")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, script := range strings.Split("\n"+string(text), "\n== ")[1:] {
			name, body, _ := strings.Cut(script, "\n")
			t.Run(name, func(t *testing.T) {
				p := newPlayer(t)
				for line := range strings.Lines(body) {
					p.play(strings.Fields(line))
				}
			})
		}
	}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

type player struct {
	t failer
	machine.State
	world  machine.World
	effect *machine.Effect
	trees  int
	line   []string
}

func newPlayer(t failer) *player {
	began := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	l := loop.Loop{ID: "loop:develop:x", Spec: loop.Spec{
		Kind: loop.KindDevelop, Objective: "x", ValidationCmd: "check", Worker: "maker", Autonomy: loop.Branch,
		Checker: loop.CheckerEnforce, JudgeEvery: 1, JudgeThreshold: 0.7,
		Limits: loop.Limits{MaxIters: 25, MaxCost: money.Cents(500), MaxReplans: 2, TimeoutS: 600},
	}}
	l.Status, l.Stage, l.Created = loop.Pending, loop.StagePrepare, began
	return &player{t: t, State: machine.State{Loop: l}, world: machine.World{Now: began, Ceiling: loop.Execute}}
}

// send applies an event, and checks that the machine left the old state alone.
func (p *player) send(event machine.Event) {
	before := p.triples()
	next := machine.Next(p.State, event, p.world)
	if after := p.triples(); before != after {
		p.t.Fatalf("%T changed the state that it was given:\n%s\n%s", event, before, after)
	}
	for i := range p.world.Pools {
		p.world.Pools[i].Spent = p.world.Pools[i].Spent.Add(next.Charge)
	}
	p.State, p.effect = next.State, next.Effect
}

func (p *player) triples() string {
	if p.Iteration.ID == "" {
		return fmt.Sprint(record.Triples(p.Loop))
	}
	return fmt.Sprint(record.Triples(p.Loop), record.Triples(p.Iteration))
}

type args map[string]string

func (p *player) play(words []string) {
	if len(words) == 0 || words[0] == "#" {
		return
	}
	if times, err := strconv.Atoi(strings.TrimPrefix(words[len(words)-1], "x")); err == nil {
		for range times {
			p.play(words[:len(words)-1])
		}
		return
	}
	p.line = words
	a := args{}
	for _, word := range words[1:] {
		key, value, given := strings.Cut(word, "=")
		if a[key] = value; !given {
			a[key] = "true"
		}
	}
	switch words[0] {
	case "loop":
		p.configure(a, &p.Loop.Spec)
		p.send(machine.Start{})
	case "world":
		p.setWorld(a)
	case "start", "crash":
		p.send(machine.Start{})
	case "resume":
		spec := p.Loop.Spec
		p.configure(a, &spec)
		p.send(machine.Resume{Limits: spec.Limits})
		p.send(machine.Start{})
	case "interrupt":
		p.send(machine.Interrupted{Call: p.call(a)})
	case "overran":
		p.send(machine.Overran{})
	case "fail":
		p.send(machine.Failed{Message: "broken"})
	case "want":
		p.skipTo(loop.Stage(a["do.Stage"]))
		p.want(a)
	case "fails": // a whole iteration with no repair
		p.play([]string{"act", "tree=" + a["tree"]})
		p.play([]string{"validate", "red=" + cmp.Or(a["red"], "a")})
	default:
		stage := loop.Stage(words[0])
		if p.skipTo(stage); p.effect == nil || p.effect.Stage != stage {
			p.t.Fatalf("%v: the loop is %s %s at %s: %s", words, p.Loop.Status, p.Loop.Reason, p.Loop.Stage, p.Loop.Detail)
		}
		p.step(a)
	}
}

func (p *player) skipTo(stage loop.Stage) {
	routine := []loop.Stage{loop.StagePrepare, loop.StageSearch, loop.StageGate, loop.StageLearn, loop.StageCheckpoint}
	for p.effect != nil && p.effect.Stage != stage && slices.Contains(routine, p.effect.Stage) {
		p.step(args{})
	}
}

func (p *player) step(a args) {
	p.world.Now = p.world.Now.Add(must(time.ParseDuration(cmp.Or(a["took"], "1ms"))))
	p.send(p.outcome(a))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p *player) configure(a args, spec *loop.Spec) {
	for key, value := range a {
		switch key {
		case "holdout_cmd":
			spec.HoldoutCmd = value
			continue
		case "skills":
			for command := range strings.SplitSeq(value, ",") {
				spec.Skills = append(spec.Skills, loop.Skill{Name: "skill", Check: command})
			}
			continue
		case "max_cost_usd":
			spec.CostCapSet = true
		}
		if !json.Valid([]byte(value)) {
			value = strconv.Quote(value)
		}
		decoder := json.NewDecoder(strings.NewReader(fmt.Sprintf("{%q: %s}", key, value)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(spec); err != nil {
			p.t.Fatalf("%v: %v", p.line, err)
		}
	}
}

func (p *player) setWorld(a args) {
	w := &p.world
	for key, value := range a {
		switch key {
		case "hard_stop":
			w.HardStop = value == "true"
		case "cancel":
			w.Cancel = value == "true"
		case "pause":
			w.Pause = value == "true"
		case "ceiling":
			w.Ceiling = loop.Autonomy(value)
		case "unmet":
			w.Unmet = slices.DeleteFunc([]loop.ID{loop.ID(value)}, func(id loop.ID) bool { return id == "" })
		case "merge_at":
			w.MergeAt = new(must(strconv.ParseFloat(value, 64)))
		case "yield_at":
			w.YieldAt = must(strconv.Atoi(value))
		case "later":
			w.Now = w.Now.Add(must(time.ParseDuration(value)))
		case "pool":
			parts := strings.Split(value, "/")
			w.Pools = []machine.Pool{{Spent: must(money.Parse(parts[0])), Cap: must(money.Parse(parts[1])), Sharers: must(strconv.Atoi(parts[2]))}}
		default:
			p.t.Fatalf("%v: what is %s?", p.line, key)
		}
	}
}

// outcome makes the result of the step in flight. A check takes red=FAILURE,... or metric=N; a gate
// takes blocked=RULE; a call takes cost (0 unless given; "unknown"), tokens, error=CLASS, reset=DURATION,
// refused, unstarted, tree (a new one unless given; "same"), and the fields of a verdict or steps=N.
func (p *player) outcome(a args) machine.Event {
	switch p.effect.Stage {
	case loop.StagePrepare:
		return machine.Prepared{Workspace: step.Workspace{Name: "w", Base: "base"}}
	case loop.StageSearch:
		return machine.Searched{Loop: "loop:research:y"}
	case loop.StagePlan, loop.StageAct, loop.StageJudge:
		return machine.Called{Worker: p.effect.Worker, Call: p.call(a)}
	case loop.StageGate:
		if a["blocked"] != "" {
			return machine.Gated{Result: step.GateResult{Verdict: step.Blocked, Blockers: []step.Finding{{Rule: step.Rule(a["blocked"])}}}}
		}
		return machine.Gated{Result: step.GateResult{Merge: true, Verdict: step.Clean}}
	case loop.StageLearn:
		return machine.Learned{}
	case loop.StageCheckpoint:
		return machine.Checkpointed{}
	case loop.StageMerge:
		return machine.Merged{Refusal: a["refusal"]}
	}
	result := step.ValidateResult{Green: a["red"] == ""}
	for name := range strings.FieldsFuncSeq(a["red"], func(r rune) bool { return r == ',' }) {
		result.Failures = append(result.Failures, check.Failure{Fingerprint: name, Summary: name})
	}
	result.Report.Passed = 10 - len(result.Failures)
	if a["metric"] != "" {
		result.Metric = new(must(strconv.ParseFloat(a["metric"], 64)))
	}
	return machine.Checked{Result: result}
}

func (p *player) call(a args) step.CallResult {
	call := step.CallResult{Metering: worker.Metering(cmp.Or(a["metering"], "optional")), Before: step.Tree(p.effect.Tree), Tree: step.Tree(p.effect.Tree)}
	if a["unstarted"] == "" {
		call.Duration = time.Millisecond
	}
	if a["cost"] != "unknown" {
		call.Reply.Usage.Cost = new(must(money.Parse(cmp.Or(a["cost"], "0"))))
	}
	call.Reply.Usage.Output = must(strconv.ParseInt(cmp.Or(a["tokens"], "0"), 10, 64))
	if class := worker.ErrorClass(a["error"]); class != "" {
		call.Error = &worker.Error{Class: class, Message: "it failed"}
		if a["reset"] != "" {
			call.Error.ResetAt = p.world.Now.Add(must(time.ParseDuration(a["reset"])))
		}
	}
	switch {
	case a["refused"] != "":
		call.Refused = []step.FileChange{{Path: "a.txt", Status: step.Added}}
	case p.effect.Role == worker.Maker && a["tree"] != "same" && (call.Error == nil || call.Error.Class == worker.Timeout):
		p.trees++
		call.Tree = step.Tree(cmp.Or(a["tree"], "tree"+strconv.Itoa(p.trees)))
	}
	if a["done"] != "" {
		call.Reply.Text = fmt.Sprintf(`{"done": %s, "score": %s, "next_action_hint": %q}`, a["done"], cmp.Or(a["score"], "0.9"), a["hint"])
	}
	if a["steps"] != "" {
		var steps []worker.PlanStep
		for i := range must(strconv.Atoi(a["steps"])) {
			steps = append(steps, worker.PlanStep{Description: fmt.Sprint("step", i+1), Bulk: i == 1})
		}
		call.Reply.Text = `{"steps": ` + string(must(json.Marshal(steps))) + "}"
	}
	return call
}

func (p *player) want(a args) {
	var root map[string]any
	all := struct {
		loop.Loop
		It     loop.Iteration  `json:"it"`
		Do     *machine.Effect `json:"do"`
		Hint   string          `json:"hint"`
		Shared []machine.Pool  `json:"pools"`
	}{p.Loop, p.Iteration, p.effect, p.Loop.Hint, p.world.Pools}
	if err := json.Unmarshal(must(json.Marshal(all)), &root); err != nil {
		p.t.Fatalf("%v", err)
	}
	for path, want := range a {
		var value any = root
		for key := range strings.SplitSeq(path, ".") {
			switch parent := value.(type) {
			case map[string]any:
				value = parent[key]
			case []any:
				if value = len(parent); key != "count" {
					value = parent[must(strconv.Atoi(key))]
				}
			}
		}
		got := strings.TrimPrefix(fmt.Sprint(value), "<nil>")
		if path == "do.Timeout" || path == "do.Cutoff" {
			got = time.Duration(value.(float64)).Round(time.Second).String()
		}
		if part, loose := strings.CutPrefix(want, "~"); got != want && (!loose || !strings.Contains(got, part)) {
			p.t.Fatalf("%v: %s is %q (%s)", p.line, path, got, p.Loop.Detail)
		}
	}
}
