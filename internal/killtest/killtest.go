// Package killtest runs part of a test in a process of its own, and kills that at work.
package killtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const dirVariable = "GYRE_TEST_WORK_UNTIL_KILLED"

// Run has a process repeat the step that open returns for a directory, sends it SIGKILL, and calls check with what
// every finished step so far has returned. It does so several times over on one directory, each a little later into a step.
// It must be the first thing that a top-level test does.
func Run(t *testing.T, open func(dir string) (step func() string), check func(t *testing.T, dir string, acknowledged []string)) {
	if dir := os.Getenv(dirVariable); dir != "" {
		for step := open(dir); ; {
			if _, err := fmt.Println(step()); err != nil {
				t.Fatal(err) // the parent is gone
			}
		}
	}
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var acknowledged []string
	for round := range 8 {
		acknowledged = append(acknowledged, kill(t, dir, time.Duration(round*round)*500*time.Microsecond)...)
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) { check(t, dir, acknowledged) })
	}
}

// kill returns the lines of a process that is killed some time after its second.
func kill(t *testing.T, dir string, delay time.Duration) (lines []string) {
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env, victim.Stderr = append(os.Environ(), dirVariable+"="+dir, "TMPDIR="+t.TempDir()), os.Stderr
	output, err := victim.StdoutPipe()
	if err == nil {
		err = victim.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for progress := bufio.NewScanner(output); progress.Scan(); {
		if lines = append(lines, progress.Text()); len(lines) == 2 {
			time.Sleep(delay)
			_ = victim.Process.Kill() // how it ended is checked below
		}
	}
	if _ = victim.Wait(); victim.ProcessState.Exited() {
		t.Fatalf("the process ended by itself, with %q", lines)
	}
	return lines
}
