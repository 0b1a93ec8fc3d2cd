package value

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/weft-data/weft/schema"
)

// KindOf returns the kind that v is the Go form of, or Foreign if it is none.
func KindOf(v any) schema.Kind {
	switch v.(type) {
	case nil:
		return schema.Null
	case bool:
		return schema.Bool
	case int8:
		return schema.Int8
	case int16:
		return schema.Int16
	case int32:
		return schema.Int32
	case int64:
		return schema.Int64
	case uint8:
		return schema.Uint8
	case uint16:
		return schema.Uint16
	case uint32:
		return schema.Uint32
	case uint64:
		return schema.Uint64
	case float32:
		return schema.Float32
	case float64:
		return schema.Float64
	case Decimal:
		return schema.Decimal
	case string:
		return schema.String
	case []byte:
		return schema.Bytes
	case Date:
		return schema.Date
	case Time:
		return schema.Time
	case DateTime:
		return schema.DateTime
	case time.Time:
		return schema.Timestamp
	case time.Duration:
		return schema.Duration
	case UUID:
		return schema.UUID
	case JSON:
		return schema.JSON
	case []any:
		return schema.List
	case Map:
		return schema.Map
	case Record:
		return schema.Struct
	}
	return schema.Foreign
}

// GoForm returns the Go type of a kind's values, and any for those that are nested or mixed.
func GoForm(kind schema.Kind) reflect.Type {
	for _, zero := range [...]any{
		false, int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), float64(0),
		Decimal{}, "", []byte(nil), Date(0), Time(0), DateTime{}, time.Time{}, time.Duration(0), UUID{}, JSON(""),
	} {
		if KindOf(zero) == kind {
			return reflect.TypeOf(zero)
		}
	}
	return reflect.TypeFor[any]()
}

// FromWords returns the Go form of a fixed-width value. It fails only for a
// duration of more than 292 years, which a time.Duration cannot hold.
func FromWords(t schema.Type, w Words) (any, error) {
	switch t.Kind {
	case schema.Bool:
		return w[0] != 0, nil
	case schema.Float32:
		return float32(w.Float()), nil
	case schema.Float64:
		return w.Float(), nil
	case schema.Decimal:
		return decimalFromWords(w, t.Scale), nil
	case schema.Date:
		return Date(w[0]), nil
	case schema.UUID:
		return UUID(w.UUID()), nil
	}
	if t.Kind.HasUnit() {
		return FromTicks(t, w.Int())
	}
	return sizedInteger(t.Kind, w[0]), nil
}

func sizedInteger(kind schema.Kind, bits uint64) any {
	switch kind {
	case schema.Int8:
		return int8(bits)
	case schema.Int16:
		return int16(bits)
	case schema.Int32:
		return int32(bits)
	case schema.Int64:
		return int64(bits)
	case schema.Uint8:
		return uint8(bits)
	case schema.Uint16:
		return uint16(bits)
	case schema.Uint32:
		return uint32(bits)
	}
	return bits
}

// ToWords returns the physical form of a fixed-width value that [Convert] has
// brought to the type t.
func ToWords(t schema.Type, v any) Words {
	if n, _, ok := integerOf(v); ok {
		return Words{n}
	}
	if f, ok := floatOf(v); ok {
		return Words{math.Float64bits(f)}
	}
	switch v := v.(type) {
	case bool:
		if v {
			return Words{1}
		}
		return Words{}
	case Decimal:
		return v.unscaled
	case Date:
		return Words{uint64(v)}
	case UUID:
		return wordsOfUUID(v)
	}
	ticks, _ := Ticks(v, t.Unit)
	return Words{uint64(ticks)}
}

// integerOf returns the two's complement bits of any sized integer.
func integerOf(v any) (bits uint64, negative, ok bool) {
	switch v := v.(type) {
	case int8:
		return uint64(v), v < 0, true
	case int16:
		return uint64(v), v < 0, true
	case int32:
		return uint64(v), v < 0, true
	case int64:
		return uint64(v), v < 0, true
	case uint8:
		return uint64(v), false, true
	case uint16:
		return uint64(v), false, true
	case uint32:
		return uint64(v), false, true
	case uint64:
		return v, false, true
	}
	return 0, false, false
}

func floatOf(v any) (float64, bool) {
	if f, ok := v.(float32); ok {
		return float64(f), true
	}
	f, ok := v.(float64)
	return f, ok
}

// FromTicks returns the Go form of a count of t's units, as [FromWords] does.
func FromTicks(t schema.Type, ticks int64) (any, error) {
	switch t.Kind {
	case schema.Timestamp:
		return InstantAt(ticks, t.Unit), nil
	case schema.DateTime:
		return DateTimeOf(InstantAt(ticks, t.Unit)), nil
	}
	factor := 1e9 / t.Unit.PerSecond()
	nanos := ticks * factor
	switch {
	case nanos/factor != ticks:
		return nil, fmt.Errorf("%s is longer than a time.Duration can be", AppendDuration(nil, ticks, t.Unit))
	case t.Kind == schema.Time:
		return Time(nanos), nil
	}
	return time.Duration(nanos), nil
}

// InstantAt returns the time that lies a count of units after 1970, in UTC.
func InstantAt(ticks int64, unit schema.Unit) time.Time {
	seconds, part := splitSeconds(ticks, unit)
	return time.Unix(seconds, part*nanosPerUnit[unit-schema.Second]).UTC()
}

var nanosPerUnit = [...]int64{1e9, 1e6, 1e3, 1}

// Ticks counts a Time, DateTime, time.Time or time.Duration in units. The error
// is ErrRange, or ErrInexact with the count cut to fit.
func Ticks(v any, unit schema.Unit) (int64, error) {
	switch v := v.(type) {
	case time.Time:
		return InstantTicks(v, unit)
	case DateTime:
		return InstantTicks(v.Time(), unit)
	case Time:
		if v < 0 || v > daySeconds*1e9 {
			return 0, ErrRange
		}
		return nanosTicks(int64(v), unit)
	case time.Duration:
		return nanosTicks(int64(v), unit)
	}
	return 0, ErrSyntax
}

// InstantTicks is [Ticks] for a time.Time.
func InstantTicks(t time.Time, unit schema.Unit) (int64, error) {
	part, err := nanosTicks(int64(t.Nanosecond()), unit)
	ticks := t.Unix()*unit.PerSecond() + part // may wrap, which splitting it again shows
	if seconds, _ := splitSeconds(ticks, unit); seconds != t.Unix() {
		return 0, ErrRange
	}
	return ticks, err
}

func nanosTicks(nanos int64, unit schema.Unit) (int64, error) {
	if nanos == 0 {
		return 0, nil
	}
	factor := nanosPerUnit[unit-schema.Second]
	if nanos%factor != 0 {
		return nanos / factor, ErrInexact
	}
	return nanos / factor, nil
}
