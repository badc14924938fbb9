package syntax

import (
	"encoding/base32"
	"encoding/binary"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gyre-rdf/gyre/ontology"
)

// blankNodes holds a document's blank nodes until its end, when their labels can be chosen.
type blankNodes struct {
	written ontology.Dictionary // as the document has them
	ids     []ontology.ID       // reserved in the batch, in the order of written
}

// reserve returns the nodes' IDs in the batch.
func (b *blankNodes) reserve(terms *ontology.Dictionary, nodes []ontology.Term) []ontology.ID {
	ids := b.written.InternAll(make([]ontology.ID, 0, len(nodes)), nodes)
	for i, id := range ids {
		n := int(id - ontology.FirstFreeID)
		if n == len(b.ids) {
			b.ids = append(b.ids, terms.Reserve())
		}
		ids[i] = b.ids[n]
	}
	return ids
}

func (b *blankNodes) term(n int) ontology.Term {
	return b.written.Term(ontology.FirstFreeID + ontology.ID(n))
}

// name gives every node a label that is new to the batch. A node written _:x
// becomes _:x_SUFFIX, and the nth without a label _:bN-SUFFIX.
func (b *blankNodes) name(terms *ontology.Dictionary, runs []ontology.Run, identity string, keep bool) {
	if len(b.ids) == 0 {
		return
	}
	scope := b.fingerprint(terms, runs, identity)
	suffix := scopeSuffix(scope)
	define := func(id ontology.ID, stem, separator string) {
		label := stem
		if !keep || strings.HasSuffix(stem, ".") { // an XML name may end so
			label += separator + suffix
		}
		for taken := false; terms.Lookup(ontology.Term(label)) != 0; taken = true {
			if taken || !keep {
				scope++
				suffix = scopeSuffix(scope)
			}
			label = stem + separator + suffix
		}
		terms.Define(id, ontology.Term(label))
	}
	for n, id := range b.ids {
		if t := b.term(n); !strings.HasPrefix(t.Value(), anonymousMark) {
			define(id, string(t), "_")
		}
	}
	for n, id := range b.ids {
		if number, ok := strings.CutPrefix(b.term(n).Value(), anonymousMark); ok {
			define(id, "_:b"+number, "-")
		}
	}
}

var suffixEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

func scopeSuffix(scope uint64) string {
	return suffixEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, scope))
}

// fingerprint hashes a document's identity and its quads that mention a blank
// node. Compression, layout and edits to other statements do not change it.
func (b *blankNodes) fingerprint(terms *ontology.Dictionary, runs []ontology.Run, identity string) uint64 {
	first := b.ids[0]
	ordinals := make([]uint32, b.ids[len(b.ids)-1]-first+1) // from 1; 0 is not a blank node
	for n, id := range b.ids {
		ordinals[id-first] = uint32(n + 1)
	}
	isBlank := func(id ontology.ID) bool { return id-first < ontology.ID(len(ordinals)) && ordinals[id-first] != 0 }
	hash := xxh3.HashString(identity)
	for _, run := range runs {
		for _, t := range run.Triples {
			if !isBlank(t.S) && !isBlank(t.O) && !isBlank(run.Graph) {
				continue
			}
			for _, id := range [...]ontology.ID{t.S, t.P, t.O, run.Graph} {
				if isBlank(id) {
					hash = xxh3.HashStringSeed(string(b.term(int(ordinals[id-first]-1))), hash)
				} else {
					hash = xxh3.HashStringSeed(string(terms.Term(id)), hash)
				}
			}
		}
	}
	return hash
}
