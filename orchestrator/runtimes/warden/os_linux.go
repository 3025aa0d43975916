package warden

import (
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// executable is the running program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps every descendant under the warden, whatever session it starts and whichever parent dies.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// programAttributes give the program a process group, and end it if the warden is killed.
func programAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// memoryOf shares out each page among the processes that map it, so that the figures of many browsers add up.
func memoryOf(p *process.Process) uint64 {
	maps, err := p.MemoryMaps(true)
	if err != nil || len(*maps) == 0 {
		return residentMemory(p) // a sandboxed process may hide its maps
	}
	return (*maps)[0].Pss << 10
}
