package reality

import "github.com/gyre-rdf/gyre/scheduler/loop"

// State is where a loop stands.
type State struct {
	LoopID    loop.ID     `json:"loop_id"`
	Intent    string      `json:"intent"`
	SessionID string      `json:"session_id,omitempty"`
	Stage     loop.Stage  `json:"stage"`
	Status    loop.Status `json:"status"`
	// Reason is set from the moment that the loop is bound for its seal.
	Reason loop.Reason `json:"reason,omitempty"`
	Iters  int         `json:"iters"`

	EvidenceCount       int `json:"evidence_count"`
	HypothesisCount     int `json:"hypothesis_count"`
	ConfirmedHypotheses int `json:"confirmed_hypotheses"`
	// ZenMargin is that of the last VERIFY; nil before the first.
	ZenMargin *float64 `json:"zen_margin"`

	OpenHypotheses []Hypothesis `json:"open_hypotheses"`
	// Next says what the stage wants of the caller.
	Next string `json:"next"`
}

// Result is a loop's state after a request.
type Result struct {
	State
	// Notes tell what the caller might not expect, such as evidence that was known already.
	Notes []string `json:"notes,omitempty"`
	// Lessons are the scars and lessons of earlier loops, given at the start.
	Lessons []string `json:"lessons,omitempty"`
	// Seal and CarryForward are set once the loop is sealed.
	Seal         *Seal         `json:"seal,omitempty"`
	CarryForward *CarryForward `json:"carry_forward,omitempty"`
}

// Report is all that a loop has found.
type Report struct {
	Result
	Config Config `json:"config"`
	Records
	// Tainted holds the ids of the hypotheses that rest on a source since found invalid.
	Tainted  []string       `json:"tainted,omitempty"`
	Decision *loop.Decision `json:"decision,omitempty"`
}

// List is the answer of Engine.List, newest first.
type List struct {
	Loops []State `json:"loops"`
}

// CarryForward is what a sealed loop hands to the next.
type CarryForward struct {
	LoopID     loop.ID  `json:"loop_id"`
	Completed  []string `json:"completed_this_session"` // its actions and mods
	GapsClosed []string `json:"gaps_closed"`            // the hypotheses that it confirmed or refuted
	OpenLoops  []string `json:"open_loops"`             // those that it left open
	// EntropyDelta is the first entropy less the last, so a fall is positive. It is nil if none was measured.
	EntropyDelta *float64 `json:"entropy_delta"`
}

// Verification is the state of the vault.
type Verification struct {
	Intact bool `json:"intact"`
	Seals  int  `json:"seals"`
	// Head is the hash of the last seal. Kept elsewhere, it shows later that none was cut off the end.
	Head     string    `json:"head"`
	Problems []Problem `json:"problems,omitempty"`
}

// Damage is a way in which the vault can be broken.
type Damage string

// The kinds of damage.
const (
	Changed   Damage = "changed"
	Removed   Damage = "removed"
	Reordered Damage = "reordered"
)

// Problem is one break in the vault.
type Problem struct {
	Damage  Damage  `json:"damage"`
	Seal    int     `json:"seal,omitempty"` // its number, where that is known
	LoopID  loop.ID `json:"loop_id,omitempty"`
	Message string  `json:"message"`
}
