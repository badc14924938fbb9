package ontology

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestDictionaryAgainstAMap runs random operations beside a plain model.
func TestDictionaryAgainstAMap(t *testing.T) {
	texts := rapid.OneOf(rapid.StringMatching(`[a-f]{0,2}`), rapid.Just(strings.Repeat("x", 3*minArenaChunk)))
	terms := rapid.OneOf(rapid.Map(texts, IRI), rapid.Map(texts, String), rapid.SampledFrom(vocabulary[:]))
	rapid.Check(t, func(t *rapid.T) {
		var d Dictionary
		model := map[Term]ID{}
		next := map[bool]ID{false: FirstFreeID, true: LiteralBit}
		expect := func(term Term, got ID) {
			if model[term] == 0 {
				if model[term] = Fixed(term); model[term] == 0 {
					model[term] = next[term.IsLiteral()]
					next[term.IsLiteral()]++
				}
			}
			if got != model[term] {
				t.Fatalf("%s has the ID %d, want %d", term, got, model[term])
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"intern": func(t *rapid.T) {
				term := terms.Draw(t, "term")
				if id := d.InternIf(term, func(Term) bool { return false }); id != max(model[term], Fixed(term)) {
					t.Fatalf("%s was refused, yet has the ID %d", term, id)
				}
				expect(term, d.Intern(term))
			},
			"intern all": func(t *rapid.T) {
				all := rapid.SliceOfN(terms, 0, 70).Draw(t, "terms")
				for i, id := range d.InternAll(nil, all) {
					expect(all[i], id)
				}
			},
			"reserve": func(*rapid.T) {
				id := d.Reserve()
				term := Blank(Integer(int64(id)).Value())
				d.Define(id, term)
				expect(term, id)
			},
			"reset": func(*rapid.T) {
				d.Reset()
				clear(model)
				next[false], next[true] = FirstFreeID, LiteralBit
			},
			"": func(t *rapid.T) {
				for term, id := range model {
					if d.Lookup(term) != id || d.Term(id) != term {
						t.Fatalf("%s and %d no longer lead to each other", term, id)
					}
				}
			},
		})
	})
}
