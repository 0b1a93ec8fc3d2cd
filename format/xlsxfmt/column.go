package xlsxfmt

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// sheetDigits is how many significant digits of a number a spreadsheet keeps.
const sheetDigits = 15

// textFormat keeps a cell text when someone edits it.
const textFormat = "@"

// column turns one column's values into cells.
type column struct {
	schema.Field
	numberFormat string
	withMillis   string // the format of times that have a fraction

	values arrow.Array
	get    func(row int) any
	spell  vector.Formatter
	text   []byte

	asText  int64 // how many numbers or times a sheet could not hold
	example string
}

func newColumn(field schema.Field) *column {
	c := &column{Field: field}
	switch t := field.Type; {
	case t.Kind.IsInteger() || t.Kind == schema.Decimal && t.Scale == 0:
		c.numberFormat = "0"
	case t.Kind == schema.Decimal && t.Scale <= sheetDigits:
		c.numberFormat = "0." + strings.Repeat("0", t.Scale)
	default:
		c.numberFormat = map[schema.Kind]string{
			schema.Date: "yyyy-mm-dd", schema.DateTime: "yyyy-mm-dd hh:mm:ss", schema.Timestamp: `yyyy-mm-dd hh:mm:ss "UTC"`,
			schema.Time: "hh:mm:ss", schema.Duration: "[h]:mm:ss",
		}[t.Kind]
	}
	c.withMillis = strings.Replace(c.numberFormat, "ss", "ss.000", 1)
	return c
}

// width returns how many characters keep the column from showing ####.
func (c *column) width() int {
	if c.Type.Kind.IsNumber() {
		return sheetDigits + 1
	}
	return max(len(c.withMillis), 12)
}

func (c *column) bind(a arrow.Array) {
	c.values, c.get, c.spell = a, vector.Getter(c.Type, a), vector.Text(c.Type, a)
}

// cell returns a row's value for excelize, or nil, and its number format.
func (c *column) cell(row int) (content any, numberFormat string) {
	kind := c.Type.Kind
	switch {
	case kind == schema.Null || c.values.IsNull(row):
		return nil, ""
	case kind == schema.Bool:
		return c.get(row), ""
	case kind == schema.Date || kind.HasUnit():
		if serial, millis, ok := serialOf(c.get(row)); ok && millis {
			return serial, c.withMillis
		} else if ok {
			return serial, c.numberFormat
		}
	}
	c.text = c.spell(c.text[:0], row)
	if kind.IsNumber() {
		if number, ok := sheetNumber(c.text); ok {
			return number, c.numberFormat
		}
	}
	if kind.IsNumber() || kind == schema.Date || kind.HasUnit() {
		if c.asText++; c.asText == 1 {
			c.example = string(c.text)
		}
	}
	return string(c.text), textFormat
}

// sheetNumber returns the number that text spells, if a sheet holds it exactly.
func sheetNumber(text []byte) (float64, bool) {
	const smallest, largest = 2.2251e-308, 9.99999999999999e307
	mantissa, _, _ := bytes.Cut(text, []byte("e"))
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(mantissa, "-0"), []byte("."))
	if fraction = bytes.TrimRight(fraction, "0"); len(whole) == 0 {
		fraction = bytes.TrimLeft(fraction, "0")
	}
	number, err := strconv.ParseFloat(string(text), 64)
	size := math.Abs(number)
	return number, err == nil && len(whole)+len(fraction) <= sheetDigits && (size == 0 || smallest <= size && size <= largest)
}

// serialOf returns the serial number of a date, time or duration, and whether it
// has a fraction of a second. A sheet holds whole milliseconds, and no date before
// March 1900, where spreadsheets disagree.
func serialOf(v any) (serial float64, hasMillis, ok bool) {
	const dayMillis = dayMicros / 1000
	millis, err := value.Ticks(v, schema.Millisecond)
	first := 0.0
	if days, isDate := v.(value.Date); isDate {
		millis, err = int64(days)*dayMillis, nil
	}
	serial = float64(millis) / dayMillis
	if kind := value.KindOf(v); kind != schema.Time && kind != schema.Duration {
		serial, first = serial+unixSerial, falseLeapDay+1
	}
	// excelize cuts a number after 15 digits, where rounding halves the error.
	serial, _ = strconv.ParseFloat(strconv.FormatFloat(serial, 'e', sheetDigits-1, 64), 64)
	return serial, millis%1000 != 0, err == nil && first <= serial && serial < lastSerial+1
}

func (c *column) notice() (batch.Notice, bool) {
	limit := "finite numbers of up to 15 digits"
	if !c.Type.Kind.IsNumber() {
		limit = "whole milliseconds, dates from March 1900 to 9999 and no negative durations"
	}
	return batch.Notice{Topic: "xlsx-text", Column: c.Name, Message: fmt.Sprintf(
		"column %q has text cells for %d of its values, such as %s, because a sheet holds %s; Parquet keeps every type",
		c.Name, c.asText, c.example, limit)}, c.asText > 0
}
