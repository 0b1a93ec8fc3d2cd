package table

import (
	"time"

	"github.com/weft-data/weft/internal/value"
)

// Date is a day of the Gregorian calendar: an int32 that counts from 1970-01-01,
// so dates compare with < and move with +. Its method Time returns the start of the
// day in UTC. It prints and marshals as 2026-03-14.
type Date = value.Date

// NewDate returns the given day.
func NewDate(year int, month time.Month, day int) Date {
	return DateOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// DateOf returns the day on which t falls in its own location.
func DateOf(t time.Time) Date { return value.DateOf(t) }

// Time is a time of day: an int64 that counts nanoseconds from midnight, like a
// time.Duration. It prints and marshals as 09:30:00.5.
type Time = value.Time

// TimeOf returns what a clock in t's own location shows.
func TimeOf(t time.Time) Time { return value.TimeOf(t) }

// DateTime is a date and a time of day in no zone. It compares with == and with its
// method Compare, and its method Time returns the same reading in UTC. It prints
// and marshals as 2026-03-14T09:30:00.
type DateTime = value.DateTime

// DateTimeOf returns what a calendar and a clock in t's own location show.
func DateTimeOf(t time.Time) DateTime { return value.DateTimeOf(t) }

// Decimal is an exact number of up to 76 digits. It keeps its scale, so 1.50 and 1.5
// differ under == but not under its method Compare. Its methods Rat and Float64
// return it for arithmetic, and Scale the number of digits after the point. It
// prints and marshals with all those digits. The zero Decimal is 0.
type Decimal = value.Decimal

// NewDecimal returns unscaled / 10^scale: NewDecimal(1250, 2) is 12.50.
func NewDecimal(unscaled int64, scale int) Decimal { return value.NewDecimal(unscaled, scale) }

// ParseDecimal reads a number such as -12.50 or 1e-7.
func ParseDecimal(text string) (d Decimal, err error) {
	err = d.UnmarshalText([]byte(text))
	return d, err
}

// UUID is the standard library's uuid.UUID.
type UUID = value.UUID

// JSON is a string that holds one JSON value, and marshals as that value. Its
// method Decode returns the value in the Go forms of this package.
type JSON = value.JSON

// Record is a row, or the value of a struct column. Its fields Names []string and
// Values []any keep the columns in order. Its method Get returns one value by name,
// and Map returns all as a map[string]any. It prints and marshals as a JSON object.
type Record = value.Record

// Map is the value of a map column: a slice of [Entry] in order.
type Map = value.Map

// Entry is a struct of one Key and its Value, both of type any.
type Entry = value.Entry

func misfit(row int, column string, v any, cause error) error {
	v, _ = value.Normalize(v) // what has no Go form is left out
	return &ValueError{Row: row + 1, Column: column, Value: value.Text(v), Cause: cause}
}
