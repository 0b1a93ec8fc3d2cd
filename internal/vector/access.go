package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Values returns the slots of a fixed-width array other than bool, one for each
// row. Those of null rows are arbitrary.
func Values[T any](a arrow.Array) []T {
	if a.Len() == 0 {
		return nil
	}
	return View[T](bufferOf(a, 1))[a.Data().Offset():][:a.Len()]
}

func bufferOf(a arrow.Array, i int) []byte {
	if buffer := a.Data().Buffers()[i]; buffer != nil {
		return buffer.Bytes()
	}
	return nil
}

// OffsetsOf returns the a.Len()+1 offsets of a string, binary, list or map array.
func OffsetsOf(a arrow.Array) []int32 {
	if a.Len() == 0 {
		return []int32{0}
	}
	return View[int32](bufferOf(a, 1))[a.Data().Offset():][:a.Len()+1]
}

// Texts gives direct access to a column of strings, bytes or JSON.
type Texts struct {
	Offsets []int32 // one more than there are rows
	Data    []byte
}

// TextsOf borrows the memory of a.
func TextsOf(a arrow.Array) Texts {
	return Texts{OffsetsOf(a), bufferOf(a, 2)}
}

// At returns one row's bytes.
func (t Texts) At(row int) []byte { return t.Data[t.Offsets[row]:t.Offsets[row+1]] }

// All returns the bytes of all rows together.
func (t Texts) All() []byte { return t.Data[t.Offsets[0]:t.Offsets[len(t.Offsets)-1]] }

// Validity says which rows of an array are null, without a call for each.
type Validity struct {
	bitmap []byte // nil when no row is null
	offset int
}

// ValidityOf borrows the memory of a.
func ValidityOf(a arrow.Array) Validity {
	switch {
	case a.DataType().ID() == arrow.NULL:
		return Validity{bitmap: make([]byte, bitmapBytes(a.Len()))}
	case len(a.NullBitmapBytes()) == 0 || a.Data().NullN() == 0:
		return Validity{}
	}
	return Validity{a.NullBitmapBytes(), a.Data().Offset()}
}

// IsNull reports whether a row is null.
func (v Validity) IsNull(row int) bool {
	at := uint(v.offset + row)
	return v.bitmap != nil && v.bitmap[at>>3]>>(at&7)&1 == 0
}

// copyValidity returns the bitmap of a, starting at bit zero, and its null count.
func copyValidity(a arrow.Array) (bitmap *memory.Buffer, nulls int) {
	v := ValidityOf(a)
	if v.bitmap == nil {
		return nil, 0
	}
	bits := Alloc(bitmapBytes(a.Len()))
	clear(bits)
	bitutil.CopyBitmap(v.bitmap, v.offset, a.Len(), bits, 0)
	return Wrap(bits), a.Len() - bitutil.CountSetBits(bits, 0, a.Len())
}

// withNullsOf builds an array that is null where like is. It takes over the
// buffers, which follow the validity bitmap, and the children.
func withNullsOf(like arrow.Array, t arrow.DataType, children []arrow.Array, buffers ...*memory.Buffer) arrow.Array {
	validity, nulls := copyValidity(like)
	return Assemble(t, like.Len(), append([]*memory.Buffer{validity}, buffers...), children, nulls)
}

// childrenOf borrows a struct's fields, which line up with its rows, or a
// list's elements or a map's keys and values, which its offsets point into.
func childrenOf(a arrow.Array) []arrow.Array {
	switch a := a.(type) {
	case *array.Map:
		return childrenOf(a.ListValues())
	case array.ListLike:
		return []arrow.Array{a.ListValues()}
	}
	fields := make([]arrow.Array, a.(*array.Struct).NumField())
	for i := range fields {
		fields[i] = a.(*array.Struct).Field(i)
	}
	return fields
}

// elementsOf returns the parts of a list's or map's children that its rows
// span. The caller releases them.
func elementsOf(a arrow.Array) []arrow.Array {
	offsets, children := OffsetsOf(a), childrenOf(a)
	for i, child := range children {
		children[i] = array.NewSlice(child, int64(offsets[0]), int64(offsets[a.Len()]))
	}
	return children
}

// withElements returns a list or map with other children in place of those from
// elementsOf. It takes them over.
func withElements(a arrow.Array, t arrow.DataType, children []arrow.Array) arrow.Array {
	offsets := OffsetsOf(a)
	buffer, rebased := allocValues[int32](len(offsets))
	for i, offset := range offsets {
		rebased[i] = offset - offsets[0]
	}
	return withNullsOf(a, t, children, buffer)
}

func retained(a arrow.Array) arrow.Array {
	a.Retain()
	return a
}

// withNullRows returns a with the given rows null as well.
func withNullRows(a arrow.Array, rows []int) arrow.Array {
	if len(rows) == 0 || a.DataType().ID() == arrow.NULL {
		return retained(a)
	}
	data := a.Data()
	if _, isUnion := a.(array.Union); isUnion {
		return retained(a) // a union has no bitmap to put them in
	}
	bits := Alloc(bitmapBytes(data.Offset() + a.Len()))
	if v := ValidityOf(a); v.bitmap != nil {
		copy(bits, v.bitmap)
	} else {
		memory.Set(bits, 0xFF)
	}
	for _, row := range rows {
		bitutil.ClearBit(bits, data.Offset()+row)
	}
	validity := Wrap(bits)
	defer validity.Release()
	buffers := append([]*memory.Buffer{validity}, data.Buffers()[1:]...)
	nulls := a.Len() - bitutil.CountSetBits(bits, data.Offset(), a.Len())
	masked := array.NewData(a.DataType(), a.Len(), buffers, data.Children(), nulls, data.Offset())
	defer masked.Release()
	return array.MakeFromData(masked)
}
