package sqldb

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Cells holds values as a database gave them, row after row, in a form that can
// wait on disk until the columns' types are known. Its methods copy their bytes.
type Cells struct{ data []byte }

type cellKind byte

// Kinds from textCell on carry bytes.
const (
	nullCell cellKind = iota
	intCell
	floatCell
	daysCell
	microsCell
	textCell
	numberCell
	blobCell
	listCell
)

// Null adds a null.
func (c *Cells) Null() { c.add(nullCell, 0) }

// Bool adds a bool, as 1 or 0.
func (c *Cells) Bool(b bool) {
	if b {
		c.Int(1)
	} else {
		c.Int(0)
	}
}

// Int adds an integer, which may count a duration's units.
func (c *Cells) Int(n int64) { c.add(intCell, n) }

// Float adds a float.
func (c *Cells) Float(f float64) { c.add(floatCell, int64(math.Float64bits(f))) }

// Days adds a date, counted from 1970.
func (c *Cells) Days(n int64) { c.add(daysCell, n) }

// Micros adds a value of the column's time type, in microseconds.
func (c *Cells) Micros(n int64) { c.add(microsCell, n) }

// Text adds text, which may spell a value of the column's type.
func (c *Cells) Text(text []byte) { c.addBytes(textCell, text) }

// Number adds an exact number as digits with no exponent, or NaN or an infinity.
func (c *Cells) Number(text []byte) { c.addBytes(numberCell, text) }

// Blob adds bytes.
func (c *Cells) Blob(data []byte) { c.addBytes(blobCell, data) }

// List adds a list.
func (c *Cells) List(elements *Cells) { c.addBytes(listCell, elements.data) }

// add stores the kind and the number's size in one byte, and then the number without
// its leading zero bytes. It leaves capacity for a whole word, which cut relies on.
func (c *Cells) add(kind cellKind, n int64) {
	size := (bits.Len64(uint64(n)) + 7) / 8
	end := len(c.data) + 1 + size
	c.data = binary.LittleEndian.AppendUint64(append(c.data, byte(size<<4)|byte(kind)), uint64(n))[:end]
}

const wordBytes = 8

func (c *Cells) addBytes(kind cellKind, data []byte) {
	c.add(kind, int64(len(data)))
	c.data = append(slices.Grow(c.data, len(data)+wordBytes), data...) // they may be cells too
}

type cell struct {
	kind  cellKind
	n     int64
	bytes []byte
}

// cut reads the first cell of data and returns the rest.
func (c *cell) cut(data []byte) []byte {
	size := data[0] >> 4
	n := binary.LittleEndian.Uint64(data[1:1+wordBytes]) & (1<<(8*size) - 1)
	c.kind, c.n, data = cellKind(data[0]&0xF), int64(n), data[1+size:]
	if c.kind < textCell {
		return data
	}
	c.bytes = data[:n]
	return data[n:]
}

func (c *cell) float() float64 { return math.Float64frombits(uint64(c.n)) }

// elements yields the cells of a list.
func (c *cell) elements(yield func(*cell) bool) {
	var element cell
	for rest := c.bytes; len(rest) > 0; {
		if rest = element.cut(rest); !yield(&element) {
			return
		}
	}
}

// appendText spells a cell of a column that was declared as t.
func (c *cell) appendText(dst []byte, t schema.Type) []byte {
	switch c.kind {
	case intCell:
		return value.AppendInt(dst, c.n)
	case floatCell:
		return value.AppendFloat(dst, c.float(), 64)
	case daysCell:
		return value.AppendDate(dst, int32(c.n))
	case microsCell:
		return timeFormats[t.Kind](dst, c.n, schema.Microsecond)
	case blobCell:
		return value.AppendBytes(dst, c.bytes)
	case listCell, nullCell:
		return c.appendJSON(dst, t)
	}
	return append(dst, c.bytes...)
}

var timeFormats = map[schema.Kind]func([]byte, int64, schema.Unit) []byte{
	schema.Time:      value.AppendTime,
	schema.DateTime:  value.AppendDateTime,
	schema.Timestamp: value.AppendTimestamp,
	schema.Duration:  value.AppendDuration,
}

// appendJSON spells a cell so that 5 and "5" stay distinct.
func (c *cell) appendJSON(dst []byte, t schema.Type) []byte {
	switch {
	case c.kind == nullCell:
		return append(dst, "null"...)
	case c.kind == listCell:
		return c.appendArray(dst, t)
	case c.kind == floatCell:
		return value.AppendJSON(dst, c.float())
	case c.kind == intCell && t.Kind == schema.Bool && uint64(c.n) <= 1:
		return value.AppendJSON(dst, c.n == 1)
	case c.kind == intCell || c.kind == numberCell && isFinite(c.bytes):
		return c.appendText(dst, t)
	}
	return value.AppendJSON(dst, string(c.appendText(nil, t)))
}

func (c *cell) appendArray(dst []byte, t schema.Type) []byte {
	if t.Kind == schema.List {
		t = t.Elem()
	}
	dst = append(dst, '[')
	start := len(dst)
	for element := range c.elements {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = element.appendJSON(dst, t)
	}
	return append(dst, ']')
}

func isFinite(number []byte) bool { return len(number) > 0 && number[len(number)-1] <= '9' }
