package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// OffsetsOf returns the a.Len()+1 offsets of a string, binary, list or map array.
func OffsetsOf(a arrow.Array) []int32 { return offsetsOf(a) }

// PackBools turns a pooled buffer of zeros and ones into a bitmap, in place.
func PackBools(values []byte) []byte { return packBools(values) }

// Assemble returns an array that takes over its buffers, the first of which is
// the validity bitmap, and its children. A map's children are its keys and values.
func Assemble(t arrow.DataType, rows int, buffers []*memory.Buffer, children []arrow.Array, nulls int) arrow.Array {
	return assemble(t, rows, buffers, children, nulls)
}
