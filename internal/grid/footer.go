package grid

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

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
		if !h.looksLikeFooter(last[at], at > 0 && last[at-1].IsEmpty()) && !h.looksLikeNote(last[at], first < len(last)) {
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
	total, alone := totalPattern.MatchString(label), column == 0 && row.filled() == 1 && h.Named > 1 && h.kindOf(label) == schema.String
	if !total && !alone {
		return false
	}
	above := h.rowsAbove(row)
	if total {
		return !slices.ContainsFunc(above, func(other Row) bool { return other.cell(column) == label })
	}
	dense := len(above) > FooterRows && !slices.ContainsFunc(above, func(other Row) bool { return other.filled() < 3 })
	return afterGap || dense || isTyped(h.columnKind(above, 0))
}

// looksLikeNote recognises a few words in any column of a table whose rows are mostly
// full. They stand where a number or a date belongs, unless a footer follows them.
func (h *Header) looksLikeNote(row Row, aboveFooter bool) bool {
	sparse := func(r Row) bool { return 2*r.filled() < h.Named }
	if !sparse(row) {
		return false
	}
	above := h.rowsAbove(row)
	typed, misplaced, _ := h.contrast(row, above)
	return !typed && (misplaced > 0 || aboveFooter) && !slices.ContainsFunc(above, sparse)
}

// rowsAbove returns those of the first rows that are too far above a row to be in its footer.
func (h *Header) rowsAbove(row Row) []Row {
	return slices.DeleteFunc(slices.Clone(h.top), func(other Row) bool { return other.number() > max(row.number()-FooterRows, h.top[0].number()) })
}

func emptyRowsNotice(source string, count int64) batch.Notice {
	rows := "1 empty row"
	if count > 1 {
		rows = fmt.Sprint(count, " empty rows")
	}
	return batch.Notice{Topic: "empty-rows", Message: fmt.Sprintf("%s: left out %s at the end; --keep-empty-rows keeps such rows", source, rows)}
}
