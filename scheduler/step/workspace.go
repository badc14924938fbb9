package step

import (
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Autonomy is how much a loop may touch.
type Autonomy string

// The levels, from least to most.
const (
	ReadOnly Autonomy = "read_only" // a scratch copy; every change is discarded and reported as refused
	Propose  Autonomy = "propose"   // a scratch copy; the result is a patch
	Branch   Autonomy = "branch"    // a git worktree on gyre/<name>
	Execute  Autonomy = "execute"   // the user's own working tree
)

var levels = []Autonomy{ReadOnly, Propose, Branch, Execute}

// Valid reports whether a is one of the four levels.
func (a Autonomy) Valid() bool { return slices.Contains(levels, a) }

// Exceeds reports whether a allows more than ceiling.
func (a Autonomy) Exceeds(ceiling Autonomy) bool {
	return slices.Index(levels, a) > slices.Index(levels, ceiling)
}

// Errors to match with errors.Is.
var (
	ErrUnknownWorker = fault.New(fault.NotFound, "unknown_worker", "no such worker is configured")
	ErrConflict      = fault.New(fault.Conflict, "accept_conflict", "the loop's changes conflict with the working tree")
	ErrCeiling       = fault.New(fault.Refused, "autonomy_ceiling", "the autonomy level does not allow this")
	ErrSetup         = fault.New(fault.Failure, "setup_failed", "setup_cmd failed")
)

// Tree is the git tree id of a working tree's content, ignored files apart. Equal content has equal ids.
type Tree string

// PrepareRequest asks for a loop's workspace.
type PrepareRequest struct {
	ID
	Source    string        `json:"source"` // the user's directory, absolute; it need not be a git repository or its root
	Slug      string        `json:"slug"`   // the branch is gyre/<slug>, with a suffix if that is taken
	Autonomy  Autonomy      `json:"autonomy"`
	SetupCmd  string        `json:"setup_cmd,omitempty"`
	Timeout   time.Duration `json:"timeout,omitempty"`    // of SetupCmd
	GitRemote string        `json:"git_remote,omitempty"` // if set, steps run on other machines, and code travels through it
}

// Workspace is where a loop works. Record every field, and pass it back unchanged.
type Workspace struct {
	Name      string   `json:"name"`             // unique to the loop; names its refs and directories
	Source    string   `json:"source"`           // the user's directory
	Dir       string   `json:"dir"`              // where steps run on this machine; Source at the Execute level
	Subdir    string   `json:"subdir,omitempty"` // Source, relative to the root of its repository
	Autonomy  Autonomy `json:"autonomy"`
	Branch    string   `json:"branch,omitempty"` // empty unless the level is Branch and Source is in a git repository
	Base      Tree     `json:"base"`             // the starting snapshot
	SetupCmd  string   `json:"setup_cmd,omitempty"`
	GitRemote string   `json:"git_remote,omitempty"` // as a URL
}

// CheckpointRequest asks for a tree to be kept.
type CheckpointRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	Tree      Tree      `json:"tree"`
	Message   string    `json:"message"`
}

// CheckpointResult names the commit that keeps the tree: the branch's tip, where there is a branch.
type CheckpointResult struct {
	Commit string `json:"commit"`
}

// RevertRequest asks for the change that led from To to From to be undone.
type RevertRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	From      Tree      `json:"from"` // the unwanted tree
	To        Tree      `json:"to"`
	// Interrupted asks instead for what a call under this key did to the user's own tree to be undone,
	// since its result was never recorded. From and To are unused. If there was no such call, the result is empty.
	Interrupted bool `json:"interrupted,omitempty"`
}

// RevertResult is the working tree after a revert.
type RevertResult struct {
	Tree Tree `json:"tree"` // To, plus at the Execute level whatever the user changed meanwhile
	// Saved is, at the Execute level, a git ref that holds the working tree as it was before the revert.
	Saved string `json:"saved,omitempty"`
}

// DiffRequest asks for the difference between two trees.
type DiffRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	From      Tree      `json:"from"`
	To        Tree      `json:"to"`
}

// Diff is a patch that git apply takes, and the files in it.
type Diff struct {
	Files []FileChange `json:"files,omitempty"`
	Patch Output       `json:"patch"` // Text is its beginning; both it and the blob are exact but for redacted secrets
}

// FileChange is what happened to one file.
type FileChange struct {
	Path   string `json:"path"` // from the root of the repository, with forward slashes
	Status Status `json:"status"`
}

// Status is the kind of a FileChange. A rename is a deletion and an addition.
type Status string

// The kinds of change.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// AcceptRequest asks for the difference from Workspace.Base to Tree to be applied
// to the user's files. Their index and branch stay as they are.
type AcceptRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	Tree      Tree      `json:"tree"`
}

// AcceptResult lists the files that were written. It is empty if the user had the changes already.
type AcceptResult struct {
	Files []FileChange `json:"files,omitempty"`
}

// ReleaseRequest asks for a loop's private working tree to be removed.
type ReleaseRequest struct {
	ID
	Workspace Workspace `json:"workspace"`
	// Discard also deletes the loop's branch and checkpoints. It never changes the user's files.
	Discard bool `json:"discard,omitempty"`
}
