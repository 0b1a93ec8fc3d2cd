package columnar

import (
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/vector"
)

// Size estimates the bytes that a record's values take once normalised. It
// counts only what a slice spans, not the buffers that it shares.
func Size(record arrow.RecordBatch) int64 { return ArraysSize(record.Columns()...) }

// ArraysSize is [Size] for arrays of any lengths.
func ArraysSize(arrays ...arrow.Array) (size int64) {
	for _, a := range arrays {
		size += sizeOf(a, 0, a.Len())
	}
	return size
}

// Split lends a record in consecutive slices, with their sizes. A slice is over
// maxBytes only when it is a single row.
func Split(record arrow.RecordBatch, maxBytes int64) iter.Seq2[arrow.RecordBatch, int64] {
	// Columns of nulls or bools take next to nothing here, but not downstream.
	const maxRows = 64 << 10
	return func(yield func(arrow.RecordBatch, int64) bool) {
		total := int(record.NumRows())
		for from, rows := 0, total; from < total; from += rows {
			rows = min(2*rows, maxRows, total-from)
			size := rowsSize(record, from, from+rows)
			for size > maxBytes && rows > 1 {
				rows = max(1, int(int64(rows)*maxBytes/size*7/8))
				size = rowsSize(record, from, from+rows)
			}
			if !lendSlice(record, from, from+rows, size, yield) {
				return
			}
		}
	}
}

func lendSlice(record arrow.RecordBatch, from, to int, size int64, yield func(arrow.RecordBatch, int64) bool) bool {
	if int64(to-from) < record.NumRows() {
		record = record.NewSlice(int64(from), int64(to))
		defer record.Release()
	}
	return yield(record, size)
}

func rowsSize(record arrow.RecordBatch, from, to int) (size int64) {
	for _, column := range record.Columns() {
		size += sizeOf(column, from, to)
	}
	return size
}

func sizeOf(a arrow.Array, from, to int) int64 {
	const offsetBytes, otherBytes = 4, 16
	rows := int64(to - from)
	if rows <= 0 {
		return 0
	}
	switch a := a.(type) {
	case *array.String, *array.Binary:
		offsets := vector.OffsetsOf(a)
		return offsetBytes*rows + int64(offsets[to]-offsets[from])
	case interface{ ValueOffsets() []int64 }:
		return offsetBytes*rows + a.ValueOffsets()[to] - a.ValueOffsets()[from]
	case array.ViewLike:
		size := offsetBytes * rows
		for _, view := range vector.ViewsOf(a)[from:to] {
			size += int64(view.Len())
		}
		return size
	case array.ListLike:
		first, _ := a.ValueOffsets(from)
		_, last := a.ValueOffsets(to - 1)
		values := a.ListValues()
		return offsetBytes*rows + sizeOf(values, max(0, int(first)), min(int(last), values.Len()))
	case *array.Struct:
		var size int64
		for i := range a.NumField() {
			size += sizeOf(a.Field(i), from, to)
		}
		return size
	case *array.Dictionary:
		return rows * meanSize(a.Dictionary())
	case *array.RunEndEncoded:
		return rows * meanSize(a.Values())
	case array.ExtensionArray:
		return sizeOf(a.Storage(), from, to)
	}
	if t, ok := a.DataType().(arrow.FixedWidthDataType); ok {
		return rows * int64(t.Bytes())
	}
	return rows * otherBytes
}

func meanSize(a arrow.Array) int64 { return ArraysSize(a) / int64(max(a.Len(), 1)) }
