package check

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
)

func parse(t *testing.T, output string) Report {
	t.Helper()
	report, err := Parse(iotest.OneByteReader(strings.NewReader(output)))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func counts(r Report) string { return fmt.Sprint(r.Runner, " ", r.Passed, r.Failed, r.Skipped) }

func summariesOf(r Report) (lines []string) {
	for _, f := range r.Failures() {
		lines = append(lines, fmt.Sprint(f.Count, " ", f.Summary))
	}
	return lines
}

func TestGoTestInEachFormat(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{
		"go.mod": "module m\n\ngo 1.22\n",
		"a/a_test.go": `package a
import "testing"
func TestPass(t *testing.T) { t.Log("--- FAIL is only a word here") }
func TestSkip(t *testing.T) { t.Run("only", func(t *testing.T) { t.Skip("later") }) }
func TestTable(t *testing.T) {
	t.Run("one", func(t *testing.T) { t.Error("no database") })
	t.Run("two", func(t *testing.T) { t.Error("no database") })
}
func TestPanic(t *testing.T) { panic("boom") }
`,
		"b/b.go": "package b\n\nvar _ = missing\n", "b/b_test.go": "package b\n", "c/c.go": "package c\n",
	})
	want := []string{"2 TestTable/one: a_test.go:6: no database", "1 TestPanic: panic: boom", "1 m/b: b/b.go:3:9: undefined: missing"}
	for flag, wantCounts := range map[string]string{"": "go test 0 4 0", "-v": "go test 1 4 1", "-json": "go test 1 4 1"} {
		report := parse(t, gittest.Shell(t, dir, "go test -vet=off -p=1 "+flag+" ./... || true"))
		if counts(report) != wantCounts {
			t.Errorf("%q: %s", flag, counts(report))
		}
		got := strings.Join(summariesOf(report), "\n")
		for _, failure := range want {
			if !strings.Contains(got, failure) || len(report.Failures()) != len(want) {
				t.Errorf("%q: want %q among:\n%s", flag, failure, got)
			}
		}
	}
}

func TestPytestInEachFormat(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import pytest").Run() != nil {
		t.Skip(python + " has no pytest")
	}
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{"test_a.py": `import pytest
def test_pass(): pass
@pytest.mark.skip
def test_skip(): pass
class TestGroup:
    @pytest.mark.parametrize("text", ["a - b"])
    def test_fail(self, text):
        raise ValueError("a message that is much longer than what fits in the short summary")
`})
	want := []Test{{"test_a.py", "TestGroup::test_fail[a - b]", Fail, "ValueError: a message that is much longer than what fits in the short summary"}}
	for _, flags := range []string{"-q", "-v --color=yes -rA --junitxml=out.xml"} {
		report := parse(t, gittest.Shell(t, dir, python+" -m pytest "+flags+" || true"))
		if diff := cmp.Diff(want, report.Limit(1).Tests); diff != "" || counts(report) != "pytest 1 1 1" {
			t.Errorf("%s: %s\n%s", flags, counts(report), diff)
		}
	}
	if got := counts(parse(t, gittest.Shell(t, dir, "echo before; cat out.xml; echo; echo '<after'"))); got != "junit 1 1 1" {
		t.Errorf("its JUnit report: %s", got)
	}
}

