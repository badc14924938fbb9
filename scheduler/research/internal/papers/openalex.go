package papers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// openAlexPage is the most works that OpenAlex gives in one answer.
const openAlexPage = 100

// OpenAlex returns the OpenAlex service at an endpoint, with its answers cached in a directory. The key may be empty.
func OpenAlex(endpoint, key, cacheDir string) *Service {
	return &Service{
		Name: "OpenAlex", Interval: 200 * time.Millisecond, endpoint: endpoint, key: key, cacheDir: cacheDir, search: searchOpenAlex,
		// Here 403 means too fast, and 429 that the day's allowance is spent.
		transient: func(status int) bool {
			return status == http.StatusForbidden || status >= http.StatusInternalServerError
		},
	}
}

type openAlexWorks struct {
	Meta *struct {
		NextCursor string `json:"next_cursor"`
	} `json:"meta"`
	Results []struct {
		ID        string           `json:"id"`
		DOI       string           `json:"doi"`
		Title     string           `json:"title"`
		Published string           `json:"publication_date"`
		Retracted bool             `json:"is_retracted"`
		Abstract  map[string][]int `json:"abstract_inverted_index"`
		Topic     struct {
			Subfield struct {
				Name string `json:"display_name"`
			} `json:"subfield"`
		} `json:"primary_topic"`
	} `json:"results"`
}

func searchOpenAlex(ctx context.Context, s *Service, query string, limit int) ([]Paper, error) {
	keywords := new(words.Analyzer).Keywords(query)
	if len(keywords) == 0 {
		return nil, nil
	}
	parameters := url.Values{"search": {strings.Join(keywords, " ")}, "per_page": {strconv.Itoa(min(openAlexPage, limit))}}
	if s.key != "" {
		parameters.Set("api_key", s.key)
	}
	var found []Paper
	for cursor, seen := "*", 0; cursor != "" && seen < limit; {
		parameters.Set("cursor", cursor)
		var page openAlexWorks
		err := s.fetch(ctx, parameters, func(body []byte) error {
			page = openAlexWorks{}
			if json.Unmarshal(body, &page) != nil || page.Meta == nil {
				return errors.New("its answer is not a list of works")
			}
			return nil
		})
		if refusal, ok := errors.AsType[*statusError](err); ok && refusal.status == http.StatusTooManyRequests {
			err = fmt.Errorf("today's allowance is spent: %w", err)
		}
		if err != nil {
			return nil, err
		}
		if len(page.Results) == 0 {
			break
		}
		for _, work := range page.Results {
			if iri := cmp.Or(Identify(work.DOI), Identify(work.ID)); iri != "" {
				found = append(found, Paper{
					IRI: iri, Title: work.Title, Abstract: uninvert(work.Abstract),
					Field: work.Topic.Subfield.Name, Published: work.Published, Retracted: work.Retracted,
				})
			}
		}
		cursor, seen = page.Meta.NextCursor, seen+len(page.Results)
	}
	return found, nil
}

// uninvert makes a text of the positions of its words.
func uninvert(index map[string][]int) string {
	at := map[int]string{}
	for word, positions := range index {
		for _, position := range positions {
			at[position] = max(at[position], word)
		}
	}
	text := make([]string, 0, len(at))
	for _, position := range slices.Sorted(maps.Keys(at)) {
		text = append(text, at[position])
	}
	return strings.Join(text, " ")
}
