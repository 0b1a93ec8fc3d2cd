//go:build !purego

package oscall

import (
	"os"
	"syscall"
	_ "unsafe" // for linkname
)

// syncFile is File.Sync, except that it tells the scheduler that it will block.
// Otherwise the waiting thread keeps a processor for up to 10 ms, and a file that is
// synced as it grows leaves a core idle for much of the run.
func syncFile(file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	errno := syscall.EINTR
	err = raw.Control(func(fd uintptr) {
		for errno == syscall.EINTR {
			errno = blockingFsync(fd)
		}
	})
	if err == nil && errno != 0 {
		return &os.PathError{Op: "sync", Path: file.Name(), Err: errno}
	}
	return err
}

// blockingFsync runs without a processor, so it must not grow its stack.
//
//go:nosplit
//go:norace
func blockingFsync(fd uintptr) syscall.Errno {
	entersyscallblock()
	_, _, errno := syscall.RawSyscall6(syscall.SYS_FSYNC, fd, 0, 0, 0, 0, 0)
	exitsyscall()
	return errno
}

// The runtime keeps these two for outside callers: see go.dev/issue/67401.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
