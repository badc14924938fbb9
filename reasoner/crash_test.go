package reasoner

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
)

var kills = flag.Int("kills", 12, "how many times TestSIGKILLLosesNothing kills a writer")

// The scripted commits, which repeat, take each path to the disk.
const (
	bulkLoad    = iota // ingested as sstables
	smallInsert        // through the log
	blockSplit         // overfills blocks, which are cut in two
	smallDelete        // through an indexed batch
	equalityAndSchema
	commitKinds
)

const scriptIngestBytes = 12 << 10

func item(format string, args ...any) ontology.Term { return word(":" + fmt.Sprintf(format, args...)) }

// scripted returns commit n of an endless history. Each one adds its number to the counter.
func scripted(n int) Change {
	counter := ontology.Quad{S: item("counter"), P: item("commits")}
	var change Change
	add := func(s, p, o ontology.Term) { change.Insert = append(change.Insert, ontology.Quad{S: s, P: p, O: o}) }
	round := n / commitKinds
	switch n % commitKinds {
	case bulkLoad:
		add(item("partOf"), ontology.RDFSDomain, item("Part"))
		add(item("partOf"), ontology.OWLInverseOf, item("hasPart"))
		for i := range 500 {
			add(item("part-%d-%d", round, i), item("partOf"), item("whole-%d", i%7))
		}
	case smallInsert:
		add(item("extra-%d", round), item("partOf"), item("whole-0"))
	case blockSplit:
		for i := range 150 {
			add(item("part-%d-%d", round, i), item("partOf"), item("whole-%d", 7+i%2))
		}
	case smallDelete:
		change.Delete = []ontology.Quad{{S: item("part-%d-1", round), P: item("partOf")}}
	case equalityAndSchema:
		add(item("part-%d-2", round), ontology.OWLSameAs, item("part-%d-3", round))
		add(item("Part"), ontology.RDFSSubClassOf, item("Kind-%d", round%3))
	}
	add(counter.S, counter.P, ontology.Integer(int64(n)))
	return change
}

// checkPrefix checks that the graph holds just what some first commits of the
// script give, at least as many as were acknowledged, and returns how many.
func checkPrefix(t *testing.T, g *Local, acknowledged int) int {
	t.Helper()
	landed := len(rows(t, g, "SELECT ?n { <"+example+"counter> <"+example+"commits> ?n }"))
	if landed < acknowledged || landed > acknowledged+1 {
		t.Fatalf("%d commits were acknowledged, and %d are there", acknowledged, landed)
	}
	want := map[ontology.Quad]bool{}
	for n := range landed {
		change := scripted(n)
		for q := range want {
			if len(change.Delete) > 0 && q.S == change.Delete[0].S && q.P == change.Delete[0].P {
				delete(want, q)
			}
		}
		for _, q := range change.Insert {
			want[q] = true
		}
	}
	found := 0
	if err := g.Export(t.Context(), ScopeAsserted, func(q ontology.Quad) error {
		if found++; !want[q] {
			return fmt.Errorf("%v is of no whole commit", q)
		}
		return nil
	}); err != nil || found != len(want) {
		t.Fatalf("after %d commits there are %d quads, not %d: %v", landed, found, len(want), err)
	}
	verify(t, g)
	return landed
}

func TestCrashAtEveryWriteLosesNothing(t *testing.T) {
	type crash struct {
		files        *vfs.MemFS
		acknowledged int
	}
	var mu sync.Mutex
	var crashes []crash
	acknowledged, ingested := 0, 0
	files, random := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 1))
	cloneBeforeWrite := errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() != errorfs.OpIsWrite {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		if op.Kind == errorfs.OpLink {
			ingested++
		}
		// Lose all that is unsynced, as a power cut may; keep part of it; keep all, as a killed process does.
		for _, percent := range []int{0, 50, 100} {
			crashes = append(crashes, crash{files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: random}), acknowledged})
		}
		return nil
	})
	g := must(open("data/graph", Options{}, store.Options{FS: errorfs.Wrap(files, cloneBeforeWrite), IngestBytes: scriptIngestBytes}))(t)
	for n := range commitKinds + 1 { // the second bulk load overlaps the log
		must(g.Apply(t.Context(), scripted(n)))(t)
		mu.Lock()
		acknowledged++
		mu.Unlock()
	}
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}
	if ingested < 2 {
		t.Fatalf("%d tables were ingested, so the bulk path is not covered", ingested)
	}
	t.Logf("%d crashes", len(crashes))
	for i, c := range crashes {
		recovered, err := open("data/graph", Options{}, store.Options{FS: c.files})
		if err != nil {
			t.Fatalf("crash %d, after %d commits: %v", i, c.acknowledged, err)
		}
		checkPrefix(t, recovered, c.acknowledged)
		if err := recovered.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

const writerDirVariable = "GYRE_TEST_WRITER_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerDirVariable); dir != "" {
		fmt.Fprintln(os.Stderr, writeUntilKilled(dir, os.Args[1]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// writeUntilKilled prints a line when it starts, and one for each commit that is acknowledged.
func writeUntilKilled(dir, first string) error {
	fmt.Println()
	n, err := strconv.Atoi(first)
	g, openErr := open(dir, Options{}, store.Options{IngestBytes: scriptIngestBytes})
	for err = errors.Join(err, openErr); err == nil; n++ {
		if _, err = g.Apply(context.Background(), scripted(n)); err == nil {
			fmt.Println(n)
		}
	}
	return err
}

func TestSIGKILLLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var dir string
	landed, total := 0, 0
	for kill := range *kills {
		if kill%6 == 0 { // a new store now and then covers its creation, and keeps the checks quick
			dir, landed = t.TempDir(), 0
		}
		writer := exec.Command(os.Args[0], strconv.Itoa(landed))
		writer.Env, writer.Stderr = append(os.Environ(), writerDirVariable+"="+dir), os.Stderr
		lines := bufio.NewScanner(must(writer.StdoutPipe())(t))
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		// Waiting for some commits first makes the kill land among them on any machine.
		acknowledged := landed - 1
		for range 1 + random.IntN(2*commitKinds) {
			if lines.Scan() {
				acknowledged++
			}
		}
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		if err := writer.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		for lines.Scan() {
			acknowledged++
		}
		if _ = writer.Wait(); writer.ProcessState.Exited() {
			t.Fatalf("the writer ended by itself: %v", writer.ProcessState)
		}
		g := must(Open(dir, Options{}))(t)
		total -= landed
		landed = checkPrefix(t, g, acknowledged)
		total += landed
		if err := g.Close(); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d kills among %d commits", *kills, total)
}
