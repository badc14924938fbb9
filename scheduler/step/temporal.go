package step

import (
	"context"
	"net"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// TemporalConfig is the [temporal] section of config.toml. It is here, apart from the
// executor that uses it, so that reading a configuration does not link the Temporal SDK.
type TemporalConfig struct {
	Address   string `toml:"address"`    // host:port
	Namespace string `toml:"namespace"`  // "default" if empty
	TaskQueue string `toml:"task_queue"` // "gyre" if empty

	TLS        bool   `toml:"tls"`             // implied by each setting below
	CAFile     string `toml:"tls_ca_file"`     // replaces the system's roots
	CertFile   string `toml:"tls_cert_file"`   // for mutual TLS
	KeyFile    string `toml:"tls_key_file"`    // for mutual TLS
	ServerName string `toml:"tls_server_name"` // if it differs from the address's host
	APIKeyEnv  string `toml:"api_key_env"`     // the variable that holds an API key

	// HeartbeatTimeoutS is how long a step's worker may be silent before the step goes to another; 20 if 0.
	HeartbeatTimeoutS int `toml:"heartbeat_timeout_s"`
}

// Validate checks a section that is present in the file.
func (c TemporalConfig) Validate() error {
	bad := func(problem, fix string) error {
		return fault.New(fault.Input, "bad_temporal", "[temporal] %s", problem).WithFix("%s", fix)
	}
	switch _, port, err := net.SplitHostPort(c.Address); {
	case err != nil || port == "" || port[0] == '/':
		return bad("has no address of the form host:port", `set address, such as "127.0.0.1:7233"`)
	case (c.CertFile == "") != (c.KeyFile == ""):
		return bad("has only one of tls_cert_file and tls_key_file", "set both")
	case c.HeartbeatTimeoutS < 0:
		return bad("has a negative heartbeat_timeout_s", "give a positive number")
	}
	return nil
}

// RemoteReporter is an Executor that can say how the machines that run its remote steps are.
type RemoteReporter interface {
	Status(context.Context) RemoteStatus
}

// RemoteStatus is the state of the machines that run remote steps.
type RemoteStatus struct {
	Address   string       `json:"address"`
	TaskQueue string       `json:"task_queue"`
	Reachable bool         `json:"reachable"`
	Workers   []string     `json:"workers"`           // the processes that are polling, as pid@host
	Steps     []RemoteStep `json:"steps"`             // those that are out now
	Problem   string       `json:"problem,omitempty"` // the server is away, or no worker is polling
}

// RemoteStep is a step that has been sent out.
type RemoteStep struct {
	LoopID    string `json:"loop_id"`
	Iteration int    `json:"iteration"`
	Step      string `json:"step"`             // call, gate or validate
	Worker    string `json:"worker,omitempty"` // empty while it waits for one
	Attempt   int    `json:"attempt"`
}
