//go:build !purego

package parquetfmt

import "golang.org/x/sys/cpu"

var hasSnappyKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// snappyKernel stops near the end of either slice, and at a long literal or a
// bad offset. It always leaves an element to read.
//
//go:noescape
func snappyKernel(dst, src []byte, written, read int, tables *snappyTables) (nowWritten, nowRead int)
