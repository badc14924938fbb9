package machine

import "testing"

func TestWhichFilesACommandRuns(t *testing.T) {
	for _, c := range []struct {
		command, subdir, file string
		runs                  bool
	}{
		{"./check.sh", "", "check.sh", true},
		{"sh ci/check", "", "ci/check", true},
		{"go vet ./... && ./scripts/verify", "app", "app/scripts/verify", true},
		{"make test", "", "Makefile", true},
		{"python3 -u verify.py --fast", "", "verify.py", true},
		{"grep -q ok out.txt && bash check.sh", "", "check.sh", true},
		{"npm test", "", "package.json", true},
		{"./check.sh", "app", "check.sh", false},
		{"grep -q ok out.txt", "", "out.txt", false},
		{"grep -q ok deploy.sh", "", "deploy.sh", false},
		{"test -f ./done", "", "done", false},
		{"python3 verify.py app.py", "", "app.py", false},
	} {
		if runs := names(c.command, c.subdir, c.file); runs != c.runs {
			t.Errorf("%q in %q runs %s: %v, want %v", c.command, c.subdir, c.file, runs, c.runs)
		}
	}
}
