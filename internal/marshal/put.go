// Package marshal moves rows between Go values and Arrow columns.
//
// For each pair of a Go type and a column type it compiles a function that copies
// a value through a pointer, mostly with no reflection or allocation. Such a function only
// ever takes a short cut: where there is none, or it declines a value, the rules of
// package value decide, so both ways give the same result.
package marshal

import (
	"encoding"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// put appends the Go value at p. If it returns false it may have appended a part.
type put func(c *vector.Column, p unsafe.Pointer) bool

var timeType, floatType = reflect.TypeFor[time.Time](), reflect.TypeFor[float64]()

// compilePut returns nil when it knows no short cut.
func compilePut(from reflect.Type, to schema.Field) put {
	return putNullable(from, to, compileValidPut)
}

// putNullable leaves what pointers and sql.Null types hold to another function.
func putNullable(from reflect.Type, to schema.Field, valid func(reflect.Type, schema.Field) put) put {
	switch gotype.ShapeOf(from) {
	case gotype.Pointer:
		return putPointer(putNullable(from.Elem(), to, valid), to.NotNull)
	case gotype.Null:
		return putNull(putNullable(from.Field(0).Type, to, valid), from.Field(1).Offset, to.NotNull)
	}
	return valid(from, to)
}

func compileValidPut(from reflect.Type, to schema.Field) put {
	switch shape, kind := gotype.ShapeOf(from), to.Type.Kind; {
	case shape == gotype.Text && kind == schema.String:
		return putText(from)
	case shape == gotype.Scalar && value.ScalarKind(from.Kind()) == kind:
		return putScalar(kind, from.Size())
	case shape == gotype.Value && from == value.GoForm(kind):
		return putValue(to.Type)
	case shape == gotype.Bytes && kind == schema.Bytes:
		return putSequence(from, to.NotNull, func(c *vector.Column, first unsafe.Pointer, n int) bool {
			c.AppendBytes(unsafe.Slice((*byte)(first), n))
			return true
		})
	case shape == gotype.List && kind == schema.List:
		return putList(from, to)
	case hasTextKeys(from, to.Type):
		return putMap(from, to)
	case shape == gotype.Struct && kind == schema.Struct:
		return putStruct(from, to.Type.Fields)
	}
	return nil
}

// compileMemberPut serves a struct's field, and gives its offset.
func compileMemberPut(holder reflect.Type, m *value.Member, to schema.Field) (put, uintptr) {
	offset, direct := offsetOf(holder, m.Index)
	switch {
	case !direct || m.Typed && (!m.Type.Equal(to.Type) || m.Type.Kind.IsNested()):
		return nil, 0
	case m.Typed && m.Zone == "":
		return putNullable(m.GoType, to, compileTaggedPut), offset
	}
	return compilePut(m.GoType, to), offset
}

// offsetOf returns false for a field behind an embedded pointer.
func offsetOf(holder reflect.Type, index []int) (offset uintptr, direct bool) {
	for _, i := range index {
		if holder.Kind() != reflect.Struct {
			return 0, false
		}
		field := holder.Field(i)
		offset, holder = offset+field.Offset, field.Type
	}
	return offset, true
}

func putCopy[T any](c *vector.Column, p unsafe.Pointer) bool { return appended(c, *(*T)(p)) }

func putScalar(kind schema.Kind, size uintptr) put {
	switch {
	case kind == schema.String:
		return putString
	case kind == schema.Bool || kind.Bits() == 8:
		return putCopy[uint8]
	case kind.Bits() != 8*int(size): // an int of 32 bits
		return nil
	case size == 2:
		return putCopy[uint16]
	case size == 4:
		return putCopy[uint32]
	}
	return putCopy[uint64]
}

func putString(c *vector.Column, p unsafe.Pointer) bool {
	text := *(*string)(p)
	c.AppendString(text)
	return utf8.ValidString(text)
}

func putValue(t schema.Type) put {
	switch t.Kind {
	case schema.Date:
		return putCopy[value.Date]
	case schema.UUID:
		return putCopy[value.UUID]
	case schema.Decimal:
		return func(c *vector.Column, p unsafe.Pointer) bool {
			words, ok := value.QuickWords(*(*value.Decimal)(p), &t)
			c.AppendWords(words)
			return ok
		}
	case schema.Timestamp:
		return func(c *vector.Column, p unsafe.Pointer) bool {
			ticks, err := value.InstantTicks(*(*time.Time)(p), t.Unit)
			vector.Append(c, ticks)
			return err == nil
		}
	case schema.DateTime:
		return putTicks[value.DateTime](t.Unit)
	case schema.Time:
		return putTicks[value.Time](t.Unit)
	case schema.Duration:
		return putTicks[time.Duration](t.Unit)
	}
	return nil
}

func putTicks[T any](unit schema.Unit) put {
	return func(c *vector.Column, p unsafe.Pointer) bool {
		ticks, err := value.Ticks(*(*T)(p), unit)
		vector.Append(c, ticks)
		return err == nil
	}
}

// compileTaggedPut also knows the changes of kind that a tag's type consents to.
func compileTaggedPut(from reflect.Type, to schema.Field) put {
	switch t := to.Type; {
	case from == timeType && t.Kind == schema.Date:
		return putMidnight
	case from == timeType && t.Kind == schema.DateTime:
		return func(c *vector.Column, p unsafe.Pointer) bool {
			ticks, err := value.InstantTicks(value.DateTimeOf(*(*time.Time)(p)).Time(), t.Unit)
			return err == nil && appended(c, ticks)
		}
	case from == floatType && t.Kind == schema.Decimal:
		return func(c *vector.Column, p unsafe.Pointer) bool {
			d, exact := value.QuickDecimal(*(*float64)(p), t.Scale)
			words, fits := value.QuickWords(d, &t)
			c.AppendWords(words)
			return exact && fits
		}
	}
	return compileValidPut(from, to)
}

func putMidnight(c *vector.Column, p unsafe.Pointer) bool {
	wall := value.DateTimeOf(*(*time.Time)(p)).Time()
	day := value.Date(wall.Unix() / (24 * 60 * 60))
	vector.Append(c, day)
	return day.Time().Equal(wall)
}

func putText(from reflect.Type) put {
	if !reflect.PointerTo(from).Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return nil
	}
	return func(c *vector.Column, p unsafe.Pointer) bool {
		text, err := reflect.NewAt(from, p).Interface().(encoding.TextMarshaler).MarshalText()
		c.AppendBytes(text)
		return err == nil && utf8.Valid(text)
	}
}

