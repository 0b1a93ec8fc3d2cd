package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"uuid"

	"github.com/weft-data/weft/schema"
)

// Date is a day of the Gregorian calendar, counted from 1970-01-01.
type Date int32

// DateOf returns the day on which t falls in its own location.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(DaysOf(int64(year), int(month), day))
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*daySeconds, 0).UTC() }

func (d Date) String() string { return Text(d) }

// MarshalText spells the date as YYYY-MM-DD.
func (d Date) MarshalText() ([]byte, error) { return appendText(nil, d), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) error {
	days, err := ParseDate(text)
	return store(d, Date(days), text, err)
}

// Time is a time of day, in nanoseconds since midnight.
type Time int64

// TimeOf returns what a clock in t's own location shows.
func TimeOf(t time.Time) Time {
	hour, minute, second := t.Clock()
	return Time(hour*3600+minute*60+second)*1e9 + Time(t.Nanosecond())
}

func (t Time) String() string { return Text(t) }

// MarshalText spells the time as HH:MM:SS, with any fraction.
func (t Time) MarshalText() ([]byte, error) { return appendText(nil, t), nil }

// UnmarshalText reads a time of day.
func (t *Time) UnmarshalText(text []byte) error {
	nanos, err := ParseTime(text, schema.Nanosecond)
	return store(t, Time(nanos), text, err)
}

// DateTime is a date and a time of day in no zone. The zero DateTime is 1970-01-01T00:00:00.
type DateTime struct {
	seconds int64
	nanos   int32
}

// DateTimeOf returns what a calendar and a clock in t's own location show.
func DateTimeOf(t time.Time) DateTime {
	_, offset := t.Zone()
	return DateTime{t.Unix() + int64(offset), int32(t.Nanosecond())}
}

// Time returns the instant at which clocks in UTC show d.
func (d DateTime) Time() time.Time { return time.Unix(d.seconds, int64(d.nanos)).UTC() }

// Compare returns -1, 0 or 1 as d is before, at or after other.
func (d DateTime) Compare(other DateTime) int {
	return cmp.Or(cmp.Compare(d.seconds, other.seconds), cmp.Compare(d.nanos, other.nanos))
}

func (d DateTime) String() string { return Text(d) }

// MarshalText spells the date and time as ISO 8601 does, with no offset.
func (d DateTime) MarshalText() ([]byte, error) { return appendText(nil, d), nil }

// UnmarshalText reads an ISO 8601 date and time with no offset.
func (d *DateTime) UnmarshalText(text []byte) error {
	parsed, err := parseFinest(string(text), schema.Field{Type: schema.DateTime.Type()})
	moment, _ := parsed.(DateTime)
	return store(d, moment, text, err)
}

// UUID is a universally unique identifier.
type UUID = uuid.UUID

// JSON is the text of one JSON value. The zero JSON stands for the value null.
type JSON string

func (j JSON) String() string { return cmp.Or(string(j), "null") }

// MarshalJSON returns the text as it is.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(j.String()), nil }

// UnmarshalJSON keeps the text as it is.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	return nil
}

// compact checks the text and puts it on one line, as writers expect it.
func (j JSON) compact() (JSON, error) {
	var line bytes.Buffer
	if err := json.Compact(&line, []byte(j.String())); err != nil {
		return "", errors.New("is not valid JSON")
	}
	return JSON(line.String()), checkText(line.String())
}

func store[T any](into *T, parsed T, text []byte, err error) error {
	if err != nil {
		return fmt.Errorf("%q: %w", text, err)
	}
	*into = parsed
	return nil
}
