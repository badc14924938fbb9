package papers

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// arxivPage is the most entries that arXiv gives in one answer.
const arxivPage = 2000

// Arxiv returns the arXiv service at an endpoint, with its answers cached in a directory.
func Arxiv(endpoint, cacheDir string) *Service {
	return &Service{
		Name: "arXiv", Interval: 3 * time.Second, endpoint: endpoint, cacheDir: cacheDir, search: searchArxiv,
		transient: func(status int) bool {
			return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		},
	}
}

type arxivFeed struct {
	XMLName xml.Name `xml:"feed"`
	Total   int      `xml:"totalResults"`
	Entries []struct {
		ID        string `xml:"id"`
		Title     string `xml:"title"`
		Summary   string `xml:"summary"`
		Published string `xml:"published"`
		Comment   string `xml:"comment"`
		Category  struct {
			Term string `xml:"term,attr"`
		} `xml:"primary_category"`
	} `xml:"entry"`
}

// complaint returns the error that a feed holds in place of results, or nil.
func (f arxivFeed) complaint() error {
	if len(f.Entries) == 1 && strings.Contains(f.Entries[0].ID, "/api/errors") {
		return fmt.Errorf("it refused the query: %s", words.Line(f.Entries[0].Summary, 200))
	}
	return nil
}

var withdrawal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*withdrawn\b|\b(paper|article|submission|manuscript) (has been|is|was) withdrawn`)
})

func searchArxiv(ctx context.Context, s *Service, query string, limit int) ([]Paper, error) {
	// Only words go into the query, so that no text can use arXiv's operators.
	keywords := new(words.Analyzer).Keywords(query)
	if len(keywords) == 0 {
		return nil, nil
	}
	var found []Paper
	for start := 0; start < limit; {
		var feed arxivFeed
		err := s.fetch(ctx, url.Values{
			"search_query": {"all:" + strings.Join(keywords, " AND all:")},
			"start":        {strconv.Itoa(start)},
			"max_results":  {strconv.Itoa(min(arxivPage, limit-start))},
			"sortBy":       {"relevance"},
		}, func(body []byte) error {
			feed = arxivFeed{}
			if err := xml.Unmarshal(body, &feed); err != nil {
				return fmt.Errorf("its answer is not an Atom feed: %w", err)
			}
			// A later page is asked for only when an earlier one promised more.
			if len(feed.Entries) == 0 && (start > 0 || feed.Total > 0) {
				return errors.New("it gave an empty page where it had promised results")
			}
			return backoff.Permanent(feed.complaint())
		})
		if refusal, ok := errors.AsType[*statusError](err); ok && xml.Unmarshal(refusal.body, &feed) == nil && feed.complaint() != nil {
			err = feed.complaint()
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range feed.Entries {
			if iri := Identify(entry.ID); iri != "" {
				date, _, _ := strings.Cut(entry.Published, "T")
				found = append(found, Paper{
					IRI: iri, Title: entry.Title, Abstract: entry.Summary, Field: entry.Category.Term, Published: date,
					Retracted: withdrawal().MatchString(entry.Comment) || withdrawal().MatchString(entry.Summary),
				})
			}
		}
		if start += len(feed.Entries); start >= feed.Total {
			break
		}
	}
	return found, nil
}
