package value

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/schema"
)

// Member is a field of a Go struct, seen as a column.
type Member struct {
	schema.Field
	Index  []int // as reflect.Value.FieldByIndex takes it
	GoType reflect.Type
	// Least is the narrowest type that the field's values can need. It differs
	// from Type where the Go type leaves a unit, a scale or the whole type open.
	Least    schema.Type
	Typed    bool // the tag gives the type
	Optional bool // the input may lack the column
}

// Open reports whether only the values can tell the column's exact type.
func (m Member) Open() bool { return !m.Least.Equal(m.Type) }

// MemberFields returns the members' columns.
func MemberFields(members []Member) []schema.Field {
	fields := make([]schema.Field, len(members))
	for i, member := range members {
		fields[i] = member.Field
	}
	return fields
}

var memberCache sync.Map // reflect.Type to []Member

// Members returns the columns of a struct type, by the rules of [schema.Of]. The
// caller must not change them.
func Members(t reflect.Type) ([]Member, error) {
	if known, ok := memberCache.Load(t); ok {
		return known.([]Member), nil
	}
	if gotype.ShapeOf(t) != gotype.Struct {
		return nil, fmt.Errorf("%s is not a struct of columns", t)
	}
	typ, err := schema.TypeOf(t)
	if err != nil {
		return nil, err
	}
	fields, _ := gotype.Fields(t) // TypeOf has checked them
	members := make([]Member, len(fields))
	for i, f := range fields {
		m := Member{Field: typ.Fields[i], Index: f.Index, GoType: f.GoType, Typed: f.Type != "", Optional: f.Optional}
		if m.Least = m.Type; !m.Typed {
			m.Least = least(m.GoType, m.Type)
		}
		members[i] = m
	}
	memberCache.Store(t, members)
	return members, nil
}

// MemberOf describes a column whose values have the Go type t.
func MemberOf(name string, t reflect.Type) (Member, error) {
	typ, err := schema.TypeOf(t)
	if err != nil {
		return Member{}, fmt.Errorf("column %q: %w", name, err)
	}
	return Member{Field: schema.Field{Name: name, Type: typ, NotNull: !gotype.CanBeNull(t)}, GoType: t, Least: least(t, typ)}, nil
}

// least narrows all that the Go type t leaves open in its column type.
func least(t reflect.Type, typ schema.Type) schema.Type {
	switch shape := gotype.ShapeOf(t); {
	case shape == gotype.Pointer:
		return least(t.Elem(), typ)
	case shape == gotype.Null:
		return least(t.Field(0).Type, typ)
	case typ.Kind == schema.Any:
		return schema.Null.Type()
	case typ.Kind == schema.Decimal:
		return schema.DecimalOf(typ.Precision, 0)
	case typ.Kind == schema.List:
		return schema.ListOf(least(t.Elem(), typ.Elem()))
	case typ.Kind == schema.Map:
		return schema.MapOf(least(t.Key(), typ.Key()), least(t.Elem(), typ.Elem()))
	case typ.Kind == schema.Struct:
		members, _ := Members(t) // typ was made of them
		fields := MemberFields(members)
		for i, m := range members {
			fields[i].Type = m.Least
		}
		return schema.StructOf(fields...)
	}
	return typ.Kind.Type()
}

var scalarKinds = func() (kinds [reflect.String + 1]schema.Kind) {
	for kind := range kinds {
		if name := gotype.ScalarType(reflect.Kind(kind)); name != "" {
			typ, _ := schema.ParseType(name) // each is a type's name
			kinds[kind] = typ.Kind
		}
	}
	return kinds
}()

// ScalarKind returns the column kind of a Go type whose shape is [gotype.Scalar].
func ScalarKind(k reflect.Kind) schema.Kind { return scalarKinds[k] }
