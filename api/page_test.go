package api

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api/internal/paging"
	"github.com/gyre-rdf/gyre/scheduler"
)

func openSession(t *testing.T, dir string, origin Origin) *Session {
	t.Helper()
	service, err := Open(dir, gyre.WithConfig(gyre.DefaultConfig()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := service.Close(); err != nil {
			t.Error(err)
		}
	})
	return service.Session(origin, Runs)
}

func TestPagesCoverAnAnswerExactlyOnce(t *testing.T) {
	const rows = 2500
	dir := t.TempDir()
	holder := openSession(t, dir, MCP)
	var update strings.Builder
	for i := range rows {
		fmt.Fprintf(&update, "<urn:s%d> <urn:n> %d ; <urn:text> '%s' .\n", i, i, strings.Repeat("x", 2000))
	}
	if _, err := holder.Update(t.Context(), UpdateRequest{Update: "INSERT DATA {" + update.String() + "}"}); err != nil {
		t.Fatal(err)
	}
	for name, session := range map[string]*Session{"holder": holder, "its client": openSession(t, dir, MCP)} {
		for _, c := range []struct {
			request QueryRequest
			pages   int
		}{
			{QueryRequest{Query: "SELECT ?n { ?s <urn:n> ?n } ORDER BY ?n"}, 3},
			{QueryRequest{Query: "SELECT ?n { ?s <urn:n> ?n } ORDER BY ?n", Limit: new(rows), Plan: true}, 1},
			{QueryRequest{Query: "SELECT ?n { ?s <urn:n> ?n } ORDER BY ?n", Limit: new(1250), Plan: true}, 2},
			{QueryRequest{Query: "SELECT * { ?s <urn:n> ?n ; <urn:text> ?text } ORDER BY ?n"}, 6}, // by size
		} {
			seen, pages := 0, 0
			for request := c.request; pages == 0 || request.Offset > 0; pages++ {
				page, err := session.Query(t.Context(), request)
				if err != nil || (page.Plan != nil) != request.Plan {
					t.Fatalf("%s: %v, with the plan %v", name, err, page.Plan)
				}
				for _, row := range page.Results.Bindings {
					if row["n"].Value != fmt.Sprint(seen) {
						t.Fatalf("%s: row %d is %s", name, seen, row["n"].Value)
					}
					seen++
				}
				request.Offset = page.NextOffset
			}
			if seen != rows || pages != c.pages {
				t.Errorf("%s, %s: %d rows in %d pages", name, c.request.Query, seen, pages)
			}
		}
	}
}

func TestAWriteBetweenPagesLosesNoRow(t *testing.T) {
	dir := t.TempDir()
	session, other := openSession(t, dir, MCP), openSession(t, dir, MCP)
	write := func(update string) {
		if _, err := session.Update(t.Context(), UpdateRequest{Update: update}); err != nil {
			t.Fatal(err)
		}
	}
	write("INSERT DATA { <urn:s> <urn:n> 1, 2, 3 }")
	request := QueryRequest{Query: "SELECT ?n { ?s <urn:n> ?n } ORDER BY ?n", Limit: new(1)}
	first, err := session.Query(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	write("DELETE DATA { <urn:s> <urn:n> 1 }")
	request.Cursor = first.NextCursor
	if page, err := session.Query(t.Context(), request); err != nil || page.Results.Bindings[0]["n"].Value != "2" {
		t.Errorf("got %+v, %v", page.Results, err)
	}
	if _, err := other.Query(t.Context(), request); !errors.Is(err, paging.ErrChanged) {
		t.Errorf("a process that has not kept the rows got %v", err)
	}
}

func TestListsArePaged(t *testing.T) {
	session := openSession(t, t.TempDir(), MCP)
	for _, objective := range []string{"a", "b", "c"} {
		if _, err := session.Submit(t.Context(), SubmitRequest{SubmitRequest: scheduler.SubmitRequest{Objective: objective}}); err != nil {
			t.Fatal(err)
		}
	}
	for offset, want := range map[int]string{0: "ab 2", 1: "bc 0", 2: "c 0", 9: " 0"} {
		page, err := session.List(t.Context(), ListRequest{Page: Page{Limit: new(2), Offset: offset}})
		got := ""
		for _, view := range page.Loops {
			got += view.Objective
		}
		if got += fmt.Sprint(" ", page.NextOffset); err != nil || got != want || page.Loops == nil {
			t.Errorf("from %d: got %q, %v, want %q", offset, got, err, want)
		}
	}
}
