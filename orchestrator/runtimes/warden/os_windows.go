package warden

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// wardenAttributes keep the console's Ctrl-C, and its closing, from the warden.
func wardenAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func programAttributes() *syscall.SysProcAttr { return nil }

// adoptOrphans puts the warden in a job that its descendants inherit, and that Windows ends when the warden does.
func adoptOrphans() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// askToEnd cannot ask: Windows has no signal for a program without a console.
func askToEnd(program *os.Process) { _ = program.Kill() }

func awaitExit(program *os.Process, exited chan<- string) {
	state, _ := program.Wait() // without a state, the status reads -1
	exited <- fmt.Sprintf("exited with status %d", state.ExitCode())
}
