package reasoner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/reasoner/internal/eval"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
)

const (
	// rememberedCommits is for how many commits a CommitID is recognised.
	rememberedCommits   = 4096
	defaultRetractFloor = 50_000
)

// writerState is what one commit hands to the next, to spare it the work.
type writerState struct {
	// program is nil until the first write.
	program    *rules.Program
	user       []*rules.Rule
	violations int
	// repairTried says that a stale closure could not be repaired under this process's limits.
	repairTried  bool
	retractFloor int
}

// write is a commit in the making.
type write struct {
	ctx      context.Context
	options  Options
	txn      *store.Txn
	closure  eval.Closure
	settings *settings
	system   bool
	// scratch says that nothing is stored, so the system graph needs no guard and a batch is only borrowed.
	scratch bool
	// repair says whether to try to bring a stale closure up to date.
	repair bool

	indexed  ontology.ID   // the first literal that is not indexed by value
	reasoned time.Duration // 0 until the closure has been touched
	added    []store.Facts
	result   Commit
}

func newWrite(ctx context.Context, options Options, txn *store.Txn, settings *settings) *write {
	w := &write{ctx: ctx, options: options, txn: txn, settings: settings}
	_, w.indexed = txn.Base().Limits()
	w.closure = eval.Closure{
		Txn: txn, Literals: closure.NewLiterals(txn.Base()), Program: new(rules.Program),
		MaxTriples: options.maxTriples(), MaxNew: int(options.maxMemory() / bytesPerTriple),
	}
	w.closure.Extras.Literals = w.closure.Literals.Kinds()
	return w
}

// commit runs build in a transaction, and makes the outcome durable.
func (l *Local) commit(ctx context.Context, id string, system bool, build func(*write) error) (Commit, error) {
	txn, err := l.store.Begin(ctx)
	if err != nil {
		return Commit{}, err
	}
	defer txn.Close()
	if id != "" {
		if earlier := txn.Base().Value("commit/" + id); earlier != nil {
			var result Commit
			return result, json.Unmarshal(earlier, &result)
		}
	}
	w, err := l.resume(ctx, txn)
	if err != nil {
		return Commit{}, err
	}
	w.system, w.repair = system, !system || !l.writer.repairTried
	err = build(w)
	l.reasonTime.Add(int64(w.reasoned))
	if err := cmp.Or(txn.Err(), err, context.Cause(ctx)); err != nil {
		return Commit{}, err
	}
	return l.finish(w, id)
}

// resume starts a write from where the last one left off.
func (l *Local) resume(ctx context.Context, txn *store.Txn) (*write, error) {
	w := newWrite(ctx, l.options, txn, l.settings.Load())
	state := &l.writer
	w.closure.RetractFloor = state.retractFloor
	if state.program == nil {
		user, err := w.settings.compileRules(txn.Base().Lookup)
		if err != nil {
			return nil, err
		}
		w.closure.Extras.User = user
		if w.settings.Stale == "" {
			w.closure.Compile(ctx)
		}
		violations := closure.Violations(txn.Base())
		if err := txn.Err(); err != nil {
			return nil, err
		}
		state.program, state.user, state.violations = w.closure.Program, user, violations
	}
	w.closure.Program, w.closure.Extras.User = state.program, state.user
	return w, nil
}

func (l *Local) finish(w *write, id string) (Commit, error) {
	txn := w.txn
	w.result.Violations = l.writer.violations + txn.ClosureGrowth(rules.IsInternal)
	if w.settings != l.settings.Load() {
		encoded, err := json.Marshal(w.settings)
		if err != nil {
			return Commit{}, err
		}
		txn.SetValue(settingsName, encoded)
	}
	if !txn.Changed() {
		return w.result, nil
	}
	if id != "" {
		encoded, err := json.Marshal(w.result)
		if err != nil {
			return Commit{}, err
		}
		slot := fmt.Sprint("recent/", txn.Base().Commits()%rememberedCommits)
		if forgotten := txn.Base().Value(slot); forgotten != nil {
			txn.SetValue("commit/"+string(forgotten), nil)
		}
		txn.SetValue(slot, []byte(id))
		txn.SetValue("commit/"+id, encoded)
	}
	if err := txn.Commit(); err != nil {
		return Commit{}, err
	}
	l.settings.Store(w.settings)
	l.writer.program, l.writer.user, l.writer.violations = w.closure.Program, w.closure.Extras.User, w.result.Violations
	l.writer.repairTried = w.settings.Stale != ""
	if !w.system && hasAxioms(w.added) {
		// The commit stands even if this read fails; the next one will say why.
		_ = l.read(func(s *store.Snapshot) error {
			w.result.Notes = append(w.result.Notes, profileNotes(s, w.added, w.settings.Prefixes)...)
			return nil
		})
	}
	return w.result, nil
}

