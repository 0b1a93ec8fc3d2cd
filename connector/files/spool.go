package files

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/tempfile"
)

const spoolBlockBytes = 1 << 20

// spool makes a one-shot stream readable at any offset. It reads only as far as
// it is asked to, keeping the latest block in memory and the earlier ones in a
// temporary file.
type spool struct {
	source io.Reader

	mu       sync.Mutex
	file     *os.File
	filed    int64  // bytes in file
	block    []byte // the bytes that follow them
	fetching chan struct{}
	err      error // what ended the stream
}

func (s *spool) readAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for offset >= s.filed+int64(len(s.block)) {
		if s.err != nil {
			return 0, s.err
		}
		if err := s.fetch(ctx); err != nil {
			return 0, err
		}
	}
	if offset >= s.filed {
		return copy(p, s.block[offset-s.filed:]), nil
	}
	return s.file.ReadAt(p[:min(int64(len(p)), s.filed-offset)], offset)
}

// fetch waits for the next block. The read has its own goroutine, so that an
// idle pipe cannot hold up an interrupt.
func (s *spool) fetch(ctx context.Context) error {
	if s.fetching == nil {
		if err := s.fileBlock(); err != nil {
			s.err = fmt.Errorf("cannot keep a copy in the temporary directory: %w", err)
			return s.err
		}
		s.fetching = make(chan struct{})
		go s.fill(s.block)
	}
	fetched := s.fetching
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-fetched:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *spool) fill(block []byte) {
	if block == nil {
		block = make([]byte, 0, spoolBlockBytes)
	}
	n, err := chunked.Fill(s.source, block[:cap(block)])
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.fetching)
	s.block, s.err, s.fetching = block[:n], err, nil
}

func (s *spool) fileBlock() (err error) {
	if len(s.block) == 0 {
		return nil
	}
	if s.file == nil {
		if s.file, err = tempfile.Create(); err != nil {
			return err
		}
	}
	if _, err := s.file.Write(s.block); err != nil {
		return err
	}
	s.filed, s.block = s.filed+int64(len(s.block)), s.block[:0]
	return nil
}

// size reads the stream to its end.
func (s *spool) size(ctx context.Context) (int64, error) {
	if _, err := s.readAt(ctx, nil, math.MaxInt64); err != io.EOF { //nolint:errorlint // readers return EOF bare
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.filed + int64(len(s.block)), nil
}

func (s *spool) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.file
	s.file, s.filed, s.block, s.err = nil, 0, nil, os.ErrClosed
	return tempfile.Discard(file)
}

// spoolFile is one reader's view of a spool.
type spoolFile struct {
	ctx    context.Context
	spool  *spool
	offset int64
}

func (f *spoolFile) Read(p []byte) (int, error) {
	n, err := f.spool.readAt(f.ctx, p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *spoolFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.spool.readAt(f.ctx, p[n:], offset+int64(n))
		n += more
	}
	return n, err
}

func (*spoolFile) Size() int64  { return 0 }
func (*spoolFile) Close() error { return nil }
