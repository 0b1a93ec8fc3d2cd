package local

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/weft-data/weft/internal/oscall"
)

func identity(path string, _ fs.FileInfo) string {
	if target, err := followLinks(path); err == nil {
		path = target
	}
	return "path:" + strings.ToLower(path)
}

func keepOwner(*os.File, fs.FileInfo) {}

// lock cannot help here: a file must be closed, and so unlocked, to be renamed.
func lock(*os.File) error { return errors.ErrUnsupported }

func renameAndClose(file *os.File, target string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return oscall.Rename(file.Name(), target)
}

func removeAndClose(file *os.File, _ bool) error {
	_ = file.Close() // a failed rename has closed it already
	return os.Remove(file.Name())
}
