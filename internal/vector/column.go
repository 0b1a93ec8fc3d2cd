package vector

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/weft-data/weft/schema"
)

// Column builds one array in pooled memory. Rows are valid unless made null.
//
// Fixed-width values go in through [Extend] or [Append] as: bool; the sized
// integers and floats; int32 days for a date; int64 units for every other time
// type; [16]byte for a uuid; and a decimal's unscaled value as two (past 38
// digits, four) little-endian words, such as a decimal128.Num.
type Column struct {
	// Children holds a list's elements, a map's keys and values, or a struct's fields.
	Children []*Column

	typ      schema.Type
	dataType arrow.DataType
	rows     int
	width    int    // of one entry in values; 0 when there are none
	values   []byte // fixed-width values, or offsets with their leading zero
	indirect bool   // values holds offsets
	text     []byte // its length is stale: the last offset says how much is used
	validity []byte // rows past its end are valid
}

const offsetBytes = 4

// NewColumn returns an empty column with room for rows; it grows as needed.
// It must end in Finish or Release.
func NewColumn(t schema.Type, rows int) *Column { return newColumn(t, ArrowType(t), rows) }

func newColumn(t schema.Type, dataType arrow.DataType, rows int) *Column {
	c := &Column{typ: t, dataType: dataType}
	switch {
	case isText(t) || t.Kind == schema.List || t.Kind == schema.Map:
		c.indirect, c.width = true, offsetBytes
		c.values = Alloc((rows + 1) * offsetBytes)[:offsetBytes]
		clear(c.values)
	case t.Kind != schema.Null && t.Kind != schema.Struct && t.Kind != schema.Foreign:
		c.width = (dataType.(arrow.FixedWidthDataType).BitWidth() + 7) / 8
		if t.Kind.HasUnit() {
			c.width = 8
		}
		c.values = Alloc(rows * c.width)[:0]
	}
	if t.Kind.IsNested() {
		for i, field := range childFields(dataType) {
			c.Children = append(c.Children, newColumn(t.Fields[i].Type, field.Type, rows))
		}
	}
	return c
}

// childFields lists a nested type's fields in the order of schema.Type.Fields.
func childFields(t arrow.DataType) []arrow.Field {
	if m, ok := t.(*arrow.MapType); ok {
		t = m.Elem()
	}
	return t.(arrow.NestedType).Fields()
}

// Type returns the column's type.
func (c *Column) Type() schema.Type { return c.typ }

// Len returns the number of rows so far.
func (c *Column) Len() int { return c.rows }

// Extend adds n rows to a fixed-width column and returns their slots. The caller
// must set each one, or call SetNull for it, before it adds more rows.
func Extend[T any](c *Column, n int) []T {
	if int(unsafe.Sizeof(*new(T))) != c.width {
		panic("vector: wrong value type for a column of " + c.typ.String())
	}
	return View[T](c.extend(n))
}

// Append adds one value to a fixed-width column.
func Append[T any](c *Column, value T) {
	used, width := len(c.values), int(unsafe.Sizeof(value))
	if used+width > cap(c.values) {
		c.values = move(c.values, width)
	}
	c.values = c.values[:used+width]
	*(*T)(unsafe.Pointer(&c.values[used])) = value
	c.rows++
}

func (c *Column) extend(n int) []byte {
	used := len(c.values)
	c.values = Grow(c.values, n*c.width)[:used+n*c.width]
	c.rows += n
	return c.values[used:]
}

// lastOffset returns how many bytes or elements the rows so far hold.
func (c *Column) lastOffset() int {
	return int(*(*int32)(unsafe.Pointer(&c.values[len(c.values)-offsetBytes])))
}

// ExtendText adds n rows to a column of strings, bytes or JSON. It returns the
// text so far, with room for size more bytes, and the new rows' ends. For each
// row, null or not, the caller appends to text and sets ends[i] = int32(len(text)).
func (c *Column) ExtendText(n, size int) (ends []int32, text []byte) {
	text = c.Room(size)
	return View[int32](c.extend(n)), text
}

