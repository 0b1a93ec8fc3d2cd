//go:build !purego

package value

import "github.com/weft-data/weft/schema"

var hasAVX2 = detectAVX2()

// lanes is how many cells a vector holds.
const lanes = 4

// lanePlaces lists the set bits of every four-bit mask.
var lanePlaces = [16][4]int32{
	{}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
	{3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
}

// readShort does the work of readLong, four cells at a time, for
// numerals of up to eight digits. It lists the other rows in rest and returns
// their number, or -1 for all.
func (r *numeralRule) readShort(c *Cells, out []int64, rest []int32) (left int) {
	rows := c.Rows &^ (lanes - 1)
	if !hasAVX2 || rows == 0 || r.typ.Kind == schema.Float32 {
		return -1
	}
	w := c.walker()
	left = numeralsAVX2(&w, r, rows, &out[:rows][0], &rest[:rows][0], &lanePlaces)
	for row := rows; row < c.Rows; row++ {
		rest[left] = int32(row)
		left++
	}
	return left
}

func (w walker) splitNumerals(numerals []numeral, r *numeralRule) {
	rows := 0
	if hasAVX2 && len(numerals) >= lanes {
		rows = len(numerals) &^ (lanes - 1)
		splitAVX2(&w, &numerals[0], rows, r)
	}
	w.splitNumeralsPortable(numerals, rows, r)
}

func (w walker) readDays(out []int64, shortest, longest uint64) (missed bool) {
	rows := 0
	if hasAVX2 && len(out) >= lanes {
		rows = len(out) &^ (lanes - 1)
		missed = daysAVX2(&w, &out[0], rows, shortest, longest)
	}
	return w.readDaysPortable(out, rows, shortest, longest) || missed
}

// detectAVX2 asks the processor itself, since this package uses only the standard library.
func detectAVX2() bool

//go:noescape
func numeralsAVX2(w *walker, rule *numeralRule, rows int, out *int64, rest *int32, places *[16][4]int32) (left int)

//go:noescape
func splitAVX2(w *walker, numerals *numeral, rows int, rule *numeralRule)

//go:noescape
func daysAVX2(w *walker, out *int64, rows int, shortest, longest uint64) (missed bool)
