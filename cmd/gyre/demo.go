package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

//go:embed demo
var demoFiles embed.FS

const demoNotice = `This is the real engine in a temporary directory. Its worker and its judge are
scripted: no model is called, and no key or network is used.`

// demo runs gyre's own commands in a directory that it has prepared.
type demo struct {
	parent  *app
	service *api.Service
	// Steps is the result under --json.
	Steps  []demoStep `json:"steps"`
	Notice string     `json:"notice"`
}

type demoStep struct {
	Command string          `json:"command"`
	Result  json.RawMessage `json:"result"`
}

func (a *app) demoCommand() *cobra.Command {
	return requestCommand("demo", "See reasoning, loops and a spawned topic, with a scripted worker", func(command *cobra.Command, _ api.Empty) error {
		return a.demo(command.Context())
	})
}

func (a *app) demo(ctx context.Context) (err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return fault.New(fault.Failure, "git_missing", "the demo needs git: %w", err).WithFix("install git")
	}
	dir, err := os.MkdirTemp("", "gyre-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	files, err := fs.Sub(demoFiles, "demo")
	if err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(dir, files), os.Chdir(dir), makeProjects(ctx)); err != nil {
		return err
	}
	config := gyre.DefaultConfig()
	config.Defaults.Worker, config.Defaults.Judge = "scripted", "scripted-judge"
	service, err := api.Open("data", gyre.WithConfig(config),
		gyre.WithWorker(config.Defaults.Worker, worker.Func(scriptedMaker)), gyre.WithWorker(config.Defaults.Judge, worker.Func(scriptedJudge)))
	if err != nil {
		return err
	}
	d := &demo{parent: a, service: service, Notice: demoNotice}
	if err := errors.Join(d.play(ctx), service.Close()); err != nil || !a.json {
		return err
	}
	return a.print(ctx, d)
}

func (d *demo) play(ctx context.Context) error {
	d.say(demoNotice)
	for _, scene := range []func(context.Context) error{d.reasoning, d.oneLoop, d.stuckLoops, d.topic} {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	d.say("\nThe directory is now removed. To go on with your own worker: gyre init")
	return nil
}

func (d *demo) reasoning(ctx context.Context) error {
	d.say("\n== 1. Reasoning ==\n\nThe ontology says that whatever depends on something vulnerable is at risk. No fact says which.")
	return d.runAll(ctx,
		[]string{"load", "services.ttl"},
		[]string{"query", "SELECT ?service { ?service a :AtRisk } ORDER BY ?service"},
		[]string{"explain", ":storefront", "a", ":AtRisk"},
	)
}

func (d *demo) oneLoop(ctx context.Context) error {
	d.say("\n== 2. A loop ==\n\nThe scripted worker claims success each time. Only the check and the judge can complete the loop.")
	return d.runAll(ctx,
		[]string{"loop", "submit", "upgrade libtls", "--kind", "develop", "--workspace", upgradable, "--validation-cmd", "sh check.sh", "--max-rounds", "0", "--drive"},
		[]string{"query", "SELECT ?n ?green ?score { loop:develop:upgrade-libtls gyre:hasIteration ?i . ?i gyre:number ?n ; gyre:ranCheck/gyre:green ?green OPTIONAL { ?i gyre:hasVerdict/gyre:score ?score } } ORDER BY ?n"},
	)
}

func (d *demo) stuckLoops(ctx context.Context) error {
	d.say("\n== 3. Three loops that get stuck ==\n\nEach works on a project of its own, knows nothing of the others, and stops at its bound.\n")
	swarm := []string{"loop", "swarm"}
	for _, project := range blocked {
		submit := []string{"loop", "submit", "build " + project, "--kind", "develop", "--workspace", project, "--validation-cmd", "sh check.sh", "--max-iters", "1", "--max-rounds", "0"}
		if _, err := d.run(ctx, submit); err != nil {
			return err
		}
		swarm = append(swarm, "loop:develop:build-"+project)
	}
	return d.runAll(ctx, swarm)
}

func (d *demo) topic(ctx context.Context) error {
	d.say("\n== 4. Reasoning spawns a topic ==\n\nEvery step above is in the graph, so the same reasoner can see what the loops have in common.")
	if err := d.runAll(ctx, []string{"research", "reason", "shared-blocker"}); err != nil {
		return err
	}
	topics, err := d.service.Session(api.CLI, api.Reads).Topics(ctx, api.TopicsRequest{})
	if err != nil {
		return err
	}
	if len(topics.Topics) == 0 {
		return errors.New("reasoning spawned no topic")
	}
	id := topics.Topics[0].LoopID
	if err := d.runAll(ctx, []string{"topics", "why", id}); err != nil {
		return err
	}
	d.say("\nA topic spends nothing until a person accepts it, but it may look in local documents.")
	return d.runAll(ctx, []string{"research", "ingest", "runbook.md"}, []string{"loop", "run"}, []string{"research", "brief", id})
}

func (d *demo) say(text string) {
	if !d.parent.json {
		fmt.Fprintln(d.parent.stdout, text)
	}
}

func (d *demo) runAll(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		d.say("")
		printed, err := d.run(ctx, args)
		if err != nil {
			return err
		}
		d.say(printed)
	}
	return nil
}

// run shows a command, performs it and returns its output. An answer of no is part of the story.
func (d *demo) run(ctx context.Context, args []string) (string, error) {
	line := "gyre " + strings.Join(each(args, shellWord), " ")
	d.say("$ " + line)
	if err := d.parent.stdout.Flush(); err != nil {
		return "", err
	}
	var printed bytes.Buffer
	child := &app{service: d.service, stdout: &output{target: &printed}}
	child.progress.silent = true
	root := child.rootCommand()
	root.SetArgs(append(args, fmt.Sprintf("--json=%t", d.parent.json)))
	if err := root.ExecuteContext(ctx); err != nil && !errors.Is(err, errNo) {
		return "", err
	}
	err := child.stdout.Close()
	d.Steps = append(d.Steps, demoStep{line, printed.Bytes()})
	return strings.TrimRight(printed.String(), "\n"), err
}
