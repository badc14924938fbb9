package gyre

import (
	"cmp"
	"path/filepath"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Config is all of config.toml.
type Config struct {
	scheduler.Config
	Reasoner reasoner.Options `toml:"reasoner"`
	Research research.Config  `toml:"research"`
	Server   ServerConfig     `toml:"server"`
	// Temporal is nil unless steps may be sent to other machines.
	Temporal *step.TemporalConfig `toml:"temporal"`
}

// ServerConfig is the [server] table: what callers over MCP and REST may do.
type ServerConfig struct {
	Listen string `toml:"listen"`
	// Roots are the directories that hold every workspace and source that a
	// request names. By default there is one, where the server started.
	Roots []string `toml:"roots"`
	// AllowedCommands, if it is not nil, lists the only commands that a request
	// may give. An entry that ends in " *" admits plain arguments after it.
	AllowedCommands []string `toml:"allowed_commands"`
	// AllowedHosts are the names that the server answers to, beside localhost and IP addresses.
	AllowedHosts []string `toml:"allowed_hosts"`
	// ReadOnlyToken has a second token made, which can change nothing.
	ReadOnlyToken bool `toml:"read_only_token"`
	QueryTimeoutS int  `toml:"query_timeout_s"`
	MaxUploadMB   int  `toml:"max_upload_mb"`
}

// maxSetting keeps a count of seconds or megabytes far from overflow.
const maxSetting = 1 << 30

// DefaultConfig returns the settings of a data directory that has no config.toml.
func DefaultConfig() Config {
	return Config{
		Research: research.DefaultConfig(),
		Server:   ServerConfig{Listen: "127.0.0.1:7072", QueryTimeoutS: 60, MaxUploadMB: 1024},
	}
}

// Validate refuses a setting that is out of range.
func (c Config) Validate() error {
	for _, root := range c.Server.Roots {
		if !filepath.IsAbs(root) {
			return fault.New(fault.Input, "invalid_setting", "server.roots has %q, which is not an absolute path", root)
		}
	}
	if c.Temporal != nil {
		if err := c.Temporal.Validate(); err != nil {
			return err
		}
	}
	return cmp.Or(
		c.Config.Validate(),
		c.Gate.Validate(),
		c.Research.Validate(),
		atLeast("reasoner.max_triples", c.Reasoner.MaxTriples, 0),
		atLeast("reasoner.max_memory_mb", c.Reasoner.MaxMemoryMB, 0),
		atLeast("server.query_timeout_s", c.Server.QueryTimeoutS, 1),
		atLeast("server.max_upload_mb", c.Server.MaxUploadMB, 1),
	)
}

func atLeast(name string, value, least int) error {
	if value < least || value > maxSetting {
		return fault.New(fault.Input, "invalid_limit", "%s is %d", name, value).WithFix("give a number from %d to %d", least, maxSetting)
	}
	return nil
}
