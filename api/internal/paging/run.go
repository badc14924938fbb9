package paging

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// mostBytes bounds the file of one answer.
const mostBytes = 1 << 30

var errFarEnough = errors.New("enough has been read ahead")

// run is one evaluation of a query. As its sink it skips the rows before the
// bookmark, fills the page, and then reads ahead.
type run struct {
	pager *Pager
	mark  *bookmark
	page  *Page

	start  position
	began  time.Time
	passed int  // bytes of the rows up to the end of the page
	finish bool // a plan counts every row, so the query is never cut short
	cancel context.CancelFunc

	ahead bool // a row has come that the page had no room for
	room  int  // for more such rows, in bytes; negative once one has been dropped
	timer *time.Timer
}

func (r *run) perform(ctx context.Context, runner Runner, query reasoner.Query) error {
	r.start, r.began, r.finish = r.mark.position, time.Now(), query.Plan
	r.mark.rewind()
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	r.cancel = cancel
	info, err := runner(running, query, r)
	if r.timer != nil {
		r.timer.Stop()
	}
	r.mark.info, r.mark.whole = info, err == nil && r.room >= 0
	if r.mark.ahead.rewind() != nil {
		r.mark.ahead.close()
		r.mark.whole = false
	}
	switch {
	case err == nil && r.mark.offset < r.start.offset && r.start.digest != 0:
		return ErrChanged
	case err == nil, !r.ahead, r.finish:
		return err
	}
	// The page is good, and a failure past it comes again to whoever reads that far.
	// But a query that is cut short does not say whether the closure is stale.
	r.mark.info, err = runner(ctx, reasoner.Query{Text: "ASK {}", Asserted: query.Asserted}, new(sparql.Answer))
	return err
}

// Head implements sparql.Sink.
func (r *run) Head(head sparql.Head) error {
	if r.mark.form, r.mark.vars = head.Form, head.Vars; head.Form == sparql.FormAsk {
		r.start = position{} // skipping its one row would make it false
	}
	return nil
}

// Row implements sparql.Sink.
func (r *run) Row(row []ontology.Term) error {
	if r.page.full() {
		return r.readAhead(row)
	}
	if r.mark.offset >= r.start.offset {
		r.page.add(slices.Clone(row))
	}
	r.mark.pass(row)
	r.passed += size(row)
	if r.mark.offset == r.start.offset && r.start.digest != 0 && r.mark.position != r.start {
		return ErrChanged
	}
	return nil
}

// readAhead keeps rows for as many bytes, or as long, as it took to come this far.
func (r *run) readAhead(row []ontology.Term) error {
	if !r.ahead {
		r.ahead, r.room = true, min(max(r.pager.leastBytes, r.passed), mostBytes)
		if !r.finish {
			r.timer = time.AfterFunc(max(r.pager.leastTime, time.Since(r.began)), r.cancel)
		}
	}
	// Without a file, paging is only slower.
	if r.room -= size(row); r.room >= 0 && r.mark.ahead.push(row) != nil {
		r.room = -1
	}
	if r.room < 0 && !r.finish {
		return errFarEnough
	}
	return nil
}
