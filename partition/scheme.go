package partition

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Scheme says how a table is partitioned. The zero Scheme leaves it whole.
type Scheme struct {
	Column string
	Every  Period
	Zone   *time.Location // where instants fall into days, months and years; nil is UTC
}

const byValue = "value"

// ParseScheme reads "COLUMN" or "COLUMN:PERIOD" and an IANA zone, which may be
// empty. A column with a colon in its name is partitioned by "COLUMN:value".
func ParseScheme(text, zone string) (Scheme, error) {
	if at := strings.LastIndexByte(text, ':'); at >= 0 {
		return NewScheme(text[:at], text[at+1:], zone)
	}
	return NewScheme(text, "", zone)
}

// NewScheme checks a scheme's parts. The period and the zone may be empty.
func NewScheme(column, every, zone string) (Scheme, error) {
	s := Scheme{Column: column, Every: Period(strings.ToLower(every))}
	switch {
	case column == "":
		return Scheme{}, errors.New("a partitioning needs a column, as in at:day")
	case s.Every == byValue:
		s.Every = ""
	case s.Every != "" && !slices.Contains(periods, s.Every):
		return Scheme{}, fmt.Errorf("cannot partition by %q: the choices are hour, day, month, year and value", every)
	}
	if zone == "" || strings.EqualFold(zone, "UTC") {
		return s, nil
	}
	var err error
	// "Local" would put the same row into different days on different machines.
	if s.Zone, err = time.LoadLocation(zone); err != nil || s.Zone == time.Local {
		return Scheme{}, fmt.Errorf("unknown time zone %q: give a name such as Europe/Berlin or UTC", zone)
	}
	return s, nil
}

// IsZero reports whether the scheme leaves a table whole.
func (s Scheme) IsZero() bool { return s.Column == "" }

// Location returns the zone that divides instants. Hours are always in UTC,
// where none repeats.
func (s Scheme) Location() *time.Location {
	if s.Zone == nil || s.Every == Hour || s.Every == "" {
		return time.UTC
	}
	return s.Zone
}

// Equal reports whether both schemes give every row the same key.
func (s Scheme) Equal(other Scheme) bool {
	return s.Column == other.Column && s.Every == other.Every && s.Location().String() == other.Location().String()
}

// String describes the scheme, as in "at:day in Europe/Berlin".
func (s Scheme) String() string {
	switch {
	case s.Every == "":
		return s.Column
	case s.Location() == time.UTC:
		return fmt.Sprintf("%s:%s", s.Column, s.Every)
	}
	return fmt.Sprintf("%s:%s in %s", s.Column, s.Every, s.Zone)
}

// Period returns the time partition with the given key.
func (s Scheme) Period(key Key) (TimePartition, error) {
	start, ok := s.Every.parse(key.Text)
	if !ok || s.Every == "" {
		return TimePartition{}, fmt.Errorf("%q is not a period of %s, such as %s", key, s, s.Every.example())
	}
	return s.AtWall(start), nil
}

// AtWall returns the time partition of a date or datetime, as t's clock shows it.
func (s Scheme) AtWall(t time.Time) TimePartition {
	start := s.Every.floor(t)
	end := s.Every.add(start, 1)
	return TimePartition{
		Partition: Partition{Column: s.Column, Key: s.Every.key(start)},
		Wall:      Range{start, end},
		Instants:  Range{firstInstant(start, s.Location()), firstInstant(end, s.Location())},
	}
}

// At returns the time partition of an instant.
func (s Scheme) At(t time.Time) TimePartition {
	p := s.AtWall(t.In(s.Location()))
	if !p.Instants.Contains(t) {
		// Clocks were set back across midnight. A day that has begun goes on, so
		// that every partition is one range.
		return s.AtWall(p.Wall.End)
	}
	return p
}

// Ranges returns a window's periods as few ranges, in order: wall for dates and
// datetimes, instants for timestamps.
func (s Scheme) Ranges(window Window) (wall, instants []Range, err error) {
	for _, key := range Union(window) {
		p, err := s.Period(key)
		if err != nil {
			return nil, nil, err
		}
		wall, instants = extend(wall, p.Wall), extend(instants, p.Instants)
	}
	return wall, instants, nil
}

func extend(ranges []Range, next Range) []Range {
	if last := len(ranges) - 1; last >= 0 && !ranges[last].End.Before(next.Start) {
		ranges[last].End = next.End
		return ranges
	}
	return append(ranges, next)
}

// Span is the periods from First to Last, both included.
type Span struct{ First, Last Key }

// String returns the span as a window spells it.
func (s Span) String() string {
	if s.First == s.Last {
		return s.First.String()
	}
	return s.First.String() + ".." + s.Last.String()
}

// Gaps returns the periods that are missing between the first and the last of
// some keys, which are in order. Values have gaps only when all are dates.
func (s Scheme) Gaps(keys []Key) []Span {
	every := s.Every
	if every == "" {
		every = Day
	}
	var gaps []Span
	var expected time.Time
	for i, key := range keys {
		start, ok := every.parse(key.Text)
		switch {
		case key.Null:
			continue
		case !ok:
			return nil
		case i > 0 && expected.Before(start):
			gaps = append(gaps, Span{every.key(expected), every.key(every.add(start, -1))})
		}
		expected = every.add(start, 1)
	}
	return gaps
}
