package api

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// Operations returns every operation, in the order of the command line's help.
func Operations() []*Operation { return operations() }

var operations = sync.OnceValue(func() []*Operation {
	const id = "loop_id"
	type (
		loopEngine     = scheduler.Scheduler
		researchEngine = research.Engine
		realityEngine  = reality.Engine
	)
	return []*Operation{
		define("load", Adds, (*Session).Load, "Add RDF files to the graph and reason, all or nothing", "files"),
		define("query", Reads, (*Session).Query, "Run a SPARQL query over the closure", "query"),
		define("update", Deletes, (*Session).Update, "Run a SPARQL Update; the closure follows in the same commit", "update"),
		define("explain", Reads, (*Session).Explain, "Prove a triple, down to asserted ones", "subject", "predicate", "object"),
		define("check", Reads, (*Session).Check, "List the graph's inconsistencies, with their proofs"),
		define("rules add", Deletes, (*Session).AddRule, "Store a rule (CONSTRUCT) or a gap query (SELECT)", "name", "text"),
		define("rules list", Reads, (*Session).Rules, "List the rules and gap queries"),
		define("rules remove", Deletes, (*Session).RemoveRule, "Drop a rule and what only it derived, or a gap query", "name"),
		define("prefixes", Reads, (*Session).Prefixes, "List the prefixes that queries need not declare"),
		define("stats", Reads, (*Session).Stats, "Count triples and bytes"),

		define("loop submit", Runs, (*Session).Submit, "Make a loop for an objective", "objective"),
		define("loop drive", Runs, (*Session).Drive, "Run a loop until it completes or a bound stops it", id),
		define("loop show", Reads, (*Session).Show, "Tell what happened, what it cost and why it stopped", id),
		define("loop list", Reads, (*Session).List, "List the active loops that nothing is driving, or all"),
		define("loop log", Reads, onLoops((*loopEngine).Log), "Give a loop's history, an iteration at a time", id),
		define("loop diff", Reads, (*Session).Diff, "Give a loop's work as a patch", id),
		define("loop pause", Adds, onLoops((*loopEngine).Pause), "Hold a loop after the step in flight", id),
		define("loop resume", Runs, (*Session).Resume, "Let a paused or stopped loop be driven again, perhaps with higher limits", id),
		define("loop cancel", Deletes, onLoops((*loopEngine).Cancel), "End a loop and its processes for good", id),
		define("loop accept", Decides, (*Session).Accept, "Apply a loop's work to your checkout, or agree with its findings", id),
		define("loop reject", Decides, (*Session).Reject, "Discard a loop's work or findings", id),
		define("loop run", Runs, (*Session).Cycle, "Run one research cycle, which advances each active loop by an iteration"),
		define("loop swarm", Runs, (*Session).Swarm, "Drive loops side by side under one budget", "loop_ids"),
		define("loop stats", Reads, (*Session).LoopStats, "Compare workers: cost per accepted change, and disagreement with the judge"),
		define("loop save", Adds, (*Session).Save, "Save a completed loop as a skill", id),

		define("research ingest", Adds, (*Session).Ingest, "Read documents, code, history and test reports into the graph", "paths"),
		define("research search", Reads, onResearch((*researchEngine).Search), "Search the ingested sources", "query"),
		define("research reason", Adds, onResearch((*researchEngine).Reason), "Spawn research topics from the gaps that reasoning finds", "query"),
		define("research compile", Adds, (*Session).Compile, "Extract a document's claims and link them to concepts and code", "source"),
		define("research review", Adds, (*Session).Review, "Check that a document's claims are grounded and untainted", "source"),
		define("research brief", Reads, onResearch((*researchEngine).Brief), "Give the cited brief of a topic or research loop", id),
		define("research orchestrate", Runs, onResearch((*researchEngine).Orchestrate), "Run an orchestration action: loop_cycle", "action"),
		define("topics list", Reads, (*Session).Topics, "List the topics that reasoning spawned, best first"),
		define("topics why", Reads, onResearch((*researchEngine).Why), "Give the proof that produced a topic", id),
		define("topics accept", Decides, onResearch((*researchEngine).Accept), "Take up a topic, which may then spend", id),
		define("topics dismiss", Decides, onResearch((*researchEngine).Dismiss), "Drop a topic for good", id),

		define("reality start", Adds, (*Session).StartReality, "Begin an inquiry", "intent"),
		define("reality record", Adds, onReality((*realityEngine).Record), "Record evidence, a hypothesis, an action or a measurement", id),
		define("reality advance", Adds, onReality((*realityEngine).Advance), "Finish the current stage and go to the next", id),
		define("reality seal", Adds, onReality((*realityEngine).Seal), "Seal the inquiry into the vault now", id),
		define("reality report", Reads, onReality((*realityEngine).Report), "Give all that an inquiry has found", id),
		define("reality list", Reads, onReality((*realityEngine).List), "List the inquiries that are active or carry something forward"),
		define("reality export", Reads, onReality((*realityEngine).Export), "Give what a sealed inquiry carries forward", id),
		define("vault verify", Reads, onReality((*realityEngine).Verify), "Check the hash chain of seals, and give its head"),

		define("status", Reads, (*Session).Status, "Tell what is running, what it has cost and which limits hold"),
		define("inbox", Reads, (*Session).Inbox, "List what waits for a person"),
		define("stop", Adds, (*Session).Stop, "End every loop's processes, and let none start until cleared"),
		define("doctor", Reads, (*Session).Doctor, "Say what is missing from the set-up, or from one loop", id),
		define("verify", Reads, (*Session).Verify, "Check the indexes, the closure, the blobs and the vault"),
		define("backup", Adds, (*Session).Backup, "Copy the data directory, while it is in use, to a new one", "dir"),
		define("gc", Deletes, (*Session).Collect, "Remove the transcripts and working trees of old, settled loops"),
	}
})

