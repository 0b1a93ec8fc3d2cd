package partition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Window is a set of partitions, in order. A nil Window sets no limit.
type Window []Key

// MaxWindow is the most partitions that a window may have: over eleven years of hours.
const MaxWindow = 100_000

var (
	errTooLong   = fmt.Errorf("it has more than %d partitions", MaxWindow)
	errBackwards = errors.New("it ends before it starts")
)

// String returns the window's only key, or its first and last.
func (w Window) String() string {
	if len(w) == 0 {
		return ""
	}
	return Span{w[0], w[len(w)-1]}.String()
}

// Set returns the window's keys for lookup.
func (w Window) Set() map[Key]bool {
	set := make(map[Key]bool, len(w))
	for _, key := range w {
		set[key] = true
	}
	return set
}

// Union returns the partitions that are in any of the windows, in order and once each.
func Union(windows ...Window) Window {
	keys := slices.Concat(windows...)
	slices.SortFunc(keys, Key.Compare)
	return slices.Compact(keys)
}

// ParseWindow reads a key, "FIRST..LAST" with both included, "yesterday", or
// "last:N" for the N periods completed before now. A longer period stands for
// all of the scheme's periods in it, as "2026-03" does for 31 days.
//
// When the scheme partitions by value, a range is of whole numbers or of
// periods, "yesterday" and "last:N" are dates, and all else is one value.
func (s Scheme) ParseWindow(text string, now time.Time) (Window, error) {
	window, err := s.parseWindow(text, now)
	if err != nil {
		return nil, fmt.Errorf("window %q: %w", text, err)
	}
	return window, nil
}

func (s Scheme) parseWindow(text string, now time.Time) (Window, error) {
	calendar := Scheme{Every: cmp.Or(s.Every, Day), Zone: s.Zone}
	count, relative := strings.CutPrefix(text, "last:")
	switch {
	case s.IsZero():
		return nil, errors.New("it needs a partitioning, such as --partition at:day")
	case relative:
		return calendar.last(count, now)
	case text == "yesterday":
		yesterday := Day.key(Day.add(Day.floor(now.In(calendar.Location())), -1)).Text
		return calendar.Every.between(yesterday, yesterday)
	case s.Every == "":
		return values(text)
	}
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	return s.Every.between(strings.TrimSpace(first), strings.TrimSpace(last))
}

func (s Scheme) last(count string, now time.Time) (Window, error) {
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 || n > MaxWindow {
		return nil, fmt.Errorf("last: takes a number from 1 to %d, as in last:3", MaxWindow)
	}
	end := s.At(now).Wall.Start
	start := s.Every.add(end, -n)
	if start.Year() < 0 {
		return nil, errors.New("it starts before the year 0")
	}
	return s.Every.keys(Range{start, end})
}

func (p Period) between(first, last string) (Window, error) {
	from, err := p.covered(first)
	if err != nil {
		return nil, err
	}
	to, err := p.covered(last)
	if err != nil {
		return nil, err
	}
	return p.keys(Range{from.Start, to.End})
}

// covered returns the range of a key of this period or a longer one.
func (p Period) covered(text string) (Range, error) {
	for _, longer := range periods[slices.Index(periods, p):] {
		if start, ok := longer.parse(text); ok {
			return Range{start, longer.add(start, 1)}, nil
		}
	}
	return Range{}, fmt.Errorf("%q names no whole %s: write a key such as %s, FIRST..LAST or last:3", text, p, p.example())
}

func (p Period) keys(r Range) (Window, error) {
	var window Window
	for start := r.Start; start.Before(r.End); start = p.add(start, 1) {
		if len(window) == MaxWindow {
			return nil, errTooLong
		}
		window = append(window, p.key(start))
	}
	if window == nil {
		return nil, errBackwards
	}
	return window, nil
}

func values(text string) (Window, error) {
	if text == NullName {
		return Window{{Null: true}}, nil
	}
	first, last, _ := strings.Cut(text, "..")
	from, fromOK := wholeNumber(first)
	to, toOK := wholeNumber(last)
	if fromOK && toOK {
		width := 0
		if first[0] == '0' {
			width = len(first) // 01..12
		}
		return numbers(from, to, width)
	}
	if every := PeriodOf(Key{Text: first}); every != "" && last != "" {
		return every.between(first, last)
	}
	return Window{{Text: text}}, nil
}

func numbers(from, to int64, width int) (Window, error) {
	if to < from {
		return nil, errBackwards
	}
	if uint64(to-from) >= MaxWindow {
		return nil, errTooLong
	}
	window := make(Window, to-from+1)
	for i := range window {
		window[i].Text = fmt.Sprintf("%0*d", width, from+int64(i))
	}
	return window, nil
}
