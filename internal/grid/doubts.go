package grid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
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
		kind := h.kindOf(name)
		if kind == schema.Null {
			continue
		}
		if below := h.columnKind(h.top, column); kind == schema.String && isTyped(below) {
			return false
		} else if isTyped(kind) && below == kind {
			alike = alike || column == 0 || strings.Trim(name, " 0123456789") != ""
		}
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

// FooterRows is how many of its last rows a format shows to [Loader.End].
const FooterRows = 6

var totalPattern = regexp.MustCompile(`(?i)^\s*((grand |sub-?)?totals?|sum|summe|gesamt|gesamtsumme|totaal|totale|total général)\s*:?\s*$`)

// footerNotice looks at the last rows of the data, empty ones included.
func (h *Header) footerNotice(last []Row) (batch.Notice, bool) {
	first := len(last)
	for at := len(last) - 1; at >= 0; at-- {
		if last[at].IsEmpty() {
			continue
		}
		if !h.looksLikeFooter(last[at], at > 0 && last[at-1].IsEmpty()) {
			break
		}
		first = at
	}
	if first == len(last) || len(h.top) == 0 || last[first].number() <= h.top[0].number() {
		return batch.Notice{}, false
	}
	return batch.Notice{Topic: "footer", Message: fmt.Sprintf("%s: %s looks like a footer and was kept; --skip-footer %d drops it",
		last[first].Position, last[first].excerpt(), len(last)-first+h.options.SkipFooter)}, true
}

func (h *Header) looksLikeFooter(row Row, afterGap bool) bool {
	column := slices.IndexFunc(row.Cells, isFilled)
	label := row.Cells[column]
	above := slices.DeleteFunc(slices.Clone(h.top), func(other Row) bool {
		return other.number() > max(row.number()-FooterRows, h.top[0].number()) // it may be part of the footer
	})
	if totalPattern.MatchString(label) {
		return !slices.ContainsFunc(above, func(other Row) bool { return other.cell(column) == label })
	}
	alone := column == 0 && row.filled() == 1 && h.Named > 1 && h.kindOf(label) == schema.String
	dense := len(above) > FooterRows && !slices.ContainsFunc(above, func(other Row) bool { return other.filled() < 3 })
	return alone && (afterGap || dense || isTyped(h.columnKind(above, 0)))
}

func emptyRowsNotice(source string, count int64) batch.Notice {
	rows := "1 empty row"
	if count > 1 {
		rows = fmt.Sprint(count, " empty rows")
	}
	return batch.Notice{Topic: "empty-rows", Message: fmt.Sprintf("%s: left out %s at the end; --keep-empty-rows keeps such rows", source, rows)}
}
