package localredis

import (
	"errors"
	"os"
	"syscall"
)

var errUnsupported = errors.New("on Windows the gateway cannot run its own Redis: pass --redis, or use Docker Compose or WSL")

func processAttributes() *syscall.SysProcAttr { return nil }

func shortAlias(string) (string, func() error, error) { return "", nil, errUnsupported }

func tryLock(*os.File) (bool, error) { return false, errUnsupported }
