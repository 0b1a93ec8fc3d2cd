// Package vector holds Weft's Arrow kernels: pooled buffers, column building,
// exact casts and text forms.
//
// Kernels take arrays of the one Arrow type that stands for each schema type
// (see [ArrowType]), borrow their arguments, and return arrays that the caller
// releases.
package vector

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Pool recycles buffers WITHOUT zeroing them. arrow-go's builders and kernels
// assume zeroed memory, so it must never be given to them.
var Pool memory.Allocator = pool{}

// There are four size classes to each doubling, so at most a fifth of a buffer
// is wasted.
const (
	classBits    = 2
	smallestBits = 8
)

var (
	// idle is emptied by the garbage collector, which bounds what it retains to
	// the buffers in use during the last two cycles.
	idle        [bits.UintSize << classBits]sync.Pool
	outstanding atomic.Int64
)

// Outstanding returns how many pooled buffers are in use, for leak tests.
func Outstanding() int64 { return outstanding.Load() }

// classOf returns the smallest class that holds size bytes, and its capacity.
func classOf(size int) (class, capacity int) {
	last := max(size, 1<<smallestBits) - 1
	shift := bits.Len(uint(last)) - classBits - 1
	steps := last >> shift
	return shift<<classBits | steps&(1<<classBits-1), (steps + 1) << shift
}

// Alloc returns size bytes of arbitrary content from the pool. Their capacity
// may be greater.
func Alloc(size int) []byte {
	outstanding.Add(1)
	class, capacity := classOf(size)
	var buffer []byte
	if first, ok := idle[class].Get().(*byte); ok {
		buffer = unsafe.Slice(first, capacity)
	} else {
		buffer = make([]byte, capacity)
	}
	poison(buffer)
	return buffer[:size]
}

// Free returns a buffer from [Alloc] or [Grow] to the pool. It may have any
// length but must keep its start and capacity. Nil is ignored.
func Free(buffer []byte) {
	if cap(buffer) == 0 {
		return
	}
	outstanding.Add(-1)
	poison(buffer[:cap(buffer)])
	// A buffer that append has moved has a capacity of the runtime's choosing.
	if class, capacity := classOf(cap(buffer)); capacity == cap(buffer) {
		idle[class].Put(unsafe.SliceData(buffer))
	}
}

// Grow is slices.Grow for a pooled or nil buffer: it makes room for n more bytes.
func Grow(buffer []byte, n int) []byte {
	if n <= cap(buffer)-len(buffer) {
		return buffer
	}
	return move(buffer, n)
}

func move(buffer []byte, n int) []byte {
	moved := Alloc(max(len(buffer)+n, 2*cap(buffer)))[:len(buffer)]
	copy(moved, buffer)
	Free(buffer)
	return moved
}

// Wrap hands a pooled buffer to Arrow, whose last Release frees it.
func Wrap(buffer []byte) *memory.Buffer { return memory.NewBufferWithAllocator(buffer, Pool) }

// View reinterprets bytes as values of a type that holds no pointers.
func View[T any](buffer []byte) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if len(buffer) < size {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&buffer[0])), len(buffer)/size)
}

type pool struct{}

func (pool) Allocate(size int) []byte { return Alloc(size) }
func (pool) Free(buffer []byte)       { Free(buffer) }

func (pool) Reallocate(size int, buffer []byte) []byte {
	return Grow(buffer, size-len(buffer))[:size]
}

// allocValues returns a pooled buffer and its n slots.
func allocValues[T any](n int) (*memory.Buffer, []T) {
	buffer := Alloc(n * int(unsafe.Sizeof(*new(T))))
	return Wrap(buffer), View[T](buffer)
}
