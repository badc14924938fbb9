// Package fulltext ranks passages by BM25. The index is only a cache of a
// Catalog: it is one file, replaced whole and never locked, and whoever finds it
// missing, damaged or behind brings it up to date before searching.
package fulltext

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/cachefile"
)

// Passage is a piece of a source, as it is indexed.
type Passage struct {
	Source        string
	Number        int
	Heading, Text string
	// Name is the source's, as project/path. Its words count as the passage's, since a question often names the package.
	Name string
}

// Catalog is the truth that an index follows.
type Catalog interface {
	// Revision changes whenever a source does.
	Revision(context.Context) (string, error)
	// Versions gives the version of each source, by id.
	Versions(context.Context) (map[string]string, error)
	// Passages passes on the passages of the given sources, and may add others.
	Passages(ctx context.Context, sources []string, emit func(Passage)) error
}

// Index searches a catalog. It is safe for concurrent use.
type Index struct {
	path    string
	catalog Catalog

	mu    sync.Mutex
	state state
}

// state is the content of the index file. Segments run from the largest to the smallest.
type state struct {
	Revision string
	Segments []*segment
}

// New returns an index kept at path. It touches nothing until it is used.
func New(path string, catalog Catalog) *Index { return &Index{path: path, catalog: catalog} }

// Refresh brings the index up to date now, so that the next search need not.
func (x *Index) Refresh(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.refreshLocked(ctx)
}

func (x *Index) refreshLocked(ctx context.Context) error {
	// The revision is read first, so that the file never claims to be newer than it is.
	revision, err := x.catalog.Revision(ctx)
	if err != nil || revision == x.state.Revision {
		return err
	}
	x.state = state{}
	if revision == "" {
		return nil
	}
	saved := cachefile.Read[state](x.path)
	if saved.Revision != revision {
		if saved.Segments, err = x.update(ctx, saved.Segments); err != nil {
			return err
		}
		saved.Revision = revision
		_ = cachefile.Write(x.path, saved) // a full or read-only disk costs only the next process's time
	}
	x.state = saved
	return nil
}

// update marks what has changed as dead, and adds one segment. That takes in the
// segments that are mostly dead or not much larger, which keeps their number logarithmic.
func (x *Index) update(ctx context.Context, segments []*segment) ([]*segment, error) {
	versions, err := x.catalog.Versions(ctx)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(versions)
	live := make([][]string, len(segments))
	for i, s := range segments {
		for j := range s.Sources {
			src := &s.Sources[j]
			if src.Dead = src.Dead || versions[src.ID] != src.Version; !src.Dead {
				live[i] = append(live[i], src.ID)
				delete(missing, src.ID)
			}
		}
	}
	for i := len(segments) - 1; i >= 0; i-- {
		if len(live[i]) <= 2*len(missing) || 2*len(live[i]) < len(segments[i].Sources) {
			for _, id := range live[i] {
				missing[id] = versions[id]
			}
			segments = slices.Delete(segments, i, i+1)
		}
	}
	if len(missing) == 0 {
		return segments, nil
	}
	b := newBuilder(missing)
	if err := x.catalog.Passages(ctx, slices.Collect(maps.Keys(missing)), b.add); err != nil {
		return nil, err
	}
	added, err := b.finish()
	return append(segments, added), err
}
