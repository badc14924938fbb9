package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
)

// escapees starts children that each slip one of the ways of being found, and lists them in the file "pids".
const escapees = `
trap '' TERM
echo $$ > list
sleep 600 & echo $! >> list
( perl -MPOSIX -e 'setsid; exec "sleep", 600' & echo $! >> list )
( env -i /bin/sleep 600 & echo $! >> list )
perl -MPOSIX -e 'setsid; %ENV = (); exec "/bin/sleep", 600' & echo $! >> list
mv list pids
wait
`

func TestMain(m *testing.M) {
	if dir := os.Getenv("TEST_DRIVER_DIR"); dir != "" {
		_, _ = Run(Ledger(dir+"/ledger").With(context.Background()), shell(dir, escapees))
		return
	}
	goleak.VerifyTestMain(m)
}

func shell(dir, script string) Command {
	return Command{Args: Shell(script), Dir: dir, Env: os.Environ(), Stdout: io.Discard}
}

func running(t *testing.T, dir string) (alive []int) {
	t.Helper()
	for field := range strings.FieldsSeq(gittest.Await(t, filepath.Join(dir, "pids"))) {
		pid, _ := strconv.Atoi(field)
		if slices.ContainsFunc(processTable(), func(p status) bool { return p.pid == pid }) {
			alive = append(alive, pid)
		}
	}
	return alive
}

func TestCancellingEndsTheWholeTree(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() {
		_, err := Run(ctx, shell(dir, escapees))
		result <- err
	}()
	if alive := running(t, dir); len(alive) != 5 {
		t.Errorf("started %v", alive)
	}
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("Run: %v", err)
	}
	if alive := running(t, dir); len(alive) > 0 {
		t.Errorf("still running: %v", alive)
	}
}

func TestADaemonDoesNotOutliveOrHoldUpItsCommand(t *testing.T) {
	dir := t.TempDir()
	var out strings.Builder
	command := shell(dir, `cat; echo err >&2; perl -MPOSIX -e 'setsid; exec "sleep", 600' & echo $! > pids; exit 3`)
	command.Stdin, command.Stdout = strings.NewReader("in\n"), &out
	if code, err := Run(t.Context(), command); code != 3 || err != nil || out.String() != "in\nerr\n" {
		t.Errorf("Run: %d, %v, %q", code, err, out.String())
	}
	if alive := running(t, dir); len(alive) > 0 {
		t.Errorf("still running: %v", alive)
	}
}

func TestAnUnreadPromptAndASignal(t *testing.T) {
	command := shell(t.TempDir(), "kill -9 $$")
	command.Stdin = strings.NewReader(strings.Repeat("x", 1<<20))
	if code, err := Run(t.Context(), command); code != 137 || err != nil {
		t.Errorf("Run: %d, %v", code, err)
	}
}

func TestReapEndsWhatADeadDriverLeftAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	driver := exec.Command(os.Args[0])
	driver.Env = append(os.Environ(), "TEST_DRIVER_DIR="+dir)
	bystander := exec.Command("sleep", "600")
	if err := errors.Join(driver.Start(), bystander.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()
	running(t, dir)
	ledger := Ledger(dir + "/ledger")
	if n, err := ledger.Reap(); n != 0 || err != nil {
		t.Errorf("Reap while the driver lives: %d, %v", n, err)
	}
	_, _ = driver.Process.Kill(), driver.Wait()

	// An entry whose pid has since been given to another process.
	stale, _ := record(ledger.With(t.Context()), newMark(identity{pid: driver.Process.Pid}))
	reused := identify(bystander.Process.Pid)
	stale.add(identity{pid: reused.pid, start: reused.start - 1})

	if n, err := ledger.Reap(); n != 5 || err != nil {
		t.Errorf("Reap: %d, %v", n, err)
	}
	if alive := running(t, dir); len(alive) > 0 {
		t.Errorf("still running: %v", alive)
	}
	if !slices.ContainsFunc(processTable(), func(p status) bool { return p.identity == reused }) {
		t.Error("an unrelated process was ended")
	}
	if left, _ := os.ReadDir(string(ledger)); len(left) > 0 {
		t.Errorf("entries left: %v", left)
	}
}
