package step

import (
	"fmt"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// GateRequest asks whether the change from one tree to another may stay.
type GateRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	From      Tree      `json:"from"`
	To        Tree      `json:"to"`
	// Protect holds globs, as in .gitignore, relative to the workspace: the loop's and its skill's.
	Protect          []string      `json:"protect,omitempty"`
	AllowTestRemoval bool          `json:"allow_test_removal,omitempty"` // deleted and skipped tests only warn
	Timeout          time.Duration `json:"timeout,omitempty"`
}

// GateVerdict sums a gate's findings up.
type GateVerdict string

// The verdicts. All but Blocked let the change through.
const (
	Clean      GateVerdict = "clean"
	Warned     GateVerdict = "warned"
	Ungrounded GateVerdict = "ungrounded" // nothing blocks, but no type checker covers some changed code
	Blocked    GateVerdict = "blocked"
)

// GateResult holds only the findings that the change introduced.
type GateResult struct {
	Merge    bool          `json:"merge"`
	Verdict  GateVerdict   `json:"verdict"`
	Blockers []Finding     `json:"blockers,omitempty"`
	Warnings []Finding     `json:"warnings,omitempty"`
	Duration time.Duration `json:"duration"`
	Host     string        `json:"host,omitempty"`
}

// Rule is a kind of finding.
type Rule string

// The rules.
const (
	InventedSymbol Rule = "invented_symbol"
	WrongArity     Rule = "wrong_arity"
	TypeError      Rule = "type_error" // any other error from the Go parser or type checker
	CheckerError   Rule = "checker"    // from a configured checker command
	Secret         Rule = "secret"
	DangerousCall  Rule = "dangerous_call"
	ProtectedPath  Rule = "protected_path"
	LockedPath     Rule = "locked_path" // the Gödel lock: record it as a violation
	TestDeleted    Rule = "test_deleted"
	TestSkipped    Rule = "test_skipped"
	NotGrounded    Rule = "ungrounded"
)

// Finding is one thing that the gate saw.
type Finding struct {
	Rule    Rule   `json:"rule"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"` // never holds a secret
	// Symbol is, for InventedSymbol and WrongArity, "import/path.Name", "import/path.Type.Member" or
	// a package's "import/path"; from a checker, a file type and a name, as in "py:name".
	// For TestDeleted and TestSkipped it is the test's name.
	Symbol string `json:"symbol,omitempty"`
}

// String is the finding as it goes back to the maker.
func (f Finding) String() string {
	switch {
	case f.Path == "":
		return fmt.Sprintf("%s: %s", f.Rule, f.Message)
	case f.Line == 0:
		return fmt.Sprintf("%s: %s: %s", f.Path, f.Rule, f.Message)
	}
	return fmt.Sprintf("%s:%d: %s: %s", f.Path, f.Line, f.Rule, f.Message)
}

// GateConfig is the [gate] section of config.toml.
type GateConfig struct {
	Checkers []Checker `toml:"checkers"`
	Unlock   []string  `toml:"unlock"`    // globs of paths that the Gödel lock leaves alone
	PassEnv  []string  `toml:"pass_env"`  // secret variables that checks, checkers and setup_cmd may see
	WarnOnly []Rule    `toml:"warn_only"` // rules that warn and do not block
}

// Checker is a [[gate.checkers]] section: a command that grounds a language other than Go.
// It prints a finding per line as path:line: message, or as tsc does.
type Checker struct {
	Name    string   `toml:"name"`
	Files   []string `toml:"files"`   // globs of the files that it covers
	Command []string `toml:"command"` // run in the workspace
}

// Validate checks the section as read from a file.
func (c GateConfig) Validate() error {
	for _, rule := range c.WarnOnly {
		if !slices.Contains([]Rule{InventedSymbol, WrongArity, TypeError, CheckerError, Secret, DangerousCall, TestDeleted, TestSkipped}, rule) {
			return fault.New(fault.Input, "bad_gate_rule", "[gate] warn_only cannot hold %q", rule).
				WithFix("name invented_symbol, wrong_arity, type_error, checker, secret, dangerous_call, test_deleted or test_skipped")
		}
	}
	globs := slices.Clone(c.Unlock)
	for i, checker := range c.Checkers {
		if len(checker.Files) == 0 || len(checker.Command) == 0 || checker.Command[0] == "" {
			return fault.New(fault.Input, "bad_checker", "[[gate.checkers]] number %d lacks files or command", i+1).
				WithFix(`set both, such as files = ["*.ts"] and command = ["npx", "tsc", "--noEmit"]`)
		}
		globs = append(globs, checker.Files...)
	}
	return ValidateGlobs(globs)
}

// ValidateGlobs checks patterns such as those of GateRequest.Protect.
func ValidateGlobs(globs []string) error {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return fault.New(fault.Input, "bad_glob", "%q is not a glob", glob).WithFix("write it as in .gitignore, such as tests/** or *.lock")
		}
	}
	return nil
}
