package store

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.uber.org/goleak"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// model is what one relation should hold.
type model map[pairs.Pair]bool

func (m model) set() pairs.Set { return pairs.NewSet(BySubject, slices.Sorted(maps.Keys(m))) }

// edit makes a random change: scattered, or in a range, which fills, splits and empties blocks.
func (m model) edit(r *rand.Rand) (remove, add pairs.Set) {
	first, span := 1+r.Uint32N(400), []uint32{1, 30, 400}[r.IntN(3)]
	gone, added := model{}, model{}
	if r.IntN(2) == 0 {
		keepOneIn := []int{2, 1 << 30}[r.IntN(2)]
		for _, p := range m.set().In(BySubject) {
			if uint32(p.Key())-first < span && r.IntN(keepOneIn) != 0 {
				gone[p] = true
			}
		}
	}
	for range []int{0, 1, 40, 1500}[r.IntN(4)] {
		if p := pairs.Of(ontology.ID(first+r.Uint32N(span)), ontology.ID(1+r.Uint32N(2000))); !m[p] {
			added[p] = true
		}
	}
	maps.DeleteFunc(m, func(p pairs.Pair, _ bool) bool { return gone[p] })
	maps.Copy(m, added)
	return gone.set(), added.set()
}

// compare probes at random first, since a full read would memoise every block in order.
func (m model) compare(t *testing.T, r *rand.Rand, s *Snapshot, rel Rel) {
	t.Helper()
	want := m.set()
	for _, order := range rel.orders() {
		cursor, plain := s.Cursor(rel, order), RunCursor(want.In(order))
		for range 5 {
			key := ontology.ID(1 + r.Uint32N(800))
			if got, want := cursor.Values(nil, key), plain.Values(nil, key); !slices.Equal(got, want) {
				t.Fatalf("key %d has %v, want %v", key, got, want)
			}
		}
		if r.IntN(4) == 0 && !slices.Equal(s.Read(rel, order).In(order), want.In(order)) {
			t.Fatal("the relation differs from its model")
		}
	}
	if s.Len(rel) != len(m) {
		t.Fatalf("%d pairs are counted, want %d", s.Len(rel), len(m))
	}
	check(t, s.Err())
}

func TestRelationsFollowAModel(t *testing.T) {
	for seed := range uint64(8) {
		r, rel := rand.New(rand.NewPCG(seed, 5)), Closure(ontology.TypeID)
		options := Options{FS: vfs.NewMem(), IngestBytes: 4 << 10}
		s, err := Open("store", options)
		check(t, err)
		committed := model{}
		for range 60 {
			before, err := s.Snapshot()
			check(t, err)
			hold := r.IntN(3) == 0
			if !hold {
				before.Release()
			}
			txn, err := s.Begin(t.Context())
			check(t, err)
			m := maps.Clone(committed)
			for range 1 + r.IntN(3) {
				remove, add := m.edit(r)
				if txn.Change(rel, remove, add); r.IntN(3) == 0 {
					m.compare(t, r, txn.View(), rel)
					committed.compare(t, r, txn.Base(), rel)
				}
			}
			if r.IntN(6) == 0 {
				m = committed
			} else {
				check(t, txn.Commit())
			}
			if txn.Close(); hold {
				committed.compare(t, r, before, rel)
				before.Release()
			}
			if committed = m; r.IntN(10) == 0 {
				check(t, s.Close())
				s, err = Open("store", options)
				check(t, err)
			}
			after, err := s.Snapshot()
			check(t, err)
			committed.compare(t, r, after, rel)
			after.Release()
		}
		last, err := s.Snapshot()
		check(t, err)
		if faults, err := last.Verify(t.Context()); err != nil || len(faults) > 0 {
			t.Fatalf("seed %d: %q, %v", seed, faults, err)
		}
		last.Release()
		check(t, s.Close())
	}
}

func TestVerifyFindsDamage(t *testing.T) {
	iri := func(name string) ontology.Term { return ontology.IRI("urn:" + name) }
	const p, g = ontology.FirstFreeID + 2, ontology.FirstFreeID // as Batch.Add numbers them
	for name, key := range map[string][]byte{
		"one order":    tableID{asserted(g, p), ByObject}.appendBlockKey(nil, pairs.Max),
		"the union":    tableID{namedUnion(p), BySubject}.appendBlockKey(nil, pairs.Max),
		"hints":        tableID{Rel{space: spaceObjectHint}, BySubject}.appendBlockKey(nil, pairs.Max),
		"term hashes":  tableID{Rel{space: spaceTermHashes}, BySubject}.appendBlockKey(nil, pairs.Max),
		"graph list":   tableID{graphList, BySubject}.appendBlockKey(nil, pairs.Max),
		"terms":        idKey(tagTerms, g),
		"nothing used": valueKey("absent"),
	} {
		s, err := Open("store", Options{FS: vfs.NewMem(), IngestBytes: 1})
		check(t, err)
		var batch ontology.Batch
		batch.Add(ontology.Quad{S: iri("s"), P: iri("p"), O: iri("o"), G: iri("g")})
		txn, err := s.Begin(t.Context())
		check(t, err)
		parts, err := txn.Import(&batch)
		check(t, err)
		txn.Assert(parts)
		check(t, txn.Commit())
		txn.Close()

		check(t, s.db.Delete(key, nil))
		s.dropIdle()
		snapshot, err := s.Snapshot()
		check(t, err)
		if faults, err := snapshot.Verify(t.Context()); (len(faults) > 0 || err != nil) != (name != "nothing used") {
			t.Errorf("without %s, verify gives %q, %v", name, faults, err)
		}
		snapshot.Release()
		check(t, s.Close())
	}
}
