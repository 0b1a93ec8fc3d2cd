package xlsxfmt

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// meaning is what a cell's number format says that its number counts.
type meaning uint8

const (
	quantity meaning = iota
	date
	dateTime
	instant // a date and time that the format labels as UTC
	timeOfDay
	duration
)

// meanings returns the meaning of each cell style.
func (b *workbook) meanings() ([]meaning, error) {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if part := b.linked("styles"); part != "" {
		if err := b.decode(part, &styles); err != nil {
			return nil, err
		}
	}
	custom := map[int]meaning{}
	for _, f := range styles.Formats {
		custom[f.ID] = meaningOf(f.Code)
	}
	meanings := make([]meaning, len(styles.Cells))
	for i, style := range styles.Cells {
		var isCustom bool
		if meanings[i], isCustom = custom[style.Format]; !isCustom {
			meanings[i] = builtInMeaning(style.Format)
		}
	}
	return meanings, nil
}

// builtInMeaning follows ECMA-376, part 1, 18.8.30, with the East Asian and Thai formats.
func builtInMeaning(id int) meaning {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 22 || id == 77:
		return dateTime
	case id == 46 || id == 79:
		return duration
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80):
		return timeOfDay
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81):
		return date
	}
	return quantity
}

var (
	elapsedCode = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literalCode = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	otherCode   = regexp.MustCompile(`\[[^\]]*\]|general|standard|boolean|am/pm`)
)

func meaningOf(format string) meaning {
	code := literalCode.ReplaceAllString(strings.ToLower(format), "")
	if elapsedCode.MatchString(code) {
		return duration
	}
	code = otherCode.ReplaceAllString(code, "")
	timed := strings.ContainsAny(code, "hs")
	switch dated := strings.ContainsAny(code, "yd") || !timed && strings.Contains(code, "m"); {
	case strings.ContainsAny(code, "#?") || strings.Contains(code, "0") && !strings.Contains(code, "s.0") && !strings.Contains(code, "s,0"):
		return quantity // letters beside digits are a unit without its quotes
	case dated && timed && strings.Contains(format, "UTC"):
		return instant
	case dated && timed:
		return dateTime
	case dated:
		return date
	case timed:
		return timeOfDay
	}
	return quantity
}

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
