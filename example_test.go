package gyre_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Load an ontology, ask for something that only follows from it, and ask why.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "gyre-example-")
	check(err)
	defer os.RemoveAll(dir)

	engine, err := gyre.Open(dir)
	check(err)
	defer engine.Close()

	var batch ontology.Batch
	check(syntax.ReadString(ctx, &batch, `
		@prefix : <http://example.org/> .
		@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
		:Cat rdfs:subClassOf :Animal .
		:tom a :Cat .`, syntax.Options{}))
	_, err = engine.Graph.Load(ctx, reasoner.Load{Batch: &batch})
	check(err)

	// Bindings keep data out of the query's text.
	animal := ontology.IRI("http://example.org/Animal")
	var answer sparql.Answer
	_, err = engine.Graph.Query(ctx, reasoner.Query{
		Text: "SELECT ?x { ?x a ?class }", Bindings: map[string]ontology.Term{"class": animal},
	}, &answer)
	check(err)
	for _, row := range answer.Rows {
		proof, err := engine.Graph.Explain(ctx, ontology.Triple{S: row[0], P: ontology.RDFType, O: animal})
		check(err)
		fmt.Println(row[0].Value(), "is an animal by", proof.Rule)
	}
	// Output: http://example.org/tom is an animal by cax-sco
}

// Drive a loop with a worker of your own, and follow its progress.
func Example_loop() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "gyre-example-")
	check(err)
	defer os.RemoveAll(dir)
	project := filepath.Join(dir, "project")
	check(exec.Command("git", "init", project).Run())

	// A real worker would hand call.Prompt to a model.
	counter := worker.Func(func(_ context.Context, call worker.Call) (worker.Reply, error) {
		err := os.WriteFile(filepath.Join(call.Dir, "count"), fmt.Append(nil, call.Iteration), 0o600)
		return worker.Reply{Usage: worker.Usage{Cost: new(money.Cents(10))}}, err
	})
	engine, err := gyre.Open(filepath.Join(dir, "data"), gyre.WithWorker("counter", counter),
		gyre.WithEvents(func(event scheduler.Event) {
			if event.Type == scheduler.EventIterComplete {
				fmt.Println("iteration", event.Iteration, "of", event.MaxIters, "is complete")
			}
		}))
	check(err)
	defer engine.Close()

	submitted, err := engine.Loops.Submit(ctx, scheduler.SubmitRequest{
		Objective: "count to two", Kind: loop.KindDevelop, Workspace: project, ValidationCmd: "grep -q 2 count",
		Settings: scheduler.Settings{Worker: "counter", Limits: scheduler.Limits{MaxIters: new(5), MaxRounds: new(0)}},
	})
	check(err)
	result, err := engine.Loops.Drive(ctx, scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: string(submitted.ID)}})
	check(err)
	fmt.Println(result.ID, result.Reason, "for", result.Cost.Dollars(), "on the branch", result.Branch)
	// Output:
	// iteration 1 of 5 is complete
	// iteration 2 of 5 is complete
	// loop:develop:count-to-two GOAL_MET for $0.20 on the branch gyre/count-to-two
}
