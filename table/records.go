package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// rowsRepresentation is "rows": [Rows], and slices of maps or records whose keys may differ.
type rowsRepresentation struct{}

func (rowsRepresentation) Key() string { return "rows" }

func (rowsRepresentation) Matches(data any) bool {
	switch data.(type) {
	case Rows, []map[string]any, []Record:
		return true
	}
	return false
}

func (rowsRepresentation) Schema(data any) (schema.Schema, bool) {
	rows, _ := data.(Rows)
	return rows.Schema, rows.typed()
}

func (rowsRepresentation) Columns(data any) []string {
	var union value.Unioner
	switch data := data.(type) {
	case Rows:
		if data.typed() {
			return data.Schema.Names()
		}
		return data.Columns
	case []map[string]any:
		for _, m := range data {
			union.AddKeys(m)
		}
	case []Record:
		for _, record := range data {
			union.Add(record.Names)
		}
	}
	return union.Names
}

func (r rowsRepresentation) ToRows(data any) (Rows, error) {
	if rows, ok := data.(Rows); ok {
		return rows, nil
	}
	rows := Rows{Columns: r.Columns(data)}
	plain, _ := data.([]map[string]any)
	for _, m := range plain {
		values := make([]any, len(rows.Columns))
		for i, name := range rows.Columns {
			values[i] = m[name]
		}
		rows.Values = append(rows.Values, values)
	}
	var union value.Unioner
	union.Add(rows.Columns)
	records, _ := data.([]Record)
	for i, record := range records {
		if err := record.Check(); err != nil {
			return Rows{}, fmt.Errorf("row %d: %w", i+1, err)
		}
		rows.Values = append(rows.Values, union.Spread(record))
	}
	return rows, nil
}

func (rowsRepresentation) FromRows(rows Rows) (any, error) { return rows, nil }

func (rowsRepresentation) FromRowsLike(data any, rows Rows) (any, error) {
	switch data.(type) {
	case []map[string]any:
		return rows.Maps(), nil
	case []Record:
		return rows.Records(), nil
	}
	return rows, nil
}

// Filter returns the caller's own maps and records.
func (rowsRepresentation) Filter(data any, keep Condition) (any, error) {
	switch data := data.(type) {
	case []map[string]any:
		return filterSlice(data, keep, func(m map[string]any) any { return m[keep.Column] })
	case []Record:
		return filterSlice(data, keep, func(r Record) any { return r.Get(keep.Column) })
	}
	return nil, errors.ErrUnsupported
}

func (rowsRepresentation) Concat(data []any) (any, error) { return concatSlices(data) }

// FirstRow returns the table with the columns of its first row, in place of the
// union of all rows' columns. Other columns are dropped with a notice, and a row
// that lacks one of the first row's is an error.
func (t Table) FirstRow() (Table, error) {
	var records []Record
	switch data := t.data.(type) {
	case []Record:
		records = data
	case []map[string]any:
		for _, m := range data {
			records = append(records, value.SortedRecord(m))
		}
	}
	if len(records) == 0 {
		return t, nil
	}
	rows, err := t.Rows()
	if err != nil {
		return Table{}, err
	}
	first := records[0].Names
	for i, record := range records {
		for _, name := range first {
			if !slices.Contains(record.Names, name) {
				return Table{}, fmt.Errorf("row %d lacks the first row's column %q: union the columns to make it null", i+1, name)
			}
		}
		rows.Values[i] = rows.Values[i][:len(first):len(first)]
	}
	if later := rows.Columns[len(first):]; len(later) > 0 {
		t = t.noting("dropped %s, which the first row lacks: union the columns to keep them", value.ListNames(later))
	}
	rows.Columns = first
	return t.holding(rowsRepresentation{}.FromRowsLike(t.data, rows))
}
