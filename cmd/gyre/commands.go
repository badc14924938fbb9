package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
)

const about = `gyre is an RDF store with OWL 2 RL reasoning and SPARQL, and a scheduler of
bounded, durable loops for AI agents that keeps every step in that graph.

Start with "gyre demo". Exit codes: 0 success, 1 failure, 2 bad usage or
input, 3 the answer is no, 130 interrupted.`

// section is a heading of the top-level help.
type section struct {
	title    string
	commands []string
}

var sections = []section{
	{"Graph:", []string{"reason", "load", "query", "update", "export", "explain", "check", "rules", "prefixes", "stats"}},
	{"Loops:", []string{"loop", "status", "inbox", "stop", "research", "topics", "reality", "vault"}},
	{"Servers:", []string{"serve", "mcp", "worker"}},
	{"Set-up and upkeep:", []string{"demo", "init", "doctor", "verify", "backup", "restore", "gc"}},
}

// groups describes the commands that hold others. One that lists does that when given no subcommand.
var groups = map[string]struct {
	summary string
	lists   bool
}{
	"rules":    {"Add, list and remove inference rules and gap queries", true},
	"loop":     {"Submit, drive, inspect and decide loops", false},
	"research": {"Ingest sources, search them and reason about what is missing", false},
	"topics":   {"List the topics that reasoning spawned, and decide on them", true},
	"reality":  {"Step a seven-stage inquiry", false},
	"vault":    {"Check the chain of sealed inquiries", false},
}

type build struct {
	Version string `json:"version"`
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "gyre", Short: "An RDF reasoning engine with a loop scheduler for AI agents", Long: about,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			// A script's unset variable must not fall through to the user's own data.
			if command.Flags().Changed("data") && a.data == "" {
				return errors.New("--data is empty")
			}
			a.started = true
			return nil
		},
	}
	// Cobra's own flag would want the version read for every command, which takes most of a millisecond.
	version := root.Flags().Bool("version", false, "Print the version.")
	printVersion := func(command *cobra.Command, _ []string) error {
		return a.print(command.Context(), build{api.Version()})
	}
	root.RunE = func(command *cobra.Command, args []string) error {
		if *version {
			return printVersion(command, args)
		}
		return command.Help()
	}
	root.PersistentFlags().StringVar(&a.data, "data", "", "The data `DIR`; by default $GYRE_DATA, or gyre under the XDG data directory.")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "Print the result as one JSON value.")

	commands := map[string]*cobra.Command{}
	for _, command := range []*cobra.Command{
		a.reasonCommand(), a.exportCommand(), a.serveCommand(), a.mcpCommand(), a.workerCommand(),
		a.demoCommand(), a.initCommand(), a.restoreCommand(),
	} {
		commands[command.Name()] = command
	}
	for _, op := range api.Operations() {
		name, sub, nested := strings.Cut(op.Name, " ")
		if !nested {
			commands[name] = a.operationCommand(name, op)
			continue
		}
		if commands[name] == nil {
			commands[name] = a.groupCommand(name)
		}
		commands[name].AddCommand(a.operationCommand(sub, op))
	}
	commands["loop"].AddCommand(a.transcriptCommand())
	for _, section := range sections {
		root.AddGroup(&cobra.Group{ID: section.title, Title: section.title})
		for _, name := range section.commands {
			commands[name].GroupID = section.title
			root.AddCommand(commands[name])
		}
	}
	root.AddCommand(&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: printVersion})
	tightenBuiltIns(root)
	return root
}

// tightenBuiltIns makes help and completion refuse a name that they lack, where cobra prints help and succeeds.
func tightenBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, path []string) error {
				_, _, err := root.Find(path)
				return err
			}
		case "completion":
			command.Args, command.Run = needsSubcommand, func(*cobra.Command, []string) {}
			extendBashScript(command)
		}
	}
}

func (a *app) groupCommand(name string) *cobra.Command {
	// Cobra checks the arguments only of a command that can run.
	command := &cobra.Command{Use: name, Args: needsSubcommand, Run: func(*cobra.Command, []string) {}}
	if groups[name].lists {
		command = a.operationCommand(name, api.Find(name+" list"))
		command.Args = takesOnlySubcommands
	}
	command.Short = groups[name].summary
	return command
}

func takesOnlySubcommands(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s has no command %q, only %s", command.CommandPath(), args[0], subcommands(command))
}

func needsSubcommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs a command: %s", command.CommandPath(), subcommands(command))
	}
	return takesOnlySubcommands(command, args)
}

func subcommands(command *cobra.Command) string {
	return strings.Join(each(command.Commands(), (*cobra.Command).Name), ", ")
}

// operationCommand makes a command of an operation, and adds what only a command line has.
func (a *app) operationCommand(name string, op *api.Operation) *cobra.Command {
	command := &cobra.Command{Use: name, Short: op.Summary}
	f := newForm(command, api.Fields(op.Request), op.Args)
	command.RunE = func(command *cobra.Command, _ []string) error { return a.perform(command.Context(), op, f.arguments) }
	switch op.Name {
	case "query":
		a.adaptQuery(command, f)
	case "update":
		a.adaptUpdate(command, op, f)
	case "rules add":
		a.adaptRule(command, op, f)
	case "loop log":
		a.adaptLog(command, op, f)
	case "research search", "research reason":
		command.Args = func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return nil
			}
			return f.take([]string{strings.Join(words, " ")})
		}
	case "stop":
		a.adaptStop(command, f)
	}
	a.addCompletions(command, op)
	return command
}

// requestCommand makes a command that is not in the table, since it streams or has no data directory open.
func requestCommand[Request any](name, summary string, run func(*cobra.Command, Request) error, args ...string) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary}
	f := newForm(command, api.Fields(reflect.TypeFor[Request]()), args)
	command.RunE = func(command *cobra.Command, _ []string) error {
		request, err := api.Decode[Request](f.arguments)
		if err != nil {
			return err
		}
		return run(command, request)
	}
	return command
}
