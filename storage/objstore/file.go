package objstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"gocloud.dev/blob"

	"github.com/weft-data/weft/storage"
)

// Open implements [storage.FileSystem]. Every read is of the version that was
// opened, or fails with [storage.ErrChanged].
func (b *Bucket) Open(ctx context.Context, name string) (storage.File, error) {
	info, err := b.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	if info.Dir {
		return nil, fmt.Errorf("%s is a directory", name)
	}
	o, err := b.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	return &file{ctx: ctx, object: o, info: info, options: blob.ReaderOptions{BeforeRead: func(request asFunc) error {
		b.provider.read(request, info.Version)
		return nil
	}}}, nil
}

type file struct {
	ctx     context.Context
	object  object
	info    storage.Info
	options blob.ReaderOptions
	body    *blob.Reader // for Read, once it was called
}

// Size returns the length of the version that was opened.
func (f *file) Size() int64 { return f.info.Size }

func (f *file) describe(err error) error {
	if err = describe("read", f.info.Name, err); errors.Is(err, fs.ErrNotExist) {
		// It is this version that is gone.
		return &fs.PathError{Op: "read", Path: f.info.Name, Err: fault{storage.ErrChanged.Error(), storage.ErrChanged, true}}
	}
	return err
}

func (f *file) Read(p []byte) (n int, err error) {
	if f.body == nil {
		if f.body, err = f.object.NewReader(f.ctx, f.object.key, &f.options); err != nil {
			return 0, f.describe(err)
		}
	}
	if n, err = f.body.Read(p); err == io.EOF { //nolint:errorlint // readers return EOF bare
		return n, err
	}
	return n, f.describe(err)
}

// ReadAt makes one ranged request.
func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	if length := min(int64(len(p)), f.info.Size-offset); length > 0 {
		body, err := f.object.NewRangeReader(f.ctx, f.object.key, offset, length, &f.options)
		if err != nil {
			return 0, f.describe(err)
		}
		defer body.Close()
		if n, err = io.ReadFull(body, p[:length]); err != nil {
			return n, f.describe(err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *file) Close() error {
	if f.body == nil {
		return nil
	}
	return f.describe(f.body.Close())
}
