package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

var errNull = errors.New("there is a null where the schema allows none")

// shred adds the levels and values that a top-level column has for the leaf.
func (c *columnWriter) shred(a arrow.Array) error {
	p, route := c.open, c.route
	// Structs without nulls, the common case, only add to the levels. Their leaves
	// are shredded at once, so a.NullN, which stores its count, would be a race.
	for len(route) > 1 && route[0].typ.Kind == schema.Struct && a.Data().NullN() == 0 {
		route, a = route[1:], a.(*array.Struct).Field(route[1].position)
	}
	if len(route) > 1 || p.leaf.typ.Kind == schema.Null {
		return c.shredNested(route, a)
	}
	p.entries += a.Len()
	if a.NullN() > 0 {
		return c.shredNullable(a)
	}
	if p.leaf.present > 0 {
		memory.Set(extend(&p.definitions, a.Len()), p.leaf.present)
	}
	return c.appendValues(a, nil, a.Len())
}

func (c *columnWriter) shredNullable(a arrow.Array) error {
	p := c.open
	if !p.leaf.optional {
		return errNull
	}
	bitmap := vector.Alloc(a.Len()/8 + slack)
	defer vector.Free(bitmap)
	clear(bitmap)
	bitutil.CopyBitmap(a.NullBitmapBytes(), a.Data().Offset(), a.Len(), bitmap, 0)
	definitions, absent := extend(&p.definitions, a.Len()), p.leaf.present-1
	unpackBits(definitions, bitmap, absent)
	switch count := bytes.Count(definitions, []byte{p.leaf.present}); {
	case isStoredAsIs(p.leaf) && p.leaf.width == 4:
		dropNulls(p.extendValues(count), vector.Values[int32](a), definitions, absent)
		return nil
	case isStoredAsIs(p.leaf):
		dropNulls(p.extendValues(count), vector.Values[int64](a), definitions, absent)
		return nil
	}
	scratch := vector.Alloc(4 * (a.Len() + 1))
	defer vector.Free(scratch)
	rows, n := vector.View[int32](scratch), 0
	for row, definition := range definitions {
		rows[n] = int32(row)
		n += int(definition - absent)
	}
	return c.appendValues(a, rows[:n], a.Len())
}

// dropNulls needs slack after plain, as it stores every value to avoid a branch.
func dropNulls[T any](plain []byte, values []T, definitions []byte, absent uint8) {
	dst, n := vector.View[T](plain[:cap(plain)]), 0
	for row, definition := range definitions[:len(values)] {
		dst[n] = values[row]
		n += int(definition - absent)
	}
}

// unpackBits sets each byte of dst, which has slack, to base plus a bit.
func unpackBits(dst, bitmap []byte, base uint8) {
	const ones = 0x0101010101010101
	bases := uint64(base) * ones
	for i, b := range bitmap[:(len(dst)+7)/8] {
		spread := (uint64(b)*ones&0x8040201008040201 + 0x7F*ones) >> 7 & ones
		binary.LittleEndian.PutUint64(dst[8*i:8*i+8], spread+bases)
	}
}
