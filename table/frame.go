package table

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Frame is a data frame: ordered, named, typed slices of one length.
type Frame struct {
	columns []Column
	names   []string
	rows    int
}

// NewFrame returns a frame of columns that have distinct names and one length.
func NewFrame(columns ...Column) (*Frame, error) {
	f := &Frame{columns: slices.Clone(columns)}
	for i, column := range columns {
		switch name := column.field.Name; {
		case column.err != nil:
			return nil, column.err
		case !column.values.IsValid():
			return nil, errors.New("a column must come from NewColumn")
		case i > 0 && column.Len() != f.rows:
			return nil, fmt.Errorf("the column %q has %d values, and %q has %d", name, column.Len(), f.names[0], f.rows)
		case column.nulls != nil && len(column.nulls) != column.Len():
			return nil, fmt.Errorf("the column %q has %d values and %d null marks", name, column.Len(), len(column.nulls))
		}
		f.names, f.rows = append(f.names, column.field.Name), column.Len()
	}
	if err := value.CheckNames(f.names); err != nil {
		return nil, fmt.Errorf("columns: %w", err)
	}
	return f, nil
}

func (r Rows) frame() (*Frame, error) {
	var columns []Column
	for i, field := range r.fields() {
		columns = append(columns, CollectColumn(field, r.Len(), func(row int) (any, error) { return r.Values[row][i], nil }))
	}
	if len(columns) == 0 {
		return &Frame{rows: r.Len()}, nil
	}
	return NewFrame(columns...)
}

// Values returns a column's own slice, without copying or boxing. It fails if the
// column has a null that the slice cannot show: use [Column.Data] for those.
func Values[T any](f *Frame, name string) ([]T, error) {
	column, err := f.Column(name)
	if err != nil {
		return nil, err
	}
	values, ok := reflect.TypeAssert[[]T](column.values)
	if !ok {
		return nil, fmt.Errorf("the column %q is a %s, not a %T", name, column.values.Type(), values)
	}
	for row, null := range column.nulls {
		if null && (!gotype.CanBeNull(reflect.TypeFor[T]()) || !column.values.Index(row).IsZero()) {
			return nil, misfit(row, name, nil, fmt.Errorf("is null, which a %T cannot show: Column.Data returns the values with their null marks", values))
		}
	}
	return values, nil
}

// Len returns the number of rows.
func (f *Frame) Len() int { return f.rows }

// Columns returns the columns in order.
func (f *Frame) Columns() []Column { return slices.Clone(f.columns) }

// Schema returns the columns' names and types.
func (f *Frame) Schema() schema.Schema {
	fields := make([]schema.Field, len(f.columns))
	for i, column := range f.columns {
		fields[i] = column.field
	}
	return schema.New(fields...)
}

// Column returns the column with exactly this name.
func (f *Frame) Column(name string) (Column, error) {
	at := slices.Index(f.names, name)
	if at < 0 {
		return Column{}, noColumn(name, f.names)
	}
	return f.columns[at], nil
}

// Select returns a frame that shares the named columns, in the given order.
func (f *Frame) Select(names ...string) (_ *Frame, err error) {
	columns := make([]Column, len(names))
	for i, name := range names {
		if columns[i], err = f.Column(name); err != nil {
			return nil, err
		}
	}
	return NewFrame(columns...)
}

// Slice returns a frame that shares the rows from start up to end. Like a slice
// expression, it panics if they are out of range.
func (f *Frame) Slice(start, end int) *Frame {
	return f.reshaped(end-start, func(slice reflect.Value) reflect.Value {
		return slice.Slice3(0, f.rows, f.rows).Slice3(start, end, end)
	})
}

// Take returns a copy of the rows at the given positions. It panics if one is out of range.
func (f *Frame) Take(rows []int) *Frame {
	return f.reshaped(len(rows), func(slice reflect.Value) reflect.Value { return takeSlice(slice, rows) })
}

func (f *Frame) reshaped(rows int, choose func(reflect.Value) reflect.Value) *Frame {
	columns := make([]Column, len(f.columns))
	for i, column := range f.columns {
		columns[i] = column.reshaped(choose)
	}
	return &Frame{columns, f.names, rows}
}

// Row is a view of one row of a frame. It copies nothing.
type Row struct {
	frame *Frame
	at    int
}

// Row returns a view of the row at a position.
func (f *Frame) Row(at int) Row { return Row{f, at} }

// All yields a view of each row with its position.
func (f *Frame) All() iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		for at := range f.rows {
			if !yield(at, Row{f, at}) {
				return
			}
		}
	}
}

// Get returns the row's value in a column, or nil if there is no such column.
func (r Row) Get(name string) any {
	if at := slices.Index(r.frame.names, name); at >= 0 {
		return r.frame.columns[at].Value(r.at)
	}
	return nil
}

// Record returns a copy of the row.
func (r Row) Record() Record {
	values := make([]any, len(r.frame.columns))
	for i, column := range r.frame.columns {
		values[i] = column.Value(r.at)
	}
	return Record{Names: r.frame.names, Values: values}
}

// columnsRepresentation is "columns": a *Frame.
type columnsRepresentation struct{}

func (columnsRepresentation) Key() string { return "columns" }

func (columnsRepresentation) Matches(data any) bool {
	f, _ := data.(*Frame)
	return f != nil
}

func (columnsRepresentation) Columns(data any) []string { return slices.Clone(data.(*Frame).names) }

func (columnsRepresentation) Schema(data any) (schema.Schema, bool) {
	return data.(*Frame).Schema(), true
}

func (columnsRepresentation) ToRows(data any) (Rows, error) {
	f := data.(*Frame)
	rows := Rows{Columns: slices.Clone(f.names), Schema: f.Schema(), Values: make([][]any, f.rows)}
	for at, row := range f.All() {
		rows.Values[at] = row.Record().Values
	}
	return rows, nil
}

func (columnsRepresentation) FromRows(rows Rows) (any, error)     { return rows.frame() }
func (columnsRepresentation) ToFrame(data any) (*Frame, error)    { return data.(*Frame), nil }
func (columnsRepresentation) FromFrame(frame *Frame) (any, error) { return frame, nil }

func (columnsRepresentation) Filter(data any, keep Condition) (any, error) {
	f := data.(*Frame)
	column, err := f.Column(keep.Column)
	if err != nil && f.rows > 0 {
		return nil, err
	}
	positions, err := keep.Positions(f.rows, func(row int) (any, error) { return column.Value(row), nil })
	return f.Take(positions), err
}
