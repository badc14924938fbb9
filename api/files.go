package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// WriteFile replaces a file only once all of the new one is written. What is
// not a plain file, such as a device, a pipe or a link, is written in place.
// The mode is for a file that is new.
func WriteFile(path string, mode fs.FileMode, write func(*os.File) error) error {
	target := path + "." + rand.Text() + ".partial"
	if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
		mode = old.Mode()
	} else if err == nil {
		target = path
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if target != path {
		if err == nil {
			err = os.Rename(target, path)
		}
		_ = os.Remove(target) // there is none after a rename
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == target {
		failed.Op, failed.Path = "cannot write", path
		return cmp.Or(diskFault(failed), fault.New(fault.Failure, "unwritable", "%w", failed))
	}
	return err
}

// writePrivate writes a small file for the user alone, whole and durably.
func writePrivate(path string, text []byte) error {
	return WriteFile(path, 0o600, func(file *os.File) error {
		_, err := file.Write(text)
		return errors.Join(err, file.Sync())
	})
}

// diskFault explains an error that comes from a disk's state. For any other it returns nil.
func diskFault(err error) *fault.Error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.New(fault.Failure, "disk_full", "%w", err).WithFix("free some space and run it again")
	case errors.Is(err, syscall.EROFS):
		return fault.New(fault.Failure, "unwritable", "%w", err).WithFix("use a directory that can be written")
	}
	return nil
}
