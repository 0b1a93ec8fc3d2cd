package value

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/weft-data/weft/schema"
)

// Equality tests values for having the same text as one that is wanted.
type Equality struct {
	Null bool
	Text string
	// number is Text without the zeros that end a fraction, which numbers are held against.
	number string
}

// NewEquality returns the test for a value of any Go type.
func NewEquality(want any) (Equality, error) {
	want, err := Normalize(want)
	want = unwrapJSON(want)
	return Equality{Null: want == nil, Text: Text(want), number: string(trimFraction(appendText(nil, want)))}, err
}

// Match tests a value in its Go form. It never fails.
func (e Equality) Match(v any) (bool, error) {
	if v = unwrapJSON(v); v == nil || e.Null {
		return v == nil && e.Null, nil
	}
	var room [64]byte
	return e.MatchText(appendText(room[:0], v), KindOf(v)), nil
}

// MatchText tests the text of a value that is not null.
func (e Equality) MatchText(text []byte, kind schema.Kind) bool {
	if kind.IsNumber() {
		return string(trimFraction(text)) == e.number
	}
	return string(text) == e.Text
}

func trimFraction(text []byte) []byte {
	if bytes.Count(text, []byte(".")) != 1 || bytes.ContainsAny(text, "eE") {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}

// unwrapJSON returns the scalar that a JSON value spells, so that a mixed column
// gives the same answers before and after it is written.
func unwrapJSON(v any) any {
	if text, ok := v.(JSON); ok && !strings.ContainsAny(text.String()[:1], "[{") {
		if decoded, err := text.Decode(); err == nil {
			return decoded
		}
	}
	return v
}

// Interval tests values for lying from one bound up to, but not at, another.
type Interval struct {
	from, to bound
	zone     *time.Location // where instants meet dates and datetimes
}

// bound is one end of an interval in each of the ways in which it can be read.
type bound struct{ given, moment, number any }

// NewInterval returns the test for bounds of any Go type. Nil sets no limit.
func NewInterval(from, to any) (Interval, error) {
	in := Interval{zone: time.UTC}
	for _, end := range []struct {
		into  *bound
		given any
	}{{&in.to, to}, {&in.from, from}} {
		given, err := Normalize(end.given)
		if err != nil {
			return in, fmt.Errorf("the bound %v: %w", end.given, err)
		}
		*end.into = bound{given: given, moment: momentOf(given), number: given}
		var exact Decimal
		if text, ok := given.(string); ok && exact.UnmarshalText([]byte(text)) == nil {
			end.into.number = exact
		}
		if instant, ok := end.given.(time.Time); ok {
			in.zone = instant.Location()
		} else if instant, err := time.Parse(time.RFC3339, Text(given)); err == nil {
			_, offset := instant.Zone()
			in.zone = time.FixedZone("", offset)
		}
	}
	return in, nil
}

var periodLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}(-\d\d(-\d\d[T ]\d\d)?)?$`) })

// momentOf returns a DateTime or a time.Time for a date, a time or an ISO 8601
// label, and otherwise nil.
func momentOf(v any) any {
	switch v := v.(type) {
	case DateTime, time.Time:
		return v
	case Date:
		return DateTimeOf(v.Time())
	case string:
		if periodLabel().MatchString(v) {
			v += "0000-01-01T00:00"[len(v):]
		}
		for _, unit := range [...]schema.Unit{schema.Nanosecond, schema.Microsecond} {
			if ticks, err := ParseDateTime([]byte(v), unit); err == nil {
				return DateTimeOf(InstantAt(ticks, unit))
			}
			if ticks, err := ParseTimestamp([]byte(v), unit); err == nil {
				return InstantAt(ticks, unit)
			}
		}
	}
	return nil
}

// Match tests a value in its Go form. It fails for one that the bounds cannot be compared with.
func (in Interval) Match(v any) (bool, error) {
	v = unwrapJSON(v)
	if f, _ := floatOf(v); v == nil || math.IsNaN(f) {
		return false, nil
	}
	started, ended, err := in.Reached(v)
	return started && !ended, err
}

// Reached reports whether a value is at or past each bound. Both answers change
// at most once as values of one kind ascend.
func (in Interval) Reached(v any) (from, to bool, err error) {
	moment := momentOf(v)
	from, fromErr := in.reached(v, moment, in.from)
	to, toErr := in.reached(v, moment, in.to)
	return from || in.from.given == nil, to, cmp.Or(fromErr, toErr)
}

func (in Interval) reached(v, moment any, b bound) (bool, error) {
	held := b.given
	switch kind := KindOf(v); {
	case held == nil:
		return false, nil
	case moment != nil && b.moment != nil:
		v, held = moment, in.like(moment, b.moment)
	case kind.IsNumber():
		held = b.number
	case KindOf(held) == schema.String && (kind == schema.Time || kind == schema.Duration):
		if parsed, err := parseFinest(held.(string), schema.Field{Type: kind.Type()}); err == nil {
			held = parsed
		}
	}
	order, ok := Compare(v, held)
	if !ok {
		return false, fmt.Errorf("cannot be compared with the bound %q", Text(b.given))
	}
	return order >= 0, nil
}

// like returns a bound as the same kind of moment as a value.
func (in Interval) like(v, b any) any {
	if instant, ok := b.(time.Time); ok && KindOf(v) == schema.DateTime {
		return DateTimeOf(instant.In(in.zone))
	}
	if wall, ok := b.(DateTime); ok && KindOf(v) == schema.Timestamp {
		t := wall.Time()
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), in.zone)
	}
	return b
}
