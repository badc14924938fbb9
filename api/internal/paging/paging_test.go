package paging

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// source answers the query "rows" with its rows as they then are, and counts all that it has sent.
type source struct {
	rows [][]ontology.Term
	sent int
	each time.Duration // to compute a row
	then error         // after the last row
}

func newSource(rows int) *source {
	s := &source{}
	for i := range rows {
		s.rows = append(s.rows, []ontology.Term{ontology.IRI(fmt.Sprint("urn:", i)), ""})
	}
	return s
}

func (s *source) run(ctx context.Context, query reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	info := reasoner.QueryInfo{Stale: "stale"}
	if query.Text != "rows" {
		return info, nil
	}
	err := sink.Head(sparql.Head{Form: sparql.FormSelect, Vars: []string{"bound", "unbound"}})
	for _, row := range s.rows {
		time.Sleep(s.each)
		s.sent++
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = sink.Row(row)
		}
		if err != nil {
			return reasoner.QueryInfo{}, err
		}
	}
	return info, s.then
}

func newPager(t *testing.T, leastBytes int) *Pager {
	p := New()
	p.leastBytes, p.leastTime = leastBytes, time.Minute
	t.Cleanup(p.Close)
	return p
}

const pageRows = 10

func (s *source) page(t *testing.T, p *Pager, offset int, cursor string) (Page, error) {
	return p.Page(t.Context(), s.run, Request{Query: reasoner.Query{Text: "rows"}, Offset: offset, Cursor: cursor, MaxRows: pageRows, MaxBytes: 1 << 20})
}

// read follows cursors, or else offsets, to the end. It calls between after each page.
func (s *source) read(t *testing.T, p *Pager, byCursor bool, between func()) (rows [][]ontology.Term, err error) {
	var page Page
	for first := true; first || page.NextOffset > 0; first = false {
		if byCursor {
			page, err = s.page(t, p, 0, page.NextCursor)
		} else {
			page, err = s.page(t, p, page.NextOffset, "")
		}
		if err != nil {
			return rows, err
		}
		if page.Info.Stale == "" || len(page.Vars) != 2 || page.NextOffset > 0 && len(page.Rows) != pageRows {
			t.Fatalf("after %d rows came %+v", len(rows), page)
		}
		rows = append(rows, page.Rows...)
		between()
	}
	return rows, nil
}

func same(a, b [][]ontology.Term) bool { return slices.EqualFunc(a, b, slices.Equal) }

func TestPagingCostsAConstantTimesOneRun(t *testing.T) {
	for _, rows := range []int{0, 9, 10, 11, 20, 1000, 20_003} {
		for _, byCursor := range []bool{false, true} {
			s := newSource(rows)
			got, err := s.read(t, newPager(t, 100), byCursor, func() {})
			if err != nil || !same(got, s.rows) || s.sent > 4*rows {
				t.Errorf("of %d rows, got %d and computed %d: %v", rows, len(got), s.sent, err)
			}
		}
	}
}

func TestASlowQueryIsReadAheadForALimitedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, p := newSource(1000), newPager(t, 1<<20)
		s.each = 7 * time.Second
		if _, err := s.page(t, p, 0, ""); err != nil || s.sent > 3*pageRows {
			t.Errorf("the first page computed %d rows: %v", s.sent, err)
		}
		if got, err := s.read(t, p, true, func() {}); err != nil || !same(got, s.rows) || s.sent > 4*len(s.rows) {
			t.Errorf("got %d rows and computed %d: %v", len(got), s.sent, err)
		}
	})
}

func TestPagesMakeOneAnswerOrFail(t *testing.T) {
	dropFirst := func(s *source) { s.rows = s.rows[min(1, len(s.rows)):] }
	for name, c := range map[string]struct {
		leastBytes int
		forget     bool
		change     func(*source)
		want       error
	}{
		"a change behind what was read ahead": {1 << 20, false, dropFirst, nil},
		"a change, and too little read ahead": {100, false, dropFirst, ErrChanged},
		"a change, once forgotten":            {1 << 20, true, dropFirst, ErrChanged},
		"an answer that has shrunk":           {1 << 20, true, func(s *source) { s.rows = s.rows[:3] }, ErrChanged},
		"no change, once forgotten":           {1 << 20, true, func(*source) {}, nil},
	} {
		s, p := newSource(100), newPager(t, c.leastBytes)
		before := s.rows
		got, err := s.read(t, p, true, func() {
			if c.change(s); c.forget {
				p.shelf.clear()
			}
		})
		if !errors.Is(err, c.want) || err == nil && len(got) != len(before) || !same(got, before[:len(got)]) {
			t.Errorf("%s: got %d rows and %v", name, len(got), err)
		}
	}
}

func TestReadersOfDifferentAnswersAreKeptApart(t *testing.T) {
	s, p := newSource(30), newPager(t, 1<<20)
	before := s.rows
	early, _ := s.page(t, p, 0, "")
	s.rows = s.rows[1:]
	late, _ := s.page(t, p, 0, "")
	for cursor, want := range map[string][][]ontology.Term{early.NextCursor: before[10:20], late.NextCursor: before[11:21]} {
		if page, err := s.page(t, p, 0, cursor); err != nil || !same(page.Rows, want) {
			t.Errorf("from %s: got %v, %v", cursor, page.Rows, err)
		}
	}
}

func TestAFailureComesWithThePageThatReachesIt(t *testing.T) {
	s := newSource(25)
	s.then = errors.New("broken")
	if got, err := s.read(t, newPager(t, 1<<20), true, func() {}); !errors.Is(err, s.then) || len(got) != 20 {
		t.Errorf("got %d rows and %v", len(got), err)
	}
}

func TestPagingNeedsNoTemporaryDirectory(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	s := newSource(35)
	if got, err := s.read(t, newPager(t, 1<<20), true, func() {}); err != nil || !same(got, s.rows) {
		t.Errorf("got %d rows and %v", len(got), err)
	}
}

func TestAbandonedAnswersAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, p := newSource(30), newPager(t, 1<<20)
		var marks []*bookmark
		for range p.shelf.capacity + 1 {
			if _, err := s.page(t, p, 0, ""); err != nil {
				t.Fatal(err)
			}
			marks = append(marks, p.shelf.marks[len(p.shelf.marks)-1])
		}
		open := func() int {
			p.shelf.mu.Lock()
			defer p.shelf.mu.Unlock()
			return len(slices.DeleteFunc(slices.Clone(marks), func(b *bookmark) bool { return b.ahead.file == nil }))
		}
		if open() != p.shelf.capacity {
			t.Errorf("%d files are open", open())
		}
		time.Sleep(p.shelf.life)
		if synctest.Wait(); open() != 0 {
			t.Errorf("%d files outlived their time", open())
		}
	})
}

func TestBadCursors(t *testing.T) {
	s, p := newSource(30), newPager(t, 1<<20)
	for cursor, offset := range map[string]int{"next": 0, "10": 0, "-1-ff": 0, "10-ffx": 0, "10-ff": 20} {
		if _, err := s.page(t, p, offset, cursor); err == nil || errors.Is(err, ErrChanged) {
			t.Errorf("%q at %d: got %v", cursor, offset, err)
		}
	}
}
