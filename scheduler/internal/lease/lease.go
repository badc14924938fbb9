// Package lease gives each loop one driver, and lets any process signal that
// driver without going through the store. A lease is an OS file lock, so it
// ends the moment its holder dies; a signal is a file.
package lease

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// ErrHeld is returned by Acquire when the loop has a driver.
var ErrHeld = errors.New("the lease is held")

// retry is how often a wait looks again.
const retry = 10 * time.Millisecond

// Dir is a data directory.
type Dir string

func (d Dir) file(id loop.ID, suffix string) string {
	return filepath.Join(string(d), "leases", record.Hash(string(id))+suffix)
}

// Acquire takes a loop's lease, waiting at most patience for it. Call release once.
func (d Dir) Acquire(ctx context.Context, id loop.ID, patience time.Duration) (release func(), err error) {
	lock := flock.New(d.file(id, ""))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	for began := time.Now(); ; {
		if locked, err := lock.TryLock(); err != nil {
			return nil, err
		} else if locked {
			return func() { _ = lock.Unlock() }, nil
		}
		// What is in the way may be only another process's Held, which passes at once.
		if time.Since(began) >= patience && d.Held(id) {
			return nil, ErrHeld
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retry):
		}
	}
}

// Held reports whether some live process holds a loop's lease. It creates nothing.
func (d Dir) Held(id loop.ID) bool {
	probe := flock.New(d.file(id, ""), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Enlist notes that a loop may have processes running, until done is called. The note of a driver that dies stays.
func (d Dir) Enlist(id loop.ID) (done func(), err error) {
	note := filepath.Join(d.notes(), string(id))
	return func() { _ = os.Remove(note) }, Signal(note).Raise()
}

func (d Dir) notes() string { return filepath.Join(string(d), "leases", "driving") }

// Enlisted returns the loops that are being driven, or were when their driver died.
func (d Dir) Enlisted() (ids []loop.ID) {
	notes, _ := os.ReadDir(d.notes()) // there is no directory before the first drive
	for _, note := range notes {
		ids = append(ids, loop.ID(note.Name()))
	}
	return ids
}

// Signal is a file whose presence asks drivers for something.
type Signal string

// HardStop asks every driver to end its process tree now.
func (d Dir) HardStop() Signal { return Signal(filepath.Join(string(d), "HARD_STOP")) }

// Cancel asks a loop's driver to end it now.
func (d Dir) Cancel(id loop.ID) Signal { return Signal(d.file(id, ".cancel")) }

// Pause asks a loop's driver to yield after the step in flight.
func (d Dir) Pause(id loop.ID) Signal { return Signal(d.file(id, ".pause")) }

// Raise sets the signal.
func (s Signal) Raise() error {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(string(s), nil, 0o600)
}

// Raised reports whether the signal is set.
func (s Signal) Raised() bool {
	_, err := os.Lstat(string(s))
	return err == nil
}

// Clear withdraws the signal, if it is set.
func (s Signal) Clear() error {
	if err := os.Remove(string(s)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// poll is how often Watch looks, far inside the two seconds in which a stop must take effect.
const poll = 50 * time.Millisecond

// Watch returns a context that ends when one of the signals is raised. Call stop when done.
func Watch(ctx context.Context, signals ...Signal) (watched context.Context, stop func()) {
	watched, stop = context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(poll)
		defer ticker.Stop()
		for {
			select {
			case <-watched.Done():
				return
			case <-ticker.C:
			}
			for _, signal := range signals {
				if signal.Raised() {
					stop()
				}
			}
		}
	}()
	return watched, stop
}
