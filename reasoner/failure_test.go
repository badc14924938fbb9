package reasoner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func wantCode(t *testing.T, err error, code string, mentions ...string) {
	t.Helper()
	if err == nil || fault.From(err).Code != code {
		t.Fatalf("got %v, want an error with code %s", err, code)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not mention %q", err, text)
		}
	}
}

// failingFrom makes every write from the nth on fail.
func failingFrom(n *atomic.Int64, errno syscall.Errno) errorfs.Injector {
	return errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose && n.Add(-1) < 0 {
			return &os.PathError{Op: "write", Path: op.Path, Err: errno}
		}
		return nil
	})
}

func TestFullDiskIsAnErrorAndLosesNothing(t *testing.T) {
	for writes := int64(0); ; writes++ {
		var left atomic.Int64
		left.Store(writes)
		files, acknowledged := vfs.NewCrashableMem(), 0
		g, err := open("graph", Options{}, store.Options{FS: errorfs.Wrap(files, failingFrom(&left, syscall.ENOSPC)), IngestBytes: scriptIngestBytes})
		for err == nil && acknowledged <= commitKinds {
			if _, err = g.Apply(t.Context(), scripted(acknowledged)); err == nil {
				acknowledged++
			}
		}
		after := files.CrashClone(vfs.CrashCloneCfg{})
		if g != nil {
			_ = g.Close() // it may fail, but must return
		}
		left.Store(1 << 60) // lets Pebble's retries end
		if err == nil {
			return
		}
		wantCode(t, err, "disk_full")
		recovered := must(open("graph", Options{}, store.Options{FS: after}))(t)
		checkPrefix(t, recovered, acknowledged)
		if err := recovered.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReadOnlyDirectoryIsAnError(t *testing.T) {
	files := vfs.NewMem()
	if err := must(open("graph", Options{}, store.Options{FS: files}))(t).Close(); err != nil {
		t.Fatal(err)
	}
	for _, errno := range []syscall.Errno{syscall.EROFS, syscall.EACCES} {
		_, err := open("graph", Options{}, store.Options{FS: errorfs.Wrap(files, failingFrom(new(atomic.Int64), errno))})
		wantCode(t, err, "store_not_writable")
	}
}

func TestDamagedTableIsAnError(t *testing.T) {
	dir := t.TempDir()
	g := must(open(dir, Options{}, store.Options{IngestBytes: 1}))(t)
	must(g.Apply(t.Context(), scripted(bulkLoad)))(t)
	want := exported(t, g, ScopeClosure)
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}
	table := must(filepath.Glob(filepath.Join(dir, "*", "*.sst")))(t)[0]
	intact := must(os.ReadFile(table))(t)
	noticed := 0
	for at := 0; at < len(intact); at += len(intact) / 16 {
		damaged, copied := slices.Clone(intact), filepath.Join(t.TempDir(), "copy")
		damaged[at] ^= 0x55
		if err := errors.Join(os.CopyFS(copied, os.DirFS(dir)), os.WriteFile(strings.Replace(table, dir, copied, 1), damaged, 0o600)); err != nil {
			t.Fatal(err)
		}
		var got []string
		g, err := Open(copied, Options{})
		if err == nil {
			// An export that does not read the damage may succeed, but must then be right.
			if err = g.Export(t.Context(), ScopeClosure, func(q ontology.Quad) error {
				got = append(got, line(q))
				return nil
			}); err == nil && !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Fatalf("damage at byte %d changed the export", at)
			}
			_, err = g.Verify(t.Context())
			_ = g.Close() // it may report the damage again
		}
		if err != nil {
			noticed++
			wantCode(t, err, "store_corrupt", "backup")
		}
	}
	for _, damage := range []func(string) error{
		os.Remove,
		func(path string) error { return os.Truncate(path, int64(len(intact)/2)) },
		func(path string) error {
			return os.WriteFile(path, slices.Concat(intact[:99], []byte{^intact[99]}, intact[100:]), 0o600)
		},
	} {
		copied := filepath.Join(t.TempDir(), "copy")
		if err := errors.Join(os.CopyFS(copied, os.DirFS(dir)), damage(strings.Replace(table, dir, copied, 1))); err != nil {
			t.Fatal(err)
		}
		g, err := Open(copied, Options{})
		if err == nil {
			err = g.Backup(t.Context(), filepath.Join(t.TempDir(), "backup"))
			_ = g.Close() // it may report the damage again
		}
		wantCode(t, err, "store_corrupt", "backup")
	}
	if noticed < 15 {
		t.Errorf("only %d damaged bytes were noticed", noticed)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "FORMAT"), fmt.Append(nil, store.Format+1), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(dir, Options{})
	wantCode(t, err, "store_format_newer", "upgrade")
}

