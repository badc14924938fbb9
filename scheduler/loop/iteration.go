package loop

import (
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Iteration is one pass through a loop's stages. Research and reality loops use its first fields only.
type Iteration struct {
	ID      ontology.Term `json:"-" rdf:"@id,Iteration"`
	Loop    ID            `json:"-" rdf:"^hasIteration"`
	Number  int           `json:"number" rdf:"number"`
	Started time.Time     `json:"started" rdf:"started"`
	Ended   time.Time     `json:"ended,omitzero" rdf:"ended"` // zero while it is open
	// Cost is nil if some call's cost is unknown.
	Cost    *money.USD `json:"cost_usd" rdf:"iterationCostUsd"`
	Summary string     `json:"summary,omitempty" rdf:"summary"`

	Target   string          `json:"target,omitempty" rdf:"target"`
	Strategy Strategy        `json:"strategy,omitempty" rdf:"strategy"`
	Skills   []ontology.Term `json:"skills,omitempty" rdf:"usedSkill"`
	Makers   []Agent         `json:"makers,omitempty" rdf:"madeBy,shared"`
	// Calls counts the maker's calls: the first, then the repairs.
	Calls    int   `json:"worker_calls" rdf:"makerCalls"`
	MakerMS  int64 `json:"-" rdf:"makerMs"`
	TimedOut bool  `json:"timed_out,omitempty" rdf:"timedOut"`
	// Claim is the maker's own word on whether the goal is met. It decides nothing.
	Claim *bool `json:"maker_claim,omitempty" rdf:"makerClaim"`

	// From is the git tree that the iteration began with, and To the one that its maker left.
	From    string `json:"-" rdf:"fromTree"`
	To      string `json:"-" rdf:"toTree"`
	Changed []File `json:"changed,omitempty" rdf:"changed,shared"`
	Diff    string `json:"diff_blob,omitempty" rdf:"diffBlob"`
	Commit  string `json:"commit,omitempty" rdf:"commit"`

	// Gates holds the gate's answer to each call that changed something.
	Gates    []Gate    `json:"gates,omitempty" rdf:"hasGate"`
	Check    *Check    `json:"check,omitempty" rdf:"ranCheck"`
	Holdout  *Check    `json:"-" rdf:"ranHoldout"`
	Outcome  Outcome   `json:"outcome,omitempty" rdf:"outcome"`
	Exit     Exit      `json:"repair_exit,omitempty" rdf:"repairExit"`
	Failures []Failure `json:"-" rdf:"failedWith,shared"`
	Resolved []Failure `json:"resolved,omitempty" rdf:"resolved,shared"`
	Metric   *float64  `json:"metric,omitempty" rdf:"measured"`
	Verdict  *Verdict  `json:"verdict,omitempty" rdf:"hasVerdict"`
	Result   Result    `json:"result,omitempty" rdf:"result"`
	Progress bool      `json:"progress" rdf:"madeProgress"`
	// Achieved says that this iteration met the loop's goal.
	Achieved bool     `json:"achieved,omitempty" rdf:"achieved"`
	Refusals []string `json:"refusals,omitempty" rdf:"ceilingRefused"`
	Error    string   `json:"error,omitempty" rdf:"error"`
}

// IterationID returns the IRI of a loop's nth iteration.
func IterationID(id ID, n int) ontology.Term { return record.Child(id.Term(), "iteration", n) }

// Open reports whether the iteration has begun and not ended.
func (it Iteration) Open() bool { return it.ID != "" && it.Ended.IsZero() }

// Blocked reports whether the gate's last answer was no.
func (it Iteration) Blocked() bool { return len(it.Gates) > 0 && !it.Gates[len(it.Gates)-1].Merge }

// Blockers returns what the gate's last answer blocked on.
func (it Iteration) Blockers() []Finding {
	if len(it.Gates) == 0 {
		return nil
	}
	return it.Gates[len(it.Gates)-1].Blockers
}

// Strategy is a kind of rung on the ladder.
type Strategy string

// The strategies. A first attempt, and one after progress, has none.
const (
	Refine Strategy = "refine"
	Pivot  Strategy = "pivot"
	Search Strategy = "search"
)

// Outcome is how an iteration's check went.
type Outcome string

// The outcomes.
const (
	PassedClean    Outcome = "passed_clean"
	PassedRepaired Outcome = "passed_repaired"
	OutOfRounds    Outcome = "rounds"        // it ran and failed, and no repair was left
	NotAttempted   Outcome = "not_attempted" // it was never allowed to run
)

// Passed reports whether the check was green.
func (o Outcome) Passed() bool { return o == PassedClean || o == PassedRepaired }

// Exit says why repairs ended with something still wrong.
type Exit string

// The exits.
const (
	ExitRounds  Exit = "rounds"  // max_rounds were used
	ExitBudget  Exit = "budget"  // the time, or the loop's money or tokens, ran out
	ExitStarved Exit = "starved" // earlier rounds used the next one's slice of the time
)

// Result is what became of an iteration's change.
type Result string

// The results.
const (
	Kept        Result = "kept"
	NoChange    Result = "unchanged"
	GateRefused Result = "gate-refused"
	NotImproved Result = "not-improved" // reverted, since the metric was no better
	Discarded   Result = "discarded"    // the loop is read_only
	WorkerError Result = "worker-error"
	Abandoned   Result = "abandoned" // the loop was cancelled first
)

// Gate is the gate's answer on a change.
type Gate struct {
	_        struct{}  `rdf:"@type,Gate"`
	Merge    bool      `json:"merge" rdf:"merge,keep"`
	Verdict  string    `json:"verdict" rdf:"gateVerdict"`
	Blockers []Finding `json:"blockers,omitempty" rdf:"hasBlocker"`
	Warnings []Finding `json:"warnings,omitempty" rdf:"hasWarning"`
}

// Finding is one thing that the gate found.
type Finding struct {
	_       struct{} `rdf:"@type,Finding"`
	Rule    string   `json:"rule" rdf:"rule"`
	Message string   `json:"message" rdf:"message"`
	Path    string   `json:"path,omitempty" rdf:"inPath"`
	Line    int      `json:"line,omitempty" rdf:"line"`
	// Symbol is the name that was invented or misused, if that is the fault.
	Symbol string `json:"symbol,omitempty" rdf:"symbol"`
}

// String is the finding as it goes back to the maker.
func (f Finding) String() string {
	return step.Finding{Rule: step.Rule(f.Rule), Path: f.Path, Line: f.Line, Message: f.Message}.String()
}

// Violation is a refused attempt to change what no loop may change.
type Violation struct {
	ID      ontology.Term `rdf:"@id,Violation"`
	Loop    ID            `rdf:"^hasViolation"`
	Summary string        `rdf:"summary"`
}

// Check is one run of a loop's check.
type Check struct {
	_     struct{} `rdf:"@type,CheckRun"`
	Green bool     `json:"green" rdf:"green,keep"`
	// Summary says in a line why it is green or not.
	Summary string `json:"summary" rdf:"summary"`
	Passed  int    `json:"passed,omitempty" rdf:"passedTests"`
	Failed  int    `json:"failed,omitempty" rdf:"failedTests"`
	Skipped int    `json:"skipped,omitempty" rdf:"skippedTests"`
	// Failures holds at most MaxFailures, whatever Failed says.
	Failures []Failure `json:"failures,omitempty" rdf:"reported,shared"`
	// Leading is the failure whose repair promises most.
	Leading string `json:"-" rdf:"leadingFailure"`
	// Excerpt is the end of the output, and Output the blob that holds it all.
	Excerpt string `json:"-" rdf:"excerpt"`
	Output  string `json:"output_blob,omitempty" rdf:"outputBlob"`
}

// MaxFailures bounds the failures that one check run links to.
const MaxFailures = 100

// Count is the number of things wrong: 0 for a green run, and at least 1 for a red one.
func (c Check) Count() int {
	if c.Green {
		return 0
	}
	return max(1, c.Failed, len(c.Failures))
}

// Failure is one way of failing. Its IRI comes from a fingerprint, so loops that fail alike share it.
type Failure struct {
	ID      ontology.Term `json:"id" rdf:"@id,Failure"`
	Summary string        `json:"summary" rdf:"summary"`
}

// FailureID returns the IRI of the failure with a fingerprint.
func FailureID(fingerprint string) ontology.Term { return record.Mint("failure", fingerprint) }

// Among reports whether the same failure is in a list.
func (f Failure) Among(list []Failure) bool {
	return slices.ContainsFunc(list, func(other Failure) bool { return other.ID == f.ID })
}

// Trial is one test, or one whole command, on one tree. Runs that differ give it both outcomes.
type Trial struct {
	ID      ontology.Term `rdf:"@id,Trial"`
	RanBy   ontology.Term `rdf:"^ranTrial"` // an iteration, or the loop for its baseline
	Summary string        `rdf:"summary"`   // the test's name, or the command
	Outcome ontology.Term `rdf:"hasOutcome"`
}

// The outcomes of a trial.
const (
	Pass ontology.Term = "<" + ontology.Gyre + "Pass>"
	Fail ontology.Term = "<" + ontology.Gyre + "Fail>"
	Skip ontology.Term = "<" + ontology.Gyre + "Skip>"
)

// File is a path in a workspace.
type File struct {
	ID   ontology.Term `json:"-" rdf:"@id,File"`
	Path string        `json:"path" rdf:"path"`
	// Within is set on a test file, and on a file that the check's command names.
	Within *CheckDefinition `json:"-" rdf:"within,shared"`
}

// FileID returns the IRI of a path in a workspace.
func FileID(workspace, path string) ontology.Term { return record.Mint("file", workspace, path) }

// CheckDefinition is a check's command in a workspace.
type CheckDefinition struct {
	ID      ontology.Term `rdf:"@id,Check"`
	Loop    ID            `rdf:"^hasCheck"`
	Command string        `rdf:"summary"`
}

// Agent is a worker as it served a call.
type Agent struct {
	ID     ontology.Term `json:"-" rdf:"@id,Agent"`
	Worker string        `json:"worker" rdf:"workerName"`
	Model  string        `json:"model,omitempty" rdf:"model"`
	Family Family        `json:"-" rdf:"family,shared"`
}

// Family is a line of models, such as claude or gpt; or a worker whose model is unknown.
type Family struct {
	ID   ontology.Term `rdf:"@id,ModelFamily"`
	Name string        `rdf:"rdfs:label"`
}

// NewAgent names a worker and the model that served it. An unknown family is the worker's own.
func NewAgent(worker, model, family string) Agent {
	if family == "" {
		family = worker
	}
	return Agent{
		ID: record.Mint("agent", worker, model, family), Worker: worker, Model: model,
		Family: Family{record.Mint("family", family), family},
	}
}

// Verdict is the judge's answer.
type Verdict struct {
	_         struct{} `rdf:"@type,Verdict"`
	Iteration int      `json:"iteration" rdf:"afterIteration"`
	Done      bool     `json:"done" rdf:"done,keep"`
	Reason    string   `json:"reason" rdf:"verdictReason"`
	Score     float64  `json:"score" rdf:"score,keep"`
	Hint      string   `json:"next_action_hint" rdf:"nextActionHint"`
	// Approved is Done with a score that reaches the loop's threshold.
	Approved bool `json:"approved" rdf:"approved,keep"`
	// Disagrees compares Approved with the maker's claim, or else with the check. It is nil if there is neither.
	Disagrees *bool `json:"disagrees,omitempty" rdf:"disagrees"`
	Judge     Agent `json:"judge" rdf:"judgedBy,shared"`
}

// Step is a finished step. It is written once, in the same commit as the step's effects on the loop.
type Step struct {
	ID   ontology.Term `json:"-" rdf:"@id,Step"`
	Loop ID            `json:"-" rdf:"^hasStep"`
	// Iteration is 0 for the steps before the first.
	Iteration int       `json:"iteration" rdf:"duringIteration,keep"`
	Sequence  int       `json:"sequence" rdf:"sequence"`
	Stage     Stage     `json:"stage" rdf:"stepStage"`
	Key       string    `json:"key" rdf:"idempotencyKey"`
	Started   time.Time `json:"started" rdf:"started"`
	MS        int64     `json:"ms" rdf:"durationMs,keep"`
	Error     string    `json:"error,omitempty" rdf:"error"`
	Refusals  []string  `json:"refusals,omitempty" rdf:"stepRefused"`
	Usage
}

// Interruption is a call that was cut short, and so finished no step.
type Interruption struct {
	ID        ontology.Term `json:"-" rdf:"@id,Interruption"`
	Loop      ID            `json:"-" rdf:"^hasInterruption"`
	Iteration int           `json:"iteration" rdf:"duringIteration"`
	Stage     Stage         `json:"stage" rdf:"stepStage"`
	Started   time.Time     `json:"started" rdf:"started"`
	Usage
}

// Usage is what one call to a worker used.
type Usage struct {
	Role         Role       `json:"role,omitempty" rdf:"role"`
	Agent        *Agent     `json:"agent,omitempty" rdf:"servedBy,shared"`
	Cost         *money.USD `json:"cost_usd,omitempty" rdf:"callCostUsd"` // nil is unknown
	InputTokens  int64      `json:"input_tokens,omitempty" rdf:"inputTokens"`
	OutputTokens int64      `json:"output_tokens,omitempty" rdf:"outputTokens"`
	Host         string     `json:"host,omitempty" rdf:"host"` // the worker process of a remote step
	Transcript   string     `json:"transcript_blob,omitempty" rdf:"transcriptBlob"`
}