// Room returns the text so far with room for size more bytes. The caller may
// append one value of up to that size and pass the result to EndText.
func (c *Column) Room(size int) []byte {
	used := c.lastOffset()
	if used+size > cap(c.text) {
		c.growText(used, size)
	}
	return c.text[:used]
}

func (c *Column) growText(used, size int) {
	checkOffset(used + size)
	c.text = move(c.text[:used], size)
	if cap(c.text) > math.MaxInt32 {
		c.text = c.text[:used:math.MaxInt32]
	}
}

// checkOffset guards the 32-bit offsets, which batches stay far below.
func checkOffset(offset int) {
	if offset > math.MaxInt32 {
		panic("vector: over 2 GiB in one column of a batch")
	}
}

// EndText adds the row that was appended to the result of Room. A value that
// outgrew the room costs a copy of the whole text.
func (c *Column) EndText(text []byte) {
	if len(text) > cap(c.text) {
		c.AppendBytes(text[c.lastOffset():])
		return
	}
	Append(c, int32(len(text)))
}

// AppendBytes adds one value to a column of strings, bytes or JSON.
func (c *Column) AppendBytes(value []byte) {
	Append(c, int32(len(append(c.Room(len(value)), value...))))
}

// AppendString is AppendBytes for a string.
func (c *Column) AppendString(value string) {
	Append(c, int32(len(append(c.Room(len(value)), value...))))
}

// EndNested adds a list, map or struct made of what was appended to the
// children since the last row. A struct needs one value in every child.
func (c *Column) EndNested() {
	if c.indirect {
		Append(c, int32(c.Children[0].rows))
		return
	}
	c.rows++
}

// SetNull makes an existing row null, and zeroes its slot in a fixed-width column.
func (c *Column) SetNull(row int) {
	if row>>3 >= len(c.validity) {
		c.coverValidity()
	}
	c.validity[row>>3] &^= 1 << (row & 7)
	if !c.indirect {
		clear(c.values[row*c.width:][:c.width])
	}
}

// coverValidity extends the bitmap over all rows, and as many more as fit.
func (c *Column) coverValidity() {
	covered := len(c.validity)
	c.validity = Grow(c.validity, bitmapBytes(c.rows)-covered)
	c.validity = c.validity[:cap(c.validity)]
	bitutil.SetBitsTo(c.validity, int64(8*covered), int64(8*(len(c.validity)-covered)), true)
}

func bitmapBytes(rows int) int { return (rows + 7) / 8 }

// AppendNull adds a null to a column of any type, and to a struct's children.
func (c *Column) AppendNull() {
	if c.indirect {
		Append(c, int32(c.lastOffset()))
	} else {
		c.extend(1)
		for _, child := range c.Children {
			child.AppendNull()
		}
	}
	c.SetNull(c.rows - 1)
}

// AppendNulls adds n nulls.
func (c *Column) AppendNulls(n int) {
	if n == 0 {
		return
	}
	if c.indirect {
		last := int32(c.lastOffset())
		ends := View[int32](c.extend(n))
		for i := range ends {
			ends[i] = last
		}
	} else {
		clear(c.extend(n))
		for _, child := range c.Children {
			child.AppendNulls(n)
		}
	}
	c.coverValidity()
	bitutil.SetBitsTo(c.validity, int64(c.rows-n), int64(n), false)
}

// Truncate keeps the first rows and drops the rest, with anything appended to
// the children since. It undoes a record that turned out to be bad.
func (c *Column) Truncate(rows int) {
	if covered := min(c.rows, 8*len(c.validity)); covered > rows {
		bitutil.SetBitsTo(c.validity, int64(rows), int64(covered-rows), true)
	}
	c.values = c.values[:len(c.values)-(c.rows-rows)*c.width]
	c.rows = rows
	if c.indirect {
		rows = c.lastOffset()
	}
	for _, child := range c.Children {
		child.Truncate(rows)
	}
}

// Release frees a column that will not be finished. After Finish it does nothing.
func (c *Column) Release() {
	Free(c.values)
	Free(c.text)
	Free(c.validity)
	c.values, c.text, c.validity = nil, nil, nil
	for _, child := range c.Children {
		child.Release()
	}
}
