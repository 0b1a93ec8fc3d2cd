package table

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Column is a named, typed Go slice, with a mark for each null.
type Column struct {
	field  schema.Field
	values reflect.Value
	nulls  []bool // nil when the slice alone says which values are null
	err    error  // reported by NewFrame
}

// NewColumn returns a column that shares the given slice. T may be any type that a
// struct's field may have. The column is nullable if T can be nil.
func NewColumn[T any](name string, values []T) Column {
	member, err := value.MemberOf(name, reflect.TypeFor[T]())
	c := Column{field: member.Field, values: reflect.ValueOf(values), err: err}
	if err != nil || !member.Open() && gotype.ShapeOf(member.GoType) == gotype.Scalar {
		return c
	}
	for row := range values {
		if _, err := value.Normalize(values[row]); err != nil {
			c.err = misfit(row, name, nil, err)
			return c
		}
	}
	if member.Open() {
		c.field = value.Retype(c.field, c.All(), member.Least)
	}
	return c
}

// ColumnOf returns a column of a given type that shares a slice of the type's Go
// form, or of any for a nested or mixed type. nulls may be nil. It is meant for
// implementations of [Columnar], and trusts that the values fit the type.
func ColumnOf(field schema.Field, values any, nulls []bool) Column {
	c := Column{field: field, values: reflect.ValueOf(values), nulls: nulls}
	if want := reflect.SliceOf(value.GoForm(field.Type.Kind)); reflect.TypeOf(values) != want {
		c.err = fmt.Errorf("the %s column %q needs a %s, not a %T", field.Type, field.Name, want, values)
	}
	return c
}

// WithNulls returns a nullable column whose values are null where nulls is true.
func (c Column) WithNulls(nulls []bool) Column {
	c.nulls, c.field.NotNull = nulls, false
	return c
}

// Field returns the column's name and type.
func (c Column) Field() schema.Field { return c.field }

// Len returns the number of values.
func (c Column) Len() int {
	if !c.values.IsValid() {
		return 0
	}
	return c.values.Len()
}

// Data returns the Go slice, and the marks given to [Column.WithNulls], if any.
func (c Column) Data() (values any, nulls []bool) {
	if !c.values.IsValid() {
		return nil, nil
	}
	return c.values.Interface(), c.nulls
}

// IsNull reports whether a row's value is null.
func (c Column) IsNull(row int) bool {
	return c.nulls != nil && c.nulls[row] || gotype.CanBeNull(c.values.Type().Elem()) && c.Value(row) == nil
}

// Value returns one value in the Go form of its type.
func (c Column) Value(row int) any {
	if c.nulls != nil && c.nulls[row] {
		return nil
	}
	held := c.values.Index(row).Interface()
	if v, err := value.Normalize(held); err == nil {
		return v
	}
	return held // the slice was changed since NewColumn checked it; Table.Rows reports that
}

// All yields each [Column.Value].
func (c Column) All() iter.Seq[any] {
	return func(yield func(any) bool) {
		for row := range c.Len() {
			if !yield(c.Value(row)) {
				return
			}
		}
	}
}

// reshaped applies one choice of rows to the values and to their marks.
func (c Column) reshaped(choose func(reflect.Value) reflect.Value) Column {
	c.values = choose(c.values)
	if c.nulls != nil {
		c.nulls = choose(reflect.ValueOf(c.nulls)).Interface().([]bool)
	}
	return c
}

// CollectColumn returns a column of a given type that holds count values. Each
// must fit the type exactly.
func CollectColumn(field schema.Field, count int, at func(row int) (any, error)) Column {
	c := Column{field: field, values: reflect.MakeSlice(reflect.SliceOf(value.GoForm(field.Type.Kind)), count, count)}
	for row := range count {
		held, err := at(row)
		v := held
		if err == nil {
			v, err = value.Normalize(held)
		}
		if err == nil && field.Type.Kind != schema.Union {
			v, err = value.Convert(v, field, true)
		}
		switch {
		case err != nil:
			c.err = misfit(row, field.Name, held, err)
			return c
		case v != nil:
			c.values.Index(row).Set(reflect.ValueOf(v))
			continue
		case c.nulls == nil:
			c.nulls = make([]bool, count)
		}
		c.nulls[row] = true
	}
	return c
}
