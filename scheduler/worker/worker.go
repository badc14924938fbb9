// Package worker defines what a loop calls to do, plan or judge work: the
// Worker interface, a worker's configuration, and what a call costs.
//
// The implementations are in the packages below this one. A Go program can add its own.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/money"
)

// Role is what a call is for. A command worker sees it as GYRE_ROLE.
type Role string

// The roles. Only a maker may change the working tree.
const (
	Maker   Role = "maker"
	Judge   Role = "judge"
	Planner Role = "planner"
)

// Worker answers calls. It must be safe for concurrent use.
type Worker interface {
	// Work does one call and returns soon after ctx ends. The reply's Usage
	// counts even when there is an error. Return an *Error to say what kind of failure it was.
	Work(ctx context.Context, call Call) (Reply, error)
}

// Func makes a Worker of a function.
type Func func(ctx context.Context, call Call) (Reply, error)

// Work calls f.
func (f Func) Work(ctx context.Context, call Call) (Reply, error) { return f(ctx, call) }

// Call is one request to a worker, with a fresh context.
type Call struct {
	LoopID    string
	Iteration int    // from 1
	Key       string // the same when an interrupted call is retried
	Role      Role
	Prompt    string
	Dir       string     // the working tree; an empty temporary directory for a loop that has none
	ReadOnly  bool       // changes to Dir are discarded and recorded as a refusal
	MaxCost   *money.USD // what is left of the budget for this call; nil is no cap

	// Env is the whole environment for a child process: no secret that the worker was not given.
	Env []string
	// Transcript receives the worker's output. It is redacted, bounded, safe for concurrent use and never nil.
	Transcript io.Writer
}

// Reply is what a worker answered.
type Reply struct {
	Text    string   `json:"text,omitempty"` // the final answer
	Usage   Usage    `json:"usage"`
	Denials []string `json:"denials,omitempty"` // tools that the agent was refused

	// Data is a structured answer, if there is one: a JSON object with, by role,
	// done, reason, score, next_action_hint, steps or records. Without it they are looked for in Text.
	Data json.RawMessage `json:"data,omitempty"`
}

// ErrorClass says how a loop reacts to a failed call.
type ErrorClass string

// The classes of failed call.
const (
	RateLimited ErrorClass = "rate_limit" // park the loop until ResetAt
	Auth        ErrorClass = "auth"       // stop at once
	Timeout     ErrorClass = "timeout"    // the work done so far is still checked
	Other       ErrorClass = "other"
)

// Error is a failed call.
type Error struct {
	Class   ErrorClass `json:"class"`
	Message string     `json:"message"`
	ResetAt time.Time  `json:"reset_at,omitzero"` // for RateLimited; zero if the provider did not say
}

func (e *Error) Error() string { return e.Message }

// Factory makes the worker that a configuration describes. It does no I/O.
type Factory func(config Config) Worker

// Program is a Worker that runs a program.
type Program interface {
	Worker
	// Args returns the command line of a call, for a dry run.
	Args(call Call) []string
	// Credentials names the secret variables that the program signs in with. A final * stands for any ending.
	Credentials() []string
}

// Errorf formats an *Error.
func Errorf(class ErrorClass, format string, args ...any) error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// ClassOfStatus returns the class of a provider's HTTP error status.
func ClassOfStatus(status int) ErrorClass {
	switch status {
	case 401, 402, 403:
		return Auth
	case 429, 529: // 529 is an overloaded provider
		return RateLimited
	}
	return Other
}
