package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/schema"
)

// Finish returns the array, which takes over the column's memory. The column
// cannot be used again.
func (c *Column) Finish() arrow.Array {
	children := make([]arrow.Array, len(c.Children))
	for i, child := range c.Children {
		children[i] = child.Finish()
	}
	defer c.Release()
	switch c.typ.Kind {
	case schema.Null:
		return array.NewNull(c.rows)
	case schema.Foreign:
		builder := array.NewBuilder(memory.DefaultAllocator, c.dataType)
		defer builder.Release()
		builder.AppendNulls(c.rows)
		return builder.NewArray()
	}
	validity, nulls := c.takeValidity()
	buffers := append([]*memory.Buffer{validity}, c.takeBuffers()...)
	return Assemble(c.dataType, c.rows, buffers, children, nulls)
}

func (c *Column) takeValidity() (bitmap *memory.Buffer, nulls int) {
	if c.validity == nil {
		return nil, 0
	}
	c.coverValidity()
	if nulls = c.rows - bitutil.CountSetBits(c.validity, 0, c.rows); nulls > 0 {
		bitmap, c.validity = Wrap(c.validity[:bitmapBytes(c.rows)]), nil
	}
	return bitmap, nulls
}

func (c *Column) takeBuffers() []*memory.Buffer {
	values := c.values
	var text []*memory.Buffer
	switch {
	case c.typ.Kind == schema.Struct:
		return nil
	case c.typ.Kind == schema.Bool:
		values = PackBools(values)
	case isTime32(c.typ):
		narrow := View[int32](values)
		for i, units := range View[int64](values) {
			narrow[i] = int32(units)
		}
		values = values[:len(values)/2]
	case isText(c.typ):
		text = append(text, Wrap(c.text[:c.lastOffset()]))
	}
	c.values, c.text = nil, nil
	return append([]*memory.Buffer{Wrap(values)}, text...)
}

// PackBools turns each byte of a pooled buffer into a bit, in place.
func PackBools(values []byte) []byte {
	size := bitmapBytes(len(values))
	clear(values[len(values) : 8*size])
	for i, word := range View[uint64](values[:8*size]) {
		values[i] = byte(word & 0x0101010101010101 * 0x0102040810204080 >> 56)
	}
	return values[:size]
}

// Assemble returns an array that takes over its buffers, the first of which is the
// validity bitmap, and its children. A map's children are its keys and values.
func Assemble(t arrow.DataType, rows int, buffers []*memory.Buffer, children []arrow.Array, nulls int) arrow.Array {
	defer releaseBuffers(buffers)
	defer ReleaseAll(children)
	childData := make([]arrow.ArrayData, len(children))
	for i, child := range children {
		childData[i] = child.Data()
	}
	if m, ok := t.(*arrow.MapType); ok {
		entries := array.NewData(m.Elem(), children[0].Len(), []*memory.Buffer{nil}, childData, 0, 0)
		defer entries.Release()
		childData = []arrow.ArrayData{entries}
	}
	data := array.NewData(t, rows, buffers, childData, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data)
}

// ReleaseAll releases the arrays that are not nil.
func ReleaseAll(arrays []arrow.Array) {
	for _, a := range arrays {
		if a != nil {
			a.Release()
		}
	}
}

func releaseBuffers(buffers []*memory.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
}

// NewRecord returns a record batch that takes over the references to its columns.
func NewRecord(s *arrow.Schema, columns []arrow.Array, rows int) arrow.RecordBatch {
	defer ReleaseAll(columns)
	return array.NewRecordBatch(s, columns, int64(rows))
}

// FinishRecord finishes columns of the same length into a record batch.
func FinishRecord(s *arrow.Schema, columns []*Column, rows int) arrow.RecordBatch {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		arrays[i] = column.Finish()
	}
	return NewRecord(s, arrays, rows)
}

// Empty returns a record batch with the given columns and no rows.
func Empty(s schema.Schema) arrow.RecordBatch {
	columns := make([]arrow.Array, s.Len())
	for i, field := range s.Fields() {
		columns[i] = Nulls(field.Type, 0)
	}
	return NewRecord(ArrowSchema(s), columns, 0)
}
