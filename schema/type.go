// Package schema describes the columns of a table: their names, types and
// contracts. It names no table library.
package schema

import (
	"fmt"
	"slices"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds of column.
const (
	Null Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Decimal
	String
	Bytes
	Date
	Time
	DateTime  // a date and time of day in no zone
	Timestamp // an instant
	Duration
	UUID
	JSON
	List
	Map
	Struct
	Any     // in memory only; written as JSON
	Union   // in memory only; written as JSON
	Foreign // another library's type, passed through untouched
)

// Type returns the kind's type with default parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// IsInteger reports whether k is a signed or unsigned integer.
func (k Kind) IsInteger() bool { return Int8 <= k && k <= Uint64 }

// IsUnsigned reports whether k is an unsigned integer.
func (k Kind) IsUnsigned() bool { return Uint8 <= k && k <= Uint64 }

// IsFloat reports whether k is a binary floating-point number.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// IsNumber reports whether k is an integer, a float or a decimal.
func (k Kind) IsNumber() bool { return Int8 <= k && k <= Decimal }

// IsNested reports whether k is a list, a map or a struct.
func (k Kind) IsNested() bool { return List <= k && k <= Struct }

// HasUnit reports whether values of kind k count in a [Unit].
func (k Kind) HasUnit() bool { return Time <= k && k <= Duration }

// Bits returns the width of an integer or float, and 0 for other kinds.
func (k Kind) Bits() int {
	switch {
	case k.IsInteger():
		return 8 << ((k - Int8) % 4)
	case k.IsFloat():
		return 32 << (k - Float32)
	}
	return 0
}

// Unit is the resolution of a time type. A finer unit compares greater.
type Unit int8

// The units. The zero Unit is the default, Microsecond.
const (
	Second Unit = iota - 2
	Millisecond
	Microsecond
	Nanosecond
)

// Digits returns how many digits of a second the unit holds.
func (u Unit) Digits() int { return 3 * int(u-Second) }

// PerSecond returns how many units make a second.
func (u Unit) PerSecond() int64 { return [...]int64{1, 1e3, 1e6, 1e9}[u-Second] }

// Limits on a schema.
const (
	MaxColumns   = 16384
	MaxDepth     = 100
	MaxPrecision = 76
)

// Type is the type of a column or of a value nested in one.
type Type struct {
	Kind             Kind
	Unit             Unit // of time, datetime, timestamp and duration
	Precision, Scale int  // of a decimal
	// Fields holds a struct's fields, a list's element, a map's key and
	// value, or a union's members.
	Fields []Field
	// Native is the other library's own value for a Foreign type.
	Native fmt.Stringer
}

// DecimalOf returns decimal(precision,scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// ListOf returns list<elem>.
func ListOf(elem Type) Type {
	return Type{Kind: List, Fields: []Field{{Name: "element", Type: elem}}}
}

// MapOf returns map<key,elem>.
func MapOf(key, elem Type) Type {
	return Type{Kind: Map, Fields: []Field{{Name: "key", Type: key, NotNull: true}, {Name: "value", Type: elem}}}
}

// StructOf returns a struct of the given fields.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// UnionOf returns a union of the given members.
func UnionOf(members ...Type) Type {
	union := Type{Kind: Union}
	for _, member := range members {
		union.Fields = append(union.Fields, Field{Type: member})
	}
	return union
}

// Key returns the key type of a map.
func (t Type) Key() Type { return t.Fields[0].Type }

// Elem returns the element type of a list or the value type of a map.
func (t Type) Elem() Type { return t.Fields[len(t.Fields)-1].Type }

// Equal reports whether t and other hold the same values in the same layout.
// The contracts of nested fields, such as NotNull, do not count.
func (t Type) Equal(other Type) bool {
	if t.Kind == Foreign && other.Kind == Foreign {
		return t.Native.String() == other.Native.String()
	}
	return t.Kind == other.Kind && t.Unit == other.Unit &&
		t.Precision == other.Precision && t.Scale == other.Scale &&
		slices.EqualFunc(t.Fields, other.Fields, sameNameAndType)
}

func sameNameAndType(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }
