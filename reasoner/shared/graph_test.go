package shared

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const (
	everything = `SELECT * { ?s ?p ?o }`
	// endless counts for far longer than any test over a graph from fill.
	endless = `SELECT (COUNT(*) AS ?n) { ?a ?p ?x . ?b ?p ?y . ?c ?p ?z FILTER(STRLEN(CONCAT(?x, ?y, ?z)) < 0) }`
	// insertFresh adds another triple each time that it is applied.
	insertFresh = `INSERT { ?id <http://example.org/p> 1 } WHERE { BIND(UUID() AS ?id) }`
	// manyRows is more than the socket's buffers hold.
	manyRows = 20000
)

func ex(name string) ontology.Term { return ontology.IRI("http://example.org/" + name) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func join(t testing.TB, dir string, patience patience) *Graph {
	t.Helper()
	g := must(open(dir, reasoner.Options{}, patience))(t)
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
	})
	return g
}

// pair returns the holder of a new store and a client of it.
func pair(t testing.TB, dir string, patience patience) (holder, client *Graph) {
	t.Helper()
	holder = join(t, dir, patience)
	must(holder.Apply(t.Context(), reasoner.Change{}))(t)
	client = join(t, dir, patience)
	if !holder.Holds() || client.Holds() {
		t.Fatalf("the first holds: %t, the second holds: %t", holder.Holds(), client.Holds())
	}
	return holder, client
}

func numbered(n int) *ontology.Batch {
	batch := new(ontology.Batch)
	for i := range n {
		batch.Add(ontology.Quad{S: ex(fmt.Sprint("s", i)), P: ex("p"), O: ontology.String(fmt.Sprintf("%040d", i))})
	}
	return batch
}

func fill(t testing.TB, g *Graph, n int) {
	t.Helper()
	must(g.Load(t.Context(), reasoner.Load{Batch: numbered(n)}))(t)
}

func ask(t testing.TB, g *Graph, text string) [][]ontology.Term {
	t.Helper()
	var answer sparql.Answer
	must(g.Query(t.Context(), reasoner.Query{Text: text}, &answer))(t)
	return answer.Rows
}

type rowFunc func([]ontology.Term) error

func (rowFunc) Head(sparql.Head) error          { return nil }
func (f rowFunc) Row(row []ontology.Term) error { return f(row) }

