package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

// While a worker runs in the user's tree, a file's time is advanced at every pulse. After a
// crash it tells the worker's edits from those that the user made while the loop lay dead.
const (
	pulse      = 200 * time.Millisecond
	pulseSlack = time.Second
)

// Attempt is Enter for a worker's call. In the user's own tree, it first undoes what an interrupted
// attempt under the same key did. Call done when the worker has ended.
func (s *Space) Attempt(ctx context.Context, key string, tree step.Tree) (found step.Tree, done func(), err error) {
	if _, err := s.Abandon(ctx, key); err != nil {
		return "", nil, err
	}
	if found, err = s.Enter(ctx, tree); err != nil || !s.InPlace() {
		return found, func() {}, err
	}
	note := s.file("attempt")
	if found != tree { // the user's edits, to which a revert may have to return
		if _, err := s.keepTree(ctx, found); err != nil {
			return "", nil, err
		}
	}
	if err := os.WriteFile(note, []byte(string(found)+" "+key), 0o600); err != nil {
		return "", nil, err
	}
	ticker, stop := time.NewTicker(pulse), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				_ = os.Chtimes(note, now, now)
			case <-stop:
				return
			}
		}
	}()
	return found, func() { stop <- struct{}{} }, nil
}

// Abandon undoes, once, what an interrupted attempt under the key did to the user's own tree.
func (s *Space) Abandon(ctx context.Context, key string) (result step.RevertResult, err error) {
	note := s.file("attempt")
	text, _ := os.ReadFile(note)
	before, attempted, found := strings.Cut(string(text), " ")
	if !found || attempted != key {
		return result, nil
	}
	lastPulse, err := os.Stat(note)
	if err != nil {
		return result, err
	}
	current, err := s.enterInPlace(ctx)
	if err != nil {
		return result, err
	}
	changes, err := s.changes(ctx, current, step.Tree(before))
	if err != nil {
		return result, err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool {
		info, err := os.Lstat(filepath.Join(s.root, c.path))
		return err == nil && info.ModTime().After(lastPulse.ModTime().Add(pulseSlack))
	})
	if result, err = s.undoInPlace(ctx, changes, current); err != nil {
		return result, err
	}
	return result, os.Remove(note)
}
