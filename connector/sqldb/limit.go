package sqldb

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Limit is a way in which a column holds less than its type does.
type Limit struct {
	Cause string // completes "the column ..."
	// Breaks returns the test for an array's rows that are not null, or nil if
	// none can break the limit.
	Breaks func(schema.Type, arrow.Array) func(row int) bool
	// Cut, if set, brings a value within the limit when its field consents.
	Cut func(schema.Type, any) any
	// Harmless makes a value that breaks the limit a notice, and not a bad row.
	Harmless bool
}

// TextLimit judges the bytes of a string, bytes or JSON value, or else the
// value's plain text.
func TextLimit(cause string, breaks func([]byte) bool) Limit {
	return Limit{Cause: cause, Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		if isText(t.Kind) {
			texts := vector.TextsOf(a)
			return func(row int) bool { return breaks(texts.At(row)) }
		}
		var text []byte
		format := vector.Text(t, a)
		return func(row int) bool {
			text = format(text[:0], row)
			return breaks(text)
		}
	}}
}

func isText(kind schema.Kind) bool {
	return kind == schema.String || kind == schema.Bytes || kind == schema.JSON
}

// withCut lets a text limit cut strings and bytes. Cut JSON would be none.
func (l Limit) withCut(cut func(string) string) Limit {
	l.Cut = func(_ schema.Type, v any) any {
		switch v := v.(type) {
		case string:
			return strings.ToValidUTF8(cut(v), "")
		case []byte:
			return []byte(cut(string(v)))
		}
		return v
	}
	return l
}

// onlyIf skips a text limit for the arrays whose text, taken together, is harmless.
func (l Limit) onlyIf(suspect func(all []byte) bool) Limit {
	breaks := l.Breaks
	l.Breaks = func(t schema.Type, a arrow.Array) func(int) bool {
		if isText(t.Kind) && !suspect(vector.TextsOf(a).All()) {
			return nil
		}
		return breaks(t, a)
	}
	return l
}

// NoNUL is the limit of text that cannot hold U+0000.
func NoNUL() Limit {
	hasNUL := func(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }
	return TextLimit("cannot hold a NUL character", hasNUL).onlyIf(hasNUL).
		withCut(func(text string) string { return strings.ReplaceAll(text, "\x00", "") })
}

// NoTrailingSpace is the limit of text that loses the spaces at its end.
func NoTrailingSpace() Limit {
	return TextLimit("drops trailing spaces", func(text []byte) bool { return bytes.HasSuffix(text, []byte(" ")) }).
		withCut(func(text string) string { return strings.TrimRight(text, " ") })
}

// MaxCharacters limits the length of text.
func MaxCharacters(n int) Limit {
	return TextLimit(fmt.Sprintf("holds at most %d characters", n), func(text []byte) bool { return len(text) > n && utf8.RuneCount(text) > n }).
		withCut(func(text string) string { return string([]rune(text)[:n]) })
}

// MaxBytes limits the size of text or bytes.
func MaxBytes(n int) Limit {
	tooLong := func(text []byte) bool { return len(text) > n }
	return TextLimit(fmt.Sprintf("holds at most %d bytes", n), tooLong).onlyIf(tooLong).
		withCut(func(text string) string { return text[:n] })
}

// IntegerLimit judges an integer, the days of a date, or the units of a time.
func IntegerLimit(cause string, breaks func(schema.Type) func(int64) bool) Limit {
	return Limit{Cause: cause, Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		test, at := breaks(t), Integers(t, a)
		return func(row int) bool { return test(at(row)) }
	}}
}

// Between limits an integer to a range that includes both ends.
func Between(least, most int64) Limit {
	return IntegerLimit(fmt.Sprintf("holds only %d to %d", least, most), func(schema.Type) func(int64) bool {
		return func(n int64) bool { return n < least || n > most }
	})
}

// During limits a date or time to the whole seconds from first to last.
func During(first, last time.Time) Limit {
	cause := fmt.Sprintf("holds only %s to %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
	return IntegerLimit(cause, func(t schema.Type) func(int64) bool {
		least, most := first.Unix()/(24*60*60), last.Unix()/(24*60*60)
		if t.Kind != schema.Date {
			least, most = ticksOr(first, t.Unit, math.MinInt64), ticksOr(last.Add(time.Second), t.Unit, math.MinInt64)-1
		}
		return func(n int64) bool { return n < least || n > most }
	})
}

// FourDigitYears limits a date or time to the years 1 to 9999.
func FourDigitYears() Limit {
	return During(time.Time{}, time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC))
}

// ticksOr gives beyond for a time that the unit cannot reach. One less than the
// least int64 is the greatest.
func ticksOr(t time.Time, unit schema.Unit, beyond int64) int64 {
	ticks, err := value.InstantTicks(t, unit)
	if err != nil {
		return beyond
	}
	return ticks
}

// SecondDigits limits the digits that a time has after the seconds.
func SecondDigits(digits int) Limit {
	step := func(t schema.Type) int64 { return int64(math.Pow10(max(t.Unit.Digits()-digits, 0))) }
	limit := IntegerLimit(fmt.Sprintf("holds %d digits after the seconds", digits), func(t schema.Type) func(int64) bool {
		step := step(t)
		return func(n int64) bool { return n%step != 0 }
	})
	limit.Cut = func(t schema.Type, v any) any {
		ticks, _ := value.Ticks(v, t.Unit) // v came from a column of this type
		rest := ticks % step(t)
		if rest < 0 && t.Kind != schema.Duration {
			rest += step(t)
		}
		cut, _ := value.FromTicks(t, ticks-rest)
		return cut
	}
	return limit
}

// FloatLimit judges a float.
func FloatLimit(cause string, breaks func(float64) bool) Limit {
	return Limit{Cause: cause, Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		at := Floats(t, a)
		return func(row int) bool { return breaks(at(row)) }
	}}
}

// NoNegativeZero is the limit of a float that loses the sign of zero, and still equals it.
func NoNegativeZero() Limit {
	limit := FloatLimit("stores -0.0 as 0.0", func(f float64) bool { return f == 0 && math.Signbit(f) })
	limit.Harmless = true
	return limit
}

// FitsWord reports whether a number in JSON is a 64-bit integer, or comes back from a float.
func FitsWord(number json.Number) bool {
	_, notSigned := number.Int64()
	_, notUnsigned := strconv.ParseUint(string(number), 10, 64)
	_, notFloat := value.ParseFloat([]byte(number), 64)
	return notSigned == nil || notUnsigned == nil || notFloat == nil
}

// Each applies a limit to the elements of a list.
func Each(element Limit) Limit {
	return Limit{Cause: element.Cause, Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		list := a.(*array.List)
		breaks := element.Breaks(t.Elem(), list.ListValues())
		if breaks == nil {
			return nil
		}
		return func(row int) bool {
			for at, end := list.ValueOffsets(row); at < end; at++ {
				if list.ListValues().IsValid(int(at)) && breaks(int(at)) {
					return true
				}
			}
			return false
		}
	}}
}
