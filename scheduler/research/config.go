package research

import (
	"path/filepath"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Config is the [research] table of config.toml. Start from DefaultConfig.
type Config struct {
	// Background makes a server run a cycle every IntervalS seconds.
	Background bool `toml:"background" env:"KG_LOOP"`
	IntervalS  int  `toml:"interval_s" env:"KG_LOOP_INTERVAL"`
	// MaxTopics caps the topics that one cycle spawns, and the loops that it advances.
	MaxTopics int `toml:"max_topics" env:"KG_LOOP_TOPICS"`
	// MaxDepth caps a chain of topics of which each was spawned from the one before.
	MaxDepth int `toml:"max_depth"`
	// Corpus lists, by absolute path, the files and directories that the breadth stage keeps ingested.
	Corpus []string `toml:"corpus"`
	// Worker, if set, names the worker that Compile asks for a document's main claims.
	Worker string `toml:"worker"`
	// SpecDir is where the distill stage writes.
	SpecDir string `toml:"spec_dir"`

	Discover         bool `toml:"discover" env:"KG_LOOP_DISCOVER"`
	Breadth          bool `toml:"breadth" env:"KG_LOOP_BREADTH"`
	Acquire          bool `toml:"acquire" env:"KG_LOOP_ACQUIRE"`
	Reason           bool `toml:"reason" env:"KG_LOOP_REASON"`
	Assimilate       bool `toml:"assimilate" env:"KG_LOOP_ASSIMILATE"`
	Standardize      bool `toml:"standardize" env:"KG_LOOP_STANDARDIZE"`
	Execute          bool `toml:"execute" env:"KG_LOOP_EXECUTE"`
	Distill          bool `toml:"distill" env:"KG_LOOP_DISTILL"`
	Synthesize       bool `toml:"synthesize" env:"KG_LOOP_SYNTHESIZE"`
	SynthesizeSearch bool `toml:"synthesize_search" env:"KG_LOOP_SYNTHESIZE_SEARCH"`

	Papers PapersConfig `toml:"papers"`
}

// PapersConfig is the [research.papers] table: what the discover stage asks, and whom.
type PapersConfig struct {
	// Queries are asked in every cycle, beside the questions of open research loops.
	Queries []string `toml:"queries"`
	// PerQuery is how many papers to take from each service for one query.
	PerQuery int `toml:"per_query"`
	// ArxivURL and OpenAlexURL are the services' endpoints. An empty one is not asked.
	ArxivURL    string `toml:"arxiv_url"`
	OpenAlexURL string `toml:"openalex_url"`
	// OpenAlexKeyEnv names the environment variable that holds an OpenAlex key.
	OpenAlexKeyEnv string `toml:"openalex_key_env"`
}

// maxPerQuery is the most results that arXiv gives for one query.
const maxPerQuery = 30_000

// DefaultConfig returns the settings under which nothing leaves the machine.
func DefaultConfig() Config {
	return Config{
		IntervalS: 3600, MaxTopics: 5, MaxDepth: 3, SpecDir: ".specify",
		Breadth: true, Acquire: true, Reason: true, Assimilate: true, Execute: true, Synthesize: true,
		Papers: PapersConfig{
			PerQuery:       25,
			ArxivURL:       "https://export.arxiv.org/api/query",
			OpenAlexURL:    "https://api.openalex.org/works",
			OpenAlexKeyEnv: "OPENALEX_API_KEY",
		},
	}
}

// Validate refuses a limit that is zero, negative or past what a service allows.
func (c Config) Validate() error {
	for _, limit := range []struct {
		name  string
		value int
	}{
		{"research.interval_s", c.IntervalS}, {"research.max_topics", c.MaxTopics},
		{"research.max_depth", c.MaxDepth}, {"research.papers.per_query", c.Papers.PerQuery},
	} {
		if _, err := limitOr(limit.name, &limit.value, 0); err != nil {
			return err
		}
	}
	for _, path := range c.Corpus {
		if !filepath.IsAbs(path) {
			return fault.New(fault.Input, "invalid_corpus", "research.corpus has %q, which depends on where gyre is started", path).WithFix("give an absolute path")
		}
	}
	if c.Papers.PerQuery > maxPerQuery {
		return fault.New(fault.Input, "invalid_limit", "research.papers.per_query is %d", c.Papers.PerQuery).
			WithFix("give at most %d", maxPerQuery)
	}
	return nil
}

// limitOr returns a limit that was given, which must be positive, or else the default.
func limitOr(name string, given *int, otherwise int) (int, error) {
	switch {
	case given == nil:
		return otherwise, nil
	case *given < 1:
		return 0, fault.New(fault.Input, "invalid_limit", "%s is %d", name, *given).WithFix("give 1 or more")
	}
	return *given, nil
}
