// Package gotype says how Go types stand for columns: the shape of a type's values,
// and the fields and tags of a struct. Package schema gives them their column types.
package gotype

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"
	"uuid"
)

// Shape says how the values of a Go type are taken apart and put together.
type Shape uint8

// The shapes.
const (
	None    Shape = iota // a channel, function or complex number
	Scalar               // a bool, number or string, named or not
	Value                // time.Time, time.Duration, uuid.UUID, json.Number, json.RawMessage, or a value type of package table
	Bytes                // a slice or array of bytes
	Text                 // an encoding.TextMarshaler or TextUnmarshaler
	Pointer              // nil is null
	Null                 // sql.Null[T], sql.NullString and the like
	List                 // a slice or array
	Map                  // a Go map
	Struct               // a struct of columns
	Any                  // an interface
)

// valuePackage goes by name, since it imports this one.
const valuePackage = "github.com/weft-data/weft/internal/value"

var (
	standardValues = map[reflect.Type]string{
		reflect.TypeFor[time.Time](): "timestamp(ns)", reflect.TypeFor[time.Duration](): "duration(ns)", reflect.TypeFor[uuid.UUID](): "uuid",
		reflect.TypeFor[json.RawMessage](): "json", reflect.TypeFor[json.Number](): "decimal(38,9)",
	}
	ownValues = map[string]string{
		"Date": "date", "Time": "time(ns)", "DateTime": "datetime(ns)", "Decimal": "decimal(38,9)",
		"JSON": "json", "Record": "any", "Map": "any",
	}
	containers = map[reflect.Kind]Shape{reflect.Slice: List, reflect.Array: List, reflect.Map: Map, reflect.Struct: Struct}
)

// ValueType spells the column type of a [Value], and is empty for other types.
func ValueType(t reflect.Type) string {
	if t.PkgPath() == valuePackage {
		return ownValues[t.Name()]
	}
	return standardValues[t]
}

// ScalarType spells the column type of a [Scalar] of the given kind, and is empty for other kinds.
func ScalarType(kind reflect.Kind) string {
	switch {
	case kind == reflect.Int || kind == reflect.Uint:
		return kind.String() + "64"
	case reflect.Bool <= kind && kind <= reflect.Float64 && kind != reflect.Uintptr || kind == reflect.String:
		return kind.String()
	}
	return ""
}

var shapes sync.Map // reflect.Type to Shape

// ShapeOf returns the shape of a Go type.
func ShapeOf(t reflect.Type) Shape {
	shape, known := shapes.Load(t)
	if !known {
		shape = findShape(t)
		shapes.Store(t, shape)
	}
	return shape.(Shape)
}

func findShape(t reflect.Type) Shape {
	switch {
	case ValueType(t) != "":
		return Value
	case t.Kind() == reflect.Pointer:
		return Pointer
	case t.Kind() == reflect.Interface:
		return Any
	case t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null"):
		return Null
	case isText(t):
		return Text
	case ScalarType(t.Kind()) != "":
		return Scalar
	case containers[t.Kind()] == List && t.Elem() == reflect.TypeFor[byte]():
		return Bytes
	}
	return containers[t.Kind()]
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

// CanBeNull reports whether a Go type has a value that stands for null.
func CanBeNull(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return ShapeOf(t) == Null
}

// IsLooseMap reports whether t is map[string]any, under any name.
func IsLooseMap(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.AssignableTo(reflect.TypeFor[map[string]any]())
}

// Indirect returns what a pointer type points to, and any other type as it is.
func Indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