func putPointer(held put, notNull bool) put {
	if held == nil {
		return nil
	}
	return putUnlessNil(notNull, func(c *vector.Column, p unsafe.Pointer) bool { return held(c, *(*unsafe.Pointer)(p)) })
}

// putUnlessNil serves anything that is nil when its first word is.
func putUnlessNil(notNull bool, valid put) put {
	return func(c *vector.Column, p unsafe.Pointer) bool {
		if *(*unsafe.Pointer)(p) == nil {
			c.AppendNull()
			return !notNull
		}
		return valid(c, p)
	}
}

func putNull(held put, validOffset uintptr, notNull bool) put {
	if held == nil {
		return nil
	}
	return func(c *vector.Column, p unsafe.Pointer) bool {
		if !*(*bool)(unsafe.Add(p, validOffset)) {
			c.AppendNull()
			return !notNull
		}
		return held(c, p)
	}
}

// putLoose is the short cut for the commonest values in an interface. If it returns
// false it has appended nothing.
func putLoose(c *vector.Column, v any, kind schema.Kind) bool {
	switch v := v.(type) {
	case int:
		return kind == schema.Int64 && appended(c, int64(v))
	case int64:
		return kind == schema.Int64 && appended(c, v)
	case float64:
		return kind == schema.Float64 && appended(c, v)
	case bool:
		return kind == schema.Bool && appended(c, v)
	case value.Date:
		return kind == schema.Date && appended(c, v)
	case string:
		if kind == schema.String && utf8.ValidString(v) {
			c.AppendString(v)
			return true
		}
	}
	return false
}

func appended[T any](c *vector.Column, v T) bool {
	vector.Append(c, v)
	return true
}
