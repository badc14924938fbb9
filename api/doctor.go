package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// DoctorRequest asks about the set-up, and perhaps one loop.
type DoctorRequest struct {
	LoopID string `json:"loop_id,omitempty" help:"Report the five blocks of this loop, not of the defaults."`
}

// Health grades a finding.
type Health string

// The grades.
const (
	Fine    Health = "ok"
	Missing Health = "missing" // gyre works without it, but does less
	Broken  Health = "broken"  // something that is asked for cannot work
)

// Finding is the state of one part of the set-up.
type Finding struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// DoctorResult is the state of the set-up. It is OK if nothing is broken.
type DoctorResult struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
	// Blocks are the five parts of a loop that can be left alone.
	Blocks []Finding `json:"blocks"`
}

// Doctor looks for what is missing. It starts no worker and calls no model.
func (s *Session) Doctor(ctx context.Context, request DoctorRequest) (DoctorResult, error) {
	config := s.Engine.Config
	spec := loop.Spec{Worker: config.Defaults.Worker, Judge: config.Defaults.Judge, Checker: config.Defaults.Checker}
	if request.LoopID != "" {
		shown, err := s.Engine.Loops.Show(ctx, scheduler.LoopRequest(request))
		if err != nil {
			return DoctorResult{}, err
		}
		spec = shown.Spec
	}
	result := DoctorResult{Checks: s.checkSetUp(ctx), Blocks: s.checkBlocks(spec)}
	result.OK = !slices.ContainsFunc(result.Checks, func(f Finding) bool { return f.Health == Broken })
	return result, nil
}

func (s *Session) checkSetUp(ctx context.Context) []Finding {
	config := s.Engine.Config
	findings := []Finding{s.checkStore(ctx), checkConfigFile(s.Engine.Dir),
		checkProgram("git", "git", Broken, "install git: develop and skill loops keep their work in it"),
		checkProgram("pdftotext", "pdftotext", Missing, "install Poppler's utilities to ingest PDF files"),
	}
	if s.Engine.Loops.Stopped() {
		findings = append(findings, Finding{"hard stop", Broken, "it is in force, so no loop can run", "gyre stop --clear"})
	}
	if remote := s.remoteStatus(ctx); remote != nil && remote.Problem != "" {
		findings = append(findings, Finding{"temporal", Broken, remote.Problem, "start the Temporal server, and gyre worker on each machine"})
	}
	if len(config.Workers) == 0 {
		findings = append(findings, Finding{"workers", Missing, "none is configured, so a develop loop can only validate", "gyre init --worker claude"})
	}
	for _, name := range slices.Sorted(maps.Keys(config.Workers)) {
		findings = append(findings, checkWorker(name, config.Workers[name]))
	}
	defaults := config.Defaults
	for _, role := range [][2]string{
		{"defaults.worker", defaults.Worker}, {"defaults.judge", defaults.Judge}, {"defaults.planner", defaults.Planner},
		{"defaults.cheap_worker", defaults.CheapWorker}, {"defaults.frontier_worker", defaults.FrontierWorker}, {"research.worker", config.Research.Worker},
	} {
		setting, name := role[0], role[1]
		switch named, known := config.Workers[name]; {
		case name == "" || name == "none":
		case !known:
			findings = append(findings, Finding{setting, Broken, fmt.Sprintf("it names %q, which is not configured", name), "add [workers." + name + "]"})
		case strings.HasPrefix(setting, "defaults.") && strings.HasSuffix(setting, "worker") && !named.Info(name).Edits:
			findings = append(findings, Finding{setting, Broken, name + " cannot change files", "name a command, claude or codex worker"})
		}
	}
	for _, checker := range config.Gate.Checkers {
		if len(checker.Command) > 0 {
			findings = append(findings, checkProgram("checker "+checker.Name, checker.Command[0], Broken, "install it, or correct its command"))
		}
	}
	for _, path := range slices.Concat(config.Research.Corpus, config.Server.Roots) {
		if _, err := os.Stat(path); err != nil {
			findings = append(findings, Finding{"path", Broken, err.Error(), "correct research.corpus or server.roots"})
		}
	}
	return findings
}

func (s *Session) checkStore(ctx context.Context) Finding {
	stats, err := s.Engine.Graph.Stats(ctx)
	switch {
	case err != nil:
		return Finding{"data", Broken, err.Error(), "gyre verify"}
	case stats.Stale != "":
		return Finding{"data", Broken, "the closure is stale: " + stats.Stale, "remove the axiom that grows, or raise the limits under [reasoner]"}
	}
	return Finding{Name: "data", Health: Fine, Detail: fmt.Sprintf("%s holds %d triples", s.Engine.Dir, stats.Asserted)}
}

