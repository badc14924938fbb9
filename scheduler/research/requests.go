package research

import "github.com/gyre-rdf/gyre/scheduler"

// IngestRequest asks Engine.Ingest to bring the graph in line with files.
type IngestRequest struct {
	Paths []string `json:"paths" help:"Files and directories to ingest."`
}

// SearchRequest asks Engine.Search for passages.
type SearchRequest struct {
	Query string `json:"query" help:"Words or a question to look for in the ingested sources."`
	Limit *int   `json:"limit,omitempty" help:"The most sources to return (10)."`
}

// ReasonRequest asks Engine.Reason for new topics.
type ReasonRequest struct {
	Query     string `json:"query,omitempty" help:"Spawn only topics about these words, or of the pattern of this name."`
	MaxTopics *int   `json:"max_topics,omitempty" help:"The most topics to spawn (5)."`
}

// SourceRequest names the document for Engine.Compile and Engine.Review.
type SourceRequest struct {
	Source string `json:"source" help:"The path of a Markdown, text or PDF document, or the IRI of an ingested paper."`
}

// CycleRequest asks Engine.Cycle for one research cycle.
type CycleRequest struct {
	MaxTopics *int `json:"max_topics,omitempty" help:"The most topics to spawn, and loops to advance (5)."`
	// OnEvent, if set, is called for each event of the loops that the execute stage advances.
	OnEvent func(scheduler.Event) `json:"-"`
}

// OrchestrateRequest asks Engine.Orchestrate for an action.
type OrchestrateRequest struct {
	Action    string `json:"action" help:"What to do: loop_cycle runs one research cycle."`
	MaxFanOut *int   `json:"max_fan_out,omitempty" help:"The most topics to spawn, and loops to advance (5)."`
}

// TopicsRequest asks Engine.Topics for a list.
type TopicsRequest struct {
	All bool `json:"all,omitempty" help:"List accepted, dismissed and withdrawn topics too."`
}

// TopicRequest names the topic for Engine.Why, Accept and Dismiss, or any research loop for Engine.Brief.
type TopicRequest struct {
	LoopID string `json:"loop_id" help:"The id of the topic or research loop, or its slug."`
}

// GapRequest gives Engine.AddGap a gap query, in place of any of the user's by that name.
type GapRequest struct {
	Name string `json:"name" help:"The pattern's name: lower-case letters, digits and hyphens."`
	Text string `json:"text" help:"A SPARQL SELECT whose rows are the gaps."`
}

// GapName names the gap query for Engine.RemoveGap.
type GapName struct {
	Name string `json:"name" help:"The name of the gap query."`
}
