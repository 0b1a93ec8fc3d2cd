package parquetfmt

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// entry follows one entry of a leaf down from the top-level column.
type entry struct {
	row        int32 // in the array at hand, or ended
	definition uint8
	repetition uint8
}

// ended marks an entry that met a null or an empty list, so its levels are final.
const ended = -1

const entryBytes = 8

func (c *columnWriter) shredNested(route []*node, a arrow.Array) error {
	buffer := vector.Alloc(entryBytes * a.Len())
	defer vector.Free(buffer)
	entries := vector.View[entry](buffer)
	for row := range entries {
		entries[row] = entry{row: int32(row)}
	}
	return c.descend(route, a, entries)
}

// descend follows entries from an array, whose node starts route, down to the leaf.
func (c *columnWriter) descend(route []*node, a arrow.Array, entries []entry) error {
	n := route[0]
	if !endAtNulls(entries, n, a) {
		return errNull
	}
	switch parent := a.(type) {
	case *array.Struct:
		return c.descend(route[1:], parent.Field(route[1].position), entries)
	case array.ListLike:
		elements := parent.ListValues()
		if n.typ.Kind == schema.Map {
			elements = elements.(*array.Struct).Field(route[1].position)
		}
		return enterLists(entries, n, vector.OffsetsOf(a), func(inner []entry) error { return c.descend(route[1:], elements, inner) })
	}
	// The format lets a page end inside a row, which bounds the copies of a huge one.
	if c.open.size() > hugePageBytes {
		c.endPage()
	}
	return c.appendEntries(entries, a)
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

// enterLists visits an entry for each element of each list, some at a time.
func enterLists(lists []entry, n *node, offsets []int32, visit func([]entry) error) error {
	const mostAtOnce = 64 << 10
	most := min(len(lists)+int(offsets[len(offsets)-1]-offsets[0]), mostAtOnce)
	buffer := vector.Alloc(entryBytes * most)
	defer vector.Free(buffer)
	entries, count, inner := vector.View[entry](buffer), 0, n.inList()
	for _, e := range lists {
		next, end := entry{ended, e.definition, e.repetition}, int32(ended)
		if e.row != ended && offsets[e.row] < offsets[e.row+1] {
			next.row, next.definition, end = offsets[e.row], inner.present, offsets[e.row+1]
		}
		for more := true; more; more = next.row < end {
			if count == most {
				if err := visit(entries); err != nil {
					return err
				}
				count = 0
			}
			entries[count] = next
			count++
			next.row, next.repetition = next.row+1, inner.repeat
		}
	}
	return visit(entries[:count])
}

func (c *columnWriter) appendEntries(entries []entry, a arrow.Array) error {
	p := c.open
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
	return c.appendValues(a, rows[:n], len(entries))
}
