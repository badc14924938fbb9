package reality

import "encoding/json"

// Ref names a loop.
type Ref struct {
	LoopID    string `json:"loop_id,omitempty" help:"The id of the loop, or its slug."`
	SessionID string `json:"session_id,omitempty" help:"A name of the caller's own, which stands for its one active loop."`
}

// StartRequest asks Engine.Start for a new loop.
type StartRequest struct {
	Intent    string          `json:"intent" help:"What the inquiry is to find out or bring about."`
	Config    json.RawMessage `json:"config,omitempty" help:"An object, or a JSON string of one: min_g_score (0.7), min_witness (0.7), max_hypotheses (5), action_budget (10), carry_forward (true), max_iters."`
	SessionID string          `json:"session_id,omitempty" help:"A name of the caller's own, which stands for its one active loop."`
	ActorID   string          `json:"actor_id,omitempty" help:"Who is asking. Starting the same loop as someone else is an error."`
	LeaseID   string          `json:"lease_id,omitempty" help:"The caller's own reference to the lease that it works under. Starting the same loop under another is an error."`
	Act       json.RawMessage `json:"act,omitempty" help:"The caller's own token of authority; only a hash of it is recorded."`
	Workspace string          `json:"workspace,omitempty" help:"The directory that the inquiry is about. Scars and open hypotheses stay with it."`
	Worker    string          `json:"worker,omitempty" help:"The configured worker that steps the loop when it is driven."`
	// Capped marks a request that came over MCP or REST: it gets no more than the configured limits.
	Capped bool `json:"-"`
}

// RecordRequest gives Engine.Record one record.
type RecordRequest struct {
	Ref
	Stage string          `json:"record_stage,omitempty" help:"The stage that the record belongs to; the current one by default."`
	Type  string          `json:"record_type" help:"evidence, hypothesis, action, entropy, mod, scar, violation or score."`
	Value json.RawMessage `json:"record_value" help:"An object, or a JSON string of one. evidence: {label: OBS|DER|INT|SPEC, source, content, confidence?, supports?, contradicts?}; hypothesis: {id, statement, status: open|confirmed|refuted}; entropy: {before, after}; action or mod: {target, description, reversible?}, and a mod may add bottleneck; score: {g} or {human, ai, external}; scar: {description}; violation: {description, floor?}."`
}

// ListRequest asks Engine.List for loops.
type ListRequest struct {
	All       bool   `json:"all,omitempty" help:"List the loops that are over and carry nothing forward too."`
	SessionID string `json:"session_id,omitempty" help:"List only the loops started under this name."`
}

// ExportRequest asks Engine.Export for a loop's carry-forward.
type ExportRequest struct {
	LoopID string `json:"loop_id,omitempty" help:"The id of a sealed loop, or its slug; the last one sealed by default."`
}

// VerifyRequest asks Engine.Verify to check the vault.
type VerifyRequest struct {
	Head string `json:"head,omitempty" help:"A head hash printed earlier, which the chain must still hold."`
}
