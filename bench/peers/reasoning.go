package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// contests gives each workload's target against the fastest peer, and the peers
// that have rules for it and finish within a minute or so.
var contests = map[string]struct {
	target, genericTarget float64
	peers                 []string
}{
	"lubm1":     {target: 2, peers: []string{souffle, souffleGeneric, clingo}},
	"lubm10":    {target: 4, peers: []string{souffle, souffleGeneric, clingo}},
	"lubm50":    {target: 4, peers: []string{souffle, souffleGeneric, clingo}},
	"brick":     {target: 2, genericTarget: 5, peers: []string{souffleGeneric, clingo}},
	"owl2bench": {target: 4, peers: []string{souffle, clingo}},
	"chain":     {target: 10, peers: []string{souffle, clingo}},
	"equality":  {target: 4, peers: []string{souffle}},
	"taxonomy":  {target: 100, peers: []string{souffleGeneric}},
}

func newReasoningTable() *table {
	return &table{
		caption: "Milliseconds of reasoning in a new process, loading excluded. gyre's include closing the schema and " +
			"compiling rules; specialised peers are given both. Counts of each class and property are compared.",
		head: []string{"Workload", "Asserted", "Closure", "gyre", "Soufflé, specialised", "Soufflé, generic", "clingo", "Against the fastest", "Target", "Counts that agree"},
	}
}

// reason runs gyre without a store. Its "seconds" are those of the field given.
func (h *harness) reason(input, field string) (figures, error) {
	return h.best(func() (figures, error) {
		out, err := h.output(h.gyre, "reason", "--json", input)
		if err != nil {
			return nil, err
		}
		var fields map[string]json.RawMessage
		err = json.Unmarshal(out, &fields)
		found := figures{}
		for name, value := range fields {
			found[name], _ = strconv.ParseFloat(string(value), 64)
		}
		found["seconds"] = found[field] / 1000
		return found, err
	})
}

// writeClosure returns a file with what gyre derives from an input.
func (h *harness) writeClosure(input string) (string, error) {
	path := h.path("closure.nt")
	_, err := h.output(h.gyre, "reason", input, "-o", path)
	return path, err
}

// countClosure counts gyre's closure by key.
func (h *harness) countClosure(input string) (figures, error) {
	path, err := h.writeClosure(input)
	if err != nil {
		return nil, err
	}
	defer os.Remove(path)
	var batch ontology.Batch
	err = syntax.ReadFile(h.ctx, &batch, path, syntax.Options{KeepLabels: true})
	counts := figures{}
	for q := range batch.Quads() {
		counts[key(q.P, q.O)]++
	}
	return counts, err
}

func (h *harness) compareReasoning(r workload.Reference, out *table) error {
	input, err := h.input(r)
	if err != nil {
		return err
	}
	ours, err := h.reason(input, "reason_ms")
	if err != nil {
		return err
	}
	counts, err := h.countClosure(input)
	if err != nil {
		return err
	}
	contest, seconds := contests[r.Name], figures{}
	compared, earlier := 0, len(h.disagreements)
	for _, peer := range contest.peers {
		if h.peers[peer] == "" {
			continue
		}
		theirs, keys, err := h.runReasoner(peer, r)
		if err != nil {
			return err
		}
		if peer == souffleGeneric {
			keys = append(keys, slices.Collect(maps.Keys(counts))...)
		}
		slices.Sort(keys)
		for _, k := range slices.DeleteFunc(slices.Compact(keys), func(k string) bool { return !isComparable(k) }) {
			h.agree(r.Name+", "+k, int(counts[k]), peer, int(theirs[k]))
			compared++
		}
		seconds[peer] = theirs["seconds"]
	}

	var ratio float64
	if len(seconds) > 0 {
		ratio = slices.Min(slices.Collect(maps.Values(seconds))) / ours["seconds"]
	}
	target := verdict(ratio, contest.target)
	if contest.genericTarget > 0 {
		target += "; generic " + verdict(seconds[souffleGeneric]/ours["seconds"], contest.genericTarget)
	}
	ms := func(seconds float64) string { return figure(1000*seconds, "") }
	out.add(r.Name, figure(ours["asserted"], ""), figure(ours["asserted"]+ours["inferred"], ""), ms(ours["seconds"]),
		ms(seconds[souffle]), ms(seconds[souffleGeneric]), ms(seconds[clingo]), figure(ratio, "×"), target,
		fmt.Sprintf("%d of %d", compared-(len(h.disagreements)-earlier), compared))
	return nil
}

// isComparable leaves out the W3C's own classes and properties, of which the
// peers' rules derive a different part: no eq-ref, datatype rules or axioms.
func isComparable(key string) bool {
	return (strings.HasPrefix(key, "c ") || strings.HasPrefix(key, "p ")) && !strings.HasPrefix(key[2:], "<http://www.w3.org/")
}

// runReasoner returns a peer's "seconds" and its counts by key, with the keys that its rules cover.
func (h *harness) runReasoner(peer string, r workload.Reference) (found figures, keys []string, err error) {
	if peer == souffleGeneric {
		found, err = h.runSouffle(peer, "generic", h.folder.Workload(r), nil)
		return found, slices.Collect(maps.Keys(found)), err
	}
	layout, err := readRelations(h.folder.Path("peers", r.Rules+".map"))
	if err != nil {
		return nil, nil, err
	}
	if peer == souffle {
		found, err = h.runSouffle(peer, r.Rules, h.folder.ClosedWorkload(r), layout)
	} else if err = writeClingoFacts(h.path("facts.lp"), h.folder.ClosedWorkload(r), layout); err == nil {
		found, err = h.bestOf(h.driver(clingo, h.path("facts.lp"), h.folder.Path("peers", r.Rules+".lp"))...)
	}
	if err != nil {
		return nil, nil, err
	}
	for k, relation := range layout {
		found[k] = found[relation.output]
	}
	return found, slices.Collect(maps.Keys(layout)), nil
}