// tour calls every method and returns what each gave.
func tour(t *testing.T, g *Graph) map[string]any {
	ctx, seen := t.Context(), map[string]any{}
	note := func(name string) func(any, error) {
		return func(value any, err error) {
			if seen[name] = value; err != nil {
				seen[name] = fault.From(err)
			}
		}
	}
	batch := numbered(3000)
	batch.Prefixes = ontology.Prefixes{"ex": "http://example.org/"}
	batch.Add(ontology.Quad{S: ex("Cat"), P: ontology.RDFSSubClassOf, O: ex("Animal"), G: ex("schema")})
	batch.Add(ontology.Quad{S: ex("Cat"), P: ontology.OWLDisjointWith, O: ex("Dog"), G: ex("schema")})
	batch.Add(ontology.Quad{S: ontology.Blank("b"), P: ex("says"), O: ontology.Tagged("a\x00\"\n猫", "ja")})
	batch.Runs = append(batch.Runs, ontology.Run{Graph: batch.Terms.Intern(ex("empty"))})
	note("load")(g.Load(ctx, reasoner.Load{Batch: batch}))

	tom := ontology.Quad{S: ex("tom"), P: ontology.RDFType, O: ex("Cat")}
	once := reasoner.Change{Forbid: []ontology.Quad{tom}, Insert: []ontology.Quad{tom}}
	note("apply")(g.Apply(ctx, once))
	if _, err := g.Apply(ctx, once); !errors.Is(err, reasoner.ErrPrecondition) {
		t.Errorf("a failed precondition gave %v", err)
	}
	note("update")(g.Update(ctx, reasoner.Update{Text: `INSERT DATA { ex:tom a ex:Dog }`}))
	note("add rule")(g.AddRule(ctx, reasoner.Rule{Name: "pets", Text: `CONSTRUCT { ?x a ex:Pet } WHERE { ?x a ex:Cat }`}))
	note("rules")(g.Rules(ctx))
	for name, text := range map[string]string{
		"select":  `SELECT ?s ?unbound ?o { ?s ?p ?o } ORDER BY ?s ?p ?o`,
		"no rows": `SELECT ?s { ?s a ex:Fish }`,
		"yes":     `ASK { ex:tom a ex:Pet }`,
		"no":      `ASK { ex:tom a ex:Fish }`,
		"graph":   `CONSTRUCT { ?s a ?c } { ?s a ?c } ORDER BY ?s ?c`,
		"syntax":  "SELECT *\n{ ?s ?p }",
	} {
		var answer sparql.Answer
		_, err := g.Query(ctx, reasoner.Query{Text: text}, &answer)
		note(name)(answer, err)
	}
	var quads []string
	err := g.Export(ctx, reasoner.ScopeAsserted, func(q ontology.Quad) error {
		quads = append(quads, fmt.Sprint(q))
		return nil
	})
	slices.Sort(quads)
	note("export")(quads, err)
	note("prefixes")(g.Prefixes(ctx))
	note("explain")(g.Explain(ctx, ontology.Triple{S: ex("tom"), P: ontology.RDFType, O: ex("Animal")}))
	note("not entailed")(g.Explain(ctx, ontology.Triple{S: ex("tom"), P: ontology.RDFType, O: ex("Fish")}))
	note("check")(g.Check(ctx, 0))
	note("remove rule")(g.RemoveRule(ctx, "pets"))
	note("remove missing rule")(g.RemoveRule(ctx, "pets"))
	note("verify")(g.Verify(ctx))
	note("stats")(g.Stats(ctx))

	backup := filepath.Join(t.TempDir(), "backup")
	note("backup")(nil, g.Backup(ctx, backup))
	note("stats of backup")(join(t, backup, defaultPatience).Stats(ctx))
	return seen
}

func TestClientSeesWhatHolderSees(t *testing.T) {
	holder, _ := pair(t, t.TempDir(), defaultPatience)
	_, client := pair(t, t.TempDir(), defaultPatience)
	want, got := tour(t, holder), tour(t, client)
	for name, value := range want {
		_, failed := value.(*fault.Error)
		if failed != (name == "syntax" || name == "remove missing rule") {
			t.Errorf("%s gave %v", name, value)
		}
	}
	diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(fault.Error{}),
		cmpopts.IgnoreFields(reasoner.Stats{}, "DiskBytes", "Activity"))
	if diff != "" {
		t.Errorf("(-holder +client):\n%s", diff)
	}
	if client.Holds() {
		t.Error("the client took the store from a live holder")
	}
}

// A load is the one call whose fields a request copies one by one. This stops compiling when it gains another.
var _ = reasoner.Load(struct {
	CommitID string
	Batch    *ontology.Batch
	Replace  []ontology.Term
}{})

