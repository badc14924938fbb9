package research

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/papers"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// discover stores what the paper services have for some questions, and counts the
// new papers. A service that fails is asked no further, and the others' papers are kept.
func (e *Engine) discover(ctx context.Context, questions []string) (int, error) {
	var found []papers.Paper
	var unavailable error
	for _, service := range e.services {
		for _, question := range questions {
			more, err := service.Search(ctx, question, e.config.Papers.PerQuery)
			if found = append(found, more...); err != nil {
				unavailable = errors.Join(unavailable, err)
				break
			}
		}
	}
	added, err := e.corpus.AddPapers(ctx, found)
	return added, errors.Join(err, unavailable)
}

// discoverStage sends out only what a person has written or accepted.
func (c *cycle) discoverStage(ctx context.Context) (string, error) {
	open, err := c.openInquiries(ctx)
	if err != nil {
		return "", err
	}
	questions := slices.Clone(c.config.Papers.Queries)
	for _, q := range open {
		if q.mayLeave() {
			questions = append(questions, q.question())
		}
	}
	added, err := c.discover(ctx, questions)
	return count(added, "new paper") + " for " + count(len(questions), "question"), err
}

func (c *cycle) breadth(ctx context.Context) (string, error) {
	if len(c.config.Corpus) == 0 {
		return "no corpus is configured", nil
	}
	var total IngestResult
	var failed error
	for _, path := range c.config.Corpus {
		r, err := c.corpus.Ingest(ctx, []string{path})
		total.Added, total.Updated, total.Removed = total.Added+r.Added, total.Updated+r.Updated, total.Removed+r.Removed
		total.Unchanged, failed = total.Unchanged+r.Unchanged, errors.Join(failed, err)
	}
	return fmt.Sprintf("%s added, %d updated, %d removed, %d unchanged", count(total.Added, "source"), total.Updated, total.Removed, total.Unchanged), failed
}

func (c *cycle) acquire(ctx context.Context) (string, error) {
	sourced, err := c.amendOpen(ctx, func(q inquiry) (dossier, error) { return c.gather(ctx, q) })
	return count(sourced, "open loop") + " with sources", err
}

func (c *cycle) reason(ctx context.Context) (string, error) {
	h, err := c.harvest(ctx, "", c.limit)
	if err != nil {
		return "", err
	}
	c.Spawned, c.unsettled = h.spawned, c.unsettled || h.deferred > 0
	if len(h.notes) > 0 {
		err = errors.New(strings.Join(h.notes, "\n"))
	}
	return fmt.Sprintf("%s spawned, %d deferred, %d withdrawn", count(len(h.spawned), "topic"), h.deferred, len(h.withdrawn)), err
}

// assimilate merges topics that ask the same, links open loops to their concepts, and closes those that are answered.
func (c *cycle) assimilate(ctx context.Context) (string, error) {
	merged, err := c.mergeDuplicates(ctx)
	if err != nil {
		return "", err
	}
	_, err = c.amendOpen(ctx, func(q inquiry) (dossier, error) {
		concepts, err := c.corpus.Concepts(ctx, q.evidenceText())
		q.Concepts = nil
		for _, concept := range concepts {
			q.Concepts = append(q.Concepts, concept.ID)
		}
		return q.dossier, err
	})
	if err != nil {
		return "", err
	}
	open, failed := c.openInquiries(ctx)
	closed := 0
	for _, q := range open {
		completed, err := c.settle(ctx, q)
		if failed = errors.Join(failed, err); completed {
			closed++
		}
	}
	return count(closed, "loop") + " answered, " + count(merged, "topic") + " merged", failed
}

// evidenceText is a loop's question with what its sources say to it.
func (q inquiry) evidenceText() string {
	text := q.question()
	for _, c := range q.Citations {
		text += "\n" + c.Excerpt
	}
	return text
}

// mergeDuplicates closes each topic whose objective says the same as that of a loop that a person wants.
func (c *cycle) mergeDuplicates(ctx context.Context) (merged int, err error) {
	open, err := c.openInquiries(ctx)
	if err != nil {
		return 0, err
	}
	analyzer := new(words.Analyzer)
	gist := func(q inquiry) string {
		return strings.Join(slices.Sorted(slices.Values(analyzer.Question(q.Objective))), " ")
	}
	wanted := map[string]bool{}
	for _, q := range open {
		wanted[gist(q)] = wanted[gist(q)] || !q.Proposed
	}
	for _, q := range open {
		if !q.Proposed || !wanted[gist(q)] {
			continue
		}
		t, err := c.topicRow(ctx, string(q.ID))
		if err == nil {
			err = unlessRaced(c.close(ctx, t, Merged))
		}
		if err != nil {
			return merged, err
		}
		merged++
	}
	return merged, nil
}

