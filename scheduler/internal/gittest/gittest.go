// Package gittest makes real projects on disk for tests.
package gittest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Files maps paths to contents.
type Files map[string]string

// Write writes the files under dir.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Shell runs a script in dir, where git has an identity and no other configuration, and returns its trimmed output.
func Shell(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Repository returns a new repository with the files committed on main.
func Repository(t testing.TB, files Files) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, files)
	Shell(t, dir, "git init -q --template= -b main; git add -A; git commit -q --allow-empty -m first")
	return dir
}

// Checkout returns every file's permissions and bytes, with git's index and HEAD but not the rest of .git.
func Checkout(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(path, dir+"/")
		if err != nil || info.IsDir() || strings.HasPrefix(name, ".git/") && name != ".git/index" && name != ".git/HEAD" && name != ".git/refs/heads/main" {
			return err
		}
		content, _ := os.ReadFile(path) // a link to a directory has none
		files[name] = fmt.Sprintf("%v %s", info.Mode(), content)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Await waits until a file has content, and returns it trimmed.
func Await(t testing.TB, path string) string {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if content, _ := os.ReadFile(path); len(content) > 0 {
			return strings.TrimSpace(string(content))
		}
	}
	t.Fatalf("%s was never written", path)
	return ""
}

// Must takes a call's results, and gives a function that returns the value or fails the test.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
