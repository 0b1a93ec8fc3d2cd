//go:build !purego

package value

import (
	"unsafe"

	"github.com/weft-data/weft/schema"
)

var hasAVX2 = detectAVX2()

// lanePlaces lists the set bits of every four-bit mask.
var lanePlaces = [16][4]int32{
	{}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
	{3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
}

// readShort does the work of readLong, four cells at a time, for
// numerals of up to eight digits. It lists the other rows in rest and returns
// their number, or -1 for all.
func (r *numeralRule) readShort(c *Cells, out []int64, rest []int32) (left int) {
	const lanes = 4
	rows := c.Rows &^ (lanes - 1)
	if !hasAVX2 || rows == 0 || r.typ.Kind == schema.Float32 {
		return -1
	}
	w := c.walker()
	left = numeralsAVX2(r, w.text, w.starts, w.ends, w.step, rows, &out[:rows][0], &rest[:rows][0], &lanePlaces)
	for row := rows; row < c.Rows; row++ {
		rest[left] = int32(row)
		left++
	}
	return left
}

// detectAVX2 asks the processor itself, since this package uses only the standard library.
func detectAVX2() bool

//go:noescape
func numeralsAVX2(rule *numeralRule, text, starts, ends unsafe.Pointer, step uintptr, rows int, out *int64, rest *int32, places *[16][4]int32) (left int)
