package ipcfmt

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/arrowmeta"
	"github.com/weft-data/weft/internal/vector"
)

// open tells the layout by the first bytes.
func open(ctx context.Context, in batch.Input) (layout, error) {
	raw, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(raw)
	start, err := buffered.Peek(len(ipc.Magic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case len(start) == 0:
		err = blame(in, errors.New("the file is empty"))
	case bytes.HasPrefix(start, []byte("FEA1")):
		err = blame(in, errors.New("this is Feather version 1, which is not supported; save it as version 2"))
	case bytes.Equal(start, ipc.Magic):
		if err := raw.Close(); err != nil {
			return nil, err
		}
		return openFile(ctx, in)
	default:
		var s *stream
		if s, err = openStream(buffered, raw); err == nil {
			return s, nil
		}
		if len(start) < 4 || binary.LittleEndian.Uint32(start) != arrowmeta.Continuation {
			err = errors.New("the file does not start as Arrow does; --from names another format")
		}
		err = blame(in, err)
	}
	return nil, errors.Join(err, raw.Close())
}

// allocator gives arrow-go pooled memory, and refuses sizes that only damage explains.
type allocator struct {
	limit int64
	zero  bool
	// spare is the last large buffer freed. The pool would keep one of each size
	// for each processor, and some writers' record batches are tens of megabytes.
	spare atomic.Pointer[[]byte]
}

const largeBytes = 16 << 20

// allow sets the limit by what some bytes can unpack to.
func (a *allocator) allow(packed int64) {
	const bestRatio, least, most = 1 << 15, 1 << 20, 16 << 30
	a.limit = min(min(packed, most)*bestRatio+least, most)
}

// adapt lets buffers go unzeroed unless dictionaries may be joined in them. All
// others are filled from the file.
func (a *allocator) adapt(s *arrow.Schema) { a.zero = hasDictionary(s.Fields()) }

func hasDictionary(fields []arrow.Field) bool {
	return slices.ContainsFunc(fields, func(field arrow.Field) bool {
		nested, isNested := field.Type.(arrow.NestedType)
		id := field.Type.ID()
		return id == arrow.DICTIONARY || id == arrow.EXTENSION || isNested && hasDictionary(nested.Fields())
	})
}

// Allocate panics, which is how arrow-go's reader takes errors.
func (a *allocator) Allocate(size int) []byte {
	if size < 0 || int64(size) > a.limit {
		panic(fmt.Errorf("a buffer claims to unpack to %d bytes", size))
	}
	buffer := a.take(size)
	if a.zero {
		clear(buffer)
	}
	return buffer
}

func (a *allocator) take(size int) []byte {
	if size <= largeBytes {
		return vector.Alloc(size)
	}
	if spare := a.spare.Swap(nil); spare != nil && size <= cap(*spare) {
		return (*spare)[:size]
	}
	return make([]byte, size, size+size/16) // the next is seldom much larger
}

func (a *allocator) Reallocate(size int, buffer []byte) []byte {
	defer a.Free(buffer)
	moved := a.Allocate(size)
	copy(moved, buffer)
	return moved
}

func (a *allocator) Free(buffer []byte) {
	if cap(buffer) <= largeBytes {
		vector.Free(buffer)
		return
	}
	a.spare.Store(&buffer)
}
