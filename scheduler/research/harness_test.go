package research_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// bench is the real engine on a new data directory, with scripted workers.
type bench struct {
	*research.Engine
	t     testing.TB
	graph reasoner.Graph
	loops *scheduler.Scheduler
	data  string
	docs  string // an empty directory for sources
	// scratch is outside every workspace. Workers leave their last prompt there, and the scholar finds its reply.
	scratch string
}

func newBench(t testing.TB, configure ...func(*bench, *research.Config)) *bench {
	return openBench(t, must(filepath.EvalSymlinks(t.TempDir())), configure...)
}

func openBench(t testing.TB, root string, configure ...func(*bench, *research.Config)) *bench {
	b := &bench{t: t, data: filepath.Join(root, "data"), docs: filepath.Join(root, "docs"), scratch: root}
	b.ok(os.MkdirAll(b.docs, 0o700))
	graph := must(reasoner.Open(b.data, reasoner.Options{}))
	t.Cleanup(func() { b.ok(graph.Close()) })
	b.graph = graph

	script := func(family, text string) worker.Config {
		return worker.Config{Type: worker.Command, Family: family, Unmetered: true, Command: []string{"sh", "-c", `cat >"$0/prompt"; ` + text, root}}
	}
	const approve = `echo '{"done": true, "score": 1}' >"$GYRE_RESULT"`
	workers := map[string]worker.Config{
		"idle":     script("red", `echo "$GYRE_ITERATION" >>attempts.txt`),
		"fixer":    script("red", `rm -f problem; echo 30 >pool.cfg`),
		"cheat":    script("red", `echo 'exit 0' >check.sh`),
		"sibling":  script("red", approve),
		"stranger": script("blue", approve),
		"scholar":  script("blue", `cat "$0/reply"`),
	}
	b.loops = scheduler.New(scheduler.Options{
		Graph: graph, Dir: b.data, WorkDir: root, Config: scheduler.Config{Workers: workers},
		Executor: local.New(local.Options{Dir: b.data, Workers: workers}),
	})
	config := research.DefaultConfig()
	config.Papers.ArxivURL, config.Papers.OpenAlexURL, config.Papers.OpenAlexKeyEnv = "", "", ""
	config.SpecDir = filepath.Join(root, ".specify")
	for _, change := range configure {
		change(b, &config)
	}
	b.Engine = research.New(research.Options{Graph: b.graph, Scheduler: b.loops, Dir: b.data, Config: config})
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *bench) ok(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// write saves files under a directory, from pairs of name and content.
func (b *bench) write(dir string, files ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		b.ok(os.MkdirAll(filepath.Dir(path), 0o700))
		b.ok(os.WriteFile(path, []byte(pair[1]), 0o600))
	}
}

// ingest writes files among the documents, and ingests them all.
func (b *bench) ingest(files ...string) research.IngestResult {
	b.t.Helper()
	b.write(b.docs, files...)
	return must(b.Ingest(b.t.Context(), research.IngestRequest{Paths: []string{b.docs}}))
}

func (b *bench) remove(name string) { b.ok(os.RemoveAll(filepath.Join(b.docs, name))) }

func (b *bench) git(dir string, arguments ...string) {
	b.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, arguments...)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		b.t.Fatalf("git %v: %v\n%s", arguments, err, output)
	}
}

// workspace makes a repository whose check fails with a message for as long as the file "problem" exists.
func (b *bench) workspace(message string) string {
	dir := b.t.TempDir()
	b.write(dir, "check.sh", "if [ -f problem ]; then cat problem; exit 1; fi\n", "problem", message+"\n")
	b.git(dir, "init", "-q")
	b.git(dir, "add", ".")
	b.git(dir, "commit", "-qm", "Begin")
	return dir
}

// task asks for one iteration of a develop loop, with no repairs.
func task(objective, workspace, maker string) scheduler.SubmitRequest {
	request := scheduler.SubmitRequest{Objective: objective, Kind: loop.KindDevelop, Workspace: workspace, ValidationCmd: "sh check.sh"}
	request.Worker, request.MaxIters, request.MaxRounds = maker, new(1), new(0)
	return request
}

func (b *bench) submit(request scheduler.SubmitRequest) loop.ID {
	return must(b.loops.Submit(b.t.Context(), request)).ID
}

func named(id loop.ID) scheduler.LoopRequest { return scheduler.LoopRequest{LoopID: string(id)} }

func (b *bench) drive(request scheduler.SubmitRequest) scheduler.DriveResult {
	return must(b.loops.Drive(b.t.Context(), scheduler.DriveRequest{LoopRequest: named(b.submit(request))}))
}

func (b *bench) reason() research.ReasonResult {
	b.t.Helper()
	result := must(b.Reason(b.t.Context(), research.ReasonRequest{}))
	if len(result.Notes) > 0 {
		b.t.Fatal(result.Notes)
	}
	return result
}

// cycle runs one in which no stage may fail.
func (b *bench) cycle() research.CycleResult {
	b.t.Helper()
	result := must(b.Cycle(b.t.Context(), research.CycleRequest{}))
	for _, stage := range result.Stages {
		if stage.Error != "" {
			b.t.Fatalf("%s: %s", stage.Name, stage.Error)
		}
	}
	return result
}

func (b *bench) topics() []research.Topic {
	return must(b.Topics(b.t.Context(), research.TopicsRequest{})).Topics
}

func (b *bench) search(query string) []research.Passage {
	return must(b.Search(b.t.Context(), research.SearchRequest{Query: query})).Hits
}

func (b *bench) holds(ask string) bool {
	return must(record.Ask(b.t.Context(), b.graph, record.Closure(ask, nil)))
}

func (b *bench) update(text string) { must(b.graph.Update(b.t.Context(), reasoner.Update{Text: text})) }

// says reports whether any term of the graph holds some text.
func (b *bench) says(text string) (found bool) {
	b.ok(b.graph.Export(b.t.Context(), reasoner.ScopeAsserted, func(q ontology.Quad) error {
		found = found || strings.Contains(string(q.S+q.P+q.O), text)
		return nil
	}))
	return found
}

func (b *bench) lastPrompt() string {
	return string(must(os.ReadFile(filepath.Join(b.scratch, "prompt"))))
}

// contains fails unless a text holds every part.
func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
