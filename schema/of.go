package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/gotype"
)

// Of returns the columns of the struct type T, or of the struct that T points to.
//
// Each exported field is a column, and an embedded struct lends its own fields.
// Only a pointer, slice, map, interface or sql.Null field can be null. A tag
// gives the column's name and contract, and `weft:"-"` leaves a field out:
//
//	Day   time.Time `weft:"day,type=date,format=%d.%m.%Y"`
//	Price float64   `weft:"price,type=decimal(12,2),truncate"`
//	Seen  time.Time `weft:"seen,tz=Europe/Berlin"`
//	Land  string    `weft:"country,default=DE"`
//	Note  *string   `weft:"note,optional"`
//	Place string    `weft:"'City, State'"`
func Of[T any]() (Schema, error) {
	t := gotype.Indirect(reflect.TypeFor[T]())
	if gotype.ShapeOf(t) != gotype.Struct {
		return Schema{}, fmt.Errorf("%s is not a struct of columns", t)
	}
	typ, err := TypeOf(t)
	return New(typ.Fields...), err
}

// TypeOf returns the type of a column whose values have a Go type, by the rules of [Of].
func TypeOf(t reflect.Type) (Type, error) {
	typ, err := goTypes{}.typeOf(t)
	if err != nil {
		return Type{}, fmt.Errorf("%s: %w", t, err)
	}
	return typ, nil
}

// goTypes is the chain of types being described, which a recursive type meets again.
type goTypes []reflect.Type

func (outer goTypes) typeOf(t reflect.Type) (Type, error) {
	if slices.Contains(outer, t) {
		return Type{}, fmt.Errorf("%s contains itself, so it has no column type: tag the field with type=json", t)
	}
	inner := append(slices.Clip(outer), t)
	switch shape := gotype.ShapeOf(t); {
	case shape == gotype.Scalar:
		return ParseType(gotype.ScalarType(t.Kind()))
	case shape == gotype.Value:
		return ParseType(gotype.ValueType(t))
	case shape == gotype.Bytes:
		return Bytes.Type(), nil
	case shape == gotype.Text:
		return String.Type(), nil
	case shape == gotype.Any || gotype.IsLooseMap(t):
		return Any.Type(), nil
	case shape == gotype.Pointer:
		return inner.typeOf(t.Elem())
	case shape == gotype.Null:
		return inner.typeOf(t.Field(0).Type)
	case shape == gotype.List:
		elem, err := inner.typeOf(t.Elem())
		return ListOf(elem), err
	case shape == gotype.Map:
		return inner.mapOf(t)
	case shape == gotype.Struct:
		return inner.structOf(t)
	}
	return Type{}, fmt.Errorf("no column can hold a %s", t)
}

func (outer goTypes) mapOf(t reflect.Type) (Type, error) {
	key, err := outer.typeOf(t.Key())
	if err != nil {
		return Type{}, err
	}
	elem, err := outer.typeOf(t.Elem())
	return MapOf(key, elem), err
}

func (outer goTypes) structOf(t reflect.Type) (Type, error) {
	columns, err := gotype.Fields(t)
	if err != nil {
		return Type{}, err
	}
	fields := make([]Field, len(columns))
	for i, c := range columns {
		fields[i] = Field{
			Name: c.Name, NotNull: !c.Nullable, Default: c.Default, Zone: c.Zone, Truncate: c.Truncate,
			Format: c.Format, OrISO: c.Format != "", // a struct reads back what it wrote
		}
		if fields[i].Type, err = outer.fieldType(c); err != nil {
			return Type{}, fmt.Errorf("field %s: %w", c.GoName, err)
		}
	}
	return StructOf(fields...), nil
}

// fieldType lets a tag override the Go type. Only json takes one that no column can hold.
func (outer goTypes) fieldType(c gotype.Field) (Type, error) {
	if c.Type == "" {
		return outer.typeOf(c.GoType)
	}
	tagged, err := ParseType(c.Type)
	if err == nil && tagged.Kind != JSON {
		_, err = outer.typeOf(c.GoType)
	}
	return tagged, err
}