func TestOneHolderAtATime(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	g := must(Open(dir, Options{}))(t)
	if _, err := Open(link, Options{}); !errors.Is(err, store.ErrLocked) {
		t.Fatalf("a second open gives %v", err)
	}
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := g.Query(t.Context(), Query{Text: "ASK {}"}, new(sparql.Answer)); !errors.Is(err, store.ErrClosed) {
		t.Fatalf("a query after Close gives %v", err)
	}
	closeLater(t, must(Open(link, Options{}))(t))
}

func chain(length int) string {
	var turtle strings.Builder
	for i := range length {
		fmt.Fprintf(&turtle, ":n%d :next :n%d .\n", i, i+1)
	}
	return turtle.String()
}

func TestLimitsNameTheAxiomAndChangeNothing(t *testing.T) {
	var hub strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&hub, ":s%d :in :hub . :hub :out :t%[1]d .\n", i)
	}
	for _, c := range []struct {
		options       Options
		data, axiom   string
		limit, blamed string
	}{
		{Options{MaxTriples: 200_000}, chain(50_000), ":next a owl:TransitiveProperty .", "max_triples", ":next rdf:type owl:TransitiveProperty"},
		{Options{MaxMemoryMB: 8}, hub.String(), ":via owl:propertyChainAxiom (:in :out) .", "max_memory_mb", ":via owl:propertyChainAxiom"},
	} {
		g := closeLater(t, must(OpenMemory(c.options))(t))
		load(t, g, c.data)
		before := must(g.Stats(t.Context()))(t)
		_, err := g.Load(t.Context(), Load{Batch: rdftest.Batch(t, c.axiom)})
		wantCode(t, err, "closure_too_large", c.limit, c.blamed)
		if after := must(g.Stats(t.Context()))(t); after.Commits != before.Commits || after.Terms != before.Terms {
			t.Errorf("the store went from %+v to %+v", before, after)
		}
		load(t, g, ":next rdfs:domain :Link .")
		verify(t, g)
	}
}

// cancelAfter is cancelled from the nth time that it is asked, which stops an evaluation at a chosen point.
type cancelAfter struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *cancelAfter) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellationChangesNothing(t *testing.T) {
	g := graphOf(t, chain(300)+":n0 owl:sameAs :start .")
	before := exported(t, g, ScopeClosure)
	for polls := int64(0); ; polls++ {
		ctx := new(cancelAfter)
		ctx.Context, ctx.cancel = context.WithCancel(t.Context())
		ctx.left.Store(polls)
		_, err := g.Update(ctx, Update{Text: `DELETE DATA { :n0 owl:sameAs :start } ;
			INSERT DATA { :next a owl:TransitiveProperty ; rdfs:range :Later }`})
		if ctx.cancel(); err == nil {
			if polls < 5 {
				t.Fatalf("the update looked at its context only %d times", polls)
			}
			break
		}
		if !errors.Is(err, context.Canceled) || !slices.Equal(exported(t, g, ScopeClosure), before) {
			t.Fatalf("cancelled at poll %d, it gives %v or changes the graph", polls, err)
		}
	}
	verify(t, g)
}

func TestSchedulerCommitsOutlastTheLimit(t *testing.T) {
	g := closeLater(t, must(OpenMemory(Options{MaxTriples: 2000}))(t))
	load(t, g, ":next a owl:TransitiveProperty ; rdfs:domain :Step .")
	must(g.Apply(t.Context(), Change{System: true, Insert: rdftest.Quads(t, "<urn:gyre:system> {"+chain(100)+"}")}))(t)
	stale := func() string { return must(g.Query(t.Context(), Query{Text: "ASK {}"}, new(sparql.Answer)))(t).Stale }
	if !ask(t, g, "ASK { GRAPH <urn:gyre:system> { :n99 :next :n100 } }") || !strings.Contains(stale(), "owl:TransitiveProperty") {
		t.Fatalf("the commit did not land, or queries say %q", stale())
	}
	_, err := g.Update(t.Context(), Update{Text: "INSERT DATA { :a :b :c }"})
	wantCode(t, err, "closure_too_large")

	update(t, g, "DELETE DATA { :next a owl:TransitiveProperty }")
	if stale() != "" || !ask(t, g, "ASK { :n99 a :Step }") {
		t.Fatalf("the closure was not repaired: %q", stale())
	}
	verify(t, g)
}
