package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/schema"
)

// zeros is never written, so it takes no memory however many arrays share it.
var zeros [4 << 20]uint64

// Nulls returns a column of nothing but nulls. Most such columns share their
// buffers, since a narrow file among wide ones needs thousands in every batch.
func Nulls(t schema.Type, rows int) arrow.Array {
	const widestValue = 32
	dataType, shared := ArrowType(t), arrow.GetBytes(zeros[:])
	part := func(size int) *memory.Buffer { return memory.NewBufferBytes(shared[:size]) }
	switch fixed, isFixed := dataType.(arrow.FixedWidthDataType); {
	case rows == 0 || rows >= len(shared)/widestValue || t.Kind == schema.Foreign:
	case isText(t):
		return Assemble(dataType, rows, []*memory.Buffer{part(bitmapBytes(rows)), part((rows + 1) * offsetBytes), part(0)}, nil, rows)
	case isFixed:
		return Assemble(dataType, rows, []*memory.Buffer{part(bitmapBytes(rows)), part(bitmapBytes(rows * fixed.BitWidth()))}, nil, rows)
	}
	column := NewColumn(t, rows)
	column.AppendNulls(rows)
	return column.Finish()
}