func (c *cycle) execute(ctx context.Context) (string, error) {
	result, err := c.loops.Run(ctx, scheduler.RunRequest{MaxTopics: &c.limit, OnEvent: c.onEvent})
	for _, view := range result.Executed {
		c.Executed = append(c.Executed, view.ID)
	}
	return count(len(c.Executed), "loop") + " advanced", err
}

// distill drafts a specification for each research loop with sources. A draft that exists is the user's, and is left alone.
func (c *cycle) distill(ctx context.Context) (string, error) {
	sourced, err := record.Find[inquiry](ctx, c.graph, record.System(`
		SELECT DISTINCT ?loop { ?loop gyre:addressedBy ?source ; gyre:status ?status FILTER(?status != "cancelled") } ORDER BY ?loop`, nil))
	if err != nil {
		return "", err
	}
	written := 0
	for _, q := range sourced {
		path := filepath.Join(c.config.SpecDir, "specs", q.ID.Slug(), "spec.md")
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(q.specification()), 0o666); err != nil {
			return "", err
		}
		written++
	}
	return count(written, "draft") + " written under " + c.config.SpecDir, nil
}

// specification is a loop's brief, with the obligations that its sources state as candidate requirements.
func (q inquiry) specification() string {
	var requirements []string
	for i, c := range q.Citations {
		for _, sentence := range words.Sentences(c.Text) {
			if slices.ContainsFunc(strings.Fields(strings.ToLower(sentence)), func(word string) bool {
				return slices.Contains([]string{"must", "should", "shall", "never", "always", "requires"}, word)
			}) {
				requirements = append(requirements, fmt.Sprintf("%s [%d]", plain(sentence), i+1))
			}
		}
	}
	var text strings.Builder
	text.WriteString(q.brief().Markdown)
	section(&text, "Candidate requirements", requirements)
	fmt.Fprintf(&text, "\nDrafted from %s. Nothing here has been applied.\n", q.ID)
	return text.String()
}

func (c *cycle) synthesize(ctx context.Context) (string, error) {
	sourced, err := c.amendOpen(ctx, func(q inquiry) (dossier, error) {
		q.Brief = q.brief().Markdown
		return q.dossier, nil
	})
	return count(sourced, "cited brief"), err
}

// synthesizeSearch asks, of each concept that a loop's sources bring up and its question lacks, how the two are related.
func (c *cycle) synthesizeSearch(ctx context.Context) (string, error) {
	unasked, err := record.Find[inquiry](ctx, c.graph, record.System(`
		SELECT DISTINCT ?loop { ?loop gyre:addressedBy ?source FILTER NOT EXISTS { ?loop gyre:followUp ?question } FILTER NOT EXISTS { ?loop gyre:status "cancelled" } }`, nil))
	if err != nil {
		return "", err
	}
	proposed := 0
	for _, q := range unasked {
		after := q
		if after.Questions, err = c.followUps(ctx, q); err != nil {
			return "", err
		}
		if after.Brief != "" {
			after.Brief = after.brief().Markdown
		}
		if err := unlessRaced(record.Commit(ctx, c.graph, q.amendment(after.dossier))); err != nil {
			return "", err
		}
		proposed += len(after.Questions)
	}
	return count(proposed, "question") + " proposed", nil
}

func (e *Engine) followUps(ctx context.Context, q inquiry) ([]string, error) {
	analyzer := new(words.Analyzer)
	asked, subject := analyzer.Question(q.question()), strings.Join(analyzer.Keywords(q.question()), " ")
	var questions []string
	for _, citation := range q.Citations {
		concepts, err := e.corpus.Concepts(ctx, citation.Text)
		if err != nil {
			return nil, err
		}
		for _, concept := range concepts {
			question := fmt.Sprintf("How does %q bear on %q?", concept.Label, subject)
			novel := !slices.ContainsFunc(analyzer.Question(concept.Label), func(term string) bool { return slices.Contains(asked, term) })
			if novel && strings.Contains(concept.Label, " ") && len(questions) < maxQuestions && !slices.Contains(questions, question) {
				questions = append(questions, question)
			}
		}
	}
	slices.Sort(questions)
	return questions, nil
}
