package xlsxfmt

import (
	"fmt"
	"math"
	"strconv"

	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// A sheet counts days in serial numbers.
const (
	dayMicros  = 86_400_000_000
	unixSerial = 25569   // 1970-01-01
	lastSerial = 2958465 // 9999-12-31
	shift1904  = 1462
	// The 1900 system has a 29 February 1900, which never was.
	falseLeapDay = 60
)

// splitSerial returns whole days and the microseconds of the last. A sheet shows
// milliseconds at most, so what is within the error of 15 digits of one is that.
func splitSerial(serial float64) (days, micros int64) {
	whole, fraction := math.Modf(serial)
	exact := fraction * dayMicros
	rounded := math.Round(exact/1000) * 1000
	if math.Abs(exact-rounded) > max(10, serial*dayMicros*6e-15) {
		rounded = math.Round(exact)
	}
	return int64(whole) + int64(rounded)/dayMicros, int64(rounded) % dayMicros
}

// appendSerial appends a date or time as CSV would spell it. It returns false for
// a number that is none, which a spreadsheet shows as ####.
func appendSerial(dst []byte, serial float64, m meaning, is1904 bool) ([]byte, grid.Kind, bool) {
	size := math.Abs(serial)
	if !(size < lastSerial+1) || serial < 0 && m < timeOfDay {
		return dst, 0, false
	}
	days, micros := splitSerial(size)
	switch {
	case m == duration || serial < 0:
		return appendElapsed(dst, days*dayMicros+micros, serial < 0), grid.Untyped, true
	case days == 0 && (m == timeOfDay || !is1904 && m != date):
		return value.AppendTime(dst, micros, schema.Microsecond), grid.Untyped, true
	case is1904:
		days += shift1904
	case days == 0:
		return dst, 0, false
	case days == falseLeapDay:
		if dst = append(dst, "1900-02-29"...); micros > 0 {
			dst = value.AppendTime(append(dst, 'T'), micros, schema.Microsecond)
		}
		return dst, grid.Literal, true
	case days < falseLeapDay:
		days++
	}
	switch days -= unixSerial; {
	case m == date && micros == 0:
		dst = value.AppendDate(dst, int32(days))
	case m == instant:
		dst = value.AppendTimestamp(dst, days*dayMicros+micros, schema.Microsecond)
	default:
		dst = value.AppendDateTime(dst, days*dayMicros+micros, schema.Microsecond)
	}
	return dst, grid.Moment, true
}

// appendElapsed appends a clock reading whose hours go past 24.
func appendElapsed(dst []byte, micros int64, negative bool) []byte {
	const hourMicros = dayMicros / 24
	if negative {
		dst = append(dst, '-')
	}
	withinHour := value.AppendTime(nil, micros%hourMicros, schema.Microsecond)
	return fmt.Appendf(dst, "%02d%s", micros/hourMicros, withinHour[len("00"):])
}

// appendNumber appends a stored number in its shortest spelling, whichever of
// 1.1000000000000001, 1.10 and 1.1E0 the program that saved it chose. Digits that
// no float has are kept.
func appendNumber(dst, stored []byte) ([]byte, bool) {
	digits, points := 0, 0
	for i, c := range stored {
		if c == '.' {
			points++
		} else if c-'0' <= 9 || c == '-' && i == 0 && len(stored) > 1 {
			digits++
		}
	}
	if last := stored[len(stored)-1]; digits == len(stored) || digits+1 == len(stored) && points == 1 && digits <= sheetDigits && '0' < last {
		return append(dst, stored...), true
	}
	f, err := value.ParseFloat(stored, 64)
	switch {
	case err == value.ErrSyntax: //nolint:errorlint // never wrapped
		return dst, false
	case err != nil:
		return append(dst, stored...), true
	case f == math.Trunc(f) && math.Abs(f) < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, 64), true
	}
	return value.AppendFloat(dst, f, 64), true
}
