package rest

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Tokens are the bearer tokens that a server accepts. An empty one matches nothing.
type Tokens struct {
	// Full may do all that an agent may.
	Full string
	// ReadOnly may only ask for what changes nothing.
	ReadOnly string
	// Console may also decide. It lives in memory and in the sign-in link
	// alone, so a worker that can read the data directory does not have it.
	Console string
}

// complete fills in the tokens that were not given.
func (t Tokens) complete(dir string, wantReadOnly bool) (Tokens, error) {
	var err error
	if t.Full == "" {
		t.Full, err = storedToken(filepath.Join(dir, api.TokenFile))
	}
	if err == nil && t.ReadOnly == "" && wantReadOnly {
		t.ReadOnly, err = storedToken(filepath.Join(dir, api.ReadTokenFile))
	}
	if t.Console == "" {
		t.Console = rand.Text()
	}
	if err == nil && t.ReadOnly == t.Full {
		err = fault.New(fault.Input, "bad_token", "the read-only token is the same as the full one").WithFix("give them different values")
	}
	return t, err
}

// storedToken reads a token file, which it first makes if there is none.
func storedToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = publishToken(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", fault.New(fault.Failure, "token_file", "cannot use the token file: %w", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if token == "" {
		return "", fault.New(fault.Input, "bad_token", "the token file is empty").
			At(fault.Place{File: path}).WithFix("delete it to have a new token made")
	}
	return token, nil
}

// publishToken links a whole file into place, so that two servers starting together agree on one token.
func publishToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
