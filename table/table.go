// Package table is one interface to tables in memory, whatever Go type holds them.
//
// [From] binds data to its [Representation]. The [Table] that it returns reads the
// data by rows or by columns, filters it, fits it to a schema and converts it, and
// never changes it. Three representations are built in:
//
//	rows     []map[string]any and other slices of maps, []Record and Rows
//	structs  []T and []*T, with the tags that schema.Of describes
//	columns  *Frame
//
// Package batch adds "arrow", and any package can add another with [Register].
//
// Values that come out of a table have one Go form for each type: bool, the sized
// integers and floats, string, []byte, [Decimal], [Date], [Time], [DateTime],
// time.Time for a timestamp, time.Duration, [UUID], [JSON], []any for a list, [Map],
// and [Record] for a struct. Null is nil.
package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/schema"
)

// Table is data bound to its representation. Make one with [From]: the zero Table
// has no key and no columns, and every use of its rows is an error.
type Table struct {
	registry       *Registry
	representation Representation
	data           any
	notices        []string
}

var errZeroTable = errors.New("the zero Table holds no data: make one with table.From")

// Key names the representation.
func (t Table) Key() string {
	if t.representation == nil {
		return ""
	}
	return t.representation.Key()
}

// Data returns the data in its own Go type.
func (t Table) Data() any { return t.data }

// Notices lists the judgements made on the way to this table, such as dropped columns.
func (t Table) Notices() []string { return slices.Clip(t.notices) }

// Columns returns the names of the columns in order.
func (t Table) Columns() []string {
	if t.representation == nil {
		return nil
	}
	return t.representation.Columns(t.data)
}

// Schema returns the types that the data declares, without looking at any value.
// Plain rows declare none: see [Table.Columns] and [Table.Infer].
func (t Table) Schema() (s schema.Schema, known bool) {
	if typed, ok := t.representation.(Typed); ok {
		return typed.Schema(t.data)
	}
	return s, false
}

// Rows returns the table row by row. A row that lacks a column has nil there.
func (t Table) Rows() (Rows, error) {
	if t.representation == nil {
		return Rows{}, errZeroTable
	}
	rows, err := t.representation.ToRows(t.data)
	if err != nil {
		return Rows{}, err
	}
	return rows.normalized()
}

// Frame returns the table column by column. Types that are not known are detected
// as [Table.Infer] does.
func (t Table) Frame() (*Frame, error) {
	if columnar, ok := t.representation.(Columnar); ok {
		return columnar.ToFrame(t.data)
	}
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	return rows.frame()
}

// To returns the data in the representation with the given key: the data itself if
// it is already there, and otherwise a copy.
func (t Table) To(key string) (any, error) {
	if t.representation == nil {
		return nil, errZeroTable
	}
	if key == t.Key() {
		return t.data, nil
	}
	target, err := t.registry.Lookup(key)
	if err != nil {
		return nil, err
	}
	from, hasColumns := t.representation.(Columnar)
	if to, takesColumns := target.(Columnar); hasColumns && takesColumns {
		frame, err := from.ToFrame(t.data)
		if err != nil {
			return nil, err
		}
		return to.FromFrame(frame)
	}
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	return target.FromRows(rows)
}

// Infer scans the values for the schema that holds them all. It keeps the types
// that are known, gives any to a column whose values share no type, and makes a
// column nullable if it has a null or no value at all.
func (t Table) Infer() (schema.Schema, error) {
	if own, ok := t.representation.(Inferrer); ok {
		if s, err := own.Infer(t.data); !errors.Is(err, errors.ErrUnsupported) {
			return s, err
		}
	}
	rows, err := t.Rows()
	return rows.Infer(), err
}

// derive returns what an optional method makes of the data or, where the
// representation has none, what viaRows makes of its rows.
func derive[Optional any](t Table, native func(Optional) (any, error), viaRows func(Rows) (Rows, error)) (Table, error) {
	if own, ok := t.representation.(Optional); ok {
		if data, err := native(own); !errors.Is(err, errors.ErrUnsupported) {
			return t.holding(data, err)
		}
	}
	rows, err := t.Rows()
	if err == nil {
		rows, err = viaRows(rows)
	}
	if err != nil {
		return Table{}, err
	}
	return t.rebuilt(rows)
}

// rebuilt returns the rows in the data's own Go type, if that can hold them.
func (t Table) rebuilt(rows Rows) (Table, error) {
	if own, ok := t.representation.(Rebuilder); ok {
		if data, err := own.FromRowsLike(t.data, rows); !errors.Is(err, errors.ErrUnsupported) {
			return t.holding(data, err)
		}
	}
	return t.holding(t.representation.FromRows(rows))
}

func (t Table) holding(data any, err error) (Table, error) {
	if err != nil {
		return Table{}, err
	}
	t.data = data
	return t, nil
}

func (t Table) noting(format string, args ...any) Table {
	t.notices = append(t.Notices(), fmt.Sprintf(format, args...))
	return t
}

// ValueError says which value of a table does not fit, and why.
type ValueError struct {
	Row    int // counted from 1
	Column string
	Value  string // as text; empty for null
	Cause  error
}

func (e *ValueError) Error() string {
	const shownRunes = 80
	if e.Value == "" {
		return fmt.Sprintf("row %d, column %q: %v", e.Row, e.Column, e.Cause)
	}
	return fmt.Sprintf("row %d, column %q, value %.*q: %v", e.Row, e.Column, shownRunes, e.Value, e.Cause)
}

func (e *ValueError) Unwrap() error { return e.Cause }
