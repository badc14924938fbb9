package research_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// writeCorpus saves Markdown files of about 2 KB, in words of Zipf's distribution, each with a link to another.
func (b *bench) writeCorpus(files int) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 2, 30_000)
	sentence := func(length int) string {
		var text strings.Builder
		for i := range length {
			text.WriteString([]string{"The ", "", "of ", "", "is "}[i%5])
			for n := zipf.Uint64() + 20; n > 0; n /= 20 {
				text.WriteString([]string{"ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu", "pa", "re", "si", "to", "vu", "wa", "xe", "yi", "zo", "ju"}[n%20])
			}
			text.WriteByte(' ')
		}
		return strings.TrimSpace(text.String())
	}
	name := func(n int) string { return fmt.Sprintf("part%d/note%d.md", n%100, n) }
	b.write(b.docs, "go.mod", "module example.com/notes\n")
	for n := range files {
		text := fmt.Sprintf("# %s\n\nThis follows [another note](../%s).\n", sentence(3), name(random.IntN(files)))
		for range 3 {
			text += fmt.Sprintf("\n## %s\n\n%s. %s.\n%s. %s.\n", sentence(2), sentence(20), sentence(20), sentence(20), sentence(20))
		}
		b.write(b.docs, filepath.FromSlash(name(n)), text)
	}
}

// BenchmarkIngestAgain reports the time for an unchanged corpus as a percentage of its first ingestion.
func BenchmarkIngestAgain(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			engine := newBench(b)
			engine.writeCorpus(files)
			started := time.Now()
			engine.ingest()
			first := time.Since(started)
			for b.Loop() {
				if result := engine.ingest(); result.Unchanged != files {
					b.Fatalf("%+v", result)
				}
			}
			b.ReportMetric(first.Seconds(), "s/first")
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/first.Seconds(), "%first")
		})
	}
}

func BenchmarkSearch(b *testing.B) {
	engine := newBench(b)
	engine.writeCorpus(10_000)
	engine.ingest()
	for b.Loop() {
		if len(engine.search("bace dice fohace")) == 0 {
			b.Fatal("no hits")
		}
	}
}

// withHistory has driven loops that failed and were cancelled, and three that are still stuck.
func withHistory(b *testing.B, loops int) *bench {
	engine := newBench(b, withCorpus)
	engine.writeCorpus(20)
	workspace := engine.workspace(poolFailure)
	for n := range loops + 3 {
		if result := engine.drive(task(fmt.Sprint("task ", n), workspace, "idle")); n < loops {
			must(engine.loops.Cancel(b.Context(), named(result.ID)))
		}
	}
	engine.cycle()
	return engine
}

// BenchmarkCycleWithNothingNew alternates between histories of 30 and 300 loops, so that a busy machine slows both alike.
// In the case "touched", an unrelated commit before each cycle makes it run every gap query.
func BenchmarkCycleWithNothingNew(b *testing.B) {
	engines := []*bench{withHistory(b, 30), withHistory(b, 300)}
	for _, name := range []string{"untouched", "touched"} {
		b.Run(name, func(b *testing.B) {
			var spent [2]time.Duration
			for n := 0; b.Loop(); n++ {
				for i, engine := range engines {
					if name == "touched" {
						engine.update(fmt.Sprintf(`INSERT DATA { <urn:x:a> <urn:x:n> %d }`, n))
					}
					started := time.Now()
					if spawned := engine.cycle().NewTopics; len(spawned) > 0 {
						b.Fatalf("%+v", spawned)
					}
					spent[i] += time.Since(started)
				}
			}
			b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/short")
			b.ReportMetric(spent[1].Seconds()/spent[0].Seconds(), "long/short")
		})
	}
}
