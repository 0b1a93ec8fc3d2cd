package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Spread returns an array of total rows in which row at[i] is row i of dense and
// the others are null. at rises, and dense holds text or values of whole bytes.
func Spread(dense arrow.Array, at []int32, total int) arrow.Array {
	validity, from, valid := Alloc(bitmapBytes(total)), ValidityOf(dense), dense.Len()-dense.NullN()
	clear(validity)
	for i, row := range at {
		if !from.IsNull(i) {
			validity[row>>3] |= 1 << (row & 7)
		}
	}
	buffers := []*memory.Buffer{Wrap(validity), nil}
	if fixed, ok := dense.DataType().(arrow.FixedWidthDataType); ok {
		buffers[1] = spreadValues(dense, fixed.Bytes(), at, total)
	} else {
		buffers = append(buffers, dense.Data().Buffers()[2])
		buffers[1] = spreadOffsets(TextsOf(dense).Offsets, at, total)
	}
	defer buffers[0].Release()
	defer buffers[1].Release()
	data := array.NewData(dense.DataType(), total, buffers, nil, total-valid, 0)
	defer data.Release()
	return array.MakeFromData(data)
}

func spreadValues(dense arrow.Array, width int, at []int32, total int) *memory.Buffer {
	values := Alloc(total * width)
	clear(values)
	if len(at) > 0 {
		from := dense.Data().Buffers()[1].Bytes()[dense.Data().Offset()*width:]
		for i, row := range at {
			copy(values[int(row)*width:][:width], from[i*width:])
		}
	}
	return Wrap(values)
}

func spreadOffsets(dense, at []int32, total int) *memory.Buffer {
	buffer, offsets := allocValues[int32](total + 1)
	clear(offsets)
	offsets[0] = dense[0]
	for i, row := range at {
		offsets[row+1] = dense[i+1]
	}
	end := int32(0)
	for row, offset := range offsets {
		end = max(end, offset)
		offsets[row] = end
	}
	return buffer
}
