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
	if found, err = s.Enter(ctx, tree); err != nil || !s.InPlace() {
		return found, func() {}, err
	}
	note := s.file("attempt")
	text, _ := os.ReadFile(note)
	if before, earlierKey, _ := strings.Cut(string(text), " "); len(text) > 0 && earlierKey == key {
		if found, err = s.undoAttempt(ctx, note, step.Tree(before), found); err != nil {
			return "", nil, err
		}
	}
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

func (s *Space) undoAttempt(ctx context.Context, note string, before, current step.Tree) (step.Tree, error) {
	lastPulse, err := os.Stat(note)
	if err != nil {
		return "", err
	}
	changes, err := s.changes(ctx, current, before)
	if err != nil {
		return "", err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool {
		info, err := os.Lstat(filepath.Join(s.root, c.path))
		return err == nil && info.ModTime().After(lastPulse.ModTime().Add(pulseSlack))
	})
	result, err := s.undoInPlace(ctx, changes, current)
	return result.Tree, err
}
