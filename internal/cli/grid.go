package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// column is one column of a printed table.
type column struct {
	heading []string
	cells   []string
	right   bool // numbers line up at their last digit
	uncut   bool // a number or a time that is cut would read as another one
}

const (
	gap       = "  "
	narrowest = 12 // text is cut no shorter, and whole columns are left out instead
)

// printGrid prints columns aligned by display width, within width unless that
// is 0. It returns how many of them there was room for.
func printGrid(w io.Writer, columns []column, width int) (int, error) {
	widths := make([]int, len(columns))
	lines := make([][]string, len(columns))
	for i, c := range columns {
		for _, text := range slices.Concat(c.heading, c.cells) {
			text = escape(text)
			lines[i] = append(lines[i], text)
			widths[i] = max(widths[i], runewidth.StringWidth(text))
		}
	}
	if width > 0 {
		widths = fit(columns, widths, width)
	}
	if len(widths) == 0 {
		return 0, nil
	}
	for i, room := range widths {
		lines[i] = slices.Insert(lines[i], len(columns[i].heading), strings.Repeat("-", room))
	}
	var out strings.Builder
	for row := range lines[0] {
		cells := make([]string, len(widths))
		for i, room := range widths {
			fill := runewidth.FillRight
			if columns[i].right {
				fill = runewidth.FillLeft
			}
			cells[i] = fill(runewidth.Truncate(lines[i][row], room, "…"), room)
		}
		fmt.Fprintln(&out, strings.TrimRight(strings.Join(cells, gap), " "))
	}
	_, err := io.WriteString(w, out.String())
	return len(widths), err
}

// fit returns the widths of the leading columns that have room. It cuts the
// widest text first.
func fit(columns []column, natural []int, width int) []int {
	var widths []int
	spare := width + len(gap)
	for i, wanted := range natural {
		least := min(wanted, narrowest)
		if columns[i].uncut {
			for _, cell := range columns[i].cells {
				least = max(least, len(cell))
			}
		}
		if spare < least+len(gap) && i > 0 {
			break
		}
		widths, spare = append(widths, least), spare-least-len(gap)
	}
	for grown := true; grown; {
		grown = false
		for i := range widths {
			if spare > 0 && widths[i] < natural[i] {
				widths[i], spare, grown = widths[i]+1, spare-1, true
			}
		}
	}
	return widths
}
