package partition

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// now is already the 15th in Tokyo.
var now = time.Date(2026, 3, 14, 20, 30, 0, 0, time.UTC)

func mustScheme(t testing.TB, text, zone string) Scheme {
	t.Helper()
	s, err := ParseScheme(text, zone)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestParseWindow(t *testing.T) {
	for _, c := range []struct {
		scheme, zone, window, want string
		keys                       int
	}{
		{"at:day", "", "2026-03-14", "2026-03-14", 1},
		{"at:day", "", "2024-02-28..2024-03-01", "2024-02-28..2024-03-01", 3},
		{"at:day", "", "2026-02", "2026-02-01..2026-02-28", 28},
		{"at:day", "", "yesterday", "2026-03-13", 1},
		{"at:day", "Asia/Tokyo", "yesterday", "2026-03-14", 1},
		{"at:day", "", "last:3", "2026-03-11..2026-03-13", 3},
		{"at:hour", "Asia/Tokyo", "last:2", "2026-03-14T18..2026-03-14T19", 2},
		{"at:hour", "", "yesterday", "2026-03-13T00..2026-03-13T23", 24},
		{"at:month", "", "last:3", "2025-12..2026-02", 3},
		{"at:year", "", "2025..2026", "2025..2026", 2},
		{"p", "", "../x", "../x", 1},
		{"p", "", "8..11", "8..11", 4},
		{"p", "", "01..12", "01..12", 12},
		{"p", "", "2026-03-01..2026-03-03", "2026-03-01..2026-03-03", 3},
		{"p", "Asia/Tokyo", "yesterday", "2026-03-14", 1},
	} {
		got, err := mustScheme(t, c.scheme, c.zone).ParseWindow(c.window, now)
		if err != nil || got.String() != c.want || len(got) != c.keys {
			t.Errorf("%s %s: got %s (%d keys), %v; want %s (%d)", c.scheme, c.window, got, len(got), err, c.want, c.keys)
		}
	}
}

func TestParseWindowRefuses(t *testing.T) {
	for _, c := range []struct{ scheme, window, says string }{
		{"at:day", "2026-02-30", "no whole day"},
		{"at:day", "2026-03-14T09", "no whole day"},
		{"at:day", "", "no whole day"},
		{"at:day", "2026-03-02..", "no whole day"},
		{"at:hour", "2026-03-14T9", "no whole hour"},
		{"at:month", "yesterday", "no whole month"},
		{"at:day", "2026-03-02..2026-03-01", "ends before"},
		{"at:hour", "0001..9999", "more than"},
		{"at:day", "last:0", "number from 1"},
		{"at:year", "last:5000", "before the year 0"},
		{"p", "-9223372036854775808..9223372036854775807", "more than"},
	} {
		if _, err := mustScheme(t, c.scheme, "").ParseWindow(c.window, now); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %q: got %v, want %q", c.scheme, c.window, err, c.says)
		}
	}
}

func FuzzParseWindow(f *testing.F) {
	for i, seed := range []string{"2026-03-14", "2026..2026-03", "last:3", "yesterday", "01..12", NullName} {
		f.Add(seed, uint8(i))
	}
	choices := append([]Period{""}, periods...)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		s := Scheme{Column: "at", Every: choices[int(choice)%len(choices)]}
		window, err := s.ParseWindow(text, now)
		if err != nil {
			return
		}
		if len(window) == 0 || len(window) > MaxWindow || len(window.Set()) != len(window) || !slices.IsSortedFunc(window, Key.Compare) {
			t.Fatalf("%q gave %d keys, %s", text, len(window), window)
		}
		if again, err := s.ParseWindow(window.String(), now); err != nil || !slices.Equal(again, window) {
			t.Fatalf("%q gave %s, which reads back as %s, %v", text, window, again, err)
		}
	})
}
