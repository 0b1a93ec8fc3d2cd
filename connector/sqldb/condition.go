package sqldb

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// condition is part of a WHERE clause. The zero condition holds for every row.
type condition struct {
	text string // with a slot for each argument
	args []any
}

// slot cannot occur in a name.
const slot = "\x00"

// How much one statement takes: SQLite nests expressions 1,000 deep and binds 32,766 values.
const (
	mostRanges = 250
	mostValues = 30000
)

func (c condition) clause(syntax Syntax) (string, []any) {
	if c.text == "" {
		return "", nil
	}
	var text strings.Builder
	for i, part := range strings.Split(" WHERE "+c.text, slot) {
		if i > 0 {
			text.WriteString(syntax.placeholder(i))
		}
		text.WriteString(part)
	}
	return text.String(), c.args
}

func join(operator string, parts ...condition) condition {
	var texts []string
	var args []any
	for _, part := range parts {
		if part.text != "" {
			texts, args = append(texts, "("+part.text+")"), append(args, part.args...)
		}
	}
	return condition{strings.Join(texts, " "+operator+" "), args}
}

// pushDown returns what the database is sure to judge as the run would.
func (s *stored) pushDown(bounds []batch.Bound) condition {
	var parts []condition
	for _, bound := range bounds {
		column, err := s.column(bound.Column)
		switch {
		case err != nil || column.Compare == "":
		case bound.Op == batch.InWindow:
			parts = append(parts, s.covering(column, bound.Scheme, bound.Window))
		case !column.Loose:
			parts = append(parts, s.comparison(column, bound))
		}
	}
	return join("AND", parts...)
}

func (s *stored) comparison(column Column, bound batch.Bound) condition {
	given, err := value.Normalize(bound.Value)
	kind := column.Type.Kind
	ordered := kind.IsInteger() && kind != schema.Uint64 || isDated(kind)
	if err != nil || given == nil || !ordered && (bound.Op != batch.Equal || kind != schema.String && kind != schema.Bool) {
		return condition{}
	}
	// Only a value of the column's own family passes, and only exactly.
	exact, err := value.Convert(given, schema.Field{Type: column.Type}, kind == schema.DateTime && value.KindOf(given) == schema.Date)
	if err != nil || !bindable(exact) {
		return condition{}
	}
	arg, err := argument(exact)
	if err != nil {
		return condition{}
	}
	operator := strings.Replace(string(bound.Op), "==", "=", 1)
	return condition{s.compared(column) + " " + operator + " " + wrap(column.Compare, slot), []any{arg}}
}

// bindable leaves out text and years that some database would choke on.
func bindable(v any) bool {
	text := value.Text(v)
	if isDated(value.KindOf(v)) {
		return text >= "0001" && text[4] == '-'
	}
	return !strings.Contains(text, "\x00")
}

func isDated(kind schema.Kind) bool {
	return kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp
}

func (s *stored) compared(column Column) string { return wrap(column.Compare, s.Quote(column.Name)) }

// covering returns a condition that holds for at least the rows of some partitions.
func (s *stored) covering(column Column, scheme partition.Scheme, keys []partition.Key) condition {
	parts, err := s.matching(column, scheme, keys)
	// A loose bool may be stored as a word.
	if err != nil || len(parts) != 1 || column.Loose && column.Type.Kind == schema.Bool {
		return condition{}
	}
	if column.Spelled {
		// What the database cannot judge is left to the run.
		return condition{"coalesce(" + parts[0].text + ", " + s.Quote(column.Name) + " IS NOT NULL)", parts[0].args}
	}
	return parts[0]
}

// matching returns conditions that together hold for exactly the rows of some
// partitions, or none if the column's type allows no such conditions.
func (s *stored) matching(column Column, scheme partition.Scheme, keys []partition.Key) ([]condition, error) {
	switch {
	case column.Compare == "" || column.Type.Kind == schema.Duration || scheme.Every != "" && !isDated(column.Type.Kind):
		return nil, nil
	case scheme.Every == "":
		return s.matchingValues(column, keys)
	}
	ranges, instants, err := scheme.Ranges(keys)
	if column.Type.Kind == schema.Timestamp {
		ranges = instants
	}
	var parts []condition
	for some := range slices.Chunk(ranges, mostRanges) {
		terms := make([]condition, len(some))
		for i, r := range some {
			terms[i] = s.within(column, r)
		}
		parts = append(parts, join("OR", terms...))
	}
	return parts, err
}

func (s *stored) within(column Column, r partition.Range) condition {
	operand := wrap(column.Compare, slot)
	if column.Type.Kind == schema.Date { // a date is its midnight, which an hour may not hold
		const day = 24 * time.Hour
		r.Start, r.End = r.Start.Add(day-1).Truncate(day), r.End.Add(day-1).Truncate(day)
	}
	from := condition{s.compared(column) + " >= " + operand, []any{r.Start.UTC()}}
	if r.End.UTC().Year() > 9999 {
		return from
	}
	return join("AND", from, condition{s.compared(column) + " < " + operand, []any{r.End.UTC()}})
}

func (s *stored) matchingValues(column Column, keys []partition.Key) ([]condition, error) {
	var parts []condition
	for some := range slices.Chunk(keys, mostValues) {
		var null, in condition
		for _, key := range some {
			if key.Null {
				null.text = s.Quote(column.Name) + " IS NULL"
				continue
			}
			arg, err := keyArgument(column.Type, key.Text)
			if err != nil {
				return nil, err
			}
			in.args = append(in.args, arg)
		}
		if in.args != nil {
			in.text = s.compared(column) + " IN (" + strings.Repeat(", "+wrap(column.Compare, slot), len(in.args))[2:] + ")"
		}
		parts = append(parts, join("OR", null, in))
	}
	return parts, nil
}

// keyArgument returns the value whose partition a key names.
func keyArgument(t schema.Type, text string) (any, error) {
	v, err := value.Convert(text, schema.Field{Type: t}, true)
	if err != nil || !bindable(v) {
		return nil, fmt.Errorf("%q names no partition of a column of type %s", text, t)
	}
	return argument(v)
}