func TestReadCreatesNothingAndWriteCreatesPrivately(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	reader := join(t, dir, defaultPatience)
	if rows := ask(t, reader, everything); len(rows) != 0 {
		t.Errorf("an empty graph has rows %v", rows)
	}
	if _, err := os.Stat(filepath.Dir(dir)); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("a read created the directory: %v", err)
	}
	fill(t, join(t, dir, defaultPatience), 2)
	for _, path := range []string{dir, socketPath(dir)} {
		if mode := must(os.Stat(path))(t).Mode().Perm(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	if rows := ask(t, reader, everything); len(rows) != 2 {
		t.Errorf("the early reader sees %d rows of 2", len(rows))
	}
}

func TestLongAndLinkedPaths(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long é ", 30), strings.Repeat("x", 200))
	holder, client := pair(t, dir, defaultPatience)
	fill(t, client, 3)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	for _, g := range []*Graph{holder, join(t, link, defaultPatience)} {
		if rows := ask(t, g, everything); len(rows) != 3 {
			t.Errorf("%s has %d rows of 3", g.dir, len(rows))
		}
	}
}

func TestCancellationReachesHolder(t *testing.T) {
	holder, client := pair(t, t.TempDir(), defaultPatience)
	fill(t, holder, manyRows)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := client.Query(ctx, reasoner.Query{Text: endless}, new(sparql.Answer)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled query gave %v", err)
	}
	enough := errors.New("enough")
	_, err := client.Query(t.Context(), reasoner.Query{Text: everything}, rowFunc(func([]ontology.Term) error { return enough }))
	if !errors.Is(err, enough) {
		t.Errorf("a sink's error came back as %v", err)
	}
	if rows := ask(t, client, everything); len(rows) != manyRows {
		t.Errorf("the next query has %d rows of %d", len(rows), manyRows)
	}
	// Close waits for running calls, so it returns only if the endless one was stopped.
	if err := holder.Close(); err != nil {
		t.Error(err)
	}
}

func TestIdleClientTakesOver(t *testing.T) {
	holder, client := pair(t, t.TempDir(), defaultPatience)
	fill(t, client, 5)
	if err := holder.Close(); err != nil {
		t.Fatal(err)
	}
	if rows := ask(t, client, everything); len(rows) != 5 || !client.Holds() {
		t.Errorf("%d rows of 5; holds: %t", len(rows), client.Holds())
	}
	if _, err := holder.Stats(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("a call after Close gave %v", err)
	}
}

// closeDuringQuery closes the holder at the client's first row, and then calls during.
func closeDuringQuery(t *testing.T, holder, client *Graph, during func(closed <-chan struct{})) (rows int, err error) {
	fill(t, holder, manyRows)
	held, closed := holder.mu.held, make(chan struct{})
	_, err = client.Query(t.Context(), reasoner.Query{Text: everything}, rowFunc(func([]ontology.Term) error {
		if rows++; rows == 1 {
			go func() {
				defer close(closed)
				if err := holder.Close(); err != nil {
					t.Error(err)
				}
			}()
			for !held.leaving.Load() {
				time.Sleep(time.Millisecond)
			}
			during(closed)
		}
		return nil
	}))
	<-closed
	return rows, err
}

func TestLeavingHolderFinishesCallsAndServesMeanwhile(t *testing.T) {
	patience := defaultPatience
	patience.stall = time.Minute
	holder, client := pair(t, t.TempDir(), patience)
	rows, err := closeDuringQuery(t, holder, client, func(<-chan struct{}) {
		if stats := must(client.Stats(t.Context()))(t); stats.Asserted != manyRows || client.Holds() {
			t.Errorf("during the drain: %d triples; the client holds: %t", stats.Asserted, client.Holds())
		}
	})
	if rows != manyRows || err != nil {
		t.Errorf("%d rows of %d, error %v", rows, manyRows, err)
	}
}

func TestStalledClientDoesNotKeepHolder(t *testing.T) {
	patience := defaultPatience
	patience.stall = 50 * time.Millisecond
	holder, client := pair(t, t.TempDir(), patience)
	rows, err := closeDuringQuery(t, holder, client, func(closed <-chan struct{}) { <-closed })
	if rows >= manyRows || !errors.Is(err, ErrInterrupted) {
		t.Errorf("%d rows of %d, error %v", rows, manyRows, err)
	}
}

func TestHolderThatDoesNotServe(t *testing.T) {
	dir := t.TempDir()
	defer must(reasoner.Open(dir, reasoner.Options{}))(t).Close()
	_, err := open(dir, reasoner.Options{}, patience{holder: 20 * time.Millisecond})
	if !errors.Is(err, errSilentHolder(dir)) {
		t.Errorf("got %v", err)
	}
}

func TestOtherVersionIsRefused(t *testing.T) {
	dir := t.TempDir()
	listener := must(listenSocket(dir))(t)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			fmt.Fprintf(conn, greetingFormat, "0.abc", 4321)
			conn.Close()
		}
	}()
	_, err := join(t, dir, defaultPatience).Apply(t.Context(), reasoner.Change{})
	if err == nil || fault.From(err).Code != "holder_version" || !strings.Contains(err.Error(), "4321") {
		t.Errorf("got %v", err)
	}
}

