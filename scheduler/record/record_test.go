package record_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/store/sparql"
)

type order struct {
	ID       ontology.Term `rdf:"@id,Order"`
	Customer ontology.Term `rdf:"^placed"`
	Note     string        `rdf:"rdfs:comment"`
	Count    int           `rdf:"count,keep"`
	Paid     *bool         `rdf:"paid"`
	Tags     []string      `rdf:"tag"`
	Lines    []line        `rdf:"line"`
	Gift     *line         `rdf:"gift"`
	Shop     *shop         `rdf:"shop,shared"`
	totals
}

type totals struct {
	Price  money.USD `rdf:"price"`
	Weight float64   `rdf:"urn:test:weight"`
	At     time.Time `rdf:"at"`
}

type line struct {
	_    struct{} `rdf:"@type,Line"`
	Item string   `rdf:"item"`
}

type shop struct {
	ID   ontology.Term `rdf:"@id,Shop"`
	Name string        `rdf:"name"`
}

const (
	orderID ontology.Term = "<urn:test:order>"
	shopID  ontology.Term = "<urn:test:shop>"
)

func open(t *testing.T) reasoner.Graph {
	graph, err := reasoner.Open(t.TempDir(), reasoner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { graph.Close() })
	return graph
}

func randomOrder(t *rapid.T) *order {
	lines := rapid.Map(rapid.String(), func(item string) line { return line{Item: item} })
	return &order{
		ID: orderID, Note: rapid.String().Draw(t, "note"), Count: rapid.Int().Draw(t, "count"), Paid: rapid.Ptr(rapid.Bool(), true).Draw(t, "paid"),
		Tags:  slices.Compact(slices.Sorted(slices.Values(rapid.SliceOf(rapid.StringMatching("[a-c]")).Draw(t, "tags")))),
		Lines: rapid.SliceOfN(lines, 0, 12).Draw(t, "lines"), Gift: rapid.Ptr(lines, true).Draw(t, "gift"),
		Shop: rapid.Ptr(rapid.Just(shop{shopID, "corner"}), true).Draw(t, "shop"),
		totals: totals{
			Price:  money.Cents(rapid.Int64().Draw(t, "price")),
			Weight: rapid.OneOf(rapid.Float64(), rapid.Just(math.Inf(-1))).Draw(t, "weight"),
			At:     time.Unix(0, rapid.Int64().Draw(t, "at")),
		},
	}
}

// TestAnUpdateLeavesExactlyTheNewRecord goes from one random version of a record to the next.
func TestAnUpdateLeavesExactlyTheNewRecord(t *testing.T) {
	graph, ctx := open(t), t.Context()
	var before *order
	rapid.Check(t, func(t *rapid.T) {
		after := randomOrder(t)
		var change record.Change
		change.Update(before, after)
		if err := record.Commit(ctx, graph, change); err != nil {
			t.Fatal(err)
		}
		before = after
		loaded, err := record.Load[order](ctx, graph, orderID)
		if diff := cmp.Diff(*after, loaded, cmp.AllowUnexported(order{}), cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		stored, err := record.Select[ontology.Triple](ctx, graph, record.System(`SELECT ?s ?p ?o { ?s ?p ?o FILTER(?s != <urn:test:shop>) }`, nil))
		own := slices.DeleteFunc(record.Triples(after), func(t ontology.Triple) bool { return t.S == shopID })
		if err != nil || len(stored) != len(own) {
			t.Fatalf("%d triples are stored for a record of %d: %v", len(stored), len(own), err)
		}
	})
}

func TestRemoveSparesSharedRecords(t *testing.T) {
	graph, ctx := open(t), t.Context()
	placed := order{ID: orderID, Customer: "<urn:test:ann>", Note: "bad \xff byte", Lines: []line{{Item: "tea"}}, Shop: &shop{shopID, "corner"}}
	var add, remove record.Change
	add.Add(placed)
	add.Forbid = []ontology.Triple{{S: orderID}}
	if err := record.Commit(ctx, graph, add); err != nil {
		t.Fatal(err)
	}
	if err := record.Commit(ctx, graph, add); !errors.Is(err, reasoner.ErrPrecondition) {
		t.Errorf("a second add: %v", err)
	}
	found, err := record.Find[order](ctx, graph, record.Closure(`SELECT ?o { ?who gyre:placed ?o }`, record.Bindings{"who": placed.Customer}))
	if err != nil || len(found) != 1 || found[0].Note != "bad \uFFFD byte" {
		t.Fatal(found, err)
	}
	remove.Remove(placed)
	if err := record.Commit(ctx, graph, remove); err != nil {
		t.Fatal(err)
	}
	if _, err := record.Load[order](ctx, graph, orderID); !errors.Is(err, record.ErrNotFound) {
		t.Errorf("after the removal: %v", err)
	}
	left, err := record.Select[ontology.Term](ctx, graph, record.System(`SELECT DISTINCT ?s { ?s ?p ?o }`, nil))
	if err != nil || !slices.Equal(left, []ontology.Term{shopID}) {
		t.Errorf("left: %v, %v", left, err)
	}
}

// breaksOnce gives its first answer in full and then fails, as a stream from another process can.
type breaksOnce struct {
	record.Graph
	broken bool
}

func (g *breaksOnce) Query(ctx context.Context, q reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	info, err := g.Graph.Query(ctx, q, sink)
	if !g.broken {
		g.broken, err = true, fault.New(fault.Retryable, "broken", "the stream broke")
	}
	return info, err
}

func TestAnAnswerThatBreaksOffIsAskedForAgain(t *testing.T) {
	rows, err := record.Select[int](t.Context(), &breaksOnce{Graph: open(t)}, record.Closure(`SELECT ?n { VALUES ?n { 1 2 } }`, nil))
	if err != nil || !slices.Equal(rows, []int{1, 2}) {
		t.Error(rows, err)
	}
}

func TestSelectNamesAValueThatDoesNotFit(t *testing.T) {
	type row struct {
		Name  string
		Count *int
	}
	graph := open(t)
	rows, err := record.Select[row](t.Context(), graph, record.Closure(`SELECT * { VALUES (?name ?count) { ("a" 0) ("b" UNDEF) } }`, nil))
	if diff := cmp.Diff([]row{{"a", new(0)}, {"b", nil}}, rows); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err = record.Select[row](t.Context(), graph, record.Closure(`SELECT ("many" AS ?count) {}`, nil)); err == nil {
		t.Error("a word was read as a number")
	}
}

func TestManyRecordsLoadAsEachDoesAlone(t *testing.T) {
	graph := open(t)
	var change record.Change
	var ids []ontology.Term
	for n := range 600 {
		o := rapid.Custom(randomOrder).Example(n)
		o.ID = ontology.IRI("urn:test:order" + []string{"/", "?é="}[n%50/49] + strconv.Itoa(n))
		change.Add(o)
		ids = append(ids, o.ID)
	}
	if err := record.Commit(t.Context(), graph, change); err != nil {
		t.Fatal(err)
	}
	ids = append(ids, ids[599])
	all, err := record.LoadAll[order](t.Context(), graph, ids)
	if err != nil || len(all) != len(ids) {
		t.Fatalf("%d records, %v", len(all), err)
	}
	for i, id := range ids {
		alone, err := record.Load[order](t.Context(), graph, id)
		if diff := cmp.Diff(alone, all[i], cmp.AllowUnexported(order{}, line{})); err != nil || diff != "" {
			t.Fatalf("%s: %v\n%s", id, err, diff)
		}
	}
}
