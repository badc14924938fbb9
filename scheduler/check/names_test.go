package check_test

import (
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/check"
)

func TestAFailingTestIsFollowedByName(t *testing.T) {
	const goRed, pytestRed = "--- FAIL: TestA (0.00s)\nFAIL\tx\t0.1s\n", "FAILED tests/t.py::C::a[1] - no\n1 failed in 0.1s\n"
	junit := func(cases string) string { return "<testsuite name='s'>" + cases + "</testsuite>\n" }
	// In green, NAME is the test's own name if it was mended, and another if it was swapped.
	for _, c := range []struct{ runner, red, green, name, missing string }{
		{"go test -v", goRed, "--- PASS: NAME (0.00s)\nok  \tx\t0.1s\n", "TestA", "x::TestA"},
		{"another package's namesake", goRed, "--- PASS: NAME (0.00s)\nok  \tx\t0.1s\n--- PASS: TestA (0.00s)\nok  \ty\t0.1s\n", "TestA", "x::TestA"},
		{"plain go test", goRed, "ok  \tx\t0.1s\n", "TestA", ""},
		{"pytest -v", pytestRed, "tests/t.py::C::NAME PASSED\n1 passed in 0.1s\n", "a[1]", "tests/t.py::C::a[1]"},
		{"plain pytest", pytestRed, "1 passed in 0.1s\n", "a[1]", ""},
		{"pytest, then its report", pytestRed, junit("<testcase classname='pkg.tests.t.C' name='NAME'/>"), "a[1]", "tests/t.py::C::a[1]"},
		{"JUnit", junit("<testcase classname='C' name='a'><error/></testcase>"), junit("<testcase classname='C' name='NAME'/>"), "a", "C::a"},
		{"a file that did not load", junit("<testcase name='tests.t'><error message='collection failure'/></testcase>"), junit("<testcase name='NAME'/>"), "a", ""},
		{"cargo", "test m::a ... FAILED\ntest result: FAILED. 0 passed; 1 failed\n", "test NAME ... ok\ntest result: ok. 1 passed; 0 failed\n", "m::a", "m::a"},
		{
			"unittest -v", "test_a (m.C.test_a) ... FAIL\nRan 1 test in 0.1s\nFAILED (failures=1)\n",
			"test_NAME (m.C.test_NAME) ... ok\nRan 1 test in 0.1s\nOK\n", "a", "m.C::test_a",
		},
		{"node's TAP", "not ok 1 - adds up\nnot ok 2 - /x/b.test.js\n# pass 0\n# fail 2\n", "ok 1 - NAME\n# pass 1\n", "adds up", "adds up"},
		{"node's spec", "✖ adds up (1.5ms)\nℹ fail 1\n✖ failing tests:\n✖ adds up (1.5ms)\n", "✔ NAME (0.2ms)\nℹ pass 1\n", "adds up", "adds up"},
		{"jest", "✖ 2 problems (0 errors)\n  ✕ adds up (3 ms)\nTests: 1 failed, 1 total\n", "  ✓ NAME\nTests: 1 passed, 1 total\n", "adds up", "adds up"},
	} {
		for name, want := range map[string]string{c.name: "", "trivial": c.missing} {
			red, _ := check.Parse(strings.NewReader(c.red))
			green, _ := check.Parse(strings.NewReader(strings.ReplaceAll(c.green, "NAME", name)))
			if got := strings.Join(green.Missing(red.Failing()), ", "); got != want || red.Failed == 0 || green.Passed == 0 {
				t.Errorf("%s, with %s passing: %q is missing, want %q\n%+v\n%+v", c.runner, name, got, want, red, green)
			}
		}
	}
}
