package xlsxfmt

import (
	"fmt"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// notices reports the judgements that only workbooks call for.
func (s *splitter) notices() (notices []batch.Notice) {
	if s.choice != "" {
		notices = append(notices, batch.Notice{Topic: "sheet", Message: s.source + ": " + s.choice})
	}
	if s.options.Text {
		return notices
	}
	names := s.header.Names
	declared, wanted := s.request.Declarations(nil, names), s.request.Wanted(names)
	for i, evidence := range s.textEvidence() {
		if evidence == nil || declared[i] != nil || !wanted[i] {
			continue
		}
		what, example := "dates", "date"
		if kind := evidence.Likeness(); kind.IsNumber() {
			what, example = "numbers", "float64"
		} else if kind < schema.Date {
			continue
		}
		notices = append(notices, batch.Notice{Topic: "stored-as-text", Column: names[i], Message: fmt.Sprintf(
			"column %q stays text because the workbook stores its %s as text; --type declares a type, such as %s", names[i], what, example)})
	}
	return notices
}

// textEvidence returns what CSV would make of each column that has only text
// cells. It is nil for other columns, and for those that are plainly words.
func (s *splitter) textEvidence() []*value.Evidence {
	columns := make([]*value.Evidence, s.width)
	for i := range columns {
		columns[i] = &value.Evidence{}
	}
	var locale value.Locale
	for r := range s.between(s.first, s.last) {
		for _, c := range r.cells {
			e := &columns[int(c.column)-s.left]
			if *e != nil && c.kind == grid.Literal && !(*e).IsText() {
				(*e).AddCell([]byte(s.textOf(r, c)), &locale)
			} else {
				*e = nil
			}
		}
	}
	return columns
}
