package workspace

import (
	"context"
	"errors"
	"io/fs"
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
	if err := s.watchGit(ctx); err != nil {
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

// attempt is the last call in the user's own tree.
type attempt struct {
	key       string
	before    step.Tree
	lastPulse time.Time
}

func (s *Space) lastAttempt() (attempt, error) {
	text, err := os.ReadFile(s.file("attempt"))
	if err != nil {
		return attempt{}, err
	}
	info, err := os.Stat(s.file("attempt"))
	if err != nil {
		return attempt{}, err
	}
	before, key, _ := strings.Cut(string(text), " ")
	return attempt{key, step.Tree(before), info.ModTime()}, nil
}

func (s *Space) editedAfter(a attempt, file string) bool {
	info, err := os.Lstat(filepath.Join(s.root, file))
	return err == nil && info.ModTime().After(a.lastPulse.Add(pulseSlack))
}

// editsOf returns the user's tree as it stands, and the changes to it that would undo an attempt's edits.
func (s *Space) editsOf(ctx context.Context, a attempt) (current step.Tree, undo []change, err error) {
	if current, err = s.Snapshot(ctx); err != nil {
		return "", nil, err
	}
	undo, err = s.changes(ctx, current, a.before)
	return current, slices.DeleteFunc(undo, func(c change) bool { return s.editedAfter(a, c.path) }), err
}

// Abandon undoes, once, what an interrupted attempt under the key did to the user's own tree and repository.
func (s *Space) Abandon(ctx context.Context, key string) (result step.RevertResult, err error) {
	if err := s.restoreGit(ctx); err != nil {
		return result, err
	}
	last, err := s.lastAttempt()
	if errors.Is(err, fs.ErrNotExist) {
		return result, nil
	}
	if err != nil || last.key != key {
		return result, err
	}
	if _, err := s.enterInPlace(ctx); err != nil {
		return result, err
	}
	current, changes, err := s.editsOf(ctx, last)
	if err != nil {
		return result, err
	}
	if result, err = s.undoInPlace(ctx, changes, current); err != nil {
		return result, err
	}
	return result, os.Remove(s.file("attempt"))
}
