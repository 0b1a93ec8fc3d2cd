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

// shred adds the levels and values that a top-level column has for the leaf at
// the end of route.
func (p *page) shred(route []*node, a arrow.Array) error {
	// Structs without nulls, the common case, only add to the levels. Their leaves
	// are shredded at once, so a.NullN, which stores its count, would be a race.
	for len(route) > 1 && route[0].typ.Kind == schema.Struct && a.Data().NullN() == 0 {
		route, a = route[1:], a.(*array.Struct).Field(route[1].position)
	}
	if len(route) > 1 || p.leaf.typ.Kind == schema.Null {
		return p.shredNested(route, a)
	}
	p.entries += a.Len()
	if a.NullN() > 0 {
		return p.shredNullable(a)
	}
	if p.leaf.present > 0 {
		memory.Set(extend(&p.definitions, a.Len()), p.leaf.present)
	}
	return p.appendValues(a, nil)
}

func (p *page) shredNullable(a arrow.Array) error {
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
	return p.appendValues(a, rows[:n])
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

// entry follows one entry of a leaf down from the top-level column.
type entry struct {
	row        int32 // in the array at hand, or ended
	definition uint8
	repetition uint8
}

// ended marks an entry that met a null or an empty list, so its levels are final.
const ended = -1

const entryBytes = 8

func (p *page) shredNested(route []*node, a arrow.Array) error {
	buffer := vector.Alloc(entryBytes * a.Len())
	defer func() { vector.Free(buffer) }()
	entries := vector.View[entry](buffer)
	for row := range entries {
		entries[row] = entry{row: int32(row)}
	}
	for i, n := range route {
		if !endAtNulls(entries, n, a) {
			return errNull
		}
		switch parent := a.(type) {
		case *array.Struct:
			a = parent.Field(route[i+1].position)
		case array.ListLike:
			elements := enterLists(entries, n, vector.OffsetsOf(a))
			vector.Free(buffer)
			buffer, entries, a = elements, vector.View[entry](elements), parent.ListValues()
			if n.typ.Kind == schema.Map {
				a = a.(*array.Struct).Field(route[i+1].position)
			}
		}
	}
	return p.appendEntries(entries, a)
}

// endAtNulls returns false if it meets a null that n does not allow.
func endAtNulls(entries []entry, n *node, a arrow.Array) bool {
	validity := vector.ValidityOf(a)
	for i := range entries {
		switch e := &entries[i]; {
		case e.row == ended:
		case !validity.IsNull(int(e.row)):
			e.definition = n.present
		case n.optional:
			e.row, e.definition = ended, n.present-1
		default:
			return false
		}
	}
	return true
}

// enterLists returns, in a pooled buffer, an entry for each element of each list.
func enterLists(lists []entry, n *node, offsets []int32) []byte {
	buffer := vector.Alloc(entryBytes * (len(lists) + int(offsets[len(offsets)-1]-offsets[0])))
	entries, inner := vector.View[entry](buffer)[:0], n.inList()
	for _, e := range lists {
		if e.row == ended || offsets[e.row] == offsets[e.row+1] {
			entries = append(entries, entry{ended, e.definition, e.repetition})
			continue
		}
		repetition := e.repetition
		for row := offsets[e.row]; row < offsets[e.row+1]; row++ {
			entries = append(entries, entry{row, inner.present, repetition})
			repetition = inner.repeat
		}
	}
	return buffer[:entryBytes*len(entries)]
}

func (p *page) appendEntries(entries []entry, a arrow.Array) error {
	p.entries += len(entries)
	if p.leaf.repeat > 0 {
		for i, repetitions := 0, extend(&p.repetitions, len(entries)); i < len(entries); i++ {
			repetitions[i] = entries[i].repetition
		}
	}
	scratch := vector.Alloc(4 * (len(entries) + 1))
	defer vector.Free(scratch)
	rows, n := vector.View[int32](scratch), 0
	definitions := extend(&p.definitions, len(entries))
	for i, e := range entries {
		definitions[i], rows[n] = e.definition, e.row
		if e.row != ended {
			n++
		}
	}
	return p.appendValues(a, rows[:n])
}
