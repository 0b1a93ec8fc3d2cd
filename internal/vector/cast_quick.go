package vector

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Integers, decimals and times are all counts of some unit. Most casts between
// them, and to and from floats, are one multiplication or division of a word.

// quickCast converts a word, or leaves it to the general rules by returning false.
type quickCast func(word int64) (int64, bool)

const (
	wordDigits = 18
	// floatLimit bounds the counts that a float64 spells back digit for digit.
	floatLimit = 1e15
)

func withQuickPath(from, to schema.Type, general rowBinder) rowBinder {
	quick := chooseQuickCast(from, to)
	if quick == nil {
		return general
	}
	return func(a arrow.Array, column *Column) rowCast {
		read, slow := narrowReader(from, a), general(a, column)
		return func(row int) error {
			word, ok := read(row)
			if ok {
				word, ok = quick(word)
			}
			if !ok {
				return slow(row)
			}
			sign := uint64(word >> 63)
			column.AppendWords(value.Words{uint64(word), sign, sign, sign})
			return nil
		}
	}
}

// narrowReader returns false for a value that does not fit a signed word.
func narrowReader(t schema.Type, a arrow.Array) func(row int) (int64, bool) {
	if t.Kind == schema.Decimal {
		values := Values[[2]int64](a)
		return func(row int) (int64, bool) { return values[row][0], values[row][1] == values[row][0]>>63 }
	}
	read, signed := wordReader(t, a), t.Kind != schema.Uint64
	return func(row int) (int64, bool) {
		word := read(row)
		return word, signed || word >= 0
	}
}

func chooseQuickCast(from, to schema.Type) quickCast {
	switch {
	case IsWide(from) || from.Scale > wordDigits || to.Scale > wordDigits:
		return nil
	case from.Kind == schema.Float32 && to.Kind == schema.Float64:
		return func(word int64) (int64, bool) { return word, true }
	case isExact(from) && isExact(to):
		return bounded(to, rescale(pow10(from.Scale), pow10(to.Scale)))
	case isExact(from) && to.Kind == schema.Float64:
		unit := float64(pow10(from.Scale))
		return func(n int64) (int64, bool) {
			return int64(math.Float64bits(float64(n) / unit)), -floatLimit < n && n < floatLimit
		}
	case from.Kind == schema.Float64 && isExact(to):
		unit := float64(pow10(to.Scale))
		return bounded(to, func(word int64) (int64, bool) {
			f := math.Float64frombits(uint64(word))
			n := math.Round(f * unit)
			return int64(n), math.Abs(n) < floatLimit && n/unit == f
		})
	case from.Kind == to.Kind && from.Kind.HasUnit():
		return rescale(from.Unit.PerSecond(), to.Unit.PerSecond())
	case from.Kind == schema.Date && to.Kind == schema.DateTime:
		return rescale(1, 24*60*60*to.Unit.PerSecond())
	}
	return nil
}

func isExact(t schema.Type) bool { return t.Kind.IsInteger() || t.Kind == schema.Decimal }

func pow10(digits int) int64 { return int64(math.Pow10(digits)) }

// rescale changes a count from one number of parts in a whole to another.
func rescale(from, to int64) quickCast {
	if from > to {
		divisor := from / to
		return func(n int64) (int64, bool) { return n / divisor, n%divisor == 0 }
	}
	factor := to / from
	limit := math.MaxInt64 / factor
	return func(n int64) (int64, bool) { return n * factor, -limit <= n && n <= limit }
}

// bounded keeps a cast's results within an integer or decimal type.
func bounded(t schema.Type, cast quickCast) quickCast {
	var least, most int64
	switch {
	case t.Kind == schema.Decimal:
		most = pow10(min(t.Precision, wordDigits)) - 1
		least = -most
	case t.Kind.IsUnsigned():
		most = math.MaxInt64 >> max(63-t.Kind.Bits(), 0)
	default:
		most = math.MaxInt64 >> (64 - t.Kind.Bits())
		least = ^most
	}
	return func(word int64) (int64, bool) {
		n, ok := cast(word)
		return n, ok && least <= n && n <= most
	}
}
