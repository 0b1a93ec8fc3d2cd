package grid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft-data/weft/schema"
)

// doubt gives a notice when the header seems to have more rows or none. Such
// rows are never skipped unasked.
func (h *Header) doubt(header Row) {
	if h.options.HeaderRow != "" || len(h.top) == 0 {
		return
	}
	if h.looksLikeData(header) {
		h.notify("header", "the header (%s) looks like a row of values; --no-header reads it as one", header.excerpt())
	} else if second := h.top[0]; h.looksLikeHeader(second, h.top[1:]) {
		h.notify("header", "the first row (%s) looks like a second header and was kept; --header-row %d-%d joins it to the first",
			second.excerpt(), header.number(), header.number()+1)
	}
}

// looksLikeData lets years and other whole numbers name any column but the first.
func (h *Header) looksLikeData(header Row) bool {
	alike := false
	for column, name := range header.Cells {
		if kind := h.kindOf(name); isTyped(kind) && (column == 0 || strings.Trim(name, " 0123456789") != "") {
			alike = alike || h.columnKind(h.top, column) == kind
		}
	}
	for column := 0; alike && column < len(header.Cells); column++ {
		alike = h.kindOf(header.Cells[column]) != schema.String || !isTyped(h.columnKind(h.top, column))
	}
	return alike
}

// contrast reports whether a row has a typed cell, and how many of the typed
// columns below it have text in it, and how many nothing.
func (h *Header) contrast(row Row, below []Row) (typed bool, text, blank int) {
	for column, cell := range row.Cells {
		switch kind := h.kindOf(cell); {
		case isTyped(kind):
			return true, 0, 0
		case !isTyped(h.columnKind(below, column)):
		case kind == schema.String:
			text++
		default:
			blank++
		}
	}
	return false, text, blank
}

// strayPattern matches what stands among values and not among names: a code, a
// spreadsheet's error, or a dash for a missing value.
var strayPattern = regexp.MustCompile(`^\s*([+\d][-\d./: ]*|#[A-Z/0]+[!?]|[-–?.]+)\s*$`)

func (h *Header) looksLikeHeader(row Row, below []Row) bool {
	if len(row.Cells) > len(h.Names) {
		return false // it is a bad row
	}
	underUnnamed := 0
	for column, name := range h.Names {
		if column > 0 && name == "" && !isBlank(row.cell(column)) {
			underUnnamed++
		}
	}
	typed, text, blank := h.contrast(row, below)
	repeated := len(row.Cells) > 1 && slices.Equal(row.Cells, h.Names)
	return repeated || !typed && (len(below) > 1 && text > blank+row.count(strayPattern.MatchString) || underUnnamed > 1 || repeatsOneLabel(row, below))
}

// repeatsOneLabel recognises a row such as "Response, Response, Response".
func repeatsOneLabel(row Row, below []Row) bool {
	const fewest = 3
	labels := slices.DeleteFunc(slices.Clone(row.Cells), isBlank)
	return len(labels) >= fewest && len(below) >= fewest && len(slices.Compact(labels)) == 1 &&
		!slices.ContainsFunc(below, func(other Row) bool { return slices.Contains(other.Cells, labels[0]) })
}
