//go:build unix

package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/weft-data/weft/internal/oscall"
)

func identity(_ string, stat fs.FileInfo) string {
	sys := stat.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("inode:%d:%d", sys.Dev, sys.Ino)
}

// keepOwner does what the user's rights allow.
func keepOwner(file *os.File, old fs.FileInfo) {
	sys := old.Sys().(*syscall.Stat_t)
	if file.Chown(int(sys.Uid), int(sys.Gid)) != nil {
		_ = file.Chown(-1, int(sys.Gid))
	}
}

func lock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

func renameAndClose(file *os.File, target string) error {
	if err := oscall.Rename(file.Name(), target); err != nil {
		return err
	}
	_ = file.Close() // it was synced, and is published
	return nil
}

func removeAndClose(file *os.File, wait bool) error {
	defer closeRemoved(file, wait)
	if !stillNamed(file) {
		return nil
	}
	return os.Remove(file.Name())
}

// closeRemoved need not wait while the system frees a large file, since a second attempt may be about to start.
func closeRemoved(file *os.File, wait bool) {
	if info, err := file.Stat(); !wait && err == nil && info.Size() > syncBytes {
		go file.Close()
	} else {
		_ = file.Close() // its bytes are not wanted
	}
}
