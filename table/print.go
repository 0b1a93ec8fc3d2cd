package table

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/weft-data/weft/internal/value"
)

// String returns the names, the types and the first rows, aligned.
func (f *Frame) String() string {
	const shownRows = 20
	var text strings.Builder
	grid := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(cell func(Column) string) {
		cells := make([]string, len(f.columns))
		for i, column := range f.columns {
			cells[i] = cell(column)
		}
		fmt.Fprintln(grid, strings.Join(cells, "\t"))
	}
	line(func(c Column) string { return printable(c.field.Name) })
	line(func(c Column) string { return printable(c.field.Type.String()) })
	for row := range min(f.rows, shownRows) {
		line(func(c Column) string { return printable(c.Value(row)) })
	}
	_ = grid.Flush() // a strings.Builder cannot fail
	if f.rows > shownRows {
		fmt.Fprintf(&text, "… %d rows in all\n", f.rows)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// printable quotes text that would pass for null, vanish, or steer a terminal.
func printable(v any) string {
	const shownRunes = 40
	if v == nil {
		return "null"
	}
	text := value.Text(v)
	if runes := []rune(text); len(runes) > shownRunes {
		text = string(runes[:shownRunes-1]) + "…"
	}
	if text == "" || text == "null" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(text)
	}
	return text
}
