//go:build unix

package localredis

import (
	"errors"
	"os"
	"syscall"
)

// tryLock takes a lock that lasts until every process that inherits the file has closed it.
func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}
