package local_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// mend checks that a command is red, that it sees a fix made in the worktree, and that the checkout stays as it was.
func mend(t *testing.T, source, command, fix string) (red step.ValidateResult) {
	t.Helper()
	before := gittest.Checkout(t, source)
	l := start(t, source, step.Branch)
	if red = l.validate(command); red.Green || red.Report.Failed != 1 {
		t.Errorf("before the fix: %+v", red)
	}
	same(t, "files changed", len(l.act(fix).Changed), 1)
	if green := l.validate(command); !green.Green || green.Report.Passed != 1 {
		t.Errorf("after the fix: %+v", green)
	}
	same(t, "the checkout", gittest.Checkout(t, source), before)
	return red
}

func TestAGoModule(t *testing.T) {
	t.Parallel()
	source := gittest.Repository(t, files{
		"go.mod":      "module calc\n\ngo 1.22\n",
		"add.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
		"add_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 1) != 3 {\n\t\tt.Error(\"wrong sum\")\n\t}\n}\n",
	})
	red := mend(t, source, "go test -vet=off -json ./...", "perl -pi -e 's/a - b/a + b/' add.go")
	same(t, "tests", red.Report.Tests, []check.Test{{Suite: "calc", Name: "TestAdd", Outcome: check.Fail, Message: "add_test.go:7: wrong sum"}})
}

func TestAnNpmProjectWithLinkedPackages(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	source := gittest.Repository(t, files{
		".gitignore":             "node_modules/\n",
		"package.json":           `{"scripts": {"test": "node --test"}}`,
		"packages/calc/index.js": "module.exports = (a, b) => a - b\n",
		"add.test.js":            "require('node:test')('adds', () => require('assert').equal(require('calc')(require('two'), 1), 3))\n",
	})
	gittest.Write(t, source, files{"node_modules/two/index.js": "module.exports = 2\n"})
	sh(t, source, "ln -s ../packages/calc node_modules/calc")
	mend(t, source, "npm test --offline --no-update-notifier --logs-max=0", "perl -pi -e 's/a - b/a + b/' packages/calc/index.js; echo // >> node_modules/two/index.js")
}

func pythonWithPytest(t *testing.T) string {
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import pytest, venv").Run() == nil {
			return python
		}
	}
	t.Skip("no python3 has pytest")
	return ""
}

// The two ways in which setuptools makes an install editable: a path, and a finder with a mapping.
var editables = map[string]files{
	"path": {"__editable__.calc-1.pth": "SOURCE/src\n"},
	"finder": {
		"__editable__.calc-1.pth": "import __editable___calc_1_finder\n",
		"__editable___calc_1_finder.py": `import sys, importlib.util
MAPPING = {'calc': 'SOURCE/src/calc'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None
sys.meta_path.append(Finder)
`,
	},
}

func TestAnEditablePytestProject(t *testing.T) {
	t.Parallel()
	python := pythonWithPytest(t)
	for style, installed := range editables {
		for _, place := range []string{"inside", "outside"} {
			t.Run(style+" "+place, func(t *testing.T) {
				t.Parallel()
				source := gittest.Repository(t, files{
					"src/calc/__init__.py": "def add(a, b):\n    return a - b\n",
					"tests/test_add.py":    "from calc import add\n\ndef test_add():\n    assert add(2, 1) == 3\n",
				})
				// With -E only the relocated files can be at work; outside, only the hook.
				environment, command := filepath.Join(source, ".venv"), ".venv/bin/pytest"
				if place == "outside" {
					environment = t.TempDir()
					command = environment + "/bin/python -m pytest"
				}
				sh(t, source, python+" -m venv --without-pip --system-site-packages "+environment)
				site := sh(t, environment, "echo $PWD/lib/python*/site-packages")
				for name, content := range installed {
					gittest.Write(t, site, files{name: strings.ReplaceAll(content, "SOURCE", source)})
				}
				gittest.Write(t, environment, files{"bin/pytest": "#!" + environment + "/bin/python -EB\nimport pytest\nraise SystemExit(pytest.main())\n"})
				sh(t, environment, "chmod +x bin/pytest")
				red := mend(t, source, command, "perl -pi -e 's/a - b/a + b/' src/calc/__init__.py")
				same(t, "tests", red.Report.Tests, []check.Test{{Suite: "tests/test_add.py", Name: "test_add", Outcome: check.Fail, Message: "assert 1 == 3"}})
			})
		}
	}
}
