package main

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
)

func (a *app) addCompletions(command *cobra.Command, op *api.Operation) {
	if slices.Contains(op.Args, "loop_id") || slices.Contains(op.Args, "loop_ids") {
		command.ValidArgsFunction = a.completeLoops
	}
	if op.Name != "loop submit" {
		return
	}
	for flag, values := range map[string][]string{
		"kind":     {"research", "develop", "skill", "reality"},
		"autonomy": {"read_only", "propose", "branch", "execute"},
		"checker":  {"enforce", "advisory", "off"},
	} {
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flags exist
	}
}

func (a *app) completeLoops(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	const descriptionWidth = 60
	latest := json.RawMessage("500") // a Tab must not wait for years of history
	result, err := a.call(command.Context(), api.Find("loop list"), api.Arguments{"all": json.RawMessage("true"), "limit": latest})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var offers []cobra.Completion
	for _, view := range result.(api.ListResult).Loops {
		for _, name := range []string{string(view.ID), view.ID.Slug()} {
			if strings.HasPrefix(name, typed) {
				offers = append(offers, cobra.CompletionWithDesc(name, neutralise(clip(view.Objective, descriptionWidth))))
				break
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// bashFallback follows cobra's script, which fails on every Tab without the
// bash-completion package. macOS and most containers lack that.
const bashFallback = `
if ! declare -F _get_comp_words_by_ref >/dev/null; then
    __gyre_init_completion() {
        local line=${COMP_LINE:0:COMP_POINT}
        read -ra words <<<"$line"
        [[ $line == *[[:space:]] ]] && words+=("")
        cword=$((${#words[@]} - 1))
        cur=${words[cword]}
    }
fi
`

func extendBashScript(completion *cobra.Command) {
	for _, shell := range completion.Commands() {
		if generate := shell.RunE; shell.Name() == "bash" {
			shell.Long = "Print a script that completes gyre's commands, flags and loop ids. In ~/.bashrc:\n\n\teval \"$(gyre completion bash)\""
			shell.RunE = func(command *cobra.Command, args []string) error {
				if err := generate(command, args); err != nil {
					return err
				}
				_, err := io.WriteString(command.OutOrStdout(), bashFallback)
				return err
			}
		}
	}
}
