package value

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/weft-data/weft/schema"
)

// toScalar converts between the kinds that are neither text nor nested.
func toScalar(v any, to *schema.Field) (any, error) {
	var converted any
	var err error
	switch kind := to.Type.Kind; {
	case kind == schema.Bool:
		return toBool(v)
	case kind == schema.Bytes || kind == schema.UUID:
		return toBinary(v, kind)
	case kind.IsNumber():
		converted, err = toNumber(v, to.Type)
	case KindOf(v).IsNumber():
		return parseField(Text(v), *to, true) // an epoch
	default:
		converted, err = toTime(v, to)
	}
	switch {
	case err == nil || errors.Is(err, ErrInexact) && to.Truncate:
		return converted, nil
	case errors.Is(err, ErrInexact):
		return nil, fmt.Errorf("does not fit %s exactly: declare a type that holds it, or truncate: true to cut it", to.Type)
	case errors.Is(err, ErrRange) || errors.Is(err, ErrSyntax):
		return nil, fmt.Errorf("is out of the range of %s: declare a type that holds it", to.Type)
	}
	return nil, err
}

func toBool(v any) (any, error) {
	n, err := toNumber(v, schema.Uint8.Type())
	if err != nil || n.(uint8) > 1 {
		return nil, errors.New("is neither 0 nor 1, so it is no bool")
	}
	return n == uint8(1), nil
}

func toBinary(v any, kind schema.Kind) (any, error) {
	id, isUUID := v.(UUID)
	data, _ := v.([]byte)
	switch {
	case isUUID == (kind == schema.UUID):
		return v, nil
	case isUUID:
		return id[:], nil
	case len(data) != len(id):
		return nil, fmt.Errorf("has %d bytes, and a uuid has 16", len(data))
	}
	return UUID(data), nil
}

// toNumber returns ErrInexact with the value cut to fit.
func toNumber(v any, to schema.Type) (any, error) {
	if truth, ok := v.(bool); ok {
		v = ToWords(to, truth)[0]
	}
	switch {
	case to.Kind.IsInteger():
		return toInteger(v, to.Kind)
	case to.Kind.IsFloat():
		f, err := toFloat(v, to.Kind.Bits())
		if to.Kind == schema.Float32 {
			return float32(f), err
		}
		return f, err
	}
	var room [96]byte
	unscaled, err := ParseDecimal(appendText(room[:0], v), to.Precision, to.Scale)
	return decimalFromWords(unscaled, to.Scale), err
}

func toInteger(v any, to schema.Kind) (any, error) {
	bits, negative, isInteger := integerOf(v)
	var cut error
	if !isInteger {
		var whole Words
		if whole, cut = wholePart(v); cut != nil && !errors.Is(cut, ErrInexact) {
			return nil, cut
		}
		bits, negative = whole[0], whole.negative()
		if whole != (Words{bits}) && whole != wordsOfInt(int64(bits)) {
			return nil, ErrRange
		}
	}
	magnitude, width := bits, to.Bits()
	if negative {
		magnitude = ^bits
	}
	if !to.IsUnsigned() {
		width--
	}
	if negative && to.IsUnsigned() || magnitude>>width != 0 {
		return nil, ErrRange
	}
	return sizedInteger(to, bits), cut
}

// wholePart cuts a float or a decimal towards zero. A float counts by its bits.
func wholePart(v any) (Words, error) {
	f, isFloat := floatOf(v)
	if !isFloat {
		return ParseDecimal(appendText(nil, v), schema.MaxPrecision, 0)
	}
	var cut error
	if f != math.Trunc(f) {
		cut = ErrInexact
	}
	switch {
	case -(1<<63) <= f && f < 1<<63:
		return wordsOfInt(int64(f)), cut
	case 0 < f && f < 1<<64:
		return Words{uint64(f)}, cut
	}
	return Words{}, ErrRange
}

// toFloat takes a number that the float equals, by its bits or its shortest spelling.
func toFloat(v any, bits int) (float64, error) {
	round := func(f float64) float64 {
		if bits == 32 {
			return float64(float32(f))
		}
		return f
	}
	if f, ok := floatOf(v); ok && (round(f) == f || math.IsNaN(f)) {
		return f, nil
	}
	if n, negative, ok := integerOf(v); ok {
		if negative {
			n = -n
		}
		f := round(float64(n))
		exact := f < 1<<64 && uint64(f) == n
		if negative {
			f = -f
		}
		if !exact {
			return f, ErrInexact
		}
		return f, nil
	}
	text := Text(v)
	f, err := strconv.ParseFloat(text, bits)
	if err != nil {
		return 0, ErrRange
	}
	var spelled any = f
	if bits == 32 {
		spelled = float32(f)
	}
	if ratOf(spelled, false).Cmp(ratOf(v, false)) != 0 {
		return f, ErrInexact
	}
	return f, nil
}

// toTime returns ErrInexact with the value cut to fit.
func toTime(v any, to *schema.Field) (any, error) {
	if KindOf(v) != to.Type.Kind {
		var err error
		if v, err = changeMoment(v, to); err != nil {
			return v, err
		}
	}
	if to.Type.Kind == schema.Date {
		return v, nil
	}
	ticks, err := Ticks(v, to.Type.Unit)
	cut, _ := FromTicks(to.Type, ticks) // no longer than v
	return cut, err
}

// changeMoment moves between dates, datetimes and timestamps. An instant is read
// on the clocks of the field's zone, or of UTC.
func changeMoment(v any, to *schema.Field) (any, error) {
	zone, err := cachedZone(to.Zone)
	if err != nil {
		return nil, err
	}
	var wall DateTime
	switch v := v.(type) {
	case Date:
		wall = DateTimeOf(v.Time())
	case DateTime:
		wall = v
	case time.Time:
		wall = DateTimeOf(v.In(zone))
	}
	switch to.Type.Kind {
	case schema.DateTime:
		return wall, nil
	case schema.Date:
		days, seconds := floorDivide(wall.seconds, daySeconds)
		if days != int64(Date(days)) {
			return nil, ErrRange
		}
		if seconds != 0 || wall.nanos != 0 {
			return Date(days), ErrInexact
		}
		return Date(days), nil
	}
	if to.Zone == "" {
		return nil, errors.New("has no zone, so it is no timestamp: say where it was taken with tz in the schema")
	}
	instant, err := parseField(Text(DateTime{seconds: wall.seconds}),
		schema.Field{Type: schema.Type{Kind: schema.Timestamp, Unit: schema.Second}, Zone: to.Zone}, true)
	if err != nil {
		return nil, err
	}
	return instant.(time.Time).Add(time.Duration(wall.nanos)), nil
}

var zoneCache sync.Map // name to *time.Location

func cachedZone(name string) (*time.Location, error) {
	if zone, ok := zoneCache.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zoneCache.Store(name, zone)
	}
	return zone, err
}
