package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

func withDefaults(config step.TemporalConfig) step.TemporalConfig {
	config.Namespace = cmp.Or(config.Namespace, "default")
	config.TaskQueue = cmp.Or(config.TaskQueue, "gyre")
	config.HeartbeatTimeoutS = cmp.Or(config.HeartbeatTimeoutS, 20)
	return config
}

func heartbeatTimeout(config step.TemporalConfig) time.Duration {
	return time.Duration(config.HeartbeatTimeoutS) * time.Second
}

// identity names this process to Temporal, and in a step's result.
func identity() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%d@%s", os.Getpid(), host)
}

func clientOptions(config step.TemporalConfig, logger *slog.Logger) (options client.Options, err error) {
	if err := config.Validate(); err != nil {
		return options, err
	}
	// The SDK's own logger writes to standard output, where results go.
	options = client.Options{HostPort: config.Address, Namespace: config.Namespace, Identity: identity(), Logger: log.NewStructuredLogger(logger)}
	if config.APIKeyEnv != "" {
		key := os.Getenv(config.APIKeyEnv)
		if key == "" {
			return options, fault.New(fault.Input, "bad_temporal", "[temporal] api_key_env names a variable that is not set").WithFix("set it to the API key")
		}
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	if config.TLS || cmp.Or(config.CAFile, config.CertFile, config.ServerName, config.APIKeyEnv) != "" {
		if options.ConnectionOptions.TLS, err = tlsConfig(config); err != nil {
			return options, fault.New(fault.Input, "bad_temporal", "[temporal] %w", err).WithFix("give readable PEM files")
		}
	}
	return options, nil
}

func tlsConfig(config step.TemporalConfig) (*tls.Config, error) {
	settings := &tls.Config{ServerName: config.ServerName, MinVersion: tls.VersionTLS12}
	if config.CAFile != "" {
		roots, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, err
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("%s holds no certificate", config.CAFile)
		}
	}
	if config.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(config.CertFile, config.KeyFile)
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

func serverError(config step.TemporalConfig, err error) error {
	return fault.New(fault.Retryable, "temporal_failed", "Temporal at %s: %w", config.Address, err).
		WithFix("check [temporal] in config.toml, and that the server is up and has standalone activities enabled")
}
