package api

import (
	"context"

	"github.com/gyre-rdf/gyre/scheduler/reality"
)

// VerifyResult has a sentence for each fault in a data directory.
type VerifyResult struct {
	OK     bool     `json:"ok"`
	Faults []string `json:"faults"`
	Blobs  int      `json:"blobs"`
	Seals  int      `json:"seals"`
	// NoStore tells a directory that was never written, or was mistyped, from a sound one.
	NoStore bool `json:"no_store,omitempty"`
}

// Verify reads everything back, and compares the closure with a fresh computation.
func (s *Session) Verify(ctx context.Context, _ Empty) (VerifyResult, error) {
	faults, err := s.Engine.Graph.Verify(ctx)
	if err != nil {
		return VerifyResult{}, err
	}
	result := VerifyResult{Faults: append([]string{}, faults...), NoStore: !hasStore(s.Engine.Dir)}
	var damaged []string
	if result.Blobs, damaged, err = s.Engine.Blobs.Verify(ctx); err != nil {
		return VerifyResult{}, err
	}
	for _, digest := range damaged {
		result.Faults = append(result.Faults, "the blob "+digest+" does not match its digest")
	}
	vault, err := s.Engine.Reality.Verify(ctx, reality.VerifyRequest{})
	for _, problem := range vault.Problems {
		result.Faults = append(result.Faults, "vault: "+problem.Message)
	}
	result.Seals, result.OK = vault.Seals, len(result.Faults) == 0
	return result, err
}
