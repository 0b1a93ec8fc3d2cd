package partition

import "time"

// Period is the length of a time partition. The empty Period partitions by value.
type Period string

// The periods.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Month Period = "month"
	Year  Period = "year"
)

// periods runs from the shortest to the longest.
var periods = []Period{Hour, Day, Month, Year}

// Range is the times from Start up to, but not including, End.
type Range struct{ Start, End time.Time }

// Contains reports whether t lies in the range.
func (r Range) Contains(t time.Time) bool { return !t.Before(r.Start) && t.Before(r.End) }

// Overlaps reports whether some time lies in both ranges.
func (r Range) Overlaps(other Range) bool {
	return r.Start.Before(other.End) && other.Start.Before(r.End)
}

// layout is a prefix of ISO 8601, so that keys sort by time.
func (p Period) layout() string {
	switch p {
	case Hour:
		return "2006-01-02T15"
	case Day:
		return time.DateOnly
	case Month:
		return "2006-01"
	}
	return "2006"
}

func (p Period) key(wall time.Time) Key { return Key{Text: wall.Format(p.layout())} }

func (p Period) example() Key { return p.key(time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)) }

// parse returns the wall-clock time at which the period with this key starts.
func (p Period) parse(text string) (time.Time, bool) {
	start, err := time.Parse(p.layout(), text)
	return start, err == nil && p.key(start).Text == text
}

// floor returns the start of the period in which a clock shows t's date and time.
func (p Period) floor(t time.Time) time.Time {
	year, month, day := t.Date()
	switch p {
	case Hour:
		return time.Date(year, month, day, t.Hour(), 0, 0, 0, time.UTC)
	case Day:
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	case Month:
		return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
}

func (p Period) add(start time.Time, n int) time.Time {
	switch p {
	case Hour:
		return start.Add(time.Duration(n) * time.Hour)
	case Day:
		return start.AddDate(0, 0, n)
	case Month:
		return start.AddDate(0, n, 0)
	}
	return start.AddDate(n, 0, 0)
}

// PeriodOf returns the period that a key is spelled like, or the empty Period.
func PeriodOf(key Key) Period {
	for _, p := range periods {
		if _, ok := p.parse(key.Text); ok {
			return p
		}
	}
	return ""
}

// firstInstant returns when the zone's clocks first show wall or a later time.
// time.Date promises nothing where clocks skip or repeat midnight.
func firstInstant(wall time.Time, zone *time.Location) time.Time {
	const beyondAnyOffset = 26 * time.Hour
	for from := wall.Add(-beyondAnyOffset).In(zone); ; {
		_, offset := from.Zone()
		shown := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if !shown.After(from) {
			return from
		}
		// ZoneBounds can name an end in the past on the last day of a leap year.
		if _, until := from.ZoneBounds(); until.After(from) && !shown.Before(until) {
			from = until
			continue
		}
		return shown
	}
}
