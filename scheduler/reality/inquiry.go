package reality

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// The stages, in their order. After Verify comes Observe again, or Sealing.
const (
	Meaning loop.Stage = "MEANING"
	Observe loop.Stage = "OBSERVE"
	Encode  loop.Stage = "ENCODE"
	Improve loop.Stage = "IMPROVE"
	Verify  loop.Stage = "VERIFY"
	Sealing loop.Stage = "SEAL"
	Return  loop.Stage = "RETURN"
)

var stages = []loop.Stage{Meaning, Observe, Encode, Improve, Verify, Sealing, Return}

// Inquiry is the part of a reality loop that other kinds do not have. It is a
// second record of the loop's own node, so ?loop gyre:hasEvidence ?e holds.
type Inquiry struct {
	ID     loop.ID `rdf:"@id,RealityLoop"`
	Config *Config `rdf:"hasConfig"` // nil until the loop is opened
	Caller
	Records
	ZenMargin *float64 `rdf:"zenMargin"` // of the last VERIFY
	// Ending says why the loop is bound for its seal.
	Ending string        `rdf:"sealedBecause"`
	Seal   ontology.Term `rdf:"hasSeal"`
}

// Config holds a loop's thresholds.
type Config struct {
	MinGScore     float64 `json:"min_g_score" rdf:"minGScore,keep"`
	MinWitness    float64 `json:"min_witness" rdf:"minWitness,keep"`
	MaxHypotheses int     `json:"max_hypotheses" rdf:"maxHypotheses"` // open at once
	ActionBudget  int     `json:"action_budget" rdf:"actionBudget"`   // per iteration
	CarryForward  bool    `json:"carry_forward" rdf:"takesCarryForward,keep"`
}

func defaultConfig() Config {
	return Config{MinGScore: 0.7, MinWitness: 0.7, MaxHypotheses: 5, ActionBudget: 10, CarryForward: true}
}

// Caller is who started a loop, in their own words.
type Caller struct {
	Session string `rdf:"callerSession"`
	Actor   string `rdf:"callerActor"`
	Lease   string `rdf:"callerLease"`
	ActHash string `rdf:"callerActHash"`
}

// admittedBy reports whether c gives no actor or lease that differs from the one on record.
func (c Caller) admittedBy(recorded Caller) bool {
	return (c.Actor == "" || c.Actor == recorded.Actor) && (c.Lease == "" || c.Lease == recorded.Lease)
}

// Records are what a loop has recorded, each list in its order.
type Records struct {
	Evidence   []Evidence   `json:"evidence" rdf:"hasEvidence"`
	Hypotheses []Hypothesis `json:"hypotheses" rdf:"hasHypothesis"`
	Actions    []Action     `json:"actions" rdf:"hasAction"`
	Mods       []Action     `json:"mods" rdf:"hasMod"`
	Entropy    []Entropy    `json:"entropy" rdf:"hasEntropy"`
	Scores     []Score      `json:"scores" rdf:"hasScore"`
	Scars      []Scar       `json:"scars" rdf:"hasScar"`
	Violations []Violation  `json:"violations" rdf:"hasViolation"`
	Refusals   []Refusal    `json:"refusals,omitempty" rdf:"hasRefusal"`
	Margins    []Margin     `json:"margins" rdf:"hasMargin"`
}

func (r Records) count() int {
	return len(r.Evidence) + len(r.Hypotheses) + len(r.Actions) + len(r.Mods) + len(r.Entropy) +
		len(r.Scores) + len(r.Scars) + len(r.Violations) + len(r.Refusals)
}

// Stamp says when something was recorded.
type Stamp struct {
	Iteration int        `json:"iteration" rdf:"recordedInIteration"`
	Stage     loop.Stage `json:"stage" rdf:"recordedAtStage"`
}

func (s Stamp) stamp() Stamp { return s }

// during returns the records of one iteration.
func during[T interface{ stamp() Stamp }](iteration int, records []T) []T {
	return slices.DeleteFunc(slices.Clone(records), func(r T) bool { return r.stamp().Iteration != iteration })
}

// Label says how a piece of evidence is known.
type Label string

// The labels. The first two are grounded.
const (
	Observed    Label = "OBS"
	Derived     Label = "DER"
	Interpreted Label = "INT"
	Speculated  Label = "SPEC"
)

func (l Label) grounded() bool { return l == Observed || l == Derived }
func (l Label) valid() bool    { return l.grounded() || l == Interpreted || l == Speculated }

