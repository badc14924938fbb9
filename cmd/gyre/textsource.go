package main

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
)

// maxTextBytes bounds a file of SPARQL, which is held several times over while it is parsed.
const maxTextBytes = 256 << 20

// textSource lets -f FILE stand for the argument that holds SPARQL.
type textSource struct {
	field string
	path  string
	stdin func() io.Reader
}

func (a *app) newTextSource(command *cobra.Command, field string) *textSource {
	source := &textSource{field: field, stdin: a.stdin}
	command.Flags().StringVarP(&source.path, "file", "f", "", "Read the "+field+" from `FILE`; - is standard input.")
	return source
}

// fill reads the file, if one was named, into the form.
func (s *textSource) fill(f *form) error {
	switch _, given := f.arguments[s.field]; {
	case given == (s.path != ""):
		return fault.New(fault.Input, "usage", "give the %s once: as an argument, or with -f FILE", s.field)
	case given:
		var text string
		if json.Unmarshal(f.arguments[s.field], &text) == nil && !strings.ContainsAny(text, "{ ") {
			if _, err := os.Stat(text); err == nil {
				return fault.New(fault.Input, "usage", "%s is a file, not the text of the %s", text, s.field).WithFix("pass it with -f")
			}
		}
		return nil
	}
	text, err := s.read()
	if len(text) > maxTextBytes {
		return fault.New(fault.Input, "query_too_large", "the %s is larger than %d MiB", s.field, maxTextBytes>>20).
			At(fault.Place{File: s.path}).WithFix("give data to gyre load, which takes any amount")
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return fault.New(fault.Input, "unreadable", "%w", err)
	}
	if !utf8.Valid(text) {
		return fault.New(fault.Input, "not_utf8", "the %s is not UTF-8", s.field).At(fault.Place{File: s.path}).WithFix("save it as UTF-8")
	}
	f.set(s.field, string(text))
	return nil
}

// read stops one byte past the limit.
func (s *textSource) read() ([]byte, error) {
	if s.path == "-" {
		return io.ReadAll(io.LimitReader(s.stdin(), maxTextBytes+1))
	}
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxTextBytes+1))
}

// fillWithBase also makes the file's own IRI the base, unless one was given.
func (s *textSource) fillWithBase(f *form) error {
	if _, given := f.arguments["base"]; !given && s.path != "" && s.path != "-" {
		base, err := iri.FromPath(s.path)
		if err != nil {
			return err
		}
		f.set("base", base)
	}
	return s.fill(f)
}

// locate puts the file's name on an error in its text.
func (s *textSource) locate(err error) error {
	if err == nil {
		return nil
	}
	return api.InFile(err, cmp.Or(s.path, s.field))
}
