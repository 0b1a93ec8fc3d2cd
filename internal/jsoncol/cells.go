package jsoncol

import (
	"encoding/json"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	arrays "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// FromText parses cells that each hold one JSON value into a declared list, map,
// struct or json type. For any and a union the result is json, and a cell that is
// no JSON is a string. A row with a fault has no meaningful value.
func FromText(cells *arrays.String, declared batch.Declaration) (arrow.Array, []batch.Fault) {
	if declared.Type.Kind >= schema.Any {
		return anyFromText(cells), nil
	}
	text := vector.Alloc(len(cells.ValueBytes()) + cells.Len() + Padding)[:0]
	defer vector.Free(text)
	for row := range cells.Len() {
		text = append(append(text, cells.Value(row)...), 0)
	}
	declared.Name = ""
	s := NewScanner(Options{Request: batch.Request{Declared: []schema.Field{declared.Field}}}, true)
	s.Reset(append(text, make([]byte, Padding)...), func(int) batch.Position { return batch.Position{} })
	s.root.path, s.root.declared = []string{""}, &declared.Type
	s.closed = true
	b := s.newBuilder()
	at := 0
	for row := range cells.Len() {
		end := at + cells.ValueLen(row)
		if cells.IsValid(row) && !s.wholeValue(row, at, end) {
			s.Undo(at)
			b.faults = append(b.faults, cellFault(cells, row, s.problem.Cause))
		}
		at = end + 1
	}
	p := planner{closed: true}
	plan := p.column("", nil, s.Survey(), &declared)
	out := vector.NewColumn(plan.Type, cells.Len())
	defer out.Release()
	if b.build(s.root, plan, out, cells.Len()); !b.missed && p.err == nil && plan.Type.Equal(declared.Type) {
		return out.Finish(), b.faults
	}
	var faults []batch.Fault
	for row := range cells.Len() {
		if cells.IsValid(row) {
			faults = append(faults, cellFault(cells, row, "cannot be read as "+declared.Type.String()+"; declare the column as json"))
		}
	}
	return vector.Nulls(declared.Type, cells.Len()), faults
}

func anyFromText(cells *arrays.String) arrow.Array {
	out := vector.NewColumn(schema.JSON.Type(), cells.Len())
	var cell, spelled []byte
	for row := range cells.Len() {
		if cell = append(cell[:0], cells.Value(row)...); json.Valid(cell) {
			spelled = AppendCompact(spelled[:0], cell)
		} else {
			spelled = value.AppendQuoted(spelled[:0], cell)
		}
		if cells.IsNull(row) || string(spelled) == "null" {
			out.AppendNull()
		} else {
			out.AppendBytes(spelled)
		}
	}
	return out.Finish()
}

// cellFault copies the cell, since the fault outlives the pooled buffer that it lies in.
func cellFault(cells *arrays.String, row int, cause string) batch.Fault {
	return batch.Fault{Row: row, Value: strings.Clone(cells.Value(row)), Cause: cause}
}

// wholeValue adds the value that fills the text between two offsets.
func (s *Scanner) wholeValue(row, start, end int) bool {
	after := s.outermost(s.root, row, s.skipSpace(start))
	if after >= 0 && s.skipSpace(after) < end {
		after = s.expected(s.skipSpace(after), "the end of the text")
	}
	return after >= 0
}
