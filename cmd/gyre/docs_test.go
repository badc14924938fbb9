package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// blocks joins a page's fenced blocks of one language. There must be some.
func blocks(t *testing.T, name, language string) string {
	t.Helper()
	var joined strings.Builder
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readPage(t, name), -1) {
		joined.WriteString(block[1])
	}
	if joined.Len() == 0 {
		t.Fatalf("%s has no %s block", name, language)
	}
	return joined.String()
}

func TestCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	for page, shows := range map[string]string{
		"getting-started.md": "accepted by cli", "operations.md": "Sound", "cli.md": "", "mcp-and-rest.md": "urn:tom",
		"reality.md": "accepted by cli", "memory.md": "",
		"../README.md": "cax-sco", "reasoning.md": "[minor]", "research.md": "leases.md",
	} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			script, dir := blocks(t, page, "sh"), t.TempDir()
			h := &home{t, dir, isolated(dir)}
			h.write("leases.md", "# Leases\n\nLeases expire when their driver dies.\n")
			if strings.Contains(script, "curl") {
				if _, err := exec.LookPath("curl"); err != nil {
					t.Skip("install curl to run this page")
				}
				h.env = append(h.env, "GYRE_DATA=") // the page reads the token from the default directory
				server, _ := h.serve()
				script = strings.ReplaceAll(script, "http://127.0.0.1:7072", server.URL)
			}
			if text := h.run("bash", "-e", "-c", script); !strings.Contains(text, shows) {
				t.Errorf("%q is missing from:\n%s", shows, text)
			}
		})
	}
}

// newShop supplies what pages take the reader to have: a broken project, workers and a query.
func newShop(t *testing.T, config string) *home {
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	h := newHome(t)
	h.env = append(h.env, "GOCACHE="+strings.TrimSpace(string(cache))) // or the check would compile the standard library
	const fixer = `
type = "command"
command = ["sh", "-c", "echo 'package shop' > shop.go"]
`
	h.write("data/config.toml", config+"[workers.fixer]"+fixer+"[workers.maker]"+fixer+`
[workers.reviewer]
type = "command"
command = ["sh", "-c", '''echo '{"done": true, "score": 0.9}' > "$GYRE_RESULT"''']
`)
	h.write("shop/go.mod", "module shop\n")
	h.write("shop/shop.go", "package shop\n\nvar broken int = true\n")
	h.write("shop/shop_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestBuilds(*testing.T) {}\n")
	h.write("shop/report.rq", "SELECT * { ?s ?p ?o }")
	h.run("sh", "-c", "git init -q --bare origin && cd shop && "+commitAll+` && git remote add origin "$HOME/origin"`)
	return h
}

// indented returns a page's indented commands, each with its continuation lines.
func indented(t *testing.T, page string) []string {
	return regexp.MustCompile(`(?m)^    (gyre|temporal) (.*\\\n)*.*\n`).FindAllString(readPage(t, page), -1)
}

func TestIndentedCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	for page, shows := range map[string]string{"loops.md": "accepted by cli", "sparql.md": "Added 1 triple"} {
		t.Run(page, func(t *testing.T) {
			if text := newShop(t, "").run("bash", "-e", "-c", "cd shop\n"+strings.Join(indented(t, page), "")); !strings.Contains(text, shows) {
				t.Errorf("%q is missing from:\n%s", shows, text)
			}
		})
	}
}

// TestTemporalSetUpInTheDocsRuns has the server on a free port, and the worker on a data directory of its own.
func TestTemporalSetUpInTheDocsRuns(t *testing.T) {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("the temporal program is not on PATH")
	}
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()
	config, commands := strings.ReplaceAll(blocks(t, "temporal.md", "toml"), "7233", port), indented(t, "temporal.md")
	coordinator, machine := newShop(t, config), newShop(t, config)
	start := func(script, shows string) {
		command := machine.command("bash", "-c", "exec "+script)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = command.Wait() })
		if !eventually(func() bool { return strings.Contains(coordinator.run("gyre", "status"), shows) }) {
			t.Fatalf("gyre status never said %q after %s", shows, script)
		}
	}
	start(strings.TrimSpace(commands[0])+" --ip 127.0.0.1 --port "+port, "no worker")
	start(commands[1], "1 worker polling")
	if text := coordinator.run("bash", "-e", "-c", "cd shop\n"+commands[2]); !strings.Contains(text, "GOAL_MET") {
		t.Errorf("got %s", text)
	}
}

func TestConfigurationInTheDocsLoads(t *testing.T) {
	h := newHome(t)
	h.write("data/config.toml", blocks(t, "configuration.md", "toml"))
	if text := h.run("gyre", "status"); !strings.Contains(text, "10 iterations and $2.50") {
		t.Errorf("got %s", text)
	}
}

// TestProgramInTheDocsRuns builds it as a module of its own, which can import nothing internal.
func TestProgramInTheDocsRuns(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	h.write("app/main.go", blocks(t, "embedding.md", "go"))
	h.write("app/go.sum", readPage(t, "../go.sum"))
	// Starting from gyre's own requirements spares the test a go mod tidy, and so the network.
	const module = "github.com/gyre-rdf/gyre"
	h.write("app/go.mod", strings.Replace(readPage(t, "../go.mod"), module, "example.org/app", 1)+
		fmt.Sprintf("\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %q\n", module, checkout))
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w")
	build.Dir, build.Env = filepath.Join(h.dir, "app"), append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if text, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if text := h.run(filepath.Join(build.Dir, "app"), "embedded", "project"); !strings.Contains(text, "iter_complete") || !strings.Contains(text, "GOAL_MET") {
		t.Errorf("got %s", text)
	}
}

func TestEveryCommandAndRouteIsOfferedAndDocumented(t *testing.T) {
	root, page := newApp(t.Context()).rootCommand(), readPage(t, "cli.md")
	for _, op := range api.Operations() {
		if command, _, err := root.Find(strings.Fields(op.Name)); err != nil || command.CommandPath() != "gyre "+op.Name {
			t.Errorf("there is no command %s", op.Name)
		}
	}
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if !strings.Contains(page, "`"+command.CommandPath()) {
			t.Errorf("cli.md lacks %s", command.CommandPath())
		}
		for _, sub := range command.Commands() {
			if command.Name() != "completion" { // its shells share a row
				visit(sub)
			}
		}
	}
	visit(root)
	page = readPage(t, "mcp-and-rest.md")
	for _, endpoint := range api.Endpoints() {
		if row := when(endpoint.Tool != "", "`"+endpoint.Tool+"` | ") + "`" + endpoint.Path + "`"; !strings.Contains(page, row) {
			t.Errorf("mcp-and-rest.md lacks %s", row)
		}
	}
}
