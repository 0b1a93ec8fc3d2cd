package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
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
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	members, err := Members(t)
	return New(MemberFields(members)...), err
}

// Member is a field of a Go struct, seen as a column.
type Member struct {
	Field
	Index  []int // as reflect.Value.FieldByIndex takes it
	GoType reflect.Type
	// Least is the narrowest type that the field's values can need. It differs
	// from Type where the Go type leaves a unit, a scale or the whole type open.
	Least    Type
	Typed    bool // the tag gives the type
	Optional bool // the input may lack the column
}

// Open reports whether only the values can tell the column's exact type.
func (m Member) Open() bool { return !m.Least.Equal(m.Type) }

// MemberFields returns the members' columns.
func MemberFields(members []Member) []Field {
	fields := make([]Field, len(members))
	for i, member := range members {
		fields[i] = member.Field
	}
	return fields
}

var memberCache sync.Map // reflect.Type to []Member

// Members returns the columns of a struct type, by the rules of [Of]. The
// caller must not change them.
func Members(t reflect.Type) ([]Member, error) {
	if known, ok := memberCache.Load(t); ok {
		return known.([]Member), nil
	}
	if ShapeOf(t) != StructShape {
		return nil, fmt.Errorf("%s is not a struct of columns", t)
	}
	members, err := goTypes{}.members(t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t, err)
	}
	memberCache.Store(t, members)
	return members, nil
}

// MemberOf describes a column whose values have the Go type t.
func MemberOf(name string, t reflect.Type) (Member, error) { return goTypes{}.member(name, t) }

// Shape says how the values of a Go type are taken apart and put together.
type Shape uint8

// The shapes.
const (
	NoShape      Shape = iota // a channel, function or complex number
	ScalarShape               // a bool, number or string, named or not
	ValueShape                // time.Time, time.Duration, json.Number, json.RawMessage, or a value type of package table
	BytesShape                // a slice or array of bytes
	TextShape                 // an encoding.TextMarshaler or TextUnmarshaler
	PointerShape              // nil is null
	NullShape                 // sql.Null[T], sql.NullString and the like
	ListShape                 // a slice or array
	MapShape                  // a Go map
	StructShape               // a struct of columns
	AnyShape                  // an interface
)

const valuePackage = "github.com/weft-data/weft/internal/value"

var (
	valueKinds = map[reflect.Type]Kind{
		reflect.TypeFor[time.Time](): Timestamp, reflect.TypeFor[time.Duration](): Duration,
		reflect.TypeFor[json.RawMessage](): JSON, reflect.TypeFor[json.Number](): Decimal,
	}
	// ownKinds goes by name, since the package that declares these types imports this one.
	ownKinds = map[string]Kind{
		"Date": Date, "Time": Time, "DateTime": DateTime, "Decimal": Decimal,
		"UUID": UUID, "JSON": JSON, "Record": Any, "Map": Any,
	}
	scalarKinds = map[reflect.Kind]Kind{
		reflect.Bool: Bool, reflect.String: String, reflect.Float32: Float32, reflect.Float64: Float64,
		reflect.Int: Int64, reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
		reflect.Uint: Uint64, reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	}
	containerShapes = map[reflect.Kind]Shape{
		reflect.Slice: ListShape, reflect.Array: ListShape, reflect.Map: MapShape, reflect.Struct: StructShape,
	}
)

func valueKind(t reflect.Type) (Kind, bool) {
	if t.PkgPath() == valuePackage {
		kind, ok := ownKinds[t.Name()]
		return kind, ok
	}
	kind, ok := valueKinds[t]
	return kind, ok
}

// ShapeOf returns the shape of a Go type.
func ShapeOf(t reflect.Type) Shape {
	_, isValue := valueKind(t)
	_, isScalar := scalarKinds[t.Kind()]
	switch {
	case isValue:
		return ValueShape
	case t.Kind() == reflect.Pointer:
		return PointerShape
	case t.Kind() == reflect.Interface:
		return AnyShape
	case t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null"):
		return NullShape
	case isText(t):
		return TextShape
	case isScalar:
		return ScalarShape
	case containerShapes[t.Kind()] == ListShape && t.Elem() == reflect.TypeFor[byte]():
		return BytesShape
	}
	return containerShapes[t.Kind()]
}

// isText leaves out a struct that has other columns beside an embedded
// marshaler, such as a time.Time: the promoted method would lose them.
func isText(t reflect.Type) bool {
	marshals := func(t reflect.Type) bool {
		p := reflect.PointerTo(t)
		return p.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	}
	if t.Kind() == reflect.Struct && t.NumField() > 1 {
		for field := range t.Fields() {
			if field.Anonymous && (marshals(field.Type) || field.Type.Kind() == reflect.Pointer && marshals(field.Type.Elem())) {
				return false
			}
		}
	}
	return marshals(t)
}

// goTypes is the chain of types being described, which a recursive type meets again.
type goTypes []reflect.Type

func (outer goTypes) member(name string, t reflect.Type) (Member, error) {
	m := Member{Field: Field{Name: name, NotNull: !CanBeNull(t)}, GoType: t}
	if slices.Contains(outer, t) {
		return m, fmt.Errorf("%s contains itself, so it has no column type: tag the field with type=json", t)
	}
	var err error
	switch ShapeOf(t) {
	case ScalarShape:
		m.Type, m.Least = scalarKinds[t.Kind()].Type(), scalarKinds[t.Kind()].Type()
	case ValueShape:
		m.Type, m.Least = valueTypes(t)
	case BytesShape:
		m.Type, m.Least = Bytes.Type(), Bytes.Type()
	case TextShape:
		m.Type, m.Least = String.Type(), String.Type()
	case AnyShape:
		m.Type = Any.Type()
	case NoShape:
		err = fmt.Errorf("no column can hold a %s", t)
	default:
		m.Type, m.Least, err = outer.container(t)
	}
	return m, err
}

// CanBeNull reports whether a Go type has a value that stands for null.
func CanBeNull(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return ShapeOf(t) == NullShape
}

func valueTypes(t reflect.Type) (nominal, least Type) {
	switch kind, _ := valueKind(t); {
	case kind == Decimal:
		return DecimalOf(38, 9), DecimalOf(38, 0)
	case kind == Any:
		return Any.Type(), Null.Type()
	case kind.HasUnit():
		return Type{Kind: kind, Unit: Nanosecond}, kind.Type()
	default:
		return kind.Type(), kind.Type()
	}
}

func (outer goTypes) container(t reflect.Type) (nominal, least Type, err error) {
	shape, inner := ShapeOf(t), append(slices.Clip(outer), t)
	switch shape {
	case StructShape:
		members, err := outer.members(t)
		nominal, least = StructOf(MemberFields(members)...), StructOf(MemberFields(members)...)
		for i, member := range members {
			least.Fields[i].Type = member.Least
		}
		return nominal, least, err
	case NullShape:
		held, err := inner.member("", t.Field(0).Type)
		return held.Type, held.Least, err
	}
	elem, err := inner.member("", t.Elem())
	switch {
	case err != nil || shape == PointerShape:
		return elem.Type, elem.Least, err
	case shape == ListShape:
		return ListOf(elem.Type), ListOf(elem.Least), nil
	case t.AssignableTo(reflect.TypeFor[map[string]any]()):
		return Any.Type(), Null.Type(), nil
	}
	key, err := inner.member("", t.Key())
	return MapOf(key.Type, elem.Type), MapOf(key.Least, elem.Least), err
}

// ScalarKind returns the kind of a Go type of [ScalarShape].
func ScalarKind(k reflect.Kind) Kind { return scalarKinds[k] }
