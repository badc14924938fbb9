package process

import (
	"bytes"
	"slices"
	"syscall"
	"time"
)

const (
	graceTime    = 500 * time.Millisecond // between SIGTERM and SIGKILL
	giveUpTime   = 5 * time.Second        // a process stuck in the kernel cannot be killed
	pollInterval = 10 * time.Millisecond
)

// identity names a process for good: a pid alone is used again.
type identity struct {
	pid   int
	start uint64 // in the system's own units
}

// status is a live process's row in the process table.
type status struct {
	identity
	parent, group int
}

// tree is a process and all that it started.
type tree struct {
	mark    string     // an environment entry that only members have
	members []identity // those seen so far
	group   int        // the leader's process group, if it cannot have been reused; else 0
	since   uint64     // no member started earlier
}

// alive returns the members that are running, and remembers them.
func (t *tree) alive() []identity {
	var found []identity
	pids, groups := map[int]bool{}, map[int]bool{t.group: t.group != 0}
	candidates := slices.DeleteFunc(processTable(), func(p status) bool { return p.start < t.since })
	take := func(belongs func(status) bool) (took bool) {
		candidates = slices.DeleteFunc(candidates, func(p status) bool {
			if !belongs(p) {
				return false
			}
			found, pids[p.pid], groups[p.group], took = append(found, p.identity), true, true, true
			return true
		})
		return took
	}
	take(func(p status) bool {
		return slices.Contains(t.members, p.identity) || groups[p.group] || bytes.Contains(environment(p.pid), []byte(t.mark))
	})
	for grew := true; grew; {
		grew = take(func(p status) bool { return pids[p.parent] || groups[p.group] })
	}
	t.members = found
	return found
}

// end asks the members to stop, kills those that do not, and returns how many there were.
func (t *tree) end() int {
	began := time.Now()
	first := t.alive()
	signal(first, syscall.SIGTERM)
	for left := first; len(left) > 0 && time.Since(began) < giveUpTime; left = t.alive() {
		if time.Since(began) > graceTime {
			signal(left, syscall.SIGKILL)
		}
		time.Sleep(pollInterval)
	}
	return len(first)
}

func signal(processes []identity, sig syscall.Signal) {
	for _, p := range processes {
		_ = syscall.Kill(p.pid, sig) // it may have gone
	}
}
