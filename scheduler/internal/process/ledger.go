package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Ledger is a directory that lists running trees, so that another process can end them if this one dies.
type Ledger string

// A mark names the process that owns the tree.
const markFormat = "GYRE_TREE_%d_%d_%s"

func newMark(owner identity) string {
	return fmt.Sprintf(markFormat, owner.pid, owner.start, rand.Text()+"=1")
}

// orphaned reports whether text is the mark of a tree whose owner has died.
func orphaned(text string) bool {
	var owner identity
	_, err := fmt.Sscanf(strings.ReplaceAll(text, "_", " "), strings.ReplaceAll(markFormat, "_", " "), &owner.pid, &owner.start, new(string))
	return err == nil && !slices.ContainsFunc(processTable(), func(p status) bool { return p.identity == owner })
}

type ledgerKey struct{}

// With returns a context under which Run lists its trees in the ledger.
func (l Ledger) With(ctx context.Context) context.Context {
	return context.WithValue(ctx, ledgerKey{}, l)
}

// entry is a tree's file, named by its mark. It is written before the
// tree starts, so there is no moment at which a child could not be found.
type entry string

func record(ctx context.Context, mark string) (entry, error) {
	ledger, ok := ctx.Value(ledgerKey{}).(Ledger)
	if !ok {
		return "", nil
	}
	if err := os.MkdirAll(string(ledger), 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(string(ledger), mark)
	return entry(path), os.WriteFile(path, nil, 0o600)
}

func (e entry) add(leader identity) {
	if e != "" {
		// If this fails, the mark still finds the tree.
		_ = os.WriteFile(string(e), fmt.Appendln(nil, leader.pid, leader.start, bootID()), 0o600)
	}
}

func (e entry) erase() {
	if e != "" {
		_ = os.Remove(string(e))
	}
}

// Reap ends the trees in the ledger whose owners have died, and returns the number of processes.
func (l Ledger) Reap() (int, error) {
	files, err := os.ReadDir(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	ended := 0
	for _, file := range files {
		if !orphaned(file.Name()) {
			continue
		}
		path := filepath.Join(string(l), file.Name())
		t := tree{mark: file.Name()}
		text, _ := os.ReadFile(path) // without the leader, the mark alone is used
		var leader identity
		var boot string
		if _, err := fmt.Sscan(string(text), &leader.pid, &leader.start, &boot); err == nil && boot == bootID() {
			t.members, t.since = []identity{leader}, leader.start
		}
		ended += t.end()
		entry(path).erase()
	}
	return ended, err
}
