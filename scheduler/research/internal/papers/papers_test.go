package papers

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type reply struct {
	status int
	body   string
}

// scripted answers with each reply in turn, the last for ever, and keeps the requests.
type scripted struct {
	*httptest.Server
	mu       sync.Mutex
	requests []url.Values
}

func serve(t *testing.T, replies ...reply) *scripted {
	s := &scripted{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		next := replies[min(len(s.requests), len(replies)-1)]
		s.requests = append(s.requests, r.URL.Query())
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *scripted) parameter(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []string
	for _, request := range s.requests {
		values = append(values, request.Get(name))
	}
	return strings.Join(values, ",")
}

func hurried(s *Service) *Service {
	s.Interval = time.Millisecond
	return s
}

func feed(total int, entries ...string) reply {
	return reply{http.StatusOK, fmt.Sprintf(`<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"
		xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"><opensearch:totalResults>%d</opensearch:totalResults>%s</feed>`, total, strings.Join(entries, ""))}
}

func entry(id, comment string) string {
	return `<entry><id>http://arxiv.org/abs/` + id + `</id><title>T</title><summary>S</summary><published>2024-01-02T03:04:05Z</published>
		<arxiv:comment>` + comment + `</arxiv:comment><arxiv:primary_category term="cs.DC"/></entry>`
}

func TestArxivPagesPastRefusalsAndEmptyPagesThenCaches(t *testing.T) {
	server := serve(t, reply{status: http.StatusTooManyRequests}, feed(2, entry("2401.00001v3", "")), feed(0), feed(2, entry("cs/0112017v1", "This paper has been withdrawn")))
	cache := t.TempDir()
	want := []Paper{
		{"https://arxiv.org/abs/2401.00001", "T", "S", "cs.DC", "2024-01-02", false},
		{"https://arxiv.org/abs/cs/0112017", "T", "S", "cs.DC", "2024-01-02", true},
	}
	for range 2 {
		got, err := hurried(Arxiv(server.URL, cache)).Search(t.Context(), `What is "leader" election) ANDNOT`, 5000)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
	if got := server.parameter("start") + " " + server.parameter("max_results"); got != "0,0,1,1 2000,2000,2000,2000" {
		t.Errorf("asked for %s", got)
	}
	if got := server.requests[0].Get("search_query"); got != "all:leader AND all:election AND all:andnot" {
		t.Errorf("asked %q", got)
	}
}

func TestOpenAlexFollowsItsCursor(t *testing.T) {
	server := serve(t, reply{status: http.StatusForbidden},
		reply{http.StatusOK, `{"meta":{"next_cursor":"c2"},"results":[{"id":"https://openalex.org/W1","doi":"https://doi.org/10.1/AB","title":"One",
			"abstract_inverted_index":{"b":[1],"a":[0,2]},"primary_topic":null}]}`},
		reply{http.StatusOK, `{"meta":{"next_cursor":null},"results":[{"id":"https://openalex.org/W2","doi":null,"title":null,"is_retracted":true}]}`})
	got, err := hurried(OpenAlex(server.URL, "k", t.TempDir())).Search(t.Context(), "leader election", 500)
	want := []Paper{{IRI: "https://doi.org/10.1/ab", Title: "One", Abstract: "a b a"}, {IRI: "https://openalex.org/W2", Retracted: true}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if got := server.parameter("cursor") + " " + server.parameter("per_page") + " " + server.parameter("api_key"); got != "*,*,c2 100,100,100 k,k,k" {
		t.Errorf("asked for %s", got)
	}
}

func TestUnavailableIsNotNothingFound(t *testing.T) {
	const key = "not-a-real-key"
	openAlex := func(endpoint, cache string) *Service { return OpenAlex(endpoint, key, cache) }
	complaint := feed(1, `<entry><id>http://arxiv.org/api/errors#bad</id><summary>malformed id</summary></entry>`)
	for name, c := range map[string]struct {
		service  func(endpoint, cache string) *Service
		reply    reply
		want     string
		requests int
	}{
		"nothing found":     {Arxiv, feed(0), "", 1},
		"error feed":        {Arxiv, complaint, "malformed id", 1},
		"error feed at 400": {Arxiv, reply{http.StatusBadRequest, complaint.body}, "malformed id", 1},
		"always empty":      {Arxiv, feed(7), "empty page", maxAttempts},
		"a portal's page":   {Arxiv, reply{http.StatusOK, "<html></html>"}, "not an Atom feed", maxAttempts},
		"down":              {Arxiv, reply{status: http.StatusServiceUnavailable}, "503", maxAttempts},
		"allowance spent":   {openAlex, reply{status: http.StatusTooManyRequests}, "allowance is spent", 1},
		"other JSON":        {openAlex, reply{http.StatusOK, `{"error":"` + key + `"}`}, "not a list of works", maxAttempts},
	} {
		server := serve(t, c.reply)
		found, err := hurried(c.service(server.URL, t.TempDir())).Search(t.Context(), "quorum", 10)
		if len(found) > 0 || (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) || len(server.requests) != c.requests {
			t.Errorf("%s: %v after %d requests", name, err, len(server.requests))
		}
	}
	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	if _, err := hurried(openAlex(broken.URL, t.TempDir())).Search(t.Context(), "quorum", 10); err == nil || strings.Contains(err.Error(), key) {
		t.Errorf("a broken connection gave %v", err)
	}
}

func TestARequestWaitsForItsTurn(t *testing.T) {
	server := serve(t, feed(0))
	cache := t.TempDir()
	if _, err := Arxiv(server.URL, cache).Search(t.Context(), "quorum", 10); err != nil {
		t.Fatal(err)
	}
	service := Arxiv(server.URL, cache) // as in another process
	service.Interval = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := service.Search(ctx, "lease", 10); err == nil || len(server.requests) != 1 {
		t.Errorf("a second request within the interval: %v after %d requests", err, len(server.requests))
	}
}

func TestIdentify(t *testing.T) {
	for address, want := range map[string]string{
		"https://arxiv.org/pdf/1706.03762v7.pdf":    "https://arxiv.org/abs/1706.03762",
		"https://doi.org/10.48550/arXiv.1706.03762": "https://arxiv.org/abs/1706.03762",
		"http://dx.doi.org/10.1000/A<1>":            "https://doi.org/10.1000/a%3C1%3E",
		"https://notarxiv.org/abs/1706.03762":       "",
		"docs/abs/1706.03762":                       "",
	} {
		if got := Identify(address); got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
}
