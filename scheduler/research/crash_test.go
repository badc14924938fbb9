package research_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/record"
)

const victimVariable = "GYRE_TEST_INGEST_UNTIL_KILLED"

// TestAKilledIngestionLeavesSearchInLineWithTheGraph runs itself as the process that is killed.
func TestAKilledIngestionLeavesSearchInLineWithTheGraph(t *testing.T) {
	t.Parallel()
	if root := os.Getenv(victimVariable); root != "" {
		b := openBench(t, root)
		for n := 0; ; n++ {
			b.ingest(fmt.Sprint(n%7, ".md"), []string{"walrus", "heron", "walrus and heron"}[(n+os.Getpid())%3])
			must(fmt.Println("ingested")) // fails once the parent is gone
		}
	}
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for round := range 5 {
		victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimVariable+"="+root, "TMPDIR="+t.TempDir())
		progress := bufio.NewScanner(must(victim.StdoutPipe()))
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		progress.Scan()
		started := progress.Scan() && progress.Text() == "ingested"
		time.Sleep(time.Duration(round*round) * time.Millisecond) // moves the kill about within an ingestion
		_ = victim.Process.Kill()
		if _ = victim.Wait(); !started {
			t.Fatalf("the process said %q", progress.Text())
		}
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			b := openBench(t, root)
			for _, word := range []string{"walrus", "heron"} {
				holding := must(record.Select[string](t.Context(), b.graph,
					record.Closure(`SELECT ?passage { ?passage gyre:passageText ?text FILTER(CONTAINS(?text, "`+word+`")) }`, nil)))
				if hits := b.search(word); len(hits) != len(holding) || len(holding) == 0 {
					t.Errorf("%d hits for the %d passages with %s", len(hits), len(holding), word)
				}
			}
			if b.ingest(); b.ingest().Unchanged != len(must(os.ReadDir(b.docs))) {
				t.Error("the next ingestion did not finish the work")
			}
		})
	}
}
