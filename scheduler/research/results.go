package research

import (
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

// IngestResult counts sources by what happened to them.
type IngestResult struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Removed   int `json:"removed"`
	Unchanged int `json:"unchanged"`
	// Unsupported counts files of a kind that gyre does not read, binaries among them.
	Unsupported int `json:"unsupported"`
	// Notes name each file that was left out, whole or in part, for another reason.
	Notes []FileNote `json:"notes"`
}

// FileNote says what was left out of a file, and why.
type FileNote struct {
	Path string `json:"path"`
	Note string `json:"note"`
}

// Passage is the part of a source that matches a question.
type Passage struct {
	_        struct{} `rdf:"@type,Citation"`
	Source   string   `json:"source" rdf:"citedSource"` // its IRI
	Location string   `json:"location" rdf:"citedAt"`   // path:line, a page, a commit or a paper's address
	Title    string   `json:"title" rdf:"citedTitle"`
	Text     string   `json:"passage" rdf:"citedText"`
	// Excerpt is the sentences of Text that bear most on the question.
	Excerpt string  `json:"excerpt" rdf:"citedExcerpt"`
	Score   float64 `json:"score" rdf:"relevance"`
	// Relevant says that it passes the floor above which a source addresses a topic.
	Relevant bool `json:"relevant" rdf:"relevant"`
}

// SearchResult holds the best passage of each matching source, best first.
type SearchResult struct {
	Hits []Passage `json:"hits"`
}

// Topic is a research loop that reasoning spawned.
type Topic struct {
	LoopID    string     `json:"loop_id"`
	Objective string     `json:"objective"`
	Pattern   string     `json:"pattern"`
	Reason    string     `json:"reason"` // one sentence
	State     TopicState `json:"state"`
	Rank      float64    `json:"rank"` // higher is more worth a person's time
	Depth     int        `json:"depth"`
	// Status and StatusReason are the loop's. A topic that the corpus does not cover has the reason NO_SOURCES.
	Status       loop.Status `json:"status"`
	StatusReason loop.Reason `json:"status_reason"`
	Sources      []Passage   `json:"sources"`
	// Proof derives each fact that the gap query matched, and Why says the same in
	// plain words, a line a step, indented by depth. A list of topics leaves both out.
	Proof []*reasoner.Proof `json:"proof,omitempty"`
	Why   []string          `json:"why,omitempty"`
}

// TopicState says what has been decided about a topic.
type TopicState string

// The states of a topic.
const (
	Proposed  TopicState = "proposed"
	Accepted  TopicState = "accepted"
	Dismissed TopicState = "dismissed"
	Withdrawn TopicState = "withdrawn" // its premise no longer holds
	Merged    TopicState = "merged"    // another research loop asks the same
)

// TopicsResult lists topics, highest rank first.
type TopicsResult struct {
	Topics []Topic `json:"topics"`
}

// ReasonResult reports a harvest of topics from the closure.
type ReasonResult struct {
	Inferred  int     `json:"inferred"` // triples in the closure that nobody asserted
	NewTopics []Topic `json:"new_topics"`
	// Related holds the topics spawned earlier that match the query, if there is one.
	Related   []Topic  `json:"related,omitempty"`
	Deferred  int      `json:"deferred"`  // gaps over the cap, which later cycles take up
	Withdrawn []string `json:"withdrawn"` // ids of topics whose premise is gone
	// Notes name gap queries that failed, and say when the closure is stale.
	Notes []string `json:"notes,omitempty"`
}

// Stage reports one stage of a cycle.
type Stage struct {
	_       struct{} `rdf:"@type,CycleStage"`
	Name    string   `json:"name" rdf:"stageName"`
	MS      float64  `json:"ms" rdf:"milliseconds,keep"`
	Error   string   `json:"error" rdf:"stageError"`
	Skipped bool     `json:"skipped" rdf:"switchedOff"`
	Summary string   `json:"summary" rdf:"stageSummary"`
}

// CycleResult reports a cycle. Stages always has all ten, in order.
type CycleResult struct {
	Stages    []Stage  `json:"stages"`
	Executed  []string `json:"executed"` // ids of the loops that the execute stage advanced
	NewTopics []Topic  `json:"new_topics"`
	// Drift is what the standardize stage found.
	Drift []Drift `json:"drift,omitempty"`
}

// Drift is a departure from the ontology, with a statement that would mend it. It is never applied.
type Drift struct {
	Term     string `json:"term"`
	Problem  string `json:"problem"`
	Proposal string `json:"proposal"` // in Turtle
}

// Claim is a statement that a document makes.
type Claim struct {
	Text     string   `json:"text"`
	Passage  string   `json:"passage"`
	Location string   `json:"location"`
	Concepts []string `json:"concepts"`
	RestsOn  []string `json:"rests_on"` // the IRIs of the files, symbols and papers that it refers to
	// Grounded says that it is linked to a concept, file, symbol or paper, and to nothing invalid.
	Grounded bool `json:"grounded"`
}

// CompileResult holds a document's claims.
type CompileResult struct {
	Source    string  `json:"source"`
	NClaims   int     `json:"n_claims"`
	NGrounded int     `json:"n_grounded"`
	Claims    []Claim `json:"claims"`
	// Findings are the main claims as the configured worker words them. Source numbers the document's passages.
	Findings []Finding `json:"findings,omitempty"`
	Note     string    `json:"note,omitempty"`
}

// ReviewResult is the verdict on a document.
type ReviewResult struct {
	Source     string      `json:"source"`
	Passed     bool        `json:"passed"`
	NClaims    int         `json:"n_claims"`
	NGrounded  int         `json:"n_grounded"`
	Violations []Violation `json:"violations"`
}

// Violation is a claim that fails review.
type Violation struct {
	Kind     string `json:"kind"` // unresolved_reference, tainted or ungrounded
	Location string `json:"location"`
	Claim    string `json:"claim"`
	Message  string `json:"message"`
}

// Brief is what the sources say about a research loop's question, and what to do next.
type Brief struct {
	LoopID    string    `json:"loop_id"`
	Objective string    `json:"objective"`
	Sources   []Passage `json:"sources"` // in the order of their citation numbers
	// Findings are a worker's, each with a quotation that was found in the source that it cites.
	Findings  []Finding `json:"findings"`
	Plan      []string  `json:"plan"`
	Questions []string  `json:"questions"`
	Markdown  string    `json:"markdown"` // all of it, for printing
}

// Finding is a statement by a worker, with the words of a source that support it.
type Finding struct {
	_         struct{} `rdf:"@type,ResearchFinding"`
	Statement string   `json:"statement" rdf:"findingText"`
	Source    int      `json:"source" rdf:"citationNumber"` // from 1
	Quotation string   `json:"quotation" rdf:"quotation"`
}

// Gap is a stored gap query.
type Gap struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	BuiltIn bool   `json:"built_in"`
}

// GapsResult lists gap queries by name.
type GapsResult struct {
	Gaps []Gap `json:"gaps"`
}