func checkConfigFile(dir string) Finding {
	path := filepath.Join(dir, gyre.ConfigFile)
	if _, err := os.Stat(path); err != nil {
		return Finding{"config", Missing, "there is no " + path + ", so the defaults hold", "gyre init"}
	}
	return Finding{Name: "config", Health: Fine, Detail: path}
}

func checkProgram(name, program string, absent Health, fix string) Finding {
	// Such a path is looked for in each loop's working tree.
	if strings.ContainsRune(program, filepath.Separator) && !filepath.IsAbs(program) {
		return Finding{Name: name, Health: Fine, Detail: program + ", from the workspace"}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return Finding{name, absent, "the program " + program + " was not found", fix}
	}
	return Finding{Name: name, Health: Fine, Detail: path}
}

func checkWorker(name string, config worker.Config) Finding {
	label, info := "worker "+name, config.Info(name)
	if info.Metering == worker.Unpriced {
		return Finding{label, Broken, "it reports only tokens and has no price, so it may not run", "give it a price, or set unmetered = true"}
	}
	if info.Edits {
		program := string(config.Type)
		if len(config.Command) > 0 {
			program = config.Command[0]
		}
		return checkProgram(label, program, Broken, "install it, or set command to its path")
	}
	// A server of one's own may need no key.
	variable := config.APIKeyEnv
	if variable == "" && config.BaseURL == "" {
		variable = strings.ToUpper(string(config.Type)) + "_API_KEY"
	}
	if variable != "" && os.Getenv(variable) == "" {
		return Finding{label, Broken, variable + " is not set", "export the key in it"}
	}
	return Finding{Name: label, Health: Fine, Detail: string(config.Type) + " " + config.Model}
}

// checkBlocks takes a loop's spec, or the defaults as a spec of no kind.
func (s *Session) checkBlocks(spec loop.Spec) []Finding {
	config := s.Engine.Config
	block := func(name, has, lacks, fix string) Finding {
		if has != "" {
			return Finding{Name: name, Health: Fine, Detail: has}
		}
		return Finding{name, Missing, lacks, fix}
	}
	var heartbeat, skills, separation, connectors, judged string
	if config.Research.Background {
		heartbeat = fmt.Sprintf("gyre serve runs it every %d s", cmp.Or(spec.EveryS, config.Research.IntervalS))
	}
	if saved, _ := filepath.Glob(filepath.Join(s.Engine.Dir, skillsDir, "*", "SKILL.md")); len(saved) > 0 {
		skills = fmt.Sprintf("%d saved, which loops can select", len(saved))
	}
	if spec.Judge != "" && spec.Judge != "none" && spec.Checker != loop.CheckerOff {
		judged = "the judge " + spec.Judge
		family := func(name string) string { return config.Workers[name].FamilyOf(name, "") }
		if spec.Worker != "" && family(spec.Worker) != family(spec.Judge) {
			separation = spec.Worker + " makes, " + spec.Judge + " checks"
		}
	}
	if names := s.connectors(); len(names) > 0 {
		connectors = strings.Join(names, ", ")
	}
	return []Finding{
		block("heartbeat", heartbeat, "nothing runs loops unasked", "run gyre serve with KG_LOOP=true, or gyre loop run from cron"),
		block("skill", cmp.Or(spec.SkillRef, skills), "no skill is named or saved", "pass --skill-ref, or keep a proven loop with gyre loop save"),
		block("maker ≠ checker", separation, "no judge from another model family checks the maker", "set worker and judge under [defaults]"),
		block("connectors", connectors, "loops reach nothing but their workspace", "set research.corpus, or switch on research.discover"),
		block("verifier", cmp.Or(spec.ValidationCmd, spec.EndState, spec.MetricCmd, judged), "nothing says when the goal is met", "pass --validation-cmd, or set a judge"),
	}
}

// connectors names what is configured to reach beyond a loop's workspace.
func (s *Session) connectors() []string {
	var names []string
	if research := s.Engine.Config.Research; len(research.Corpus) > 0 {
		names = append(names, "a corpus")
	}
	if s.Engine.Config.Research.Discover {
		names = append(names, "arXiv and OpenAlex")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Engine.Config.Workers)) {
		if slices.ContainsFunc(s.Engine.Config.Workers[name].AllowedTools, func(tool string) bool { return strings.HasPrefix(tool, "mcp__") }) {
			names = append(names, "the MCP tools of "+name)
		}
	}
	return names
}
