package value

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/schema"
)

var errTooDeep = fmt.Errorf("is nested more than %d deep, or contains itself", schema.MaxDepth)

// Normalize returns any Go value in the Go form of its type: an int as an int64, a
// nil pointer, slice or map as nil, a struct or a map[string]any as a Record, and
// so on. It never changes v, but the result may share its bytes.
func Normalize(v any) (any, error) { return whole(normalize(v, 0)) }

// whole drops what a failure left half made.
func whole(v any, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return v, nil
}

// NeedsNormalizing reports whether [Normalize] has anything to change or check in v.
func NeedsNormalizing(v any) bool {
	switch v := v.(type) {
	case nil, string, int64, float64, bool, int8, int16, int32, uint8, uint16, uint32, uint64, float32,
		Decimal, Date, Time, DateTime, time.Duration, UUID:
		return false
	case time.Time:
		return v != v.UTC()
	}
	return true
}

func normalize(v any, depth int) (any, error) {
	if !NeedsNormalizing(v) {
		return v, nil
	}
	switch held := v.(type) {
	case int:
		return int64(held), nil
	case time.Time:
		return held.UTC(), nil
	case json.Number:
		return numberOf(cmp.Or(held, "0"))
	case JSON:
		return held.compact()
	case json.RawMessage:
		if held == nil {
			return nil, nil
		}
		return JSON(held).compact()
	case Record:
		return normalizeRecord(held, depth)
	case Map:
		return normalizeMap(held, depth)
	case map[string]any:
		if held == nil {
			return nil, nil
		}
		return normalizeRecord(SortedRecord(held), depth)
	}
	return normalizeReflected(reflect.ValueOf(v), depth)
}

// SortedRecord returns a map's values as they are, in the order of their names.
func SortedRecord(m map[string]any) Record {
	r := Record{slices.Sorted(maps.Keys(m)), make([]any, len(m))}
	for i, name := range r.Names {
		r.Values[i] = m[name]
	}
	return r
}

// CheckNames reports a name that appears twice or is not valid UTF-8.
func CheckNames(names []string) error {
	sorted := slices.Sorted(slices.Values(names))
	for i, name := range sorted {
		if !utf8.ValidString(name) {
			return fmt.Errorf("the name %q is not valid UTF-8", name)
		}
		if i > 0 && name == sorted[i-1] {
			return fmt.Errorf("the name %q appears twice", name)
		}
	}
	return nil
}

// Check reports a record that repeats a name, or has not one value for each.
func (r Record) Check() error {
	if len(r.Names) != len(r.Values) {
		return fmt.Errorf("has %d values for %d names", len(r.Values), len(r.Names))
	}
	return CheckNames(r.Names)
}

func normalizeRecord(r Record, depth int) (any, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	values, err := normalizeEach(len(r.Values), depth, func(i int) any { return r.Values[i] })
	return Record{r.Names, values}, err
}

func normalizeMap(m Map, depth int) (any, error) {
	if m == nil {
		return nil, nil
	}
	entries := make(Map, len(m))
	for i, entry := range m {
		pair, err := normalizeEach(2, depth, func(i int) any { return [...]any{entry.Key, entry.Value}[i] })
		if err != nil {
			return nil, err
		}
		entries[i] = Entry{pair[0], pair[1]}
	}
	return entries, nil
}

func normalizeEach(count, depth int, at func(int) any) (_ []any, err error) {
	if depth >= schema.MaxDepth {
		return nil, errTooDeep
	}
	values := make([]any, count)
	for i := range values {
		if values[i], err = normalize(at(i), depth+1); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return v.IsNil()
	}
	return false
}

func normalizeReflected(v reflect.Value, depth int) (any, error) {
	switch {
	case isNil(v):
		return nil, nil
	case depth > schema.MaxDepth:
		return nil, errTooDeep
	}
	switch gotype.ShapeOf(v.Type()) {
	case gotype.Scalar:
		return normalizeScalar(v), nil
	case gotype.Bytes:
		return addressable(v).Bytes(), nil
	case gotype.Text:
		return marshalText(v)
	case gotype.Pointer:
		return normalize(v.Elem().Interface(), depth+1)
	case gotype.Null:
		if !v.Field(1).Bool() {
			return nil, nil
		}
		return normalize(v.Field(0).Interface(), depth)
	case gotype.List:
		return normalizeEach(v.Len(), depth, func(i int) any { return v.Index(i).Interface() })
	case gotype.Map:
		return normalizeGoMap(v, depth)
	case gotype.Struct:
		return normalizeStruct(v, depth)
	}
	return nil, fmt.Errorf("no column can hold a %s", v.Type())
}

