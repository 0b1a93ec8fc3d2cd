package marshal

import (
	"iter"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// settle finds the type of an open field. It lets the short cut try each value in the
// narrowest type, and widens that for those declined. Only when this leads nowhere
// does it look at every value in the slow way.
func settle(slice reflect.Value, m *value.Member) column {
	field := m.Field
	field.Type = m.Least
	var declined []int
	for {
		c := memberColumn(slice, m, field)
		row := c.firstDeclined(slice.Len())
		if row == slice.Len() {
			return c
		}
		declined = append(declined, row)
		wider := c.retype(slices.Values(declined), m.Least)
		if c.put == nil || wider.Type.Equal(field.Type) {
			return memberColumn(slice, m, c.retype(count(slice.Len()), m.Least))
		}
		field = wider
	}
}

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); {
			i++
		}
	}
}

// retype leaves out the values that will fail their rows anyway.
func (c *column) retype(rows iter.Seq[int], least schema.Type) schema.Field {
	return value.Retype(c.field, func(yield func(any) bool) {
		for row := range rows {
			if v, err := c.value(row); err == nil && !yield(v) {
				return
			}
		}
	}, least)
}

func (c *column) firstDeclined(rows int) (row int) {
	const scratchRows = 256
	if c.put == nil {
		return 0
	}
	scratch := vector.NewColumn(c.field.Type, scratchRows)
	defer scratch.Release()
	for ; row < rows; row++ {
		if p := c.memory.at(row); p != nil && !c.put(scratch, p) {
			break
		}
		if scratch.Len() == scratchRows {
			scratch.Truncate(0)
		}
	}
	return row
}
