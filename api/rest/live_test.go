package rest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

func TestEventsCoverThisProcessAndOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.makeProject()
	s.post(loopsPath, `{"action": "submit", "objective": "earlier", "drive": true, `+countToTwo+`}`)
	response, err := s.open(http.MethodGet, "/api/events", nil)
	must(t, err)
	defer response.Body.Close()
	defer time.AfterFunc(patience, func() { response.Body.Close() }).Stop()

	s.post(loopsPath, `{"action": "submit", "objective": "here", "drive": true, `+countToTwo+`}`)
	s.post(loopsPath, `{"action": "submit", "objective": "elsewhere", `+countToTwo+`}`)
	other, err := gyre.Open(s.service.Engine.Dir, gyre.WithConfig(s.service.Engine.Config), gyre.WithWorker("counter", worker.Func(counter)))
	must(t, err)
	_, err = other.Loops.Drive(t.Context(), scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: "loop:develop:elsewhere"}})
	must(t, errors.Join(err, other.Close()))

	var iterations []string
	name := ""
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		field, value, _ := strings.Cut(lines.Text(), ": ")
		if field != "data" {
			name = value
			continue
		}
		var event scheduler.Event
		must(t, json.Unmarshal([]byte(value), &event))
		if name == "iter_complete" {
			iterations = append(iterations, fmt.Sprint(event.LoopID.Slug(), " ", event.Iteration))
		}
		if name == "status" && event.LoopID.Slug() == "elsewhere" && event.Status == loop.Completed {
			break
		}
	}
	if want := []string{"here 1", "here 2", "elsewhere 1", "elsewhere 2"}; !slices.Equal(iterations, want) {
		t.Errorf("got %q, want %q", iterations, want)
	}
}

func TestAnEmbedderHearsEventsBesideTheServer(t *testing.T) {
	var heard atomic.Int64
	s := newSite(t, nil, gyre.WithEvents(func(scheduler.Event) { heard.Add(1) }))
	s.makeProject()
	s.post(loopsPath, `{"action": "submit", "objective": "count", "drive": true, `+countToTwo+`}`)
	if heard.Load() == 0 {
		t.Error("the callback was never called")
	}
}

func TestTickIsOffByDefaultAndCyclesNeverOverlap(t *testing.T) {
	t.Parallel()
	if gyre.DefaultConfig().Research.Background {
		t.Error("the tick is on by default")
	}
	// Each call outlasts the interval, so cycles started on the clock would overlap.
	var inFlight, overlaps atomic.Int32
	slow := func(ctx context.Context, call worker.Call) (worker.Reply, error) {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 1 {
			overlaps.Add(1)
		}
		time.Sleep(1200 * time.Millisecond)
		return counter(ctx, call)
	}
	s := newSite(t, func(c *gyre.Config) {
		c.Research.Background, c.Research.IntervalS, c.Research.MaxTopics = true, 1, 1
	}, gyre.WithWorker("slow", worker.Func(slow)))
	s.makeProject()
	for _, objective := range []string{"one", "two"} {
		s.post(loopsPath, `{"action": "submit", "objective": "`+objective+`", "worker": "slow", "kind": "develop", "workspace": "project", "validation_cmd": "grep -q 1 count"}`)
	}
	await(t, "the tick to complete both loops", func() bool { return strings.Contains(s.post("/api/autonomy/status", ""), `"completed":2`) })
	if overlaps.Load() > 0 {
		t.Error("cycles overlapped")
	}
}

func TestTickDrivesARecurringLoopBetweenCycles(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gyre.Config) { c.Research.Background = true })
	s.makeProject()
	s.post(loopsPath, `{"action": "submit", "objective": "again", "every": "1s", `+countToTwo+`}`)
	await(t, "a second occurrence", func() bool {
		return strings.Count(s.post(loopsPath, `{"action": "list", "all": true}`), `"status":"completed"`) >= 2
	})
}

var soak = flag.Duration("soak", 2*time.Second, "how long TestSoak lasts")

// TestSoak has 64 clients query while graphs are replaced and loops are driven.
// Every commit leaves exactly 100 cats of one generation, so a query that saw
// part of a commit, or a commit without its inferences, would count otherwise.
func TestSoak(t *testing.T) {
	const clients, cats = 64, 100
	s := newSite(t, nil)
	s.makeProject()
	s.post("/store?default", `<urn:Cat> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:Animal> .`)
	load := func(generation int) (reply, error) {
		var text strings.Builder
		for i := range cats {
			fmt.Fprintf(&text, "<urn:cat:%d> a <urn:Cat> ; <urn:generation> %d .\n", (generation*37+i)%1000, generation)
		}
		return s.try(http.MethodPut, "/store?graph=urn:cats", text.String(), "Content-Type", "text/turtle")
	}
	_, err := load(0)
	must(t, err)

	var queries, loads, drives atomic.Int64
	var group sync.WaitGroup
	began := time.Now()
	going := func() bool {
		return !t.Failed() && (time.Since(began) < *soak || loads.Load() < 2 || drives.Load() < 1)
	}
	repeat := func(done *atomic.Int64, want string, request func(n int) (reply, error)) {
		group.Go(func() {
			for n := 1; going(); n++ {
				if r, err := request(n); err != nil || r.status != http.StatusOK || !strings.Contains(r.body, want) {
					t.Errorf("want %q, got %v %d %s", want, err, r.status, r.body)
				}
				done.Add(1)
			}
		})
	}
	repeat(&loads, `"added"`, load)
	repeat(&drives, `"done":true`, func(n int) (reply, error) {
		return s.try(http.MethodPost, loopsPath, fmt.Sprintf(`{"action": "submit", "objective": "count %d", "drive": true, %s}`, n, countToTwo))
	})
	for range clients {
		repeat(&queries, fmt.Sprintf("\r\n%d,%d,1\r\n", cats, cats), func(int) (reply, error) {
			return s.try(http.MethodPost, "/sparql", `SELECT (COUNT(*) AS ?animals) (COUNT(?g) AS ?cats) (COUNT(DISTINCT ?g) AS ?generations)
				{ ?x a <urn:Animal> OPTIONAL { ?x a <urn:Cat> ; <urn:generation> ?g } }`, "Content-Type", mediaQuery, "Accept", "text/csv")
		})
	}
	var heap []uint64 // MB, at each quarter
	for range 4 {
		time.Sleep(*soak / 4)
		heap = append(heap, liveHeap()>>20)
	}
	group.Wait()
	t.Logf("%d queries, %d loads and %d drives in %v; live heap by quarter: %v MB", queries.Load(), loads.Load(), drives.Load(), time.Since(began).Round(time.Second), heap)
	// The store's caches and memtables may fill to their limits; nothing else has reason to grow.
	const cachesMB, restMB = 256 + 64 + 32, 64
	if slices.Max(heap) > cachesMB+restMB {
		t.Errorf("the heap outgrew the caches: %v MB", heap)
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
