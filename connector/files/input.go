package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/storage"
)

// input is one file of a source.
type input struct {
	storage.Info
	from   Location // whose name may be a glob that matched this file
	codec  codec
	reader batch.Reader
	spool  *spool    // of a stream, once it was opened
	closer io.Closer // of a pipe that this input opened
	// before and total place the file among the source's bytes, for progress.
	before, total int64
}

func (in *input) Name() string { return in.Info.Name }

func (in *input) Open(ctx context.Context) (io.ReadCloser, error) {
	file, err := in.openRaw(ctx)
	if err != nil {
		return nil, err
	}
	text, err := decompress(file, in.codec.compression)
	if err != nil {
		return nil, errors.Join(in.describe(err), file.Close())
	}
	return sequential{text, file, in}, nil
}

func (in *input) OpenAt(ctx context.Context) (batch.RandomAccess, error) {
	if in.codec.compression != "" {
		return in.openUnpacked(ctx)
	}
	file, err := in.openRaw(ctx)
	if err != nil {
		return nil, err
	}
	size := file.Size()
	if in.Stream {
		size, err = in.spool.size(ctx)
	}
	return random{file, file.Close, size}, in.describe(err)
}

func (in *input) openUnpacked(ctx context.Context) (batch.RandomAccess, error) {
	text, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	unpacked := &spool{source: text}
	// The file is not idle as a pipe can be, and must not be closed under a read.
	size, err := unpacked.size(context.WithoutCancel(ctx))
	if err != nil {
		return nil, errors.Join(err, unpacked.close())
	}
	return random{&spoolFile{ctx: ctx, spool: unpacked}, unpacked.close, size}, nil
}

func (in *input) openRaw(ctx context.Context) (storage.File, error) {
	if in.Stream && in.spool == nil {
		source := in.from.reader
		if source == nil {
			pipe, err := in.from.fs.Open(ctx, in.Name())
			if err != nil {
				return nil, in.describe(err)
			}
			source, in.closer = pipe, pipe
		}
		in.spool = &spool{source: source}
	}
	if in.Stream {
		return &metered{File: &spoolFile{ctx: ctx, spool: in.spool}, ctx: ctx, in: in}, nil
	}
	file, err := in.from.fs.Open(ctx, in.Name())
	if err != nil {
		return nil, in.describe(err)
	}
	return &metered{File: file, ctx: ctx, in: in}, nil
}

func (in *input) close() (err error) {
	if in.closer != nil {
		err = in.closer.Close()
	}
	if in.spool != nil {
		err = errors.Join(err, in.spool.close())
	}
	in.closer = nil
	return err
}

// describe names the file in an error.
func (in *input) describe(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("cannot read %s: it is cut off", in.Name())
	}
	return fmt.Errorf("cannot read %s: %w", in.Name(), err)
}

// metered reports progress and stops when its context ends.
type metered struct {
	storage.File
	ctx  context.Context
	in   *input
	done atomic.Int64
}

func (m *metered) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	return m.count(m.File.Read(p))
}

func (m *metered) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.File.ReadAt(p, offset))
}

func (m *metered) count(n int, err error) (int, error) {
	done := m.done.Add(int64(n))
	if !m.in.Stream {
		done = min(done, m.in.Size)
	}
	batch.Progress(m.ctx, m.in.before+done, m.in.total)
	return n, err
}

type sequential struct {
	text io.ReadCloser
	file io.Closer
	in   *input
}

func (s sequential) Read(p []byte) (int, error) {
	n, err := s.text.Read(p)
	if err == io.EOF {
		return n, err
	}
	return n, s.in.describe(err)
}

func (s sequential) Close() error {
	_ = s.text.Close() // a decompressor only repeats the error of its last read
	return s.file.Close()
}

type random struct {
	io.ReaderAt
	close func() error
	size  int64
}

func (r random) Size() int64  { return r.size }
func (r random) Close() error { return r.close() }
