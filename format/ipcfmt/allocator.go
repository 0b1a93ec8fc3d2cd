package ipcfmt

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
)

// allocator gives arrow-go pooled memory, and refuses sizes that only damage explains.
type allocator struct {
	limit  int64
	pooled bool

	mu sync.Mutex
	// recent holds the buffers given out since the last good message, by their first byte.
	recent map[*byte][]byte
	// reclaimed says that they are back in the pool, whoever still refers to them.
	reclaimed bool
	// spare is the last large buffer freed. The pool would keep one of each size
	// for each processor, and some writers' record batches are tens of megabytes.
	spare []byte
}

const largeBytes = 16 << 20

// allow sets the limit by what some bytes can unpack to.
func (a *allocator) allow(packed int64) {
	const bestRatio, least, most = 1 << 15, 1 << 20, 16 << 30
	a.limit = min(min(packed, most)*bestRatio+least, most)
}

// adapt turns to the pool, while no buffer is out, unless there are dictionaries.
// They outlive their messages, and arrow-go needs zeroed memory to join them.
func (a *allocator) adapt(s *arrow.Schema) { a.pooled = !hasDictionary(s.Fields()) }

func hasDictionary(fields []arrow.Field) bool {
	return slices.ContainsFunc(fields, func(field arrow.Field) bool {
		t := field.Type
		if extension, ok := t.(arrow.ExtensionType); ok {
			t = extension.StorageType()
		}
		nested, isNested := t.(arrow.NestedType)
		return t.ID() == arrow.DICTIONARY || isNested && hasDictionary(nested.Fields())
	})
}

// Allocate panics, which is how arrow-go's reader takes errors.
func (a *allocator) Allocate(size int) []byte {
	if size < 0 || int64(size) > a.limit {
		panic(fmt.Errorf("a buffer claims to unpack to %d bytes", size))
	}
	return a.lend(size)
}

// lend returns size bytes of arbitrary content.
func (a *allocator) lend(size int) []byte {
	if !a.pooled {
		return make([]byte, size)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.recent == nil {
		a.recent = map[*byte][]byte{}
	}
	buffer := a.take(size)
	a.recent[unsafe.SliceData(buffer)] = buffer
	return buffer
}

func (a *allocator) take(size int) []byte {
	if size <= largeBytes {
		return vector.Alloc(size)
	}
	spare := a.spare
	if a.spare = nil; size <= cap(spare) {
		return spare[:size]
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
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, isRecent := a.recent[unsafe.SliceData(buffer)]; a.pooled && (!isRecent || !a.reclaimed) {
		delete(a.recent, unsafe.SliceData(buffer))
		a.put(buffer)
	}
}

func (a *allocator) put(buffer []byte) {
	if cap(buffer) <= largeBytes {
		vector.Free(buffer)
		return
	}
	a.spare = buffer
}

// settle follows each attempt to read and check a record batch. When arrow-go
// gives up on one it releases only some of its buffers, so a failure takes them
// all back and must end the reading.
func (a *allocator) settle(failure error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.reclaimed:
	case failure == nil:
		clear(a.recent)
	default:
		a.reclaimed = true
		for _, buffer := range a.recent {
			a.put(buffer)
		}
	}
}
