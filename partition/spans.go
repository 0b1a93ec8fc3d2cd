package partition

import (
	"fmt"
	"slices"
	"time"
)

// ParseWindows returns the partitions that are in any of several windows.
func (s Scheme) ParseWindows(texts []string, now time.Time) (Window, error) {
	var all Window
	for _, text := range texts {
		window, err := s.ParseWindow(text, now)
		if err != nil {
			return nil, err
		}
		if all = append(all, window...); len(all) > MaxWindow {
			if all = Union(all); len(all) > MaxWindow {
				return nil, fmt.Errorf("the windows have more than %d partitions together", MaxWindow)
			}
		}
	}
	if len(texts) == 1 {
		return all, nil
	}
	return Union(all), nil
}

// Stretches cuts a window wherever it skips a partition, so that
// [Scheme.ParseWindow] reads each piece back from its [Window.String].
func (s Scheme) Stretches(w Window) []Window {
	var stretches []Window
	start := 0
	for i := range w {
		if i+1 == len(w) || !s.adjacent(w[i], w[i+1]) {
			stretches, start = append(stretches, w[start:i+1:i+1]), i+1
		}
	}
	return stretches
}

func (s Scheme) adjacent(first, last Key) bool {
	between, err := s.parseWindow(Span{first, last}.String(), time.Time{})
	return err == nil && slices.Equal(between, Window{first, last})
}

// Spell returns the fewest texts from which [Scheme.ParseWindows] reads the window back.
func (s Scheme) Spell(w Window) []string {
	var texts []string
	for _, stretch := range s.Stretches(w) {
		texts = append(texts, stretch.String())
	}
	return texts
}
