package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/weft-data/weft/storage"
)

// List implements [storage.Store]. A symlink counts as what it leads to.
func (f FileSystem) List(ctx context.Context, dir string) iter.Seq2[storage.Entry, error] {
	return func(yield func(storage.Entry, error) bool) {
		if err := f.list(ctx, dir, yield); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
			yield(storage.Entry{}, err)
		}
	}
}

func (f FileSystem) list(ctx context.Context, dir string, yield func(storage.Entry, error) bool) error {
	const pageEntries = 256
	path, err := f.Resolve(dir)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for ctx.Err() == nil {
		page, err := file.ReadDir(pageEntries)
		if err != nil {
			return err
		}
		for _, found := range page {
			entry := storage.Entry{Name: found.Name(), Dir: found.IsDir()}
			if found.Type() == fs.ModeSymlink {
				info, err := f.Stat(ctx, storage.Join(dir, entry.Name))
				entry.Dir = err == nil && info.Dir // otherwise opening it tells what is wrong
			}
			if !yield(entry, nil) {
				return nil
			}
		}
	}
	return context.Cause(ctx)
}
