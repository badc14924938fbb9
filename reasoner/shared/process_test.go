package shared

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

const (
	roleVariable = "GYRE_TEST_ROLE"
	writesEach   = 12
)

// roles are what the test binary does when it is started as another process.
var roles = map[string]func(dir string) error{
	// hold takes the store, says so, and keeps it until its input ends.
	"hold": func(dir string) error {
		return session(dir, func(g *Graph) error {
			if _, err := g.Apply(context.Background(), reasoner.Change{}); err != nil {
				return err
			}
			fmt.Println(g.Holds())
			_, err := io.Copy(io.Discard, os.Stdin)
			return err
		})
	},
	// write writes through one Graph, and reports each commit.
	"write": func(dir string) error {
		return session(dir, func(g *Graph) error {
			return repeat(func() error { return insert(g) })
		})
	},
	// one-shots opens the store anew for each write, as a run of commands does.
	"one-shots": func(dir string) error {
		return repeat(func() error { return session(dir, insert) })
	},
}

func session(dir string, use func(*Graph) error) error {
	g, err := Open(dir, reasoner.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(g), g.Close())
}

func repeat(write func() error) error {
	for range writesEach {
		if err := write(); err != nil {
			return err
		}
		fmt.Println("committed")
	}
	return nil
}

func insert(g *Graph) error {
	_, err := g.Update(context.Background(), reasoner.Update{Text: insertFresh})
	return err
}

func TestMain(m *testing.M) {
	role := roles[os.Getenv(roleVariable)]
	if role == nil {
		goleak.VerifyTestMain(m)
	}
	if err := role(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type process struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func start(t *testing.T, role, dir string) process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], dir)
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	must(cmd.StdinPipe())(t)
	p := process{cmd, bufio.NewScanner(must(cmd.StdoutPipe())(t))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.Wait()
}

func (p process) finish() error {
	for p.lines.Scan() {
	}
	return p.Wait()
}

func startHolder(t *testing.T, dir string) process {
	t.Helper()
	p := start(t, "hold", dir)
	if !p.lines.Scan() || p.lines.Text() != "true" {
		t.Fatalf("the process did not take the store: %q", p.lines.Text())
	}
	return p
}

// expectEveryWriteOnce waits for the writers, and counts what they left.
func expectEveryWriteOnce(t *testing.T, dir string, writers []process) {
	t.Helper()
	var all errgroup.Group
	for _, p := range writers {
		all.Go(p.finish)
	}
	if err := all.Wait(); err != nil {
		t.Fatalf("a writer failed: %v", err)
	}
	g := join(t, dir, defaultPatience)
	if got, want := len(ask(t, g, everything)), writesEach*len(writers); got != want {
		t.Errorf("%d triples after %d writes", got, want)
	}
	if faults := must(g.Verify(t.Context()))(t); len(faults) > 0 {
		t.Errorf("the store is damaged: %v", faults)
	}
}

func TestKillingHolderLosesNothing(t *testing.T) {
	dir := t.TempDir()
	holder := startHolder(t, dir)
	var writers []process
	for range 10 {
		writers = append(writers, start(t, "write", dir))
	}
	writers[0].lines.Scan()
	holder.kill()
	expectEveryWriteOnce(t, dir, writers)
}

func TestOneShotProcessesRaceToCreateAndHold(t *testing.T) {
	dir := t.TempDir()
	var writers []process
	for range 6 {
		writers = append(writers, start(t, "one-shots", dir))
	}
	expectEveryWriteOnce(t, dir, writers)
}

func TestKilledHolderInterruptsOnlyReadsThatGaveRows(t *testing.T) {
	dir := t.TempDir()
	holder := startHolder(t, dir)
	g := join(t, dir, defaultPatience)
	fill(t, g, manyRows)
	rows := 0
	_, err := g.Query(t.Context(), reasoner.Query{Text: everything}, rowFunc(func([]ontology.Term) error {
		if rows++; rows == 1 {
			must(g.Stats(t.Context()))(t) // leaves a second connection idle, to be found dead
			holder.kill()
		}
		return nil
	}))
	if !errors.Is(err, ErrInterrupted) {
		t.Errorf("after %d rows of %d the error is %v", rows, manyRows, err)
	}
	if rows := ask(t, g, everything); len(rows) != manyRows || !g.Holds() {
		t.Errorf("the next query has %d rows of %d; holds: %t", len(rows), manyRows, g.Holds())
	}
}
