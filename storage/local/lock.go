package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft-data/weft/storage"
)

// Lock implements [storage.Store]. It always locks the whole directory, since
// a dataset's writers hold it only to merge and rename. Unlocking leaves no trace.
func (f FileSystem) Lock(ctx context.Context, dir, _ string) (func(), error) {
	const longestPause = 50 * time.Millisecond
	root, err := f.Resolve(dir)
	if err != nil {
		return nil, err
	}
	path, err := f.Resolve(filepath.Join(dir, storage.PrivateDir, "lock"))
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(root)
	isNew := err != nil
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		file, err := holdInNewDir(path)
		if err != nil {
			return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
		}
		if file != nil {
			return func() {
				// What cannot be removed is in use, or does no harm.
				_ = removeAndClose(file, true)
				_ = os.Remove(filepath.Dir(path))
				if isNew {
					_ = os.Remove(root)
				}
			}, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func holdInNewDir(path string) (*os.File, error) {
	var file *os.File
	err := inNewDir(filepath.Dir(path), func() (err error) {
		file, err = hold(path)
		return err
	})
	return file, err
}

// inNewDir makes a directory and calls create, and starts over if another writer
// removes the directory, while it is empty, in between.
func inNewDir(dir string, create func() error) (err error) {
	const tries = 100
	for range tries {
		if err = os.MkdirAll(dir, 0o777); err == nil {
			err = create()
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

// hold opens and locks a file, which it creates if need be. It returns nil if a
// live writer has the file.
func hold(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666) // never through a symlink
	if errors.Is(err, fs.ErrExist) {
		if file, err = os.OpenFile(path, os.O_RDWR, 0); errors.Is(err, fs.ErrPermission) {
			file, err = os.Open(path) // another user's
		}
	}
	if err != nil {
		return nil, err
	}
	if err = lockHeld(file); err == nil && stillNamed(file) {
		return file, nil
	}
	if errors.Is(err, errLocked) {
		err = nil
	}
	return nil, errors.Join(err, file.Close())
}
