package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	// earlierIndex is the copy of the user's index from before a call in place.
	earlierIndex = "index-before"
	// indexPatience is how long another git process may keep the user's index locked.
	indexPatience = 5 * time.Second
)

// restoreIndex puts the user's index back as a call found it, with HEAD at the given commit, apart from what has
// been committed since and the files edited after the call. Staging leaves no mark, so it is
// taken for the worker's if that moved a ref, or if a file that changed during the call was staged.
func (s *Space) restoreIndex(ctx context.Context, commit string, movedRefs bool) error {
	theirs, earlier := filepath.Join(s.repo.dir, "index"), s.repo.over(s.userRoot, s.file(earlierIndex))
	was, err := entriesOf(ctx, earlier)
	if err != nil {
		return err
	}
	now, err := entriesOf(ctx, s.repo.over(s.userRoot, theirs))
	if err != nil || maps.Equal(was, now) && !movedRefs {
		return err
	}
	last, err := s.lastAttempt()
	if err != nil {
		return err
	}
	committed, err := s.committedSince(ctx, commit)
	if err != nil {
		return err
	}
	var kept []string
	restaged := pathSet{}
	for _, c := range committed {
		kept = append(kept, c.entry())
	}
	for _, entries := range []map[string]string{was, now} {
		for file := range entries {
			restaged[file] = was[file] != now[file]
		}
	}
	for file, differs := range restaged {
		if differs && now[file] != "" && s.editedAfter(last, file) {
			kept = append(kept, now[file])
		}
	}
	if !movedRefs {
		for _, c := range committed {
			delete(restaged, c.path)
		}
		_, edits, err := s.editsOf(ctx, last)
		if err != nil || !slices.ContainsFunc(edits, func(c change) bool { return restaged[c.path] }) {
			return err
		}
	}
	if len(kept) > 0 {
		if _, err := earlier.feed(ctx, nulTerminated(kept), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return replaceIndex(theirs, s.file(earlierIndex))
}

// entriesOf returns each path's entries in an index, as update-index takes them. A path in conflict has several.
func entriesOf(ctx context.Context, g git) (map[string]string, error) {
	listed, err := g.list(ctx, "ls-files", "--stage", "-z")
	entries := make(map[string]string, len(listed))
	for _, entry := range listed {
		_, file, _ := strings.Cut(entry, "\t")
		entries[file] = strings.TrimPrefix(entries[file]+"\x00"+entry, "\x00")
	}
	return entries, err
}

// committedSince returns the changes from a commit, which may be "", to HEAD.
func (s *Space) committedSince(ctx context.Context, commit string) ([]change, error) {
	current, err := s.repo.resolve(ctx, head)
	if err != nil || current == commit {
		return nil, err
	}
	from, err := s.treeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	to, err := s.treeOf(ctx, current)
	if err != nil {
		return nil, err
	}
	return s.changes(ctx, from, to)
}

// replaceIndex puts a copy in an index's place, under git's own lock. With no copy, it removes the index.
func replaceIndex(index, with string) error {
	info, err := os.Stat(with)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(index)
	}
	if err != nil {
		return err
	}
	lock := index + ".lock"
	for deadline := time.Now().Add(indexPatience); time.Now().Before(deadline); time.Sleep(lockPoll) {
		switch err := copyFile(with, lock, info); {
		case err == nil:
			return os.Rename(lock, index)
		case !errors.Is(err, fs.ErrExist):
			return errors.Join(err, os.Remove(lock))
		}
	}
	return fault.New(fault.Failure, "git_failed", "what the worker staged cannot be unstaged while %s exists", lock).
		WithFix("remove it if no git command is running")
}
