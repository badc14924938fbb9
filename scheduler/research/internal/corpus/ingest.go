package corpus

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/cachefile"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Report counts sources by what an ingestion did with them.
type Report struct {
	Added, Updated, Removed, Unchanged, Unsupported int
	Notes                                           []Note
}

// Note says what was left out of a file, and why.
type Note struct{ Path, Note string }

// stored is what the graph holds of a source.
type stored struct {
	version string
	root    ontology.Term
}

// stamp tells a file that has not been written since it was last read.
type stamp struct{ Size, Modified, Changed int64 }

// reading is the outcome of reading a file, which holds while its stamp and domain do.
type reading struct {
	Stamp       stamp
	Context     string // the reader's version and the domain
	Version     string // "" if the file was left out
	Unsupported bool
	Note        string
}

// memo spares the next ingestion of a root the reading of unchanged files, and
// the linking. The graph stays the truth: a file whose version it lacks is read.
type memo struct {
	Files  map[string]reading
	Linked string // the revision and the file names for which the references were last resolved
}

// ingestion is one call to Ingest.
type ingestion struct {
	*Corpus
	Report
	stored  map[ontology.Term]stored
	seen    map[ontology.Term]bool // the sources that are there now
	domains domains
}

// root is a path that the user named.
type root struct {
	path string
	id   ontology.Term
	tree
	before, after memo
}

// Ingest brings the graph in line with files and directories. A path that no
// longer exists retracts what was ingested from it; one that never was is an error.
func (c *Corpus) Ingest(ctx context.Context, paths []string) (Report, error) {
	in := ingestion{Corpus: c, stored: map[ontology.Term]stored{}, seen: map[ontology.Term]bool{}, domains: domains{}}
	const listing = `SELECT ?source ?version ?root { ?source gyre:contentHash ?version ; gyre:ingestedFrom ?root }`
	err := each(ctx, c.graph, record.Closure(listing, nil), func(row []ontology.Term) { in.stored[row[0]] = stored{row[1].Value(), row[2]} })
	if err != nil {
		return Report{}, err
	}
	roots := make([]*root, len(paths))
	for i, path := range paths {
		if roots[i], err = in.open(ctx, path); err != nil {
			return Report{}, err
		}
	}
	for _, r := range roots {
		if err := errors.Join(in.addFiles(ctx, r), in.addCommits(ctx, r)); err != nil {
			return in.Report, err
		}
	}
	gone := in.gone(roots)
	if err := c.drop(ctx, gone); err != nil {
		return in.Report, err
	}
	in.Removed = len(gone)
	return in.Report, in.settle(ctx, roots)
}

func (in *ingestion) open(ctx context.Context, given string) (*root, error) {
	path, err := canonical(given)
	if err != nil {
		return nil, err
	}
	r := &root{path: path, id: FileIRI(path), after: memo{Files: map[string]reading{}}}
	r.before = cachefile.Read[memo](in.memoPath(r))
	switch info, err := os.Stat(path); {
	case given == "" || err != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(in.stored)), r.holds):
		return nil, notFound(given)
	case err != nil:
	case info.IsDir():
		return r, in.walk(ctx, path, &r.tree)
	default:
		r.files = []string{path}
	}
	return r, nil
}

func notFound(path string) error {
	return fault.New(fault.Input, "source_not_found", "there is no file or directory %q", path).WithFix("check the path")
}

func (c *Corpus) memoPath(r *root) string {
	return filepath.Join(c.cacheDir, "files-"+record.Hash(r.path))
}

// holds reports whether an IRI is the root's, or below it.
func (r *root) holds(id ontology.Term) bool {
	return id == r.id || strings.HasPrefix(id.Value(), strings.TrimSuffix(r.id.Value(), "/")+"/")
}

// commitSize is the number of files in one commit, which bounds the memory that an ingestion takes.
const commitSize = 2500

// outcome is what became of one file. It has a source if the graph has to change.
type outcome struct {
	reading
	source *source
	// doubtful says that the file could not be read for a cause that may pass.
	doubtful bool
}

