package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Take returns the given rows of a record batch, in the given order.
func Take(record arrow.RecordBatch, rows []int32) arrow.RecordBatch {
	return NewRecord(record.Schema(), takeEach(record.Columns(), rows), len(rows))
}

func takeEach(arrays []arrow.Array, rows []int32) []arrow.Array {
	taken := make([]arrow.Array, len(arrays))
	for i, a := range arrays {
		taken[i] = TakeArray(a, rows)
	}
	return taken
}

// TakeArray returns the given rows of an array, in the given order.
func TakeArray(a arrow.Array, rows []int32) arrow.Array {
	var (
		buffers  []*memory.Buffer
		children []arrow.Array
	)
	switch typed := a.(type) {
	case *array.Null:
		return array.NewNull(len(rows))
	case array.ExtensionArray:
		storage := TakeArray(typed.Storage(), rows)
		defer storage.Release()
		return array.NewExtensionArrayWithStorage(typed.ExtensionType(), storage)
	case array.Union:
		return takeUnion(typed, rows)
	case *array.Boolean:
		buffers = append(buffers, Wrap(takeBits(bufferOf(a, 1), a.Data().Offset(), rows)))
	case *array.String, *array.Binary:
		buffers = takeTexts(TextsOf(a), rows)
	case *array.List, *array.Map:
		offsets, elements := takeSpans(OffsetsOf(a), rows)
		buffers, children = append(buffers, offsets), takeEach(childrenOf(a), elements)
	case *array.Struct:
		children = takeEach(childrenOf(a), rows)
	default:
		fixed, ok := a.DataType().(arrow.FixedWidthDataType)
		if !ok || fixed.ID() == arrow.DICTIONARY {
			return takeSlices(a, rows)
		}
		buffers = append(buffers, takeFixed(a, fixed.Bytes(), rows))
	}
	return takeWith(a, rows, children, buffers...)
}

// takeWith adds the validity of the taken rows to their other parts.
func takeWith(a arrow.Array, rows []int32, children []arrow.Array, buffers ...*memory.Buffer) arrow.Array {
	var validity *memory.Buffer
	nulls := 0
	if v := ValidityOf(a); v.bitmap != nil {
		validity = Wrap(takeBits(v.bitmap, v.offset, rows))
		nulls = len(rows) - bitutil.CountSetBits(validity.Bytes(), 0, len(rows))
	}
	return Assemble(a.DataType(), len(rows), append([]*memory.Buffer{validity}, buffers...), children, nulls)
}

func takeBits(bitmap []byte, offset int, rows []int32) []byte {
	taken := Alloc(len(rows))
	for i, row := range rows {
		at := uint(offset + int(row))
		taken[i] = bitmap[at>>3] >> (at & 7)
	}
	return PackBools(taken)
}

func takeFixed(a arrow.Array, width int, rows []int32) *memory.Buffer {
	switch width {
	case 1:
		return gather(Values[uint8](a), rows)
	case 2:
		return gather(Values[uint16](a), rows)
	case 4:
		return gather(Values[uint32](a), rows)
	case 8:
		return gather(Values[uint64](a), rows)
	case 16:
		return gather(Values[[16]byte](a), rows)
	}
	taken := Alloc(len(rows) * width)
	for i, row := range rows {
		copy(taken[i*width:][:width], bufferOf(a, 1)[(a.Data().Offset()+int(row))*width:])
	}
	return Wrap(taken)
}

func gather[T any](values []T, rows []int32) *memory.Buffer {
	buffer, taken := allocValues[T](len(rows))
	for i, row := range rows {
		taken[i] = values[row]
	}
	return buffer
}

// takeOffsets returns the offsets of the taken rows and the size that they span.
func takeOffsets(offsets, rows []int32) (taken *memory.Buffer, size int) {
	taken, ends := allocValues[int32](len(rows) + 1)
	ends[0] = 0
	for i, row := range rows {
		size += int(offsets[row+1] - offsets[row])
		ends[i+1] = int32(size)
	}
	checkOffset(size)
	return taken, size
}

func takeTexts(texts Texts, rows []int32) []*memory.Buffer {
	offsets, size := takeOffsets(texts.Offsets, rows)
	const short = 16 // one move, which may reach past the text
	data, written := Alloc(size+short), 0
	for start, end := 0, 1; start < len(rows); end++ {
		if end < len(rows) && rows[end] == rows[end-1]+1 {
			continue
		}
		from, to := int(texts.Offsets[rows[start]]), int(texts.Offsets[rows[end-1]+1])
		if to-from <= short && from+short <= len(texts.Data) {
			*(*[short]byte)(data[written:]) = [short]byte(texts.Data[from:])
		} else {
			copy(data[written:], texts.Data[from:to])
		}
		start, written = end, written+to-from
	}
	return []*memory.Buffer{offsets, Wrap(data[:size])}
}

// takeSpans returns the offsets of the taken lists and the positions of their elements.
func takeSpans(offsets, rows []int32) (taken *memory.Buffer, elements []int32) {
	taken, size := takeOffsets(offsets, rows)
	elements = make([]int32, 0, size)
	for _, row := range rows {
		for element := offsets[row]; element < offsets[row+1]; element++ {
			elements = append(elements, element)
		}
	}
	return taken, elements
}

func takeUnion(a array.Union, rows []int32) arrow.Array {
	members := make([][]int32, a.NumFields())
	buffers := []*memory.Buffer{nil, gather(Values[arrow.UnionTypeCode](a), rows)}
	dense, isDense := a.(*array.DenseUnion)
	if isDense {
		buffer, offsets := allocValues[int32](len(rows))
		for i, row := range rows {
			member := &members[a.ChildID(int(row))]
			offsets[i] = int32(len(*member))
			*member = append(*member, dense.ValueOffset(int(row)))
		}
		buffers = append(buffers, buffer)
	}
	children := make([]arrow.Array, len(members))
	for i := range members {
		if !isDense {
			members[i] = rows
		}
		children[i] = TakeArray(a.Field(i), members[i])
	}
	return Assemble(a.DataType(), len(rows), buffers, children, 0)
}

// takeSlices serves the rare layouts that occur only inside foreign types.
func takeSlices(a arrow.Array, rows []int32) arrow.Array {
	if len(rows) == 0 {
		return array.NewSlice(a, 0, 0)
	}
	parts := make([]arrow.Array, len(rows))
	defer ReleaseAll(parts)
	for i, row := range rows {
		parts[i] = array.NewSlice(a, int64(row), int64(row)+1)
	}
	joined, err := array.Concatenate(parts, memory.DefaultAllocator)
	if err != nil {
		panic(err) // slices of one array always join
	}
	return joined
}
