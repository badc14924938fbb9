package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/check"
)

func TestARedRunsExtentIsNoMoreThanOnceItIsMended(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"no runner", "error\n", "0 "},
		{"two failures in a Go package", "--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\tx/a\t0.1s\nok  \tx/b\t0.1s\n", "2 packages"},
		{"a Go package that does not build", "FAIL\tx/a [build failed]\nok  \tx/b\t0.1s\n", "1 packages"},
		{"go test, then pytest", "ok  \tx/b\t0.1s\nFAILED t.py::a\n1 failed in 0.1s\n", "1 packages"},
		{"pytest", "FAILED t.py::a\nFAILED t.py::b\n2 failed, 3 passed, 1 skipped in 0.1s\n", "5 tests"},
		{"a file that pytest cannot load", "ERROR t.py\n1 error in 0.1s\n", "0 tests"},
		{"a teardown", "ERROR t.py::a\n1 passed, 1 error in 0.1s\n", "1 tests"},
		{"subtests", "Ran 1 test in 0.1s\nFAILED (failures=3)\n", "1 tests"},
	} {
		report, err := check.Parse(strings.NewReader(c.output))
		n, unit := report.Extent()
		if got := fmt.Sprint(n, " ", unit); err != nil || got != c.want {
			t.Errorf("%s: the extent is %q, with the error %v; want %q", c.name, got, err, c.want)
		}
	}
}