var errSystemGraph = fault.New(fault.Refused, "system_graph", "only the scheduler writes the graph %s", ontology.SystemGraph).
	WithFix("use another graph, and gyre backup and gyre restore to move loops between stores")

// guard refuses a write to the system graph by anyone but the scheduler.
func (w *write) guard(graph ontology.Term) error {
	if graph == ontology.SystemGraph && !w.system && !w.scratch {
		return errSystemGraph
	}
	return nil
}

func (w *write) guardBatch(batch *ontology.Batch) error {
	system := batch.Terms.Lookup(ontology.SystemGraph)
	if system != 0 && slices.ContainsFunc(batch.Runs, func(run ontology.Run) bool { return run.Graph == system }) {
		return w.guard(ontology.SystemGraph)
	}
	return nil
}

// change retracts and then asserts quads, and has the closure follow.
func (w *write) change(remove []store.Part, insert *ontology.Batch) error {
	if w.reasoned > 0 {
		w.txn.View() // the evaluator reads the closure of the operation before
	}
	quads, removed := w.txn.Retract(remove)
	w.result.Removed += quads
	var added []store.Facts
	if insert != nil {
		if err := w.guardBatch(insert); err != nil {
			return err
		}
		parts, err := w.txn.Import(insert)
		if err != nil {
			return err
		}
		if !w.scratch {
			insert.Runs = nil // a sixth of a large load's memory
		}
		quads, added = w.txn.Assert(parts)
		w.result.Added, w.added = w.result.Added+quads, append(w.added, added...)
	}
	return w.reason(removed, added)
}

func (w *write) reason(removed, added []store.Facts) error {
	start, c := time.Now(), &w.closure
	defer func() { w.reasoned += max(1, time.Since(start)) }()
	w.indexed = c.Literals.Index(w.txn, w.indexed)
	c.Extras.Literals = c.Literals.Kinds()
	stale := w.settings.Stale
	var err error
	switch {
	case stale == "":
		err = c.Maintain(w.ctx, removed, added)
	case w.repair:
		err = c.Recompute(w.ctx)
	default:
		return nil
	}
	if err == nil {
		w.setStale("")
		return nil
	}
	if limit, ok := errors.AsType[*eval.LimitError](err); ok {
		err = w.explainLimit(limit)
	}
	// The scheduler's commits always land, and so does a step towards repair.
	if refusal, ok := errors.AsType[*fault.Error](err); ok && w.ctx.Err() == nil && (w.system || stale != "" && len(added) == 0) {
		w.setStale("inferences are out of date because " + refusal.Message)
		w.repair = false
		return nil
	}
	return err
}

func (w *write) setStale(reason string) {
	if w.settings.Stale != reason {
		w.settings = &settings{w.settings.Prefixes, w.settings.Rules, reason}
	}
}

// explainLimit names the axiom that grew the closure.
func (w *write) explainLimit(limit *eval.LimitError) error {
	bound := fmt.Sprintf("%d triples (max_triples)", w.options.maxTriples())
	if w.closure.MaxNew < w.closure.MaxTriples-w.txn.ClosureLen() {
		bound = fmt.Sprintf("%d MiB (max_memory_mb)", w.options.maxMemory()>>20)
	}
	cause := "the asserted triples alone"
	if rule := limit.Rule; rule != nil {
		cause = "the rule " + rule.Name
		var axioms []string
		for _, atom := range rule.Axioms[:min(len(rule.Axioms), 4)] {
			axioms = append(axioms, formatTriple(w.txn.Base(), w.settings.Prefixes, atom.Ground(nil)))
		}
		if axioms != nil {
			cause = "the axiom " + strings.Join(axioms, " . ") + " (" + rule.Name + ")"
		}
	}
	return fault.New(fault.Failure, "closure_too_large", "the closure would pass %s through %s", bound, cause).
		WithFix("remove that, or raise the limit under [reasoner] in config.toml")
}

// declare adds a document's prefixes. The first meaning of a prefix stays, so that saved queries keep theirs.
func (w *write) declare(prefixes ontology.Prefixes) {
	known := maps.Clone(w.settings.Prefixes)
	for _, prefix := range slices.Sorted(maps.Keys(prefixes)) {
		if namespace, taken := known[prefix]; !taken {
			known[prefix] = prefixes[prefix]
		} else if namespace != prefixes[prefix] {
			w.note("in queries the prefix %s: still means <%s>; declare it there to mean <%s>", prefix, namespace, prefixes[prefix])
		}
	}
	if len(known) > len(w.settings.Prefixes) {
		w.settings = &settings{known, w.settings.Rules, w.settings.Stale}
	}
}

func (w *write) note(format string, args ...any) {
	w.result.Notes = append(w.result.Notes, fmt.Sprintf(format, args...))
}
