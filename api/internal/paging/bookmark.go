package paging

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// queryID stands for a query, whose text may be megabytes.
type queryID [sha256.Size]byte

func identify(query reasoner.Query) queryID {
	query.Timeout = 0
	return sha256.Sum256(fmt.Appendf(nil, "%#v", query))
}

// bookmark is a reader's position in an answer, with the rows that follow it. One request has it at a time.
type bookmark struct {
	query queryID
	position
	hash xxh3.Hasher

	form sparql.Form
	vars []string
	info reasoner.QueryInfo

	ahead  spool
	whole  bool // ahead reaches the end of the answer
	expiry *time.Timer
}

// rewind goes back to before the first row.
func (b *bookmark) rewind() {
	b.ahead.close()
	b.hash.Reset()
	b.position = position{}
}

// pass moves past a row.
func (b *bookmark) pass(row []ontology.Term) {
	for _, term := range row {
		_, _ = b.hash.WriteString(string(term)) // a hash never fails
		_, _ = b.hash.WriteString("\n")
	}
	b.position = position{b.offset + 1, b.hash.Sum64()}
}

// fill moves rows that were read ahead to a page.
func (b *bookmark) fill(page *Page) error {
	for b.ahead.rows > 0 && !page.full() {
		row, err := b.ahead.pop()
		if err != nil {
			return err
		}
		page.add(row)
		b.pass(row)
	}
	return nil
}

// shelf holds bookmarks between requests, each for a limited time.
type shelf struct {
	capacity int
	life     time.Duration

	mu    sync.Mutex
	marks []*bookmark // oldest first
}

// take removes and returns the latest bookmark at a position, or else a new one with nothing ahead.
// Readers of one query may get each other's: the rows before it are the same for both.
func (s *shelf) take(query queryID, at position) *bookmark {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, mark := range slices.Backward(s.marks) {
		if mark.query == query && mark.offset == at.offset && (at.digest == 0 || at.digest == mark.digest) {
			s.removeLocked(mark)
			return mark
		}
	}
	return &bookmark{query: query, position: at}
}

func (s *shelf) put(mark *bookmark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.marks) == s.capacity {
		s.dropLocked(s.marks[0])
	}
	s.marks = append(s.marks, mark)
	mark.expiry = time.AfterFunc(s.life, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if slices.Contains(s.marks, mark) {
			s.dropLocked(mark)
		}
	})
}

func (s *shelf) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.marks) > 0 {
		s.dropLocked(s.marks[0])
	}
}

func (s *shelf) removeLocked(mark *bookmark) {
	mark.expiry.Stop()
	s.marks = slices.DeleteFunc(s.marks, func(other *bookmark) bool { return other == mark })
}

func (s *shelf) dropLocked(mark *bookmark) {
	s.removeLocked(mark)
	mark.ahead.close()
}
