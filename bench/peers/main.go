// Peers measures gyre beside other reasoners, stores and parsers on the
// reference data in $GYRE_BENCH, checks that their answers agree, and prints
// the figures as Markdown. It takes the peers from PATH. Run it from the
// repository, on a machine that is otherwise idle:
//
//	go run ./bench/peers -workloads lubm1,brick -parts reason
//
// It fails if answers differ, but only reports a missed target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/bench/workload"
)

// harness is one side-by-side run.
type harness struct {
	ctx     context.Context
	folder  workload.Folder
	scratch string
	gyre    string
	runs    int
	peers   map[string]string // the program that runs each peer that was found

	disagreements []string
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	run := compare
	if len(os.Args) > 1 && os.Args[1] == launchArgument {
		run = launch
	}
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// choice is a flag that selects some of a list, and all of it by default.
func choice(name string, all ...string) *[]string {
	chosen := &all
	known := slices.Clone(all)
	flag.Func(name, "some of "+strings.Join(known, ","), func(list string) error {
		*chosen = strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
		for _, item := range *chosen {
			if !slices.Contains(known, item) {
				return fmt.Errorf("%q is not one of them", item)
			}
		}
		return nil
	})
	return chosen
}

func compare(ctx context.Context) (err error) {
	h := &harness{ctx: ctx, folder: workload.FromEnvironment()}
	var names []string
	for _, r := range workload.References {
		names = append(names, r.Name)
	}
	workloads := choice("workloads", names...)
	parts := choice("parts", "reason", "load", "parse", "query", "scale")
	peers := choice("peers", souffle, souffleGeneric, clingo, oxigraph, serd)
	flag.IntVar(&h.runs, "runs", 5, "take the best of this many runs, or of as many as start within 5 s")
	flag.StringVar(&h.gyre, "gyre", "", "the gyre binary; built from the repository by default")
	flag.Parse()
	if h.folder == "" {
		return errors.New("set GYRE_BENCH to the folder of reference data")
	}
	if h.scratch, err = os.MkdirTemp("", "gyre-peers-"); err != nil {
		return err
	}
	defer os.RemoveAll(h.scratch)
	if h.gyre == "" {
		h.gyre = h.path("gyre")
		if _, err := h.output("go", "build", "-o", h.gyre, "github.com/gyre-rdf/gyre/cmd/gyre"); err != nil {
			return err
		}
	}
	fmt.Printf("Measured on %d cores, %s/%s.\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	if missing := h.findPeers(*peers); len(missing) > 0 {
		fmt.Printf("Not found on PATH, so left out: %s.\n", strings.Join(missing, ", "))
	}

	reasoning, storage, queries, scale := newReasoningTable(), newStorageTable(), newQueryTable(), newScaleTable()
	defer func() { fmt.Print(reasoning, storage, queries, scale) }()
	for _, name := range *workloads {
		r, _ := workload.Named(name)
		for _, step := range []struct {
			part    string
			applies bool
			measure func() error
		}{
			{"reason", true, func() error { return h.compareReasoning(r, reasoning) }},
			{"load", r.Data == "lubm10", func() error { return h.compareLoads(r, storage) }},
			{"parse", name == "lubm10", func() error { return h.compareParsers(r, storage) }},
			{"query", name == "lubm10", func() error { return h.compareQueries(r, storage, queries) }},
			{"scale", name == "lubm10", func() error { return h.measureScale(r, scale) }},
		} {
			if !step.applies || !slices.Contains(*parts, step.part) {
				continue
			}
			log.Println(name, step.part)
			if err := step.measure(); err != nil {
				return fmt.Errorf("%s, %s: %w", name, step.part, err)
			}
		}
	}
	if len(h.disagreements) > 0 {
		return errors.New("answers differ:\n" + strings.Join(h.disagreements, "\n"))
	}
	return nil
}

func (h *harness) path(name string) string { return filepath.Join(h.scratch, name) }

// agree notes a difference between gyre's count and another's.
func (h *harness) agree(what string, ours int, other string, theirs int) {
	if ours != theirs {
		h.disagreements = append(h.disagreements, fmt.Sprintf("%s: gyre has %d, %s has %d", what, ours, other, theirs))
	}
}

// input returns a data set as one uncompressed N-Triples file, which writing has left in the page cache.
func (h *harness) input(r workload.Reference) (string, error) {
	path := h.path(r.Name + ".nt")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, errors.Join(h.folder.Workload(r).WriteFile(path), settle(path))
}

// settle syncs a file, so that writing it back does not slow what is timed next.
func settle(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
