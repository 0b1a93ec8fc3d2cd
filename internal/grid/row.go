package grid

import (
	"slices"
	"unicode/utf8"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Row is one of the few rows that are looked at whole: the first and the last.
type Row struct {
	batch.Position
	Cells []string
}

func isBlank(cell string) bool {
	if cell != "" && ' ' < cell[0] && cell[0] < utf8.RuneSelf {
		return false
	}
	return len(value.Trim([]byte(cell))) == 0
}

func isFilled(cell string) bool { return !isBlank(cell) }

func (r Row) filled() int { return r.count(isFilled) }

func (r Row) count(matches func(cell string) bool) (n int) {
	for _, cell := range r.Cells {
		if matches(cell) {
			n++
		}
	}
	return n
}

// IsEmpty reports whether the row has no values.
func (r Row) IsEmpty() bool { return !slices.ContainsFunc(r.Cells, isFilled) }

func (r Row) cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// number is the row's line or, in a format without lines, its row.
func (r Row) number() int64 { return max(r.Line, r.Row) }

// withValues leaves out the empty rows. The result must not be changed.
func withValues(rows []Row) []Row {
	if !slices.ContainsFunc(rows, Row.IsEmpty) {
		return rows
	}
	return slices.DeleteFunc(slices.Clone(rows), Row.IsEmpty)
}

// UsualWidth returns the commonest number of cells in the rows that have values
// and a separator, and how many have it. Ties go to the earlier.
func UsualWidth(rows []Row) (width, count int) {
	rows, width = withValues(rows), 1
	if len(rows) > 0 && len(rows[0].Cells) > 1 && !slices.ContainsFunc(rows, func(row Row) bool { return len(row.Cells) != len(rows[0].Cells) }) {
		return len(rows[0].Cells), len(rows)
	}
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row.Cells)]++
	}
	for _, row := range rows {
		if n := len(row.Cells); n > 1 && counts[n] > count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// kindOf returns the type that a column of these cells would have. Numbers and
// dates count as such even when it is not clear how to read them.
func (h *Header) kindOf(cells ...string) schema.Kind {
	var evidence value.Evidence
	for _, cell := range cells {
		evidence.AddCell([]byte(cell), &h.locale)
	}
	return evidence.Likeness()
}

// columnKind is kindOf for one column of some rows.
func (h *Header) columnKind(rows []Row, column int) schema.Kind {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = row.cell(column)
	}
	return h.kindOf(cells...)
}

func isTyped(kind schema.Kind) bool { return kind != schema.String && kind != schema.Null }
