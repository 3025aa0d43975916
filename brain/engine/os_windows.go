package engine

import (
	"os"
	"syscall"
)

func processAttributes() *syscall.SysProcAttr { return nil }

func killFamily(p *os.Process) { _ = p.Kill() }
