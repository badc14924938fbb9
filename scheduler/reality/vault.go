package reality

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// genesis stands before the first seal.
const genesis = "0000000000000000000000000000000000000000000000000000000000000000"

// Seal is a link in the vault. Its hash covers its own triples, which hold the
// previous seal's hash, and those of every record of its loop.
type Seal struct {
	Node     ontology.Term `json:"-" rdf:"@id,Seal"`
	Number   int           `json:"number" rdf:"sealNumber"` // from 1
	Hash     string        `json:"hash" rdf:"sealHash"`
	Previous string        `json:"previous" rdf:"previousHash"`
	Loop     loop.ID       `json:"loop_id" rdf:"sealOf"`
	Intent   string        `json:"-" rdf:"sealedIntent"`
	At       time.Time     `json:"sealed_at" rdf:"sealedAt"`
	Floors   []Floor       `json:"floors" rdf:"hasFloor"`
	// Failed names the floors that do not hold.
	Failed []string        `json:"failed_floors" rdf:"failedFloor"`
	Covers []ontology.Term `json:"-" rdf:"sealCovers"`
}

// hashed holds the predicates that a seal answers for. Others may say more of
// the same nodes later: that a person decided, or that a source is invalid. The
// number is left out so that a seal that was moved can be told from one that was changed.
var hashed = sync.OnceValue(func() []ontology.Term {
	return slices.DeleteFunc(slices.Concat(record.Vocabulary[Inquiry](), record.Vocabulary[Seal]()), func(p ontology.Term) bool {
		return p == record.Vocab("sealHash") || p == record.Vocab("sealNumber")
	})
})

// digest hashes the set of triples whose predicates are hashed: sorted, and each term after its length.
func digest(triples []ontology.Triple) string {
	var lines []string
	for _, t := range triples {
		if slices.Contains(hashed(), t.P) {
			lines = append(lines, fmt.Sprintf("%d:%s%d:%s%d:%s\n", len(t.S), t.S, len(t.P), t.P, len(t.O), t.O))
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(lines), "")))
	return hex.EncodeToString(sum[:])
}

// link is a seal's place in the chain.
type link struct {
	Node           ontology.Term
	Number         int
	Hash, Previous string
	Loop           loop.ID
}

func lastLink(ctx context.Context, graph record.Graph) (link, error) {
	last, err := record.Select[link](ctx, graph, record.System(`
		SELECT ?number ?hash ?loop { ?node gyre:sealNumber ?number ; gyre:sealHash ?hash ; gyre:sealOf ?loop }
		ORDER BY DESC(?number) LIMIT 1`, nil))
	if len(last) == 0 {
		return link{Hash: genesis}, err
	}
	return last[0], err
}

// appendSeal seals the inquiry after last. The commit fails if another seal has got there first.
func (t *turn) appendSeal(last link, at time.Time) Seal {
	t.Seal = ontology.IRI(string(t.ID) + "/seal")
	seal := Seal{
		Node: t.Seal, Number: last.Number + 1, Previous: last.Hash,
		Loop: t.ID, Intent: t.loop.Objective, At: at, Floors: t.runFloors(),
	}
	for _, floor := range seal.Floors {
		if !floor.Held {
			seal.Failed = append(seal.Failed, floor.Name)
		}
	}
	records := record.Triples(t.Inquiry)
	for _, triple := range slices.Concat(records, record.Triples(seal)) {
		seal.Covers = append(seal.Covers, triple.S)
	}
	seal.Covers = union(seal.Covers, nil)
	seal.Hash = digest(slices.Concat(records, record.Triples(seal)))
	t.facts.Add(seal)
	t.facts.Forbid = append(t.facts.Forbid, ontology.Triple{P: record.Vocab("sealNumber"), O: ontology.Integer(int64(seal.Number))})
	return seal
}

// Verify recomputes the vault's chain and names each seal that was changed,
// removed or moved. A broken vault is a result, not an error.
func (e *Engine) Verify(ctx context.Context, request VerifyRequest) (Verification, error) {
	head := strings.ToLower(strings.TrimSpace(request.Head))
	if raw, err := hex.DecodeString(head); err != nil || head != "" && len(raw) != sha256.Size {
		return Verification{}, fault.New(fault.Input, "invalid_head", "%q is not a head hash", request.Head).WithFix("give all 64 hex digits")
	}
	orphans, err := record.Select[loop.ID](ctx, e.graph, record.System(`
		SELECT ?loop { ?loop gyre:hasSeal ?node FILTER NOT EXISTS { ?node gyre:sealNumber ?number } } ORDER BY ?loop`, nil))
	if err != nil {
		return Verification{}, err
	}
	chain, err := record.Select[link](ctx, e.graph, record.System(`
		SELECT ?node ?number ?hash ?previous ?loop {
		  ?node gyre:sealNumber ?number
		  OPTIONAL { ?node gyre:sealHash ?hash } OPTIONAL { ?node gyre:previousHash ?previous } OPTIONAL { ?node gyre:sealOf ?loop }
		} ORDER BY ?number ?node`, nil))
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Seals: len(chain), Head: genesis}
	for _, seal := range chain {
		covered, err := record.Select[ontology.Triple](ctx, e.graph, record.System(
			`SELECT ?s ?p ?o { ?seal gyre:sealCovers ?s . ?s ?p ?o }`, record.Bindings{"seal": seal.Node}))
		if err != nil {
			return Verification{}, err
		}
		if digest(covered) != seal.Hash {
			v.report(Changed, seal, "seal %d (%s) was changed: its records no longer give its hash", seal.Number, seal.Loop)
		}
		v.Head = seal.Hash
	}
	v.followLinks(chain)
	for _, id := range orphans {
		v.report(Removed, link{Loop: id}, "the seal of %s was removed", id)
	}
	if head != "" && head != genesis && !slices.ContainsFunc(chain, func(seal link) bool { return seal.Hash == head }) {
		v.report(Removed, link{}, "no seal has the hash %s: the chain was cut short or written anew", head)
	}
	v.Intact = len(v.Problems) == 0
	return v, nil
}

func (v *Verification) followLinks(chain []link) {
	known := map[string]bool{genesis: true}
	for _, seal := range chain {
		known[seal.Hash] = true
	}
	before := link{Hash: genesis}
	for _, seal := range chain {
		switch follows, next := seal.Previous == before.Hash, before.Number+1; {
		case follows && seal.Number == next:
		case follows || known[seal.Previous]:
			v.report(Reordered, seal, "seal %d (%s) is not in the place where it was made", seal.Number, seal.Loop)
		case seal.Number > next:
			v.report(Removed, link{Number: next}, "seal %d was removed: the chain goes from %d to %d", next, before.Number, seal.Number)
		default:
			v.report(Changed, seal, "seal %d (%s) follows a seal that was since changed or removed", seal.Number, seal.Loop)
		}
		before = seal
	}
}

func (v *Verification) report(damage Damage, seal link, format string, args ...any) {
	v.Problems = append(v.Problems, Problem{damage, seal.Number, seal.Loop, fmt.Sprintf(format, args...)})
}
