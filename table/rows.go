package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Rows is a table held row by row. It is the form through which all
// representations meet.
type Rows struct {
	Columns []string
	// Schema describes the same columns when their types are known, and is
	// otherwise zero. Each value fits its column's type exactly.
	Schema schema.Schema
	// Values has one value for each column of each row. Null is nil.
	Values [][]any
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.Values) }

// All yields each row with its position.
func (r Rows) All() iter.Seq2[int, Record] {
	return func(yield func(int, Record) bool) {
		for i, values := range r.Values {
			if !yield(i, Record{Names: r.Columns, Values: values}) {
				return
			}
		}
	}
}

// Records returns the rows as records, which share their values with r.
func (r Rows) Records() []Record {
	records := make([]Record, r.Len())
	for i, record := range r.All() {
		records[i] = record
	}
	return records
}

// Maps returns the rows as Go maps, each with every column.
func (r Rows) Maps() []map[string]any {
	plain := make([]map[string]any, r.Len())
	for i, record := range r.All() {
		plain[i] = record.Map()
	}
	return plain
}

func (r Rows) typed() bool { return r.Schema.Len() > 0 }

func (r Rows) column(at int) iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, values := range r.Values {
			if !yield(values[at]) {
				return
			}
		}
	}
}

// normalized checks the rows' shape and brings each value into its Go form. It
// copies only the rows that it changes.
func (r Rows) normalized() (Rows, error) {
	if r.typed() && r.Columns == nil {
		r.Columns = r.Schema.Names()
	}
	if r.typed() && !slices.Equal(r.Columns, r.Schema.Names()) {
		return Rows{}, errors.New("the rows' Columns and Schema name different columns")
	}
	if err := value.CheckNames(r.Columns); err != nil {
		return Rows{}, fmt.Errorf("columns: %w", err)
	}
	r.Values = slices.Clone(r.Values)
	for row, values := range r.Values {
		if len(values) != len(r.Columns) {
			return Rows{}, fmt.Errorf("row %d has %d values for %d columns", row+1, len(values), len(r.Columns))
		}
		if !slices.ContainsFunc(values, value.NeedsNormalizing) {
			continue
		}
		r.Values[row] = make([]any, len(values))
		for i, v := range values {
			var err error
			if r.Values[row][i], err = value.Normalize(v); err != nil {
				return Rows{}, misfit(row, r.Columns[i], nil, err)
			}
		}
	}
	return r, nil
}

// fields returns the known columns, or else the inferred ones.
func (r Rows) fields() []schema.Field {
	if r.typed() {
		return r.Schema.Fields()
	}
	return r.Infer().Fields()
}

// Infer is [Table.Infer] for rows that came from [Table.Rows].
func (r Rows) Infer() schema.Schema {
	fields := make([]schema.Field, len(r.Columns))
	for i, name := range r.Columns {
		if r.typed() && !slices.Contains([]schema.Kind{schema.Any, schema.Union}, r.Schema.Fields()[i].Type.Kind) {
			fields[i].Type = r.Schema.Fields()[i].Type
			fields[i].NotNull = r.Len() > 0 && !slices.ContainsFunc(r.Values, func(values []any) bool { return values[i] == nil })
		} else {
			fields[i] = value.Detect(r.column(i), schema.Null.Type())
		}
		fields[i].Name = name
	}
	return schema.New(fields...)
}

// Union returns the table as [Rows] whose values stay as they are, and whose schema
// gives the exact set of types in each column, as in union<int64,string>.
func (t Table) Union() (Table, error) {
	rows, err := t.Rows()
	if err != nil {
		return Table{}, err
	}
	fields := make([]schema.Field, len(rows.Columns))
	for i, name := range rows.Columns {
		fields[i] = value.DetectExact(rows.column(i))
		fields[i].Name = name
	}
	rows.Schema = schema.New(fields...)
	t.representation = rowsRepresentation{}
	return t.holding(rows, nil)
}
