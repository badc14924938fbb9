package api

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/blob"
)

// Copy names the directory of a backup. As a result it names the directory that was filled.
type Copy struct {
	Dir string `json:"dir" help:"The backup's directory."`
}

// Backup copies the graph as of one commit, the blobs, the skills and the
// configuration. Tokens and working trees are left out. The backup is itself a data directory.
func (s *Session) Backup(ctx context.Context, request Copy) (Copy, error) {
	dir, err := filepath.Abs(request.Dir)
	if err != nil {
		return Copy{}, err
	}
	if !hasStore(s.Engine.Dir) {
		return Copy{}, fault.New(fault.NotFound, "no_store", "%s holds nothing to back up", s.Engine.Dir).WithFix("check --data")
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 || contains(s.Engine.Dir, dir) {
		return Copy{}, fault.New(fault.Input, "backup_exists", "%s is not empty, or is inside the data directory", dir).WithFix("name a new directory")
	}
	return Copy{dir}, copyData(ctx, s.Engine.Graph, s.Engine.Dir, dir)
}

// Restore fills a data directory that has no graph from a backup, which it
// verifies first and never changes. A config.toml already in place is kept.
func Restore(ctx context.Context, request Copy, dataDir string) (Copy, error) {
	if !hasStore(request.Dir) {
		return Copy{}, fault.New(fault.Input, "not_a_backup", "%s is not a whole backup", request.Dir).WithFix("name a directory that gyre backup made")
	}
	if hasStore(dataDir) {
		return Copy{}, fault.New(fault.Input, "store_exists", "%s already holds a graph, which a restore never overwrites", dataDir).
			WithFix("move it away, or restore into another directory with --data")
	}
	// The closure is checked under the limits that it was made with.
	config, err := gyre.LoadConfig(request.Dir)
	if err != nil {
		return Copy{}, err
	}
	// Opening a store writes to it, so a copy is opened.
	scratch, err := stagingDir(dataDir)
	if err != nil {
		return Copy{}, err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, os.DirFS(filepath.Join(request.Dir, gyre.GraphDir))); err != nil {
		return Copy{}, err
	}
	graph, err := reasoner.Open(scratch, config.Reasoner)
	if err == nil {
		if err = checkBackup(ctx, graph); err == nil {
			err = copyData(ctx, graph, request.Dir, dataDir)
		}
		err = errors.Join(err, graph.Close())
	}
	// Their own advice is to restore a backup.
	if err != nil && slices.Contains([]string{"store_corrupt", blob.ErrCorrupt.Code}, fault.From(err).Code) {
		err = errBackupDamaged(fault.From(err).Message)
	}
	return Copy{dataDir}, err
}

func errBackupDamaged(cause string) error {
	return fault.New(fault.Failure, "backup_damaged", "the backup cannot be used: %s", cause).WithFix("restore an earlier one")
}

// checkBackup refuses damage. A closure that is marked stale is no damage: nothing is lost, and it says so.
func checkBackup(ctx context.Context, graph reasoner.Graph) error {
	stats, err := graph.Stats(ctx)
	if err != nil {
		return err
	}
	faults, err := graph.Verify(ctx)
	if faults = slices.DeleteFunc(faults, func(f string) bool { return f == stats.Stale }); err == nil && len(faults) > 0 {
		return errBackupDamaged(faults[0])
	}
	return err
}

func hasStore(dataDir string) bool { return store.Exists(filepath.Join(dataDir, gyre.GraphDir)) }

func stagingDir(dataDir string) (string, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(dataDir, "unfinished-")
}

// copyData reads the graph first, so that every blob that it refers to is there
// to be copied, and puts it in place last, so that a partial copy holds no graph.
func copyData(ctx context.Context, graph reasoner.Graph, from, to string) error {
	staged, err := stagingDir(to)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if staged, err = filepath.Abs(staged); err != nil {
		return err
	}
	if err := graph.Backup(ctx, filepath.Join(staged, gyre.GraphDir)); err != nil {
		return err
	}
	if err := blob.New(from).CopyTo(ctx, blob.New(to)); err != nil {
		return err
	}
	for _, name := range []string{gyre.ConfigFile, skillsDir} {
		if err := copyMissing(filepath.Join(from, name), filepath.Join(staged, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	if err := os.Rename(filepath.Join(staged, gyre.GraphDir), filepath.Join(to, gyre.GraphDir)); err != nil {
		return err
	}
	dir, err := os.Open(to)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// copyMissing copies a file or directory, if there is one and the target has none.
// It appears whole, since a later attempt would keep a part.
func copyMissing(from, staged, to string) error {
	info, err := os.Stat(from)
	if _, taken := os.Lstat(to); taken == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.IsDir() {
		if err := os.CopyFS(staged, os.DirFS(from)); err != nil {
			return err
		}
		return os.Rename(staged, to)
	}
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return writePrivate(to, text)
}
