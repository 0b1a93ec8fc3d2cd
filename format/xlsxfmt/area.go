package xlsxfmt

import (
	"fmt"
	"slices"
	"sort"

	"github.com/xuri/excelize/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/grid"
)

// area is the rectangle of a sheet that holds the table.
type area struct {
	*sheet
	source      string
	choice      string // a notice, if the sheet was one of several
	left, width int
	top, bottom int64 // the first and last row with values; 0 if there are none
}

// crop drops what lies outside the user's range, and measures the rest.
func (a *area) crop(o *grid.Options) error {
	a.rows = slices.DeleteFunc(a.rows, func(r row) bool { return r.number < o.FirstRow || o.LastRow > 0 && r.number > o.LastRow })
	left, right, filled := excelize.MaxColumns, 0, int64(0)
	for i := range a.rows {
		r := &a.rows[i]
		if o.Columns > 0 {
			r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
				return int(c.column) < o.FirstColumn || int(c.column) >= o.FirstColumn+o.Columns
			})
		}
		if len(r.cells) == 0 {
			continue
		}
		if a.bottom = r.number; a.top == 0 {
			a.top = r.number
		}
		left, right = min(left, int(r.cells[0].column)), max(right, int(r.cells[len(r.cells)-1].column))
		filled += int64(len(r.cells))
	}
	a.left, a.width = left, max(right-left+1, 0)
	const tolerated, sparsest = 50_000_000, 1000
	if cells := (a.bottom - a.top + 1) * int64(a.width); cells > tolerated && cells > sparsest*filled {
		return fmt.Errorf("%d values lie scattered as far as %s; name the table's cells with --range", filled, cellName(right, a.bottom))
	}
	return nil
}

func cellName(column int, row int64) string {
	name, _ := excelize.CoordinatesToCellName(column+1, int(row)) // both were checked when read
	return name
}

// from returns the stored rows from a number on.
func (a *area) from(number int64) []row {
	return a.rows[sort.Search(len(a.rows), func(i int) bool { return a.rows[i].number >= number }):]
}

// between yields the rows with the given numbers, also those that are not stored.
func (a *area) between(first, last int64) func(yield func(row) bool) {
	return func(yield func(row) bool) {
		stored := a.from(first)
		for number := first; number <= last; number++ {
			r := row{number: number}
			if len(stored) > 0 && stored[0].number == number {
				r, stored = stored[0], stored[1:]
			}
			if !yield(r) {
				return
			}
		}
	}
}

// addTo appends a row's cells to a block.
func (a *area) addTo(block *grid.Block, r row) {
	cells := r.cells
	for column := a.left; column < a.left+a.width; column++ {
		if len(cells) > 0 && int(cells[0].column) == column {
			block.Add(a.textOf(r, cells[0]), cells[0].kind)
			cells = cells[1:]
		} else {
			block.Add("", grid.Untyped)
		}
	}
}

// spelled returns the rows with the given numbers as text.
func (a *area) spelled(first, last int64) (rows []grid.Row) {
	for r := range a.between(first, last) {
		cells := make([]string, a.width)
		for _, c := range r.cells {
			cells[int(c.column)-a.left] = a.textOf(r, c)
		}
		rows = append(rows, grid.Row{Position: a.position(r.number), Cells: cells})
	}
	return rows
}

func (a *area) position(number int64) batch.Position {
	return batch.Position{Source: a.source, Row: number}
}

// lastWithValues returns the number of the last row with values up to a number, or 0.
func (a *area) lastWithValues(upTo int64) int64 {
	for _, r := range slices.Backward(a.rows[:len(a.rows)-len(a.from(upTo+1))]) {
		if len(r.cells) > 0 {
			return r.number
		}
	}
	return 0
}
