package table

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// rowsRepresentation is "rows": [Rows], and slices of maps or records whose keys may differ.
type rowsRepresentation struct{}

func (rowsRepresentation) Key() string { return "rows" }

func (rowsRepresentation) Matches(data any) bool {
	switch data.(type) {
	case Rows, []Record:
		return true
	}
	t := reflect.TypeOf(data)
	return t != nil && t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Map && t.Elem().Key().Kind() == reflect.String
}

// loosened returns any other slice of maps, such as a []map[string]string, as a []map[string]any.
func loosened(data any) any {
	switch data.(type) {
	case Rows, []Record, []map[string]any:
		return data
	}
	slice := reflect.ValueOf(data)
	plain := make([]map[string]any, slice.Len())
	for i := range plain {
		plain[i] = make(map[string]any, slice.Index(i).Len())
		for key, v := range slice.Index(i).Seq2() {
			plain[i][key.String()] = v.Interface()
		}
	}
	return plain
}

func (rowsRepresentation) Schema(data any) (schema.Schema, bool) {
	rows, _ := data.(Rows)
	return rows.Schema, rows.typed()
}

func (rowsRepresentation) Columns(data any) []string {
	var union value.Unioner
	switch data := loosened(data).(type) {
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
	data = loosened(data)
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
	case Rows:
		return rows, nil
	case []Record:
		return rows.Records(), nil
	}
	own := reflect.MakeSlice(reflect.TypeOf(data), rows.Len(), rows.Len())
	for i, m := range rows.Maps() {
		if !setMap(own.Index(i), m) {
			return nil, errors.ErrUnsupported
		}
	}
	return own.Interface(), nil
}

// setMap reports whether a map type can hold the values as they are.
func setMap(into reflect.Value, m map[string]any) bool {
	t := into.Type()
	if reflect.TypeOf(m).AssignableTo(t) {
		into.Set(reflect.ValueOf(m))
		return true
	}
	into.Set(reflect.MakeMap(t))
	for name, v := range m {
		if v == nil || !reflect.TypeOf(v).AssignableTo(t.Elem()) {
			return false
		}
		into.SetMapIndex(reflect.ValueOf(name).Convert(t.Key()), reflect.ValueOf(v))
	}
	return true
}

// Filter returns the caller's own maps and records.
func (rowsRepresentation) Filter(data any, keep Condition) (any, error) {
	switch rows := loosened(data).(type) {
	case []map[string]any:
		positions, err := keep.Positions(len(rows), func(row int) (any, error) { return rows[row][keep.Column], nil })
		return takeSlice(reflect.ValueOf(data), positions).Interface(), err
	case []Record:
		return filterSlice(rows, keep, func(r Record) any { return r.Get(keep.Column) })
	}
	return nil, errors.ErrUnsupported
}

func (rowsRepresentation) Concat(data []any) (any, error) { return concatSlices(data) }

// FirstRow returns the table with the columns of its first row, in place of the
// union of all rows' columns. Other columns are dropped with a notice, and a row
// that lacks one of the first row's is an error.
func (t Table) FirstRow() (Table, error) {
	if t.Key() != (rowsRepresentation{}).Key() {
		return t, nil
	}
	var records []Record
	switch data := loosened(t.data).(type) {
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
	return t.rebuilt(rows)
}
