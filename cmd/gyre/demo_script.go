package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// The demo's projects: one that its worker can mend, and three that it cannot.
const upgradable = "checkout"

var blocked = []string{"billing", "search", "storefront"}

const (
	versionsFile = "versions.txt"
	versionCheck = "grep -qx 'libtls 2' versions.txt || { echo \"error: needs libtls 2, has $(cat versions.txt)\"; exit 1; }\n"
	mirrorCheck  = "echo 'error: package mirror: certificate has expired'; exit 1\n"
)

// makeProjects makes a git repository for each project, in the current directory.
func makeProjects(ctx context.Context) error {
	// The demo owes nothing to the user's own hooks, signing keys or enclosing repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") && name != "GIT_EXEC_PATH" {
			_ = os.Unsetenv(name) // the name came from the environment, so it is valid
		}
	}
	if err := os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull); err != nil {
		return err
	}
	for _, project := range append([]string{upgradable}, blocked...) {
		check := mirrorCheck
		if project == upgradable {
			check = versionCheck
		}
		if err := makeProject(ctx, project, map[string]string{"check.sh": check, versionsFile: "libtls 0\n"}); err != nil {
			return err
		}
	}
	return nil
}

func makeProject(ctx context.Context, dir string, files map[string]string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=gyre -c user.email=demo@example.org commit -qm Start"} {
		git := exec.CommandContext(ctx, "git", strings.Fields(args)...)
		git.Dir = dir
		if text, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args, err, text)
		}
	}
	return nil
}

// scriptedMaker tries one version higher in each iteration, and always says that it is done.
func scriptedMaker(_ context.Context, call worker.Call) (worker.Reply, error) {
	err := os.WriteFile(filepath.Join(call.Dir, versionsFile), fmt.Appendf(nil, "libtls %d\n", call.Iteration), 0o600)
	return scriptedReply(`{"done": true}`), err
}

// scriptedJudge looks at the files, as a real judge may.
func scriptedJudge(_ context.Context, call worker.Call) (worker.Reply, error) {
	versions, err := os.ReadFile(filepath.Join(call.Dir, versionsFile))
	if string(versions) == "libtls 2\n" {
		return scriptedReply(`{"done": true, "reason": "GOAL_MET", "score": 0.95}`), err
	}
	return scriptedReply(`{"done": false, "reason": "TESTS_FAIL", "score": 0.3, "next_action_hint": "Read what the check says."}`), err
}

func scriptedReply(data string) worker.Reply {
	return worker.Reply{Data: json.RawMessage(data), Usage: worker.Usage{Cost: &money.USD{}}}
}
