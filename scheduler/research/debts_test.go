package research_test

import (
	"slices"
	"strings"
	"testing"
)

func TestDeprecatedUse(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const imports = "package app\n\nimport store \"example.com/kv\"\n\n"
	b.ingest("kv/go.mod", "module example.com/kv\n", "kv/kv.go", "package kv\n\n// Deprecated: use Open.\nfunc Dial() {}\n\nfunc Open() {}\n",
		"kv/old/old.go", "package old\n\nimport \"example.com/kv\"\n\nvar _ = kv.Dial\n",
		"app/go.mod", "module example.com/app\n", "app/new.go", imports+"var _ = store.Open\n",
		"app/shim.go", imports+"// Deprecated: gone soon.\nfunc Dial() { store.Dial() }\n",
		"app/known.go", imports+"var _ = store.Dial //nolint:staticcheck\n")
	b.quiet()
	b.ingest("app/main.go", imports+"func run() { store.Dial() }\n")
	topic := b.fires("deprecated-use", "Move example.com/app off what example.com/kv has deprecated: kv.Dial", "use Open", "app/main.go uses kv.Dial")
	b.ingest("app/main.go", imports+"func run() { store.Open() }\n")
	if withdrawn := b.reason().Withdrawn; !slices.Equal(withdrawn, []string{topic.LoopID}) {
		t.Errorf("once the use is gone: %q", withdrawn)
	}
}

func TestAdmittedFault(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	noted := func(note string) string { return "package kv\n\nfunc Put() {\n\t// " + note + "\n}\n" }
	b.ingest("go.mod", "module example.com/kv\n",
		"a.go", noted("TODO: make the size of the pool an option."),
		"b.go", noted("TODO: this is wrong for huge keys, which is harmless in practice."),
		"c.go", noted("Without the lock there would be a race with the reader."),
		"examples/d.go", noted("TODO: there is a race with the reader here."))
	b.quiet()
	b.ingest("e.go", noted("TODO(kim): there is a race with the reader here."))
	b.fires("admitted-fault", `kv.Put: "there is a race with the reader here."`, "kv/e.go:4")
	b.ingest("e.go", "\n\n"+noted("TODO(kim): there is a race with the reader here."))
	if b.quiet(); len(b.topics()) != 1 || !strings.Contains(b.topics()[0].Reason, "kv/e.go:6") {
		t.Errorf("a note that moves stays one topic, at its new place: %+v", b.topics())
	}
}

func TestSkippedTest(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	test := func(first string) string {
		return "package kv\n\nimport \"testing\"\n\nfunc TestPut(t *testing.T) {\n\t" + first + "\n\tPut()\n}\n"
	}
	b.ingest("a_test.go", test(`if testing.Short() { t.Skip("flaky") }`), "b_test.go", test(`t.Skip("run by hand")`),
		"d_test.go", test(`t.Skip(); Dial("http://localhost:9000")`))
	b.quiet()
	b.ingest("c_test.go", test(`t.Skip("flaky")`))
	b.fires("skipped-test", "TestPut", "docs/c_test.go:6", `t.Skip("flaky")`)
}

func TestOutgrownWorkaround(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"note":       "package kv\n\n// TODO: use iterators once we drop Go 1.22.\nfunc All() {}\n",
		"constraint": "//go:build linux && !go1.23\n\npackage kv\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.ingest("go.mod", "module example.com/kv\n\ngo 1.22.4\n", "all.go", code, "either.go", "//go:build windows || !go1.20\n\npackage kv\n")
			b.quiet()
			b.ingest("go.mod", "module example.com/kv\n\ngo 1.23\n")
			if topic := b.fires("outgrown-workaround", "requires Go 1.23", "kv/all.go"); strings.Contains(topic.Reason, "either.go") {
				t.Errorf("a file that Windows builds is not dead: %s", topic.Reason)
			}
		})
	}
}

func TestCopiedCode(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	sum := func(pkg, doc, step string, lines int) string {
		return "package " + pkg + "\n\n" + doc + "func sum() (n int) {\n" + strings.Repeat(step+"\n", lines) + "return n\n}\n"
	}
	b.ingest("go.mod", "module example.com/kv\n", "a/a.go", sum("a", "", "n += 1", 30), "a/a_windows.go", sum("a", "", "n += 1", 30),
		"b/b.go", sum("b", "", "n += 2", 30), "c/c.go", sum("c", "// sum is copied from package a.\n", "n += 1", 30),
		"d/d.go", sum("d", "", "n += 1", 5), "e/e.go", sum("e", "", "n += 1", 5))
	b.quiet()
	b.ingest("f/f.go", sum("f", "", "\tn+=1 // again", 30))
	b.fires("copied-code", "copies of sum in example.com/kv/a and example.com/kv/f")
}
