package partition_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weft-data/weft/partition"
)

func TestWindowsAreSpelledInFewTexts(t *testing.T) {
	for _, c := range []struct {
		every       partition.Period
		given, want []string
	}{
		{partition.Day, []string{"2026-03-02", "2026-02", "2026-02-10..2026-03-01", "2026-03-04"}, []string{"2026-02-01..2026-03-02", "2026-03-04"}},
		{partition.Hour, []string{"2026-03-01T23", "2026-03-02T00"}, []string{"2026-03-01T23..2026-03-02T00"}},
		{"", []string{"08..11", "13", "-1..0"}, []string{"-1..0", "08..11", "13"}},
		{"", []string{partition.NullName, "b", "a", "2026-03-01", "2026-03-02"}, []string{"2026-03-01..2026-03-02", "a", "b", partition.NullName}},
	} {
		scheme := partition.Scheme{Column: "c", Every: c.every}
		window, err := scheme.ParseWindows(c.given, time.Time{})
		if got := scheme.Spell(window); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v is spelled %v (%v), want %v", c.given, got, err, c.want)
		}
	}
	if _, err := (partition.Scheme{Column: "c"}).ParseWindows([]string{"1..60000", "60001..120000"}, time.Time{}); err == nil {
		t.Error("too many partitions were accepted")
	}
}
