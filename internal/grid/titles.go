package grid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/schema"
)

// skipTitles returns how many rows come before the header. The first has a value.
func (h *Header) skipTitles(rows []Row) int {
	width, _ := UsualWidth(rows)
	used := 0
	for column := range width {
		if slices.ContainsFunc(rows, func(row Row) bool { return !isBlank(row.cell(column)) }) {
			used++
		}
	}
	at := slices.IndexFunc(rows, func(row Row) bool { return len(row.Cells) > 1 && 2*row.filled() >= used })
	if at < 0 || h.isOneColumn(rows, at) {
		return 0
	}
	if at += h.pastLabels(rows[at:], used); at == 0 {
		return 0
	}
	titles := withValues(rows[:at])
	first, last := titles[0], titles[len(titles)-1]
	unit, span := "row", fmt.Sprint(first.number())
	if first.Line > 0 {
		unit = "line"
	}
	if len(titles) > 1 {
		unit, span = unit+"s", fmt.Sprint(span, "-", last.number())
	}
	h.notify("title", "skipped %s %s (%s) as a title; --header-row names the header, now %d", unit, span, first.excerpt(), rows[at].number())
	return at
}

// pastLabels passes over rows such as "Date:, 14.03.2026", which fill half of a
// narrow table. It takes an empty row after them, and then a full row of names
// over typed values, to tell them from a header.
func (h *Header) pastLabels(rows []Row, width int) int {
	at := slices.IndexFunc(rows, func(row Row) bool { return row.filled() >= width })
	if at < 1 || !rows[at-1].IsEmpty() {
		return 0
	}
	if typed, overTyped, _ := h.contrast(rows[at], rows[at+1:]); typed || overTyped == 0 {
		return 0
	}
	return at
}

// isOneColumn recognises a lone name above values that hold the delimiter, as
// 1,5 and "Doe, Jane" do, so that the first of them is not taken for the header.
func (h *Header) isOneColumn(rows []Row, header int) bool {
	if header != 1 || len(rows[0].Cells) != 1 {
		return false
	}
	cells := rows[header].Cells
	_, overTyped, _ := h.contrast(rows[header], rows[header+1:])
	return overTyped == 0 && strings.HasPrefix(cells[1], " ") || h.kindOf(strings.Join(cells, "")) == schema.Float64
}

// excerpt quotes the row's first value.
func (r Row) excerpt() string {
	return fmt.Sprintf("%.40q", r.Cells[slices.IndexFunc(r.Cells, isFilled)])
}
