// Package paging serves a query's answer a page at a time.
//
// A query cannot be left suspended between requests: it would hold a snapshot,
// and keep the store's holder from exiting. So a run goes on past its page for a
// while and keeps those rows in a temporary file, from which the next pages
// come. When they are used up the query runs again and reads ahead as far as it
// has come, so that all the runs together cost a constant times one.
//
// A cursor is an offset and a digest of the rows before it. A run that starts
// from one checks the digest, so pages either make one true answer or fail with
// ErrChanged. That holds in any process, and whatever has been forgotten.
package paging

import (
	"context"
	"fmt"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// ErrChanged is returned when the rows that earlier pages gave are no longer how the answer begins.
var ErrChanged = fault.New(fault.Conflict, "answer_changed", "the answer has changed since its earlier pages were read").
	WithFix("begin again from the first page, or take it whole from /sparql or gyre query")

// Runner streams a whole answer, as reasoner.Graph's Query does.
type Runner func(context.Context, reasoner.Query, sparql.Sink) (reasoner.QueryInfo, error)

// Request asks for the rows from Cursor, or else from Offset.
type Request struct {
	Query  reasoner.Query
	Offset int
	Cursor string
	// A page ends at MaxRows, or once its rows are about MaxBytes of JSON.
	MaxRows, MaxBytes int
}

// Page is part of an answer. NextOffset and NextCursor are zero on the last.
type Page struct {
	sparql.Answer
	Info       reasoner.QueryInfo
	NextOffset int
	NextCursor string

	roomRows, roomBytes int
}

func (p *Page) full() bool { return p.roomRows == 0 || p.roomBytes < 0 }

func (p *Page) add(row []ontology.Term) {
	p.Rows = append(p.Rows, row)
	p.roomRows--
	p.roomBytes -= size(row) + len(row)*len(`"name":{"type":"literal","value":""},`)
}

func size(row []ontology.Term) int {
	bytes := 1
	for _, term := range row {
		bytes += len(term) + 1
	}
	return bytes
}

// Pager keeps what has been read ahead. It is safe for concurrent use.
type Pager struct {
	// A run reads ahead by at least one of these, and so a look at a first page costs no more.
	leastBytes int
	leastTime  time.Duration

	shelf shelf
}

// New returns a Pager. Close it when done.
func New() *Pager {
	return &Pager{leastBytes: 16 << 20, leastTime: 250 * time.Millisecond, shelf: shelf{capacity: 32, life: 10 * time.Minute}}
}

// Close drops what has been read ahead. No call may be in flight.
func (p *Pager) Close() { p.shelf.clear() }

// Page returns one page. A request whose Offset is an earlier page's NextOffset
// continues that answer too, but only while the Pager remembers it.
func (p *Pager) Page(ctx context.Context, runner Runner, request Request) (Page, error) {
	start, err := request.start()
	if err != nil {
		return Page{}, err
	}
	mark := p.shelf.take(identify(request.Query), start)
	page := Page{roomRows: request.MaxRows, roomBytes: request.MaxBytes}
	if err = mark.fill(&page); err == nil && !page.full() && !mark.whole {
		err = (&run{pager: p, mark: mark, page: &page}).perform(ctx, runner, request.Query)
	}
	page.Form, page.Vars, page.Info = mark.form, mark.vars, mark.info
	if err != nil || mark.whole && mark.ahead.rows == 0 {
		mark.ahead.close()
		return page, err
	}
	page.NextOffset, page.NextCursor = mark.offset, mark.cursor()
	p.shelf.put(mark)
	return page, nil
}

// position is a place in an answer.
type position struct {
	offset int
	digest uint64 // of the rows before it; 0 if not known
}

const cursorFormat = "%d-%x"

func (p position) cursor() string { return fmt.Sprintf(cursorFormat, p.offset, p.digest) }

func (r Request) start() (position, error) {
	p := position{offset: r.Offset}
	if r.Cursor == "" {
		return p, nil
	}
	if _, err := fmt.Sscanf(r.Cursor, cursorFormat, &p.offset, &p.digest); err != nil || p.offset < 1 || p.cursor() != r.Cursor {
		return p, fault.New(fault.Input, "bad_cursor", "%.80q is not a cursor", r.Cursor).WithFix("give the next_cursor of the page before")
	}
	if r.Offset != 0 && r.Offset != p.offset {
		return p, fault.New(fault.Input, "bad_cursor", "the cursor is at row %d, and offset is %d", p.offset, r.Offset).WithFix("leave out offset")
	}
	return p, nil
}
