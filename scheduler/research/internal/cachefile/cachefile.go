// Package cachefile keeps a value that can be computed again in a file that
// any number of processes read and replace, with no lock.
package cachefile

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"
)

const checksumSize = 8

// abandoned is the age at which a temporary file is taken for a killed writer's.
const abandoned = time.Hour

// Read returns the value in the file, or the zero value if the file is missing, torn or of another type.
func Read[T any](path string) T {
	var value, zero T
	data, err := os.ReadFile(path)
	if err != nil || len(data) < checksumSize || binary.LittleEndian.Uint64(data) != xxh3.Hash(data[checksumSize:]) {
		return zero
	}
	if gob.NewDecoder(bytes.NewReader(data[checksumSize:])).Decode(&value) != nil {
		return zero
	}
	return value
}

// Write replaces the file in one step. It does not sync: Read detects what a power cut leaves.
func Write[T any](path string, value T) error {
	buffer := bytes.NewBuffer(make([]byte, checksumSize))
	if err := gob.NewEncoder(buffer).Encode(value); err != nil {
		return err
	}
	data := buffer.Bytes()
	binary.LittleEndian.PutUint64(data, xxh3.Hash(data[checksumSize:]))

	scratch := filepath.Join(filepath.Dir(path), "tmp")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	Sweep(scratch, abandoned)
	file, err := os.CreateTemp(scratch, "")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Sweep removes the files of a directory that are older than age, as far as it can.
func Sweep(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