// Endpoints returns every REST route that takes JSON, and with them every MCP tool.
func Endpoints() []*Endpoint { return endpoints() }

var endpoints = sync.OnceValue(func() []*Endpoint {
	return []*Endpoint{
		{
			Path: "/api/graph/loops", Tool: "graph_loops", Selector: "action",
			Choices: choices("loop", "submit", "run", "drive", "show", "list", "log", "diff", "pause", "resume", "cancel", "swarm", "stats"),
			Description: "Submit, drive and inspect loops: long-running objectives that configured workers pursue within budgets, checked by a command and a separate judge. " +
				"This runs commands on the server's machine. For code, submit with kind develop and a validation_cmd, then drive; by default the work goes to a git branch of its own. " +
				"A drive can take hours, so pass background and poll with show. A bound that trips is a result, with its reason. Only a person accepts the work.",
		},
		single("/api/graph/orchestrate", "graph_orchestrate", "research orchestrate", "The cycle ingests, reasons, spawns topics and advances active loops, so it may run their commands."),
		single("/api/graph/query", "graph_query", "query", "The closure is all graphs merged, with OWL 2 RL inferences; it holds the history of every loop. Results are paged."),
		single("/api/graph/update", "graph_update", "update", "The records of loops cannot be changed."),
		single("/api/graph/explain", "graph_explain", "explain", "Each step names its OWL 2 RL rule. entailed is false if the triple does not follow."),
		single("/api/graph/load", "graph_load", "load", "The files must lie under the server's roots."),
		single("/api/graph/check", "graph_check", "check"),
		single("/api/graph/stats", "graph_stats", "stats"),
		{
			Path: "/api/graph/rules", Tool: "graph_rules", Selector: "action", Choices: choices("rules", "list", "add", "remove"),
			Description: "List, add and remove the user's inference rules (SPARQL CONSTRUCT) and the gap queries (SELECT) that spawn research topics.",
		},
		single("/api/research/reason", "research_reason", "research reason", "Each topic comes with its proof, and spends nothing until a person accepts it."),
		single("/api/research/compile", "research_compile", "research compile", "Each claim comes with its passage."),
		single("/api/research/review", "research_review", "research review"),
		single("/api/research/ingest", "research_ingest", "research ingest", "The paths must lie under the server's roots."),
		single("/api/research/search", "research_search", "research search", "It gives the best passage of each, best first."),
		single("/api/research/brief", "research_brief", "research brief"),
		{
			Path: "/api/research/topics", Tool: "research_topics", Selector: "action", Choices: choices("topics", "list", "why"),
			Description: "List the research topics that reasoning spawned, or give the proof of one.",
		},
		{
			Path: "/api/reality/loop", Tool: "reality_loop", Selector: "mode", Description: reality.ToolDescription,
			Choices: choices("reality", "start", "advance", "record", "seal", "report", "list", "export"),
		},
		single("/api/autonomy/status", "autonomy_status", "status"),

		single("/api/autonomy/stop", "", "stop"),
		single("/api/graph/prefixes", "", "prefixes"),
		single("/api/inbox", "", "inbox"),
		single("/api/vault/verify", "", "vault verify"),
		single("/api/loops/accept", "", "loop accept", consoleOnly),
		single("/api/loops/reject", "", "loop reject", consoleOnly),
		single("/api/topics/accept", "", "topics accept", consoleOnly),
		single("/api/topics/dismiss", "", "topics dismiss", consoleOnly),
	}
})

const consoleOnly = "It needs the token of the sign-in link."

// Find returns the operation of a name in the table. It panics if there is none.
func Find(name string) *Operation {
	return Operations()[slices.IndexFunc(Operations(), func(op *Operation) bool { return op.Name == name })]
}

func single(path, tool, operation string, more ...string) *Endpoint {
	e := &Endpoint{Path: path, Tool: tool, Choices: []Choice{{Operation: Find(operation)}}}
	e.Description = strings.Join(append([]string{e.Choices[0].Summary + "."}, more...), " ")
	return e
}

func choices(group string, names ...string) []Choice {
	list := make([]Choice, len(names))
	for i, name := range names {
		list[i] = Choice{name, Find(group + " " + name)}
	}
	return list
}

// method is a method expression of a receiver R that is an operation as it stands.
type method[R, Request, Result any] = func(R, context.Context, Request) (Result, error)

func onLoops[Request, Result any](m method[*scheduler.Scheduler, Request, Result]) method[*Session, Request, Result] {
	return func(s *Session, ctx context.Context, r Request) (Result, error) { return m(s.Engine.Loops, ctx, r) }
}

func onResearch[Request, Result any](m method[*research.Engine, Request, Result]) method[*Session, Request, Result] {
	return func(s *Session, ctx context.Context, r Request) (Result, error) { return m(s.Engine.Research, ctx, r) }
}

func onReality[Request, Result any](m method[*reality.Engine, Request, Result]) method[*Session, Request, Result] {
	return func(s *Session, ctx context.Context, r Request) (Result, error) { return m(s.Engine.Reality, ctx, r) }
}
