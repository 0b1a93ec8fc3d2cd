package local

import (
	"os"

	"golang.org/x/sys/unix"
)

// dropCached frees the memory that holds a file's synced bytes from an offset on.
func dropCached(file *os.File, offset int64) {
	_ = unix.Fadvise(int(file.Fd()), offset, 0, unix.FADV_DONTNEED) // it is only advice
}
