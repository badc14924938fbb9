package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

func processTable() []status {
	entries, _ := os.ReadDir("/proc")
	var table []status
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, running := readStatus(pid); running {
				table = append(table, p)
			}
		}
	}
	return table
}

// readStatus parses /proc/PID/stat. Fields are counted from after the name, which may hold anything.
func readStatus(pid int) (p status, running bool) {
	const state, parent, group, start = 0, 1, 2, 19
	p.pid = pid
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start {
		return p, false
	}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.group, _ = strconv.Atoi(fields[group])
	p.start, _ = strconv.ParseUint(fields[start], 10, 64)
	return p, fields[state] != "Z" && fields[state] != "X"
}

func identify(pid int) identity {
	p, _ := readStatus(pid)
	return p.identity
}

// environment returns the environment that a process started with, or nil if it is not ours to read.
func environment(pid int) []byte {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return text
}

// bootID tells boots apart, since start times count from the boot.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return "boot-" + strings.TrimSpace(string(id))
}
