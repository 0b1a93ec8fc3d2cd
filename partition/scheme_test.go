package partition

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func keys(texts ...string) []Key {
	list := make([]Key, len(texts))
	for i, text := range texts {
		list[i].Text = text
	}
	return list
}

func TestParseScheme(t *testing.T) {
	for text, want := range map[string]Scheme{
		"p": {Column: "p"}, "at:DAY": {Column: "at", Every: Day},
		"dc:title:value": {Column: "dc:title"}, "dc:date:year": {Column: "dc:date", Every: Year},
	} {
		if got := mustScheme(t, text, ""); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	for _, bad := range [][2]string{{"", ""}, {":day", ""}, {"at:week", ""}, {"at:day", "Mars/Olympus"}, {"at:day", "Local"}} {
		if got, err := ParseScheme(bad[0], bad[1]); err == nil {
			t.Errorf("%q: got %v, want an error", bad, got)
		}
	}
}

func TestDaysWhereClocksChange(t *testing.T) {
	for _, c := range []struct{ zone, day, start, length string }{
		{"Europe/Berlin", "2025-03-30", "2025-03-29T23:00:00Z", "23h0m0s"},
		{"Europe/Berlin", "2025-10-26", "2025-10-25T22:00:00Z", "25h0m0s"},
		{"Europe/Berlin", "2040-12-31", "2040-12-30T23:00:00Z", "24h0m0s"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z", "23h0m0s"}, // no midnight
		{"America/Havana", "2025-11-02", "2025-11-02T04:00:00Z", "25h0m0s"},    // two midnights
		{"America/St_Johns", "2009-11-01", "2009-11-01T02:30:00Z", "25h0m0s"},  // back from 00:01 to 23:01
		{"Pacific/Apia", "2011-12-30", "2011-12-30T10:00:00Z", "0s"},           // the day was skipped
	} {
		s := mustScheme(t, "at:day", c.zone)
		day, err := s.Period(Key{Text: c.day})
		start, length := day.Instants.Start.UTC().Format(time.RFC3339), day.Instants.End.Sub(day.Instants.Start)
		if err != nil || start != c.start || length.String() != c.length {
			t.Errorf("%s in %s: starts %s and lasts %s, %v", c.day, c.zone, start, length, err)
		}
		for offset := -30 * time.Hour; offset < 55*time.Hour; offset += 10 * time.Minute {
			instant := day.Instants.Start.Add(offset)
			if at := s.At(instant); !at.Instants.Contains(instant) || (at.Key == day.Key) != day.Instants.Contains(instant) {
				t.Fatalf("%s falls into %v", instant, at)
			}
		}
	}
}

func TestRangesMergeNeighbours(t *testing.T) {
	wall, instants, err := mustScheme(t, "at:day", "Asia/Tokyo").Ranges(keys("2026-03-04", "2026-03-01", "2026-03-02"))
	if err != nil || len(wall) != 2 || len(instants) != 2 {
		t.Fatalf("got %v and %v, %v", wall, instants, err)
	}
	if want := time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC); !wall[0].End.Equal(want) || !instants[0].End.Equal(want.Add(-9*time.Hour)) {
		t.Errorf("the first ranges are %v and %v", wall[0], instants[0])
	}
}

func TestGaps(t *testing.T) {
	days := keys("2026-02-27", "2026-03-01", "2026-03-02", "2026-03-06")
	for _, scheme := range []string{"at:day", "date"} {
		if got := fmt.Sprint(mustScheme(t, scheme, "").Gaps(days)); got != "[2026-02-28 2026-03-03..2026-03-05]" {
			t.Errorf("%s: got %s", scheme, got)
		}
	}
	if got := mustScheme(t, "p", "").Gaps(keys("1", "5")); got != nil {
		t.Errorf("numbers have the gaps %v", got)
	}
}

func TestKeyOrder(t *testing.T) {
	want := append(keys("-3", "007", "7", "10", "", "1a", "b"), Key{Null: true})
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, Key.Compare); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
