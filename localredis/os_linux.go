package localredis

import (
	"fmt"
	"os"
	"syscall"
)

// processAttributes keep the terminal's Ctrl-C from the server, and shut it down if the gateway is killed.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}

// shortAlias names dir by an open descriptor, which leaves nothing behind after a crash.
func shortAlias(dir string) (alias string, release func() error, err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), folder.Fd()), folder.Close, nil
}
