package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"
)

//go:embed drivers
var drivers embed.FS

// The peers.
const (
	souffle        = "souffle"
	souffleGeneric = "souffle-generic"
	clingo         = "clingo"
	oxigraph       = "oxigraph"
	serd           = "serd"
)

// findPeers looks for the wanted peers, and describes those that are missing.
func (h *harness) findPeers(wanted []string) (missing []string) {
	h.peers = map[string]string{}
	for _, peer := range wanted {
		var program, needs string
		switch peer {
		case souffle, souffleGeneric:
			program, _ = exec.LookPath("souffle")
			needs = "souffle"
		case clingo:
			program, needs = h.pythonWith("clingo"), "a python3 with clingo"
		case oxigraph:
			program, needs = h.pythonWith("pyoxigraph"), "a python3 with pyoxigraph"
		case serd:
			if _, err := exec.LookPath("serdi"); err == nil {
				program = h.pythonWith("ctypes")
			}
			needs = "serdi and python3"
		}
		if program == "" {
			missing = append(missing, peer+" (needs "+needs+")")
		} else {
			h.peers[peer] = program
		}
	}
	return missing
}

// pythonWith returns the first python3 on PATH that has a module, or "".
func (h *harness) pythonWith(module string) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		python := filepath.Join(dir, "python3")
		if _, err := h.output(python, "-c", "import "+module); err == nil {
			return python
		}
	}
	return ""
}

// driver returns the command that runs a peer's Python driver.
func (h *harness) driver(peer string, args ...string) []string {
	script, _ := drivers.ReadFile("drivers/" + peer + ".py")
	return append([]string{h.peers[peer], "-c", string(script)}, args...)
}

func (h *harness) output(command ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(h.ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", command[0], err, stderr.Bytes())
	}
	return out, nil
}

// figures is what a driver prints: on each line a name, a tab and a number.
type figures map[string]float64

func (h *harness) figures(command ...string) (figures, error) {
	out, err := h.output(command...)
	found := figures{}
	for line := range strings.Lines(string(out)) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			found[name] = value
		}
	}
	return found, err
}

// best repeats a measurement and returns the run with the fewest "seconds".
func (h *harness) best(measure func() (figures, error)) (figures, error) {
	debug.FreeOSMemory() // so that our own collector is idle meanwhile
	fastest := figures{"seconds": math.Inf(1)}
	for run, start := 0, time.Now(); run == 0 || run < h.runs && time.Since(start) < 5*time.Second; run++ {
		found, err := measure()
		if err != nil {
			return nil, err
		}
		if found["seconds"] < fastest["seconds"] {
			fastest = found
		}
	}
	return fastest, nil
}

func (h *harness) bestOf(command ...string) (figures, error) {
	return h.best(func() (figures, error) { return h.figures(command...) })
}

// launchArgument makes this program run the command that follows, and add its
// "wall" seconds and "peak" bytes to its figures. A child's peak starts at its
// parent's, so the harness, which has held whole data sets, cannot be the parent.
const launchArgument = "-launch"

func launch(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, os.Args[2], os.Args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	fmt.Printf("\nwall\t%g\npeak\t%d\n", time.Since(start).Seconds(), peak)
	return nil
}

// launched returns a command's figures. Unless it times itself, its "seconds" are those of the whole process.
func (h *harness) launched(command ...string) (figures, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	found, err := h.figures(append([]string{self, launchArgument}, command...)...)
	if found["seconds"] == 0 {
		found["seconds"] = found["wall"]
	}
	return found, err
}
