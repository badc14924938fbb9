package gyre_test

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const formatOne = "testdata/format1.zip"

var rewrite = flag.Bool("rewrite-format1", false, "make "+formatOne+" anew; never once format 1 has been released")

// TestFormatOneOpensWhole opens a data directory that an earlier build wrote,
// reads all of it, and goes on writing to it.
func TestFormatOneOpensWhole(t *testing.T) {
	if *rewrite {
		writeFormatOne(t)
	}
	ctx, dir := t.Context(), t.TempDir()
	archive := get(zip.OpenReader(formatOne))(t)
	defer archive.Close()
	must(t, os.CopyFS(dir, archive))
	engine := get(gyre.Open(dir, gyre.WithConfig(gyre.DefaultConfig())))(t)
	defer engine.Close()

	got := map[loop.ID]string{}
	for _, view := range get(engine.Loops.List(ctx, scheduler.ListRequest{All: true}))(t).Loops {
		log := get(engine.Loops.Log(ctx, scheduler.LoopRequest{LoopID: string(view.ID)}))(t)
		got[view.ID] = fmt.Sprint(view.Status, " ", view.Reason, " ", len(log.Iterations), " ", view.Charged.Dollars())
		for _, step := range log.Steps {
			if step.Transcript != "" {
				must(t, get(engine.Blobs.Open(step.Transcript))(t).Close())
			}
		}
	}
	want := map[loop.ID]string{
		"loop:develop:count-to-two":           "completed GOAL_MET 2 $0.20",
		"loop:develop:count-to-nine":          "stopped MAX_ITERS 1 $0.10",
		"loop:skill:follow-the-skill":         "completed GOAL_MET 1 $0.10",
		"loop:research:when-do-leases-expire": "completed GOAL_MET 1 $0.00",
		"loop:reality:find-the-leak":          "waiting ZEN_SEALED 1 $0.00",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if vault := get(engine.Reality.Verify(ctx, reality.VerifyRequest{}))(t); !vault.Intact || vault.Seals != 1 {
		t.Errorf("the vault: %+v", vault)
	}
	if blobs, damaged, err := engine.Blobs.Verify(ctx); blobs == 0 || len(damaged) > 0 || err != nil {
		t.Errorf("%d blobs, damaged %v, %v", blobs, damaged, err)
	}
	if hits := get(engine.Research.Search(ctx, research.SearchRequest{Query: "leases expire"}))(t).Hits; len(hits) != 1 {
		t.Errorf("the search found %+v", hits)
	}

	get(engine.Loops.Accept(ctx, scheduler.DecideRequest{LoopRequest: scheduler.LoopRequest{LoopID: "loop:reality:find-the-leak"}, Origin: "go"}))(t)
	get(engine.Loops.Submit(ctx, scheduler.SubmitRequest{Objective: "something new"}))(t)
	get(engine.Graph.Update(ctx, reasoner.Update{Text: "INSERT DATA { <urn:kit> a <urn:Cat> }"}))(t)
	var pets sparql.Answer
	get(engine.Graph.Query(ctx, reasoner.Query{Text: "SELECT ?x { ?x a <urn:Pet> } ORDER BY ?x"}, &pets))(t)
	if fmt.Sprint(pets.Rows) != "[[<urn:kit>] [<urn:thomas>] [<urn:tom>]]" {
		t.Errorf("the rule, the axiom and the equality give %v", pets.Rows)
	}
	if faults := get(engine.Graph.Verify(ctx))(t); len(faults) > 0 {
		t.Error(faults)
	}
}

func writeFormatOne(t *testing.T) {
	ctx, dir, project := t.Context(), t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"leases.md":         "# Leases\n\nLeases expire when their driver dies.\n",
		"counting/SKILL.md": "---\nname: counting\ndescription: Counts.\nmetadata:\n  check: test -e count\n---\nWrite the count.\n",
	} {
		path := filepath.Join(project, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
	must(t, exec.Command("git", "init", project).Run())
	counter := func(_ context.Context, call worker.Call) (worker.Reply, error) {
		fmt.Fprintln(call.Transcript, "counting", call.Iteration)
		err := os.WriteFile(filepath.Join(call.Dir, "count"), fmt.Append(nil, call.Iteration), 0o600)
		return worker.Reply{Usage: worker.Usage{Cost: new(money.Cents(10))}}, err
	}
	config := gyre.DefaultConfig()
	config.Defaults.MaxRounds = new(0)
	engine := get(gyre.Open(dir, gyre.WithConfig(config), gyre.WithWorkDir(project), gyre.WithWorker("counter", worker.Func(counter))))(t)

	get(engine.Graph.Update(ctx, reasoner.Update{Text: `INSERT DATA {
		<urn:Cat> rdfs:subClassOf <urn:Animal> GRAPH <urn:pets> { <urn:tom> a <urn:Cat> ; owl:sameAs <urn:thomas> } }`}))(t)
	get(engine.Graph.AddRule(ctx, reasoner.Rule{Name: "pet", Text: "CONSTRUCT { ?x a <urn:Pet> } WHERE { ?x a <urn:Animal> }"}))(t)
	get(engine.Research.Ingest(ctx, research.IngestRequest{Paths: []string{filepath.Join(project, "leases.md")}}))(t)
	counts := scheduler.Settings{Worker: "counter"}
	once := scheduler.Settings{Worker: "counter", Limits: scheduler.Limits{MaxIters: new(1)}}
	for _, request := range []scheduler.SubmitRequest{
		{Objective: "count to two", Kind: loop.KindDevelop, ValidationCmd: "grep -q 2 count", Settings: counts},
		{Objective: "count to nine", Kind: loop.KindDevelop, ValidationCmd: "grep -q 9 count", Settings: once},
		{Objective: "follow the skill", Kind: loop.KindSkill, SkillRef: "counting", Settings: counts},
		{Objective: "when do leases expire"},
	} {
		id := get(engine.Loops.Submit(ctx, request))(t).ID
		get(engine.Loops.Drive(ctx, scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: string(id)}}))(t)
	}
	inquiry := reality.Ref{LoopID: string(get(engine.Reality.Start(ctx, reality.StartRequest{Intent: "find the leak"}))(t).LoopID)}
	get(engine.Reality.Record(ctx, reality.RecordRequest{Ref: inquiry, Type: "evidence", Value: json.RawMessage(`{"label": "OBS", "source": "log", "content": "memory grows"}`)}))(t)
	get(engine.Reality.Seal(ctx, inquiry))(t)
	must(t, engine.Close())

	for _, entry := range get(os.ReadDir(dir))(t) {
		if entry.Name() != gyre.GraphDir && entry.Name() != "blobs" {
			must(t, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	must(t, os.MkdirAll(filepath.Dir(formatOne), 0o755))
	file := get(os.Create(formatOne))(t)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close()))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// get returns a call's result, or ends the test: get(f())(t).
func get[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}
