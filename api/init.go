package api

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

//go:embed config.toml
var configTemplate string

// InitRequest picks the workers of a new configuration.
type InitRequest struct {
	Worker       string `json:"worker,omitempty" help:"What makes changes: claude, codex, command or none."`
	Command      string `json:"command,omitempty" help:"The shell command of a command worker."`
	Judge        string `json:"judge,omitempty" help:"What judges them: claude, codex, openai, anthropic, command or none."`
	JudgeCommand string `json:"judge_command,omitempty" help:"The shell command of a command judge."`
	JudgeModel   string `json:"judge_model,omitempty" help:"The judge's model; openai and anthropic need one."`
	Force        bool   `json:"force,omitempty" help:"Replace an existing config.toml."`
}

// InitResult names the new file, and what is still to be filled in.
type InitResult struct {
	Path  string   `json:"path"`
	Notes []string `json:"notes,omitempty"`
}

// CheckTarget refuses to overwrite a configuration unasked.
func (r InitRequest) CheckTarget(dir string) error {
	path := filepath.Join(dir, gyre.ConfigFile)
	if _, err := os.Lstat(path); err == nil && !r.Force {
		return fault.New(fault.Input, "config_exists", "%s exists", path).WithFix("edit it, or pass --force to replace it")
	}
	return nil
}

// Init writes a commented configuration. It enables no worker that was not picked.
func Init(dir string, request InitRequest) (InitResult, error) {
	if err := request.CheckTarget(dir); err != nil {
		return InitResult{}, err
	}
	result := InitResult{Path: filepath.Join(dir, gyre.ConfigFile)}
	text, sections := configTemplate, ""
	for _, role := range []struct{ setting, name, kind, command, model string }{
		{"worker", "maker", request.Worker, request.Command, ""},
		{"judge", "judge", request.Judge, request.JudgeCommand, request.JudgeModel},
	} {
		config := worker.Config{Type: worker.Type(role.kind), Model: role.model}
		if role.command != "" {
			config.Type, config.Command = cmp.Or(config.Type, worker.Command), []string{"sh", "-c", role.command}
		}
		if config.Type == "" || config.Type == "none" {
			continue
		}
		section, err := workerSection(role.name, config)
		if err != nil {
			return InitResult{}, err
		}
		if config.Info(role.name).Metering == worker.Unpriced {
			result.Notes = append(result.Notes, fmt.Sprintf("[workers.%s] will not run until you give it a price, or unmetered = true", role.name))
		}
		setting := fmt.Sprintf("%s = %q", role.setting, role.name)
		text, sections = strings.Replace(text, "#"+setting, setting, 1), sections+section
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return InitResult{}, err
	}
	const before = "# More workers"
	return result, writePrivate(result.Path, []byte(strings.Replace(text, before, sections+before, 1)))
}

func workerSection(name string, config worker.Config) (string, error) {
	if err := config.Validate(name); err != nil {
		return "", fault.From(err).WithFix("see gyre init --help for the types, and the flags that each needs")
	}
	info := config.Info(name)
	switch {
	case name == "maker" && !info.Edits:
		return "", fault.New(fault.Input, "bad_worker", "a worker of type %s cannot change files", config.Type).WithFix("use it with --judge")
	case config.Type != worker.Command && len(config.Command) > 0:
		return "", fault.New(fault.Input, "bad_worker", "a shell command is only for a worker of type command")
	}
	settings, err := toml.Marshal(struct {
		Type    worker.Type `toml:"type"`
		Command []string    `toml:"command,omitempty"`
		Model   string      `toml:"model,omitempty"`
	}{config.Type, config.Command, config.Model})
	section := "[workers." + name + "]\n" + string(settings)
	switch {
	case config.Type == worker.Claude && name == "maker":
		section += "# What it may run without asking, beside editing files.\n#allowed_tools = [\"Bash(go test:*)\"]\n"
	case config.Type == worker.Command:
		section += "# It may report its cost as JSON in the file $GYRE_RESULT. If it costs nothing:\n#unmetered = true\n"
	case info.Metering == worker.Unpriced:
		section += "# It reports only tokens. Give your dollars per million, or say that it is on a flat rate.\n#price = { input = DOLLARS, output = DOLLARS }\n#unmetered = true\n"
	}
	return section + "\n", err
}
