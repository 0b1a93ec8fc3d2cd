package grid

import (
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// skipNulls narrows the cells of a sparse column to those that are not null, and
// reports whether any cells are left.
func (r *columnReader) skipNulls(c *cells) bool {
	l := r.loader
	if l.rows == 0 && r.maySkip(c) && looksSparse(c) {
		r.present = make([]int32, 0, l.expected/8+1)
	}
	if r.present == nil {
		return true
	}
	rows, dense := c.NotNull(c.block.Quote, l.rest), &l.dense
	dense.Text, dense.Quote = c.Text, c.block.Quote
	dense.Starts, dense.Ends = slices.Grow(dense.Starts[:0], len(rows))[:len(rows)], slices.Grow(dense.Ends[:0], len(rows))[:len(rows)]
	first := len(r.present)
	for i, row := range rows {
		dense.Starts[i], dense.Ends[i] = c.Starts[int(row)*c.Stride], c.Ends[int(row)*c.Stride]
		r.present = append(r.present, int32(l.rows)+row)
	}
	*c = cells{value.Cells{Text: dense.Text, Starts: dense.Starts, Ends: dense.Ends, Stride: 1, Rows: len(rows)}, dense, 0, first}
	return len(rows) > 0
}

func (r *columnReader) maySkip(c *cells) bool {
	if r.out == nil {
		return r.learns && c.block.Kinds == nil
	}
	return c.block.Kinds == nil && !r.holdsJSON() && r.out.Type().Kind > schema.Bool
}

// looksSparse judges by the first cells. Either answer gives the same column.
func looksSparse(c *cells) bool {
	const sample = 32
	nulls, rows := 0, min(c.Rows, sample)
	for row := range rows {
		if c.block.IsNull(c.index(row)) {
			nulls++
		}
	}
	return 3*nulls > 2*rows
}

// rowOf returns the chunk's row for the nth cell that the reader was given.
func (r *columnReader) rowOf(n int) int {
	if r.present == nil {
		return n
	}
	return int(r.present[n])
}
