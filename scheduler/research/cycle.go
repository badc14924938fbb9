package research

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// cycleRecord is a cycle in the system graph.
type cycleRecord struct {
	ID       ontology.Term `rdf:"@id,Cycle"`
	Started  time.Time     `rdf:"cycleStarted"`
	Stages   []Stage       `rdf:"hasCycleStage"`
	Spawned  []loop.ID     `rdf:"spawnedTopic"`
	Executed []loop.ID     `rdf:"executedLoop"`
}

// cycles is the node that has, as gyre:quietAt, the state in which a cycle last left nothing to do.
const cycles ontology.Term = "<urn:gyre:cycles>"

// cycle is one run of the stages.
type cycle struct {
	*Engine
	cycleRecord
	limit   int
	onEvent func(scheduler.Event)
	drift   []Drift

	// commits is the graph's count once the sources are in, and quiet says that the last cycle left nothing to do at that count.
	commits   int
	quiet     bool
	unsettled bool // something was put off or failed, so the next cycle has work even if the graph stays the same
}

// stageDefinition is a stage, whose function returns a sentence on what it did.
type stageDefinition struct {
	name string
	on   bool
	// derived says that it depends on the graph and the settings alone, so a quiet cycle has no need of it.
	derived bool
	run     func(context.Context) (string, error)
}

func (c *cycle) stages() []stageDefinition {
	on := c.config
	return []stageDefinition{
		{"discover", on.Discover, false, c.discoverStage},
		{"breadth", on.Breadth, false, c.breadth},
		{"acquire", on.Acquire, true, c.acquire},
		{"reason", on.Reason, true, c.reason},
		{"assimilate", on.Assimilate, true, c.assimilate},
		{"standardize", on.Standardize, false, c.standardize},
		{"execute", on.Execute, false, c.execute},
		{"distill", on.Distill, false, c.distill},
		{"synthesize", on.Synthesize, true, c.synthesize},
		{"synthesize_search", on.SynthesizeSearch, true, c.synthesizeSearch},
	}
}

// Cycle runs each stage that is switched on, and records it. A stage that fails does not stop the others.
func (e *Engine) Cycle(ctx context.Context, request CycleRequest) (CycleResult, error) {
	limit, err := limitOr("max_topics", request.MaxTopics, e.config.MaxTopics)
	if err != nil {
		return CycleResult{}, err
	}
	if err := e.loops.Install(ctx); err != nil {
		return CycleResult{}, err
	}
	c := &cycle{Engine: e, limit: limit, onEvent: request.OnEvent, cycleRecord: cycleRecord{ID: record.Mint("cycle", rand.Text()), Started: time.Now()}}
	for _, definition := range c.stages() {
		if c.Stages = append(c.Stages, c.perform(ctx, definition)); ctx.Err() != nil {
			return CycleResult{}, ctx.Err()
		}
	}
	change := record.Change{Delete: []ontology.Triple{{S: cycles, P: record.Vocab("quietAt")}}}
	if change.Add(c.cycleRecord); !c.unsettled {
		// If anything but this record is committed, by a stage or by anyone, the count will be another.
		change.Link(cycles, "quietAt", c.state(c.commits+1))
	}
	if err := record.Commit(ctx, e.graph, change); err != nil {
		return CycleResult{}, err
	}
	result := CycleResult{Stages: c.Stages, Executed: []string{}, Drift: c.drift}
	for _, id := range c.Executed {
		result.Executed = append(result.Executed, string(id))
	}
	result.NewTopics, err = e.proven(ctx, c.Spawned)
	return result, err
}

func (c *cycle) perform(ctx context.Context, definition stageDefinition) Stage {
	stage := Stage{Name: definition.name, Skipped: !definition.on}
	if stage.Skipped {
		return stage
	}
	started := time.Now()
	var err error
	if definition.derived && c.commits == 0 {
		err = c.checkQuiet(ctx)
	}
	switch {
	case err != nil:
	case c.loops.Stopped():
		err = fault.New(fault.Refused, "hard_stop", "the hard stop is set").WithFix("clear it with gyre stop --clear")
	case definition.derived && c.quiet:
		stage.Summary = "nothing has changed"
	default:
		stage.Summary, err = definition.run(ctx)
	}
	if stage.MS = float64(time.Since(started).Microseconds()) / 1000; err != nil {
		stage.Error, c.unsettled = oneLine(err), c.unsettled || definition.derived
	}
	return stage
}

// state identifies what the derived stages depend on.
func (c *cycle) state(commits int) ontology.Term {
	return ontology.String(record.Hash(fmt.Sprint(commits, c.config)))
}

func (c *cycle) checkQuiet(ctx context.Context) error {
	stats, err := c.graph.Stats(ctx)
	if err != nil {
		return err
	}
	c.commits = stats.Commits
	c.quiet, err = record.Ask(ctx, c.graph, record.System(`ASK { ?cycles gyre:quietAt ?state }`, record.Bindings{"cycles": cycles, "state": c.state(c.commits)}))
	return err
}

// Orchestrate runs the action loop_cycle: one cycle, which spawns and advances at most MaxFanOut loops.
func (e *Engine) Orchestrate(ctx context.Context, request OrchestrateRequest) (CycleResult, error) {
	if request.Action != "loop_cycle" {
		return CycleResult{}, fault.New(fault.Input, "unknown_action", "%q is not an action", request.Action).WithFix("use loop_cycle")
	}
	limit, err := limitOr("max_fan_out", request.MaxFanOut, e.config.MaxTopics)
	if err != nil {
		return CycleResult{}, err
	}
	return e.Cycle(ctx, CycleRequest{MaxTopics: &limit})
}

func oneLine(err error) string {
	return words.Line(strings.ReplaceAll(err.Error(), "\n", "; "), maxLine)
}

// count words a number of things whose plural takes an s.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