// Evidence is something learned from a source.
type Evidence struct {
	Node ontology.Term `json:"-" rdf:"@id,Evidence"`
	Stamp
	Label      Label    `json:"label" rdf:"evidenceLabel"`
	Source     string   `json:"source" rdf:"sourceName"`
	Content    string   `json:"content" rdf:"evidenceText"`
	Confidence *float64 `json:"confidence,omitempty" rdf:"statedConfidence"`
	// SourceNode is what to call invalid, to taint all that rests on this.
	SourceNode  ontology.Term   `json:"source_node,omitempty" rdf:"drawnFrom"`
	Supports    []ontology.Term `json:"supports,omitempty" rdf:"supportsHypothesis"`
	Contradicts []ontology.Term `json:"contradicts,omitempty" rdf:"contradictsHypothesis"`
}

// Finding is what has become of a hypothesis.
type Finding string

// The findings.
const (
	Open      Finding = "open"
	Confirmed Finding = "confirmed"
	Refuted   Finding = "refuted"
)

// Hypothesis is a statement to be confirmed or refuted.
type Hypothesis struct {
	Node ontology.Term `json:"node" rdf:"@id,Hypothesis"`
	Stamp
	ID         string   `json:"id" rdf:"hypothesisId"`
	Statement  string   `json:"statement" rdf:"statement"`
	Status     Finding  `json:"status" rdf:"hypothesisStatus"`
	Confidence *float64 `json:"confidence,omitempty" rdf:"statedConfidence"`
	// Settled is the last iteration in which it stopped being open, and Credited
	// the one whose margin its confirmation counts in: no other ever does.
	Settled     int           `json:"-" rdf:"settledInIteration"`
	Credited    int           `json:"-" rdf:"creditedToIteration"`
	CarriedFrom ontology.Term `json:"carried_from,omitempty" rdf:"carriedFrom"`
}

// Action is something that was done: to the world, or as a mod, to the way of working.
type Action struct {
	_ struct{} `rdf:"@type,Action"`
	Stamp
	Target       string        `json:"target" rdf:"actsOn"`
	Description  string        `json:"description" rdf:"summary"`
	Irreversible bool          `json:"irreversible,omitempty" rdf:"irreversible"`
	Fixes        ontology.Term `json:"fixes,omitempty" rdf:"fixesBottleneck"`
}

// Entropy is a measure of disorder or doubt, before some work and after it.
type Entropy struct {
	_ struct{} `rdf:"@type,Entropy"`
	Stamp
	Before float64 `json:"before" rdf:"entropyBefore,keep"`
	After  float64 `json:"after" rdf:"entropyAfter,keep"`
}

// The kinds of score.
const (
	gScore       = "g"
	witnessScore = "witness"
)

// Score is a G score, or the witness score of three confidences.
type Score struct {
	_ struct{} `rdf:"@type,RealityScore"`
	Stamp
	Kind     string   `json:"kind" rdf:"scoreKind"`
	Value    float64  `json:"value" rdf:"scoreValue,keep"`
	Low      bool     `json:"below_minimum,omitempty" rdf:"belowMinimum"`
	Human    *float64 `json:"human,omitempty" rdf:"humanConfidence"`
	AI       *float64 `json:"ai,omitempty" rdf:"aiConfidence"`
	External *float64 `json:"external,omitempty" rdf:"externalConfidence"`
}

// Scar is harm that is not to be repeated. It reaches later prompts as a lesson.
type Scar struct {
	_ struct{} `rdf:"@type,Scar"`
	Stamp
	Description string        `json:"description" rdf:"summary"`
	Lesson      ontology.Term `json:"-" rdf:"becameLesson"`
}

// Violation is a breach of a rule, seen by the engine or owned up to.
type Violation struct {
	_ struct{} `rdf:"@type,Violation"`
	Stamp
	Description string `json:"description" rdf:"summary"`
	Floor       string `json:"floor,omitempty" rdf:"breachesFloor"`
}

// Refusal is a worker's record that could not be taken. Its next prompt says why.
type Refusal struct {
	_ struct{} `rdf:"@type,RefusedRecord"`
	Stamp
	Reason string `json:"reason" rdf:"summary"`
}

func (q *Inquiry) child(name string, n int) ontology.Term { return record.Child(q.ID.Term(), name, n) }

// withStatus returns the hypotheses of a status, in a slice that is never nil.
func (q *Inquiry) withStatus(status Finding) []Hypothesis {
	return slices.DeleteFunc(append([]Hypothesis{}, q.Hypotheses...), func(h Hypothesis) bool { return h.Status != status })
}
