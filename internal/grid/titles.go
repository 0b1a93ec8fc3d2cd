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
	if at < 0 || h.isOneColumn(rows, at) && h.pastLabels(rows[at:], used, true) == 0 {
		return 0
	}
	if at += h.pastLabels(rows[at:], used, at > 0); at == 0 {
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

// pastLabels passes over rows that fill half of a narrow table and are no header,
// such as "Date:, 14.03.2026". It takes a full row of names after them, and
// something that sets them apart from it. Titled says that titles precede the rows.
func (h *Header) pastLabels(rows []Row, width int, titled bool) int {
	at := slices.IndexFunc(rows, func(row Row) bool { return row.filled() >= width })
	if at < 1 {
		return 0
	}
	typed, overTyped, _ := h.contrast(rows[at], rows[at+1:])
	labels, gap := withValues(rows[:at]), rows[at-1].IsEmpty()
	lone := !slices.ContainsFunc(labels, func(row Row) bool { return row.filled() > 1 || isBlank(row.cell(0)) })
	short := !slices.ContainsFunc(labels, func(row Row) bool { return len(row.Cells) >= width })
	if !typed && (gap && lone || overTyped > 0 && (gap || lone || short || titled && len(labels) > 1)) {
		return at
	}
	return 0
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
