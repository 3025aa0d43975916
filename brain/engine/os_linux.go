package engine

import "syscall"

// processAttributes give the engine a process group of its own, and end it if the gateway is killed.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
