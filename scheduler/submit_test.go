package scheduler_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

func TestBadRequestsAreRefusedAndLeaveNoTrace(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	key := "AKIA" + "Q3EGRIZ7W4XJ5PLM"
	for fields, want := range map[string]string{
		`"objective": "log in with ` + key + `"`:                   "objective holds a secret",
		`"validation_cmd": "ID=` + key + ` make"`:                  "validation_cmd holds a secret",
		`"objective": " "`:                                         "objective is empty",
		`"objective": "a\u0000b"`:                                  "not UTF-8",
		`"objective": "` + strings.Repeat("x", 40_000) + `"`:       "limit is 32768",
		`"kind": "devlop"`:                                         "one of [research develop skill reality]",
		`"kind": "research"`:                                       "cannot have validation_cmd",
		`"kind": "skill"`:                                          "needs skill_ref",
		`"kind": "skill", "skill_ref": "absent"`:                   "absent",
		`"validation_cmd": " "`:                                    "neither a check nor a judge",
		`"validation_cmd": "", "end_state": "it looks right"`:      "neither a check nor a judge",
		`"validation_cmd": "", "judge": "maker", "every": "1h"`:    "needs a verifier",
		`"validation_cmd": "", "judge": "maker", "checker": "off"`: "the judge decides",
		`"end_state": "ASK { ?s ?p"`:                               "end_state:1:",
		`"end_state": "PREFIX e: <urn:e> SELECT * { ?s ?p ?o }"`:   "not an ASK",
		`"max_iters": 0`:                                           "max_iters is 0",
		`"max_cost_usd": 0`:                                        "max_cost_usd is 0",
		`"max_cost_usd": -1`:                                       "max_cost_usd is -1",
		`"max_rounds": -1`:                                         "max_rounds is -1",
		`"max_tokens": 0`:                                          "max_tokens is 0",
		`"max_time_s": 9999999999`:                                 "max_time_s",
		`"planner_horizon": 21`:                                    "from 1 to 20",
		`"judge_threshold": 1.5`:                                   "from 0 to 1",
		`"autonomy": "root"`:                                       "autonomy",
		`"every": "often"`:                                         "every",
		`"every": "-1h"`:                                           "every",
		`"protect": ["[a"]`:                                        "[a",
		`"metric_target": 1`:                                       "need metric_cmd",
		`"workspace": "absent"`:                                    "absent",
		`"depends_on": ["absent"]`:                                 "no loop",
		`"worker": "absent"`:                                       "no worker",
		`"judge": "api"`:                                           "no price",
	} {
		var req request
		if err := json.Unmarshal([]byte(`{"objective": "x", "kind": "develop", "validation_cmd": "true", `+fields+"}"), &req); err != nil {
			t.Fatal(err)
		}
		_, err := r.Submit(t.Context(), req)
		if err == nil || !strings.Contains(err.Error(), want) || fault.From(err).Class == fault.Failure {
			t.Errorf("%.80s: the error is %v, want one with %q", fields, err, want)
		}
	}
	same(t, "listed", len(must(r.List(t.Context(), scheduler.ListRequest{All: true})).Loops), 0)
	must(r.Status(t.Context()))
	must(r.Stats(t.Context()))
	for _, name := range []string{"", "absent", "loop:develop:absent", "loop:> } DROP", "../x"} {
		_, err := r.Cancel(t.Context(), named(loop.ID(name)))
		is(t, "cancelling "+name, err, scheduler.ErrUnknownLoop)
	}
	same(t, "triples", must(r.graph.Stats(t.Context())).Asserted, 0)
	same(t, "files", len(must(os.ReadDir(r.data))), 0)
}

func TestSubmittingAgain(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	req := request{Objective: "make CI green", Kind: loop.KindDevelop, ValidationCmd: "true", Settings: settings{Worker: "maker", Protect: []string{"b", "a"}}}
	views := make([]scheduler.View, 10)
	var racers sync.WaitGroup
	for i := range views {
		racers.Go(func() { views[i] = must(r.Submit(t.Context(), req)) })
	}
	racers.Wait()
	created := 0
	for _, view := range views {
		if same(t, "id", view.ID, "loop:develop:make-ci-green"); !view.Existing {
			created++
		}
	}
	same(t, "created", created, 1)

	other := req
	other.MaxIters = new(3)
	_, err := r.Submit(t.Context(), other)
	is(t, "other settings", err, scheduler.ErrExists)
	contains(t, "the error", fmt.Sprint(err), "max_iters")

	r.drive(views[0].ID, loop.ReasonGoalMet)
	same(t, "after it finished", r.submit(other), "loop:develop:make-ci-green-2")
	same(t, "the slug", must(r.Resolve(t.Context(), "make-ci-green")), "loop:develop:make-ci-green-2")
	same(t, "the slug with its suffix", must(r.Resolve(t.Context(), "make-ci-green-2")), "loop:develop:make-ci-green-2")
}

