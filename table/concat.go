package table

import (
	"errors"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Concat returns the rows of t and then those of the others, in t's representation.
// Columns are unioned by name, and each gets a type that holds all its values.
func (t Table) Concat(others ...Table) (Table, error) {
	if len(others) == 0 {
		return t, nil
	}
	return derive(t, func(own Concatenator) (any, error) {
		data := []any{t.data}
		for _, other := range others {
			if other.Key() != t.Key() {
				return nil, errors.ErrUnsupported
			}
			data = append(data, other.data)
		}
		return own.Concat(data)
	}, func(first Rows) (Rows, error) {
		parts := []Rows{first}
		for _, other := range others {
			rows, err := other.Rows()
			if err != nil {
				return rows, err
			}
			parts = append(parts, rows)
		}
		return concatRows(parts), nil
	})
}

// concatSlices joins Go slices that all have one type.
func concatSlices(data []any) (any, error) {
	t := reflect.TypeOf(data[0])
	if t.Kind() != reflect.Slice || slices.ContainsFunc(data, func(part any) bool { return reflect.TypeOf(part) != t }) {
		return nil, errors.ErrUnsupported
	}
	joined := reflect.MakeSlice(t, 0, 0)
	for _, part := range data {
		joined = reflect.AppendSlice(joined, reflect.ValueOf(part))
	}
	return joined.Interface(), nil
}

func concatRows(parts []Rows) Rows {
	var union value.Unioner
	for _, part := range parts {
		union.Add(part.Columns)
	}
	joined := Rows{Columns: union.Names}
	var schemas []schema.Schema
	for _, part := range parts {
		for _, record := range part.All() {
			joined.Values = append(joined.Values, union.Spread(record))
		}
		schemas = append(schemas, schema.New(part.fields()...))
	}
	if !slices.ContainsFunc(parts, Rows.typed) {
		return joined
	}
	fields := value.UnionFields(schemas)
	for i, field := range fields {
		if !value.Fit(joined.column(i), field.Type) {
			fields[i] = value.Retype(field, joined.column(i), schema.Null.Type())
		}
	}
	joined.Schema = schema.New(fields...)
	return joined
}