func TestOtherUserIsRefused(t *testing.T) {
	dir := t.TempDir()
	pair(t, dir, defaultPatience)
	conn := must(dialSocket(dir))(t)
	defer conn.Close()
	if err := checkPeer(conn, os.Geteuid()+1); err == nil || fault.From(err).Code != "holder_user" {
		t.Errorf("got %v", err)
	}
}

// loseAnswer relays one connection to the holder of dir, and cuts it at the
// first byte of an answer. Later connections to aside go straight to that holder.
func loseAnswer(listener net.Listener, aside, dir string) error {
	near, err := listener.Accept()
	if err != nil {
		return err
	}
	defer near.Close()
	far, err := dialSocket(dir)
	if err != nil {
		return err
	}
	defer far.Close()
	go io.Copy(far, near) //nolint:errcheck // ends when either side is closed
	greeting := fmt.Sprintf(greetingFormat, version(), os.Getpid())
	_, relayed := io.CopyN(near, far, int64(len(greeting)))
	_, answered := io.CopyN(io.Discard, far, 1)
	return errors.Join(relayed, answered, os.Remove(socketPath(aside)), os.Symlink(socketPath(dir), socketPath(aside)))
}

func TestWriteWhoseAnswerIsLostAppliesOnce(t *testing.T) {
	dir, aside := t.TempDir(), t.TempDir()
	holder, _ := pair(t, dir, defaultPatience)
	listener := must(listenSocket(aside))(t)
	defer listener.Close()
	lost := make(chan error, 1)
	go func() { lost <- loseAnswer(listener, aside, dir) }()

	commit := must(join(t, aside, defaultPatience).Update(t.Context(), reasoner.Update{Text: insertFresh}))(t)
	if err := <-lost; err != nil {
		t.Fatal(err)
	}
	if rows := ask(t, holder, everything); len(rows) != 1 || commit.Added != 1 {
		t.Errorf("the graph has %d triples, and the commit reports %d", len(rows), commit.Added)
	}
}

func BenchmarkCalls(b *testing.B) {
	holder, client := pair(b, b.TempDir(), defaultPatience)
	fill(b, holder, 200_000)
	discard := rowFunc(func([]ontology.Term) error { return nil })
	for side, g := range map[string]*Graph{"holder": holder, "client": client} {
		for name, text := range map[string]string{"point": `SELECT * { <http://example.org/s7> ?p ?o }`, "scan": everything} {
			b.Run(side+"/"+name, func(b *testing.B) {
				for b.Loop() {
					must(g.Query(b.Context(), reasoner.Query{Text: text}, discard))(b)
				}
			})
		}
	}
}

// BenchmarkOneShot opens and closes a store each way in turn, so that all three meet the same disk and load.
func BenchmarkOneShot(b *testing.B) {
	alone, busy := b.TempDir(), b.TempDir()
	pair(b, busy, defaultPatience)
	ways := []struct {
		unit  string
		open  func() (io.Closer, error)
		times []time.Duration
	}{
		{unit: "unshared-µs", open: func() (io.Closer, error) { return reasoner.Open(alone, reasoner.Options{}) }},
		{unit: "holder-µs", open: func() (io.Closer, error) { return Open(alone, reasoner.Options{}) }},
		{unit: "client-µs", open: func() (io.Closer, error) { return Open(busy, reasoner.Options{}) }},
	}
	for b.Loop() {
		for i := range ways {
			start := time.Now()
			must(ways[i].open())(b).Close()
			ways[i].times = append(ways[i].times, time.Since(start))
		}
	}
	for _, way := range ways {
		slices.Sort(way.times)
		b.ReportMetric(float64(way.times[len(way.times)/2].Microseconds()), way.unit)
	}
}
