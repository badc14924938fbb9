// Package command is the worker that runs any program: the prompt goes to its standard
// input, and it may write its cost and its answer as JSON to the file named by GYRE_RESULT.
package command

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// maxResult bounds the result file, and the standard output that is kept as the answer.
const maxResult = 256 << 10

const maxTokens = 1e12

type program struct{ args []string }

// New is the worker.Factory of the type "command".
func New(config worker.Config) worker.Worker { return program{config.Command} }

func (p program) Args(worker.Call) []string { return p.args }

func (program) Credentials() []string { return nil }

func (p program) Work(ctx context.Context, call worker.Call) (worker.Reply, error) {
	dir, err := os.MkdirTemp("", "gyre-result-")
	if err != nil {
		return worker.Reply{}, err
	}
	defer os.RemoveAll(dir)
	resultPath := filepath.Join(dir, "result.json")
	env := append(call.Env[:len(call.Env):len(call.Env)], "GYRE_RESULT="+resultPath)
	if call.MaxCost != nil {
		env = append(env, "GYRE_MAX_COST_USD="+call.MaxCost.String())
	}

	stdout, stderr := &lines.Tail{Size: maxResult}, &lines.Tail{Size: 1000}
	exitCode, runErr := process.Run(ctx, process.Command{
		Args: p.args, Dir: call.Dir, Env: env, Stdin: strings.NewReader(call.Prompt),
		Stdout: io.MultiWriter(stdout, call.Transcript), Stderr: io.MultiWriter(stderr, call.Transcript),
	})
	reply, err := readResult(resultPath)
	reply.Text = stdout.String()
	switch {
	case runErr != nil:
		return reply, runErr
	case err == nil && exitCode != 0:
		message := strings.TrimSuffix(": "+strings.TrimSpace(stderr.String()), ": ")
		return reply, worker.Errorf(worker.Other, "%s exited with code %d%s", p.args[0], exitCode, message)
	}
	return reply, err
}

// readResult reads the result file, if there is one. Its error is the one that the file reports, or the file's own fault.
func readResult(path string) (worker.Reply, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return worker.Reply{}, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxResult) {
		return worker.Reply{}, worker.Errorf(worker.Other, "GYRE_RESULT is not a file of at most %d KiB", maxResult>>10)
	}
	data, err := os.ReadFile(path)
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) == 0 {
		return worker.Reply{}, err
	}
	// Some languages write every number as a float.
	var result struct {
		Cost       *money.USD    `json:"cost_usd"`
		Model      string        `json:"model"`
		Input      float64       `json:"input_tokens"`
		Output     float64       `json:"output_tokens"`
		CacheRead  float64       `json:"cache_read_tokens"`
		CacheWrite float64       `json:"cache_write_tokens"`
		Error      *worker.Error `json:"error"`
	}
	err = json.Unmarshal(data, &result)
	counts := []float64{result.Input, result.Output, result.CacheRead, result.CacheWrite}
	if slices.Min(counts) < 0 || slices.Max(counts) > maxTokens || result.Cost != nil && result.Cost.Sign() < 0 {
		return worker.Reply{}, worker.Errorf(worker.Other, "GYRE_RESULT reports a negative or impossible cost or number of tokens")
	}
	reply := worker.Reply{Data: data, Usage: worker.Usage{Model: result.Model, Cost: result.Cost, Tokens: worker.Tokens{
		Input: int64(result.Input), Output: int64(result.Output), CacheRead: int64(result.CacheRead), CacheWrite: int64(result.CacheWrite),
	}}}
	if err != nil {
		if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); !mistyped {
			reply = worker.Reply{} // but one mistyped field does not hide what was spent
		}
		return reply, worker.Errorf(worker.Other, "GYRE_RESULT is not the JSON object expected: %v", err)
	}
	if result.Error != nil {
		return reply, result.Error
	}
	return reply, nil
}
