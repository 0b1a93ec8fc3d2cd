package table

import (
	"fmt"
	"slices"

	"github.com/weft-data/weft/internal/value"
)

// FilterEq returns the rows whose value in a column has the same text as want, so
// 3 matches "3". A number's text counts without zeros at the end of its fraction.
// Null matches only nil.
func (t Table) FilterEq(column string, want any) (Table, error) {
	test, err := value.NewEquality(want)
	if err != nil {
		return Table{}, err
	}
	return t.filter(Condition{Column: column, Value: want, match: test.Match})
}

// FilterRange returns the rows with from <= value < to in a column. A nil bound
// sets no limit, and a null is in no range.
//
// Dates, times and their ISO 8601 labels, from "2026" to "2026-03-14T09:30:00Z",
// all compare with each other. Instants are first brought to one zone: that of the
// first bound that has one, or UTC. Numbers compare as numbers, and other text as text.
func (t Table) FilterRange(column string, from, to any) (Table, error) {
	test, err := value.NewInterval(from, to)
	if err != nil {
		return Table{}, err
	}
	return t.filter(Condition{Column: column, Range: true, From: from, To: to, match: test.Match})
}

// Condition is what a filter asks of one column.
type Condition struct {
	Column string
	// Range tells a condition on From and To from one on Value.
	Range           bool
	Value, From, To any
	match           func(any) (bool, error)
}

// Match reports whether a value, of any Go type, meets the condition.
func (c Condition) Match(v any) (bool, error) {
	v, err := value.Normalize(v)
	if err != nil {
		return false, err
	}
	return c.match(v)
}

// Positions returns the rows, out of count, whose value meets the condition.
func (c Condition) Positions(count int, at func(row int) (any, error)) ([]int, error) {
	var kept []int
	for row := range count {
		v, err := at(row)
		matches := false
		if err == nil {
			matches, err = c.Match(v)
		}
		if err != nil {
			return nil, misfit(row, c.Column, v, err)
		}
		if matches {
			kept = append(kept, row)
		}
	}
	return kept, nil
}

func (t Table) filter(keep Condition) (Table, error) {
	if names := t.Columns(); len(names) > 0 && !slices.Contains(names, keep.Column) {
		return Table{}, noColumn(keep.Column, names)
	}
	return derive(t, func(own Filterer) (any, error) { return own.Filter(t.data, keep) }, func(rows Rows) (_ Rows, err error) {
		at := slices.Index(rows.Columns, keep.Column)
		if at < 0 && rows.Len() > 0 {
			return rows, noColumn(keep.Column, rows.Columns)
		}
		rows.Values, err = filterSlice(rows.Values, keep, func(values []any) any { return values[at] })
		return rows, err
	})
}

func noColumn(name string, have []string) error {
	return fmt.Errorf("there is no column %q; the table has %s", name, value.ListNames(have))
}

func filterSlice[Row any](rows []Row, keep Condition, cell func(Row) any) ([]Row, error) {
	positions, err := keep.Positions(len(rows), func(row int) (any, error) { return cell(rows[row]), nil })
	kept := make([]Row, len(positions))
	for i, row := range positions {
		kept[i] = rows[row]
	}
	return kept, err
}
