//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMiB(process *os.ProcessState) int64 {
	peak := process.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak >> 20
	}
	return peak >> 10
}
