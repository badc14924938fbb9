package store

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// failure explains a storage error by what a person can do about it.
func failure(action string, err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.New(fault.Failure, "disk_full", "cannot %s: the disk is full (%w)", action, err).
			WithFix("free some space and run it again")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fault.New(fault.Failure, "store_not_writable", "cannot %s: %w", action, err).
			WithFix("the data directory must be writable, even for a query")
	case pebble.IsCorruptionError(err), tableIsIncomplete(err):
		cause, _, _ := strings.Cut(err.Error(), "\n") // the rest is for Pebble's developers
		return corrupt("%s", cause)
	}
	return fault.New(fault.Failure, "store_failed", "cannot %s: %w", action, err)
}

// tableIsIncomplete recognises Open's check of the files, which marks no error as corruption.
func tableIsIncomplete(err error) bool {
	return strings.Contains(err.Error(), "unknown to the objstorage provider") || strings.Contains(err.Error(), "size mismatch")
}

func corrupt(format string, args ...any) *fault.Error {
	return fault.New(fault.Failure, "store_corrupt", "the store is damaged: "+format, args...).
		WithFix("restore it from a backup")
}

// health turns the failures for which Pebble would end the process, panic or
// stall into an error. After one, the store stays dead until a new process opens it.
type health struct {
	once  sync.Once
	dead  chan struct{}
	cause error
}

func newHealth() *health { return &health{dead: make(chan struct{})} }

func (h *health) kill(cause error) {
	h.once.Do(func() {
		h.cause = failure("write to the store", cause)
		close(h.dead)
	})
}

func (h *health) err() error {
	select {
	case <-h.dead:
		return h.cause
	default:
		return nil
	}
}

// guard runs a call into Pebble that writes. If the store dies meanwhile, it
// returns without waiting for the call, which may never end.
func (h *health) guard(call func() error) error {
	if err := h.err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				h.kill(causeOf("%v", r))
			}
		}()
		done <- call()
	}()
	select {
	case err := <-done:
		return err
	case <-h.dead:
		return h.cause
	}
}

// causeOf prefers an error among the arguments, which keeps its errno, to their text.
func causeOf(format string, args ...any) error {
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			return err
		}
	}
	return fmt.Errorf(format, args...)
}

func (h *health) Infof(string, ...any)  {}
func (h *health) Errorf(string, ...any) {}

// Fatalf must not return: Pebble would then report the failed commit as a success.
func (h *health) Fatalf(format string, args ...any) {
	h.kill(causeOf(format, args...))
	select {}
}

func (h *health) listener() *pebble.EventListener {
	// Pebble retries a failed flush or compaction at once and for ever.
	backOff := func() { time.Sleep(50 * time.Millisecond) }
	return &pebble.EventListener{
		BackgroundError: func(error) { backOff() },
		FlushEnd: func(info pebble.FlushInfo) {
			// Writes would stall behind it. Pebble also reports a flush with nothing to write as an error.
			if _, failed := errors.AsType[syscall.Errno](info.Err); failed {
				h.kill(info.Err)
			}
		},
		DataCorruption: func(pebble.DataCorruptionInfo) {}, // the read that met it returns the error
	}
}