func (in *ingestion) addFiles(ctx context.Context, r *root) error {
	var files []*file
	for _, path := range r.files {
		format := formatOf(path)
		if format == nil {
			in.leaveOut(r, path, reading{Unsupported: true})
		} else if id := FileIRI(path); !in.seen[id] {
			files = append(files, &file{path, id, format, in.domains.of(filepath.Dir(path))})
		}
	}
	analyzers := make([]words.Analyzer, runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(files, commitSize) {
		outcomes := make([]outcome, len(chunk))
		var group errgroup.Group
		for worker := range analyzers {
			group.Go(func() error {
				for i := worker; i < len(chunk) && ctx.Err() == nil; i += len(analyzers) {
					outcomes[i] = in.examine(ctx, r, chunk[i], &analyzers[worker])
				}
				return ctx.Err()
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		var changed []*source
		for i, o := range outcomes {
			if in.account(r, chunk[i], o); o.source != nil {
				changed = append(changed, o.source)
			}
		}
		if err := in.store(ctx, changed); err != nil {
			return err
		}
	}
	return nil
}

// examine reads a file if it may have changed. It runs concurrently, and changes nothing shared.
func (in *ingestion) examine(ctx context.Context, r *root, f *file, analyzer *words.Analyzer) outcome {
	var status unix.Stat_t
	if err := unix.Lstat(f.path, &status); errors.Is(err, fs.ErrNotExist) {
		return outcome{} // git lists a deleted file until the deletion is staged
	} else if err == nil && status.Mode&unix.S_IFMT != unix.S_IFREG {
		return outcome{reading: reading{Unsupported: true}}
	}
	now := reading{Stamp: stampOf(&status), Context: f.domain.context()}
	current := in.stored[f.id].version
	if last := r.before.Files[f.path]; last.Stamp == now.Stamp && now.Stamp != (stamp{}) && last.Context == now.Context && last.Version == current {
		return outcome{reading: last}
	}
	content, err := f.load()
	if err == nil && f.version(content) == current {
		now.Version = current
		return outcome{reading: now}
	}
	var s *source
	if err == nil {
		s, err = f.parse(ctx, content, analyzer)
	}
	if err != nil {
		_, unreadable := errors.AsType[*fs.PathError](err)
		now.Unsupported, now.Note = errors.Is(err, errUnsupported), "left out: "+words.Line(err.Error(), 2*maxTitle)
		return outcome{reading: now, doubtful: unreadable || errors.Is(err, errNoPDFReader)}
	}
	s.finish(f.format.class, r.id)
	s.tally, s.claims = words.Tally{}, nil // only its triples have to wait for the commit
	now.Version, now.Note = s.version, strings.Join(s.notes, "; ")
	return outcome{reading: now, source: s}
}

// stampOf returns the zero stamp for a file so fresh that another write could fall in the same tick of the clock.
func stampOf(status *unix.Stat_t) stamp {
	tick := 20 * time.Millisecond
	if status.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(status.Ctim.Unix())) < tick {
		return stamp{}
	}
	return stamp{status.Size, status.Mtim.Nano(), status.Ctim.Nano()}
}

func (in *ingestion) account(r *root, f *file, o outcome) {
	if !o.doubtful {
		r.after.Files[f.path] = o.reading
	}
	in.seen[f.id] = o.Version != "" || o.doubtful
	if o.Version == "" {
		in.leaveOut(r, f.path, o.reading)
		return
	}
	if in.count(f.id, o.Version); o.Note != "" && o.source != nil {
		in.Notes = append(in.Notes, Note{f.path, o.Note})
	}
}

// leaveOut reports a file that is not ingested. One of an unknown kind is only counted, unless the user named it.
func (in *ingestion) leaveOut(r *root, path string, why reading) {
	if why.Unsupported {
		in.Unsupported++
		why.Note = ""
		if path == r.path {
			why.Note = "left out: " + errUnsupported.Error()
		}
	}
	if why.Note != "" {
		in.Notes = append(in.Notes, Note{path, why.Note})
	}
}

// count reports whether a source is new or changed.
func (in *ingestion) count(id ontology.Term, version string) bool {
	switch before, known := in.stored[id]; {
	case !known:
		in.Added++
	case before.version != version:
		in.Updated++
	default:
		in.Unchanged++
		return false
	}
	return true
}

func (in *ingestion) addCommits(ctx context.Context, r *root) error {
	for _, repository := range r.repositories {
		hashes, err := recentCommits(ctx, repository)
		if err != nil {
			return err
		}
		var fresh []string
		for _, hash := range hashes {
			id := commitIRI(repository, hash)
			if !in.seen[id] && in.count(id, hash) {
				fresh = append(fresh, hash)
			}
			in.seen[id] = true
		}
		if len(fresh) == 0 {
			continue
		}
		commits, err := readCommits(ctx, repository, in.domains.of(repository), r.id, fresh)
		if err != nil {
			return err
		}
		if err := in.store(ctx, commits); err != nil {
			return err
		}
	}
	return nil
}

// gone lists the sources under the roots that are no longer there. A file that the
// user once named apart, such as an ignored test report, stays for as long as it exists.
func (in *ingestion) gone(roots []*root) []ontology.Term {
	var gone []ontology.Term
	for id, s := range in.stored {
		kept, examined := in.seen[id]
		if !kept && slices.ContainsFunc(roots, func(r *root) bool {
			path, _ := pathOf(id)
			namedApart := s.root != r.id && r.holds(s.root)
			return r.holds(id) && (examined || !namedApart || !exists(path))
		}) {
			gone = append(gone, id)
		}
	}
	return gone
}

// settle resolves references and updates the index, if anything has changed since that was last done.
func (in *ingestion) settle(ctx context.Context, roots []*root) error {
	revision, err := in.Revision(ctx)
	if err != nil {
		return err
	}
	stale := false
	for _, r := range roots {
		r.after.Linked = record.Hash(revision, strings.Join(r.files, "\x00"))
		stale = stale || r.after.Linked != r.before.Linked
	}
	if stale {
		if err := errors.Join(in.Link(ctx), in.index.Refresh(ctx)); err != nil {
			return err
		}
	}
	for _, r := range roots {
		if r.after.Linked != r.before.Linked || !maps.Equal(r.after.Files, r.before.Files) {
			_ = cachefile.Write(in.memoPath(r), r.after) // without it the next ingestion is only slower
		}
	}
	return nil
}