func TestClosingCounts(t *testing.T) {
	for output, want := range map[string]string{
		"compiled 3 files in 0.2s\n2 errors\nok\nFAIL\n{\"Action\": 5}":                                    " 0 0 0",
		"===== no tests ran in 0.01s =====\r\n":                                                            "pytest 0 0 0",
		`{"Action":"pass","Package":"m","Test":"A"}` + "\n" + `{"Action":"fail","Package":"m","Test":"B"}`: "go test 1 1 0",
		"=== RUN   TestA\n        --- FAIL: TestInner (0.00s)\n--- PASS: TestA (0.00s)\nok  \tm\t0.1s":     "go test 1 0 0",
		"3 deselected in 0.01s":                                                               "pytest 0 0 0",
		"= 1 passed, 2 errors, 1 warning in 61.00s (0:01:01) =":                               "pytest 1 2 0",
		"t.py::test_a PASSED [ 50%]\nt.py::test_b ":                                           "pytest 1 0 0",
		"testing: warning: no tests to run\nPASS\nok  \tm\t0.1s [no tests to run]":            "go test 0 0 0",
		"ok  \tm/a\t(cached)\tcoverage: 5.0% of statements\n\tm/b\t\tcoverage: 0.0%":          "go test 1 0 0",
		"--- PASS: TestA (0.00s)\n--- FAIL: TestA (0.00s)\nFAIL\tm\t0.1s":                     "go test 1 1 0",
		"test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; 0 filtered out; ...": "cargo test 3 1 2",
		"Test Suites: 1 failed, 1 total\nTests:       1 failed, 4 passed, 5 total":            "jest 4 1 0",
		"      Tests  2 passed | 1 skipped (3)":                                               "jest 2 0 1",
		"# tests 0\n# pass 0\n# fail 0":                                                       "node --test 0 0 0",
		"Ran 0 tests in 0.000s\n\nOK":                                                         "unittest 0 0 0",
		"Ran 5 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)":                   "unittest 2 2 1",
	} {
		if got := counts(parse(t, output)); got != want {
			t.Errorf("%q: %q, want %q", output, got, want)
		}
	}
}

func TestJUnitAsItIsSaved(t *testing.T) {
	const report = `<testsuites><testsuite name="s"><testcase name="café"><error>  went wrong </error></testcase></testsuite></testsuites>`
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(`<?xml version="1.0" encoding="UTF-16"?>` + report)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	latin := `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(report, "é", "\xe9")
	for _, text := range []string{report, "\ufeff" + report, string(wide), latin} {
		got, err := ParseJUnit(strings.NewReader(text))
		if diff := cmp.Diff(Report{Runner: JUnit, Tests: []Test{{"s", "café", Fail, "went wrong"}}, Failed: 1}, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
	if _, err := ParseJUnit(strings.NewReader(report[:60])); err == nil {
		t.Error("a report that is cut short was read")
	}
	if got, _ := ParseJUnit(strings.NewReader(`<testsuite errors="1"><testcase name="a"/></testsuite>`)); got.Failed != 1 {
		t.Errorf("an error outside any test: %+v", got)
	}
}

func TestFingerprint(t *testing.T) {
	groups := [][]string{
		{"/home/a/x/db_test.go:12: dial tcp 127.0.0.1:5432: refused after 1.5s", "store_test.go:480:3: dial tcp [::1]:41234:  refused after 20ms"},
		{"2027-01-02T10:11:12Z open /tmp/Test123/001/f: denied", "2026/12/31 23:59:59 open /var/folders/zz/f: denied"},
		{`File "/a/b.py", line 3: <Foo at 0x7f3a9c>`, `File "/c/d.py", line 44: <Foo at 0x10be20>`},
		{"got 3, want 4"}, {"got 5, want 4"}, {"undefined: cart.Add"}, {"undefined: cart.Put"},
	}
	seen := map[string]string{}
	for _, group := range groups {
		for _, message := range group {
			if Fingerprint(message) != Fingerprint(group[0]) {
				t.Errorf("%q differs from %q", message, group[0])
			}
		}
		if other, ok := seen[Fingerprint(group[0])]; ok {
			t.Errorf("%q is taken for %q", group[0], other)
		}
		seen[Fingerprint(group[0])] = group[0]
	}
	if got := FailureOf("building\n0 errors\nsrc/a.c:3: error: no such type\nmake: *** Error 1\n", "red").Summary; got != "src/a.c:3: error: no such type" {
		t.Errorf("FailureOf: %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("=== RUN A\n    x\n--- FAIL: A/b (0.0s)\nFAIL\tm [build failed]\n{\"Action\":\"output\",\"Output\":\"# \\n\"}\n___ a ___\nE  x\nFAILED a.py::b - c\n1 failed in 1s\n<testsuite><testcase/>")
	f.Fuzz(func(t *testing.T, output string) {
		report := parse(t, output)
		if report.Runner == "" && report.Passed > 0 && !strings.Contains(output, "testcase") {
			t.Errorf("tests with no runner: %+v", report)
		}
		report.Failures()
	})
}
