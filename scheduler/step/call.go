package step

import (
	"time"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// DescribeRequest names a worker.
type DescribeRequest struct {
	Worker string `json:"worker"`
	Remote bool   `json:"remote,omitempty"` // ask the machines that run remote loops
}

// CallRequest asks for one call to a worker.
type CallRequest struct {
	ID
	// Workspace is the zero value for a plain call, which runs read-only in an empty directory.
	Workspace Workspace `json:"workspace,omitzero"`
	// Tree is where the call starts: a private working tree is first made equal to it. The user's
	// own is taken as it stands, once what an interrupted attempt under the same key did is undone.
	Tree    Tree          `json:"tree,omitempty"`
	Worker  string        `json:"worker"`
	Role    worker.Role   `json:"role"` // every role but Maker is read-only
	Prompt  string        `json:"prompt"`
	Timeout time.Duration `json:"timeout,omitempty"` // 0 is none
	MaxCost *money.USD    `json:"max_cost_usd,omitempty"`
}

// CallResult is what a call did. Read a judge's or planner's answer with Reply.Verdict or Reply.Plan.
type CallResult struct {
	Reply    worker.Reply    `json:"reply"` // its usage is priced
	Error    *worker.Error   `json:"error,omitempty"`
	Family   string          `json:"family"`
	Metering worker.Metering `json:"metering"`

	// Before is the tree that the call found: the request's, unless the user has edited their own working
	// tree since. Gate and revert an iteration against its first call's Before, so that their edits are left alone.
	Before  Tree         `json:"before,omitempty"`
	Tree    Tree         `json:"tree,omitempty"`    // the tree that it left, also after an error
	Changed []FileChange `json:"changed,omitempty"` // from Before to Tree
	Refused []FileChange `json:"refused,omitempty"` // changes by a read-only call, which were undone

	Transcript Output        `json:"transcript"`
	Duration   time.Duration `json:"duration"`
	Host       string        `json:"host,omitempty"` // the worker process that ran it; empty if local
	// LostAttempts counts earlier attempts on remote workers that died. What they spent is unknown.
	LostAttempts int `json:"lost_attempts,omitempty"`
}

// ValidateRequest asks for a shell command to be run on a tree. A holdout check
// is an ordinary request: no worker sees the command or its output.
type ValidateRequest struct {
	ID
	Workspace Workspace     `json:"workspace"`
	Tree      Tree          `json:"tree"`
	Command   string        `json:"command"`
	Metric    bool          `json:"metric,omitempty"` // read a number, not test outcomes
	Timeout   time.Duration `json:"timeout,omitempty"`
	// Expect names tests, as ValidateResult.Failing did, that should now be among those that pass.
	Expect []string `json:"expect,omitempty"`
}

// ValidateResult is how a check went.
type ValidateResult struct {
	// Green needs exit code 0 and, from a known runner, a test that passed and none that failed.
	// For a metric it needs exit code 0 and a number.
	Green    bool   `json:"green"`
	Summary  string `json:"summary"` // one line that says why
	ExitCode int    `json:"exit_code"`
	TimedOut bool   `json:"timed_out,omitempty"`

	Report   check.Report    `json:"report"`
	Failures []check.Failure `json:"failures,omitempty"` // at least one unless Green; the most widespread first
	Metric   *float64        `json:"metric,omitempty"`   // the last number on standard output
	// Failing names the tests that failed, and Missing those of the request's Expect that are shown not to have passed.
	Failing []string `json:"failing,omitempty"`
	Missing []string `json:"missing,omitempty"`

	Output   Output        `json:"output"`
	Duration time.Duration `json:"duration"`
	Host     string        `json:"host,omitempty"`
}
