package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// Text from users, workers and sources is cut to these widths, so that a view fits a screen.
const (
	lineWidth = 160
	cellWidth = 60
)

// page is text being laid out.
type page struct {
	bytes.Buffer
	names *syntax.Abbreviator
}

func (p *page) linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// field writes a labelled line, unless there is nothing to say.
func (p *page) field(label, text string) {
	if text != "" {
		p.linef("  %-10s %s", label, clip(text, 2*lineWidth))
	}
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.linef("note: %s", note)
	}
}

// list writes items under a heading, unless there are none.
func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.linef("\n%s:", heading)
	}
	for _, item := range items {
		p.linef("  - %s", clip(item, 2*lineWidth))
	}
}

// table aligns rows in columns, each cell on one line.
func (p *page) table(rows [][]string) {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, clip(cell, lineWidth), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		p.linef("%s", strings.TrimRight(line, " \n"))
	}
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// join puts a separator between the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func each[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

func (p *page) more(more api.More) {
	if more.NextOffset > 0 {
		p.linef("There is more: pass --offset %d.", more.NextOffset)
	}
}

// clip puts text on one line of at most width characters.
func clip(text string, width int) string {
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) <= width {
		return string(letters)
	}
	return string(letters[:width-1]) + "…"
}