func TestDifferentObjectivesAndWorkspacesNeverShareAnID(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	elsewhere, long := t.TempDir(), strings.Repeat("very ", 20)
	ids := map[loop.ID]bool{}
	for _, c := range []struct{ objective, workspace, shape string }{
		{"fix it", elsewhere, "fix-it"},
		{"fix it", "", "fix-it-[0-9a-f]{6}"},
		{"ship", "", "ship"},
		{"Ship!", "", "ship-[0-9a-f]{6}"},
		{"only there", elsewhere, "only-there"},
		{long + "a", "", "(very-)+[0-9a-f]{6}"},
		{long + "b", "", "(very-)+[0-9a-f]{6}"},
		{"修复测试", "", "[0-9a-f]{6}"},
		{"исправить", "", "[0-9a-f]{6}"},
		{`"> <urn:x> <urn:y> . #`, "", "urn-x-urn-y"},
	} {
		id := r.submit(request{Objective: c.objective, Workspace: c.workspace, ValidationCmd: "true"})
		if ids[id] || !regexp.MustCompile("^loop:develop:"+c.shape+"$").MatchString(string(id)) {
			t.Errorf("%q is %s", c.objective, id)
		}
		ids[id] = true
		same(t, "the objective", must(r.Show(t.Context(), named(id))).Objective, c.objective)
	}
	same(t, "a slug means this workspace's", must(r.Show(t.Context(), named("fix-it"))).Workspace, r.repo)
	same(t, "a shared slug means the plain id", must(r.Resolve(t.Context(), "ship")), "loop:develop:ship")
	_, err := r.Resolve(t.Context(), "only-there")
	contains(t, "another workspace's slug", fmt.Sprint(err), "another workspace", "loop:develop:only-there")
	r.study(request{Objective: "ship"})
	_, err = r.Resolve(t.Context(), "ship")
	contains(t, "a slug of two kinds", fmt.Sprint(err), "loop:develop:ship", "loop:research:ship")
}

func TestARequestGetsNoMoreThanIsConfigured(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	req := request{Objective: "x", Kind: loop.KindDevelop, ValidationCmd: "true", Capped: true, Settings: settings{Autonomy: loop.Execute}}
	_, err := r.Submit(t.Context(), req)
	is(t, "execute over the network", err, step.ErrCeiling)

	r.configure(scheduler.Config{Ceiling: loop.Propose, Defaults: scheduler.Defaults{Settings: settings{Worker: "maker", Limits: limits{MaxTokens: new(int64(50))}}}})
	req.Capped, req.Autonomy = false, loop.Branch
	_, err = r.Submit(t.Context(), req)
	is(t, "above the ceiling", err, step.ErrCeiling)

	greedy := limits{MaxIters: new(99), MaxCost: usd("99"), MaxTokens: new(int64(99)), MaxRounds: new(1)}
	req.Capped, req.Settings = true, settings{Limits: greedy}
	submitted := must(r.Submit(t.Context(), req))
	resumed := must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(submitted.ID), Limits: greedy, Capped: true}))
	for _, view := range []scheduler.View{submitted, resumed} {
		same(t, "settings", fmt.Sprint(view.Autonomy, " ", view.Worker, " ", view.MaxIters, view.MaxCost, view.MaxTokens, view.MaxRounds, len(view.Notes)), "propose maker 25 5 50 1 3")
	}
	r.configure(scheduler.Config{Ceiling: loop.ReadOnly})
	r.drive(submitted.ID, loop.ReasonCeiling)
}

func TestConfig(t *testing.T) {
	for want, config := range map[string]scheduler.Config{
		"ceiling":            {Ceiling: "all"},
		"merge_threshold":    {MergeThreshold: new(2.0)},
		"max_daily_cost_usd": {Defaults: scheduler.Defaults{MaxDailyCost: usd("0")}},
		"max_iters":          {Defaults: scheduler.Defaults{Settings: settings{Limits: limits{MaxIters: new(-1)}}}},
		"above the ceiling":  {Ceiling: loop.Propose, Defaults: scheduler.Defaults{Settings: settings{Autonomy: loop.Branch}}},
	} {
		contains(t, "the error", fmt.Sprint(config.Validate()), want)
	}
	var config scheduler.Config
	is(t, "the zero config", config.Validate(), nil)
	same(t, "off", config.Planning(), scheduler.Planning{Mode: "off", MaxReplans: 2})
	config.Defaults.Planning = true
	same(t, "switched on", config.Planning().EffectiveHorizon, 15)
	config.Defaults.PlannerHorizon = new(4)
	same(t, "with a horizon", config.Planning().EffectiveHorizon, 4)
}

func TestTheOntologyIsInstalledOnceAndUpgraded(t *testing.T) {
	r := newRig(t, nil, nil)
	is(t, "install", r.Install(t.Context()), nil)
	fresh := must(r.graph.Stats(t.Context()))
	is(t, "install again", r.Install(t.Context()), nil)
	same(t, "commits", must(r.graph.Stats(t.Context())).Commits, fresh.Commits)

	vocabulary := ontology.IRI("urn:gyre:vocab")
	older := record.Change{Delete: []ontology.Triple{{S: vocabulary, P: record.Vocab("digest")}, {S: record.Vocab("score")}}}
	older.Link(vocabulary, "digest", ontology.String("older"))
	older.Link(record.Vocab("Obsolete"), "rdfs:isDefinedBy", vocabulary)
	older.Link(record.Vocab("Loop"), "rdfs:subClassOf", record.Vocab("Obsolete"))
	is(t, "commit", record.Commit(t.Context(), r.graph, older), nil)
	is(t, "upgrade", r.Install(t.Context()), nil)
	upgraded := must(r.graph.Stats(t.Context()))
	same(t, "triples", []int{upgraded.Asserted, upgraded.Inferred, upgraded.Violations}, []int{fresh.Asserted, fresh.Inferred, 0})
}
