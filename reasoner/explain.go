package reasoner

import (
	"context"
	"errors"
	"fmt"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner/internal/proof"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
)

func newProver(s *store.Snapshot) (*proof.Prover, error) {
	settings, err := readSettings(s)
	if err != nil {
		return nil, err
	}
	user, err := settings.compileRules(s.Lookup)
	if err != nil {
		return nil, err
	}
	return proof.New(s, user), nil
}

// Explain implements Graph.
func (l *Local) Explain(ctx context.Context, t ontology.Triple) (found *Proof, err error) {
	err = l.read(func(s *store.Snapshot) error {
		if s.Commits() == 0 {
			// The axiomatic triples and their consequences come with the first commit.
			empty, err := Reason(ctx, new(ontology.Batch), l.options)
			if err != nil {
				return err
			}
			s = empty.snapshot
		}
		prover, err := newProver(s)
		if err == nil {
			found, err = prover.Prove(ctx, t)
		}
		return err
	})
	return found, err
}

// Check implements Graph.
func (l *Local) Check(ctx context.Context, limit int) (violations []Violation, err error) {
	err = l.read(func(s *store.Snapshot) error {
		violations, err = check(ctx, s, l.settings.Load().Prefixes, limit)
		return err
	})
	return violations, err
}

func check(ctx context.Context, s *store.Snapshot, prefixes ontology.Prefixes, limit int) (violations []Violation, err error) {
	var prover *proof.Prover
	names := syntax.NewAbbreviator(prefixes)
	for i, clash := range rules.Clashes {
		predicate := rules.ClashPredicate(i)
		for _, p := range s.Read(store.Closure(predicate), store.BySubject).In(store.BySubject) {
			if len(violations) == limit && limit > 0 {
				return violations, nil
			}
			if prover == nil {
				if prover, err = newProver(s); err != nil {
					return nil, err
				}
				prover.Effort /= 20 // there may be thousands to prove
			}
			found, err := prover.ProveViolation(ctx, ontology.IDTriple{S: p.Key(), P: predicate, O: p.Value()})
			if errors.Is(err, proof.ErrNotFound) {
				found = &Proof{Triple: ontology.Triple{S: s.Term(p.Key()), O: s.Term(p.Value())}} // it is still a violation
			} else if err != nil {
				return nil, err
			}
			message := fmt.Sprintf(clash.Message, names.Format(found.S), names.Format(found.O))
			violations = append(violations, Violation{Rule: clash.Rule, Message: message, Premises: found.Premises})
		}
	}
	return violations, nil
}

// Verify implements Graph. Writes wait for it.
func (l *Local) Verify(ctx context.Context) ([]string, error) {
	txn, err := l.store.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer txn.Close()
	faults, err := txn.Base().Verify(ctx)
	if err != nil || txn.Base().Commits() == 0 {
		return faults, err
	}
	w, err := l.resume(ctx, txn)
	if err != nil {
		return nil, err
	}
	if stale := w.settings.Stale; stale != "" {
		return append(faults, stale), nil
	}
	differences, err := w.closure.Compare(ctx)
	for _, d := range differences {
		what := "the sets of equal terms"
		if rules.IsInternal(d.Predicate) {
			what = "the violations of " + rules.Clashes[d.Predicate-ontology.FirstInternalID].Rule
		} else if d.Predicate != 0 {
			what = "the closure of " + string(txn.Base().Term(d.Predicate))
		}
		faults = append(faults, fmt.Sprintf("a fresh computation of %s has %d pairs that are not stored, and lacks %d that are",
			what, d.Missing.Len(), d.Extra.Len()))
	}
	if failure := txn.Err(); failure != nil {
		return nil, failure
	}
	return faults, err
}