func normalizeScalar(v reflect.Value) any {
	kind := ScalarKind(v.Kind())
	switch {
	case v.CanInt():
		return sizedInteger(kind, uint64(v.Int()))
	case v.CanUint():
		return sizedInteger(kind, v.Uint())
	case kind == schema.Float32:
		return float32(v.Float())
	case kind == schema.Float64:
		return v.Float()
	case kind == schema.Bool:
		return v.Bool()
	}
	return v.String()
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

func marshalText(v reflect.Value) (any, error) {
	marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](addressable(v).Addr())
	switch {
	case ok:
		text, err := marshaler.MarshalText()
		return string(text), err
	case v.Kind() == reflect.String:
		return v.String(), nil
	}
	return nil, fmt.Errorf("%s has UnmarshalText but no MarshalText", v.Type())
}

// normalizeGoMap sorts the entries, since a Go map has no order of its own.
func normalizeGoMap(v reflect.Value, depth int) (any, error) {
	if v.Type().ConvertibleTo(reflect.TypeFor[map[string]any]()) {
		return normalize(v.Convert(reflect.TypeFor[map[string]any]()).Interface(), depth)
	}
	entries := make(Map, 0, v.Len())
	for key, element := range v.Seq2() {
		entries = append(entries, Entry{key.Interface(), element.Interface()})
	}
	normal, err := normalizeMap(entries, depth)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(normal.(Map), func(a, b Entry) int {
		if order, ok := Compare(a.Key, b.Key); ok {
			return order
		}
		return cmp.Compare(Text(a.Key), Text(b.Key))
	})
	return normal, nil
}

func normalizeStruct(v reflect.Value, depth int) (any, error) {
	members, err := Members(v.Type())
	if err != nil {
		return nil, err
	}
	r := Record{make([]string, len(members)), make([]any, len(members))}
	for i := range members {
		r.Names[i] = members[i].Name
		if r.Values[i], err = memberValue(v, &members[i], depth+1); err != nil {
			return nil, fmt.Errorf("field %q: %w", r.Names[i], err)
		}
	}
	return r, nil
}

// MemberValue returns one column's value from a Go struct or a pointer to one, in the type
// that its tag gives. A value that does not fit that type comes with the error.
func MemberValue(holder reflect.Value, m *Member) (any, error) {
	if isNil(holder) {
		return nil, errors.New("the row is a nil pointer")
	}
	return memberValue(reflect.Indirect(holder), m, 0)
}

func memberValue(holder reflect.Value, m *Member, depth int) (any, error) {
	field, behindNil := holder.FieldByIndexErr(m.Index)
	if behindNil != nil || isNil(field) {
		return nil, nil
	}
	if m.Typed && m.Type.Kind == schema.JSON {
		return whole(fieldJSON(field))
	}
	v, err := whole(normalize(field.Interface(), depth))
	if err != nil || !m.Typed {
		return v, err
	}
	if _, ok := v.(time.Time); ok && m.Zone == "" {
		v = onOwnClock(field, m.Type.Kind)
	}
	converted, err := Convert(v, m.Field, true)
	if err != nil {
		return v, err
	}
	return converted, nil
}

// onOwnClock reads a time that is tagged as having no zone in its own location,
// so that local midnight is a date.
func onOwnClock(field reflect.Value, kind schema.Kind) any {
	for field.Type() != reflect.TypeFor[time.Time]() {
		if field.Kind() == reflect.Struct {
			field = field.Field(0)
		} else {
			field = field.Elem()
		}
	}
	t := field.Interface().(time.Time)
	if kind == schema.Date || kind == schema.DateTime {
		return DateTimeOf(t)
	}
	return t.UTC()
}

// fieldJSON takes strings and bytes for JSON text, and marshals anything else.
func fieldJSON(field reflect.Value) (any, error) {
	if text, ok := jsonText(field); ok {
		return JSON(text).compact()
	}
	text, err := json.Marshal(field.Interface())
	return JSON(text), err
}

func jsonText(field reflect.Value) (string, bool) {
	switch field = reflect.Indirect(field); {
	case field.Kind() == reflect.String:
		return field.String(), true
	case field.Type() == reflect.TypeFor[[]byte]():
		return string(field.Bytes()), true
	}
	return "", false
}
