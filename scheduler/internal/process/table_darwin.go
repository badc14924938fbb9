package process

import "golang.org/x/sys/unix"

const zombie = 5 // SZOMB in sys/proc.h

func processTable() []status {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []status
	for i := range processes {
		if p := &processes[i]; p.Proc.P_stat != zombie {
			table = append(table, status{identity: identityOf(p), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid)})
		}
	}
	return table
}

func identityOf(p *unix.KinfoProc) identity {
	return identity{pid: int(p.Proc.P_pid), start: uint64(p.Proc.P_starttime.Nano())}
}

func identify(pid int) identity {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return identity{pid: pid}
	}
	return identityOf(p)
}

// environment returns the arguments and environment that a process started with, or nil if it is not ours to read.
func environment(pid int) []byte {
	text, _ := unix.SysctlRaw("kern.procargs2", pid)
	return text
}

// bootID is constant, since start times are absolute here.
func bootID() string { return "any" }
