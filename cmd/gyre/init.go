package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
)

func (a *app) initCommand() *cobra.Command {
	return requestCommand("init", "Write a commented config.toml for the workers that you pick", func(command *cobra.Command, request api.InitRequest) error {
		dir, err := a.dataDir()
		if err != nil {
			return err
		}
		if err := request.CheckTarget(dir); err != nil {
			return err
		}
		if request.Worker == "" && request.Judge == "" && request.Command == "" && !a.json && isTerminal(os.Stdin) {
			// Nothing is written while it asks, so Ctrl-C may end the process at once.
			signal.Reset(endingSignals()...)
			interview(&request)
		}
		result, err := api.Init(dir, request)
		if err != nil {
			return err
		}
		return a.print(command.Context(), result)
	})
}

func interview(request *api.InitRequest) {
	answers := bufio.NewScanner(os.Stdin)
	ask := func(question string) string {
		fmt.Fprint(os.Stderr, question, " ")
		answers.Scan()
		return strings.TrimSpace(answers.Text())
	}
	request.Worker = cmp.Or(ask("Which worker makes changes: claude, codex, command or none? [none]"), "none")
	if request.Worker == "command" {
		request.Command = ask("Its shell command, which gets the prompt on standard input:")
	}
	request.Judge = cmp.Or(ask("Which worker judges them, best of another family: claude, codex, openai, anthropic, command or none? [none]"), "none")
	switch request.Judge {
	case "command":
		request.JudgeCommand = ask("Its shell command:")
	case "openai", "anthropic":
		request.JudgeModel = ask("Its model:")
	}
}
