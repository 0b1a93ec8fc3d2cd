package value

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/schema"
)

// Rules says how far values and columns may be bent to fit a schema. The zero
// Rules are strict.
type Rules struct {
	// Reconcile takes exact values of another kind, and drops extra columns.
	Reconcile bool
	// DropExtra and KeepExtra decide about extra columns in either mode.
	DropExtra, KeepExtra bool
}

// Alignment says where each wanted column comes from.
type Alignment struct {
	From  []int // a position among the columns at hand, or -1 when absent
	Fill  []any // the default or null of each absent column
	Extra []int // the columns at hand that are not wanted, to drop or keep
}

// Align matches the columns at hand with the wanted ones by name. It fails for
// an absent column that nothing can fill, and for extra ones under strict rules.
func Align(have []string, want []schema.Field, rules Rules) (Alignment, error) {
	a := Alignment{From: schema.Match(schema.Names(want), have), Fill: make([]any, len(want))}
	taken := make([]bool, len(have))
	for i, field := range want {
		var err error
		switch {
		case a.From[i] >= 0:
			taken[a.From[i]] = true
		case field.Default != nil:
			a.Fill[i], err = DefaultOf(field)
		case field.NotNull:
			err = fmt.Errorf("the column %q is missing and has no default; the input has %s", field.Name, ListNames(have))
		}
		if err != nil {
			return a, err
		}
	}
	var extra []string
	for i, name := range have {
		if !taken[i] {
			a.Extra, extra = append(a.Extra, i), append(extra, name)
		}
	}
	if len(extra) > 0 && rules == (Rules{}) {
		return a, fmt.Errorf("the schema lacks %s: add it, or decide with --extra drop or --extra keep", ListNames(extra))
	}
	return a, nil
}

// DefaultOf returns a field's default, which is spelled as its format says or in the usual way.
func DefaultOf(field schema.Field) (any, error) {
	given, err := Normalize(field.Default)
	if err == nil {
		var fill any
		if fill, err = Convert(given, field, true); err == nil {
			return fill, nil
		}
		field.Format = ""
		if fill, unformatted := Convert(given, field, true); unformatted == nil {
			return fill, nil
		}
	}
	return nil, fmt.Errorf("the default of %q, %v: %w", field.Name, field.Default, err)
}

// ListNames quotes the first few names for a message.
func ListNames(names []string) string {
	const shown = 20
	if len(names) == 0 {
		return "no columns"
	}
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%q", names[i])
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}

// Allowed reports whether values of one type may be converted for a field at all.
// Each value must still fit. For nested types it looks at the outer kind only.
func Allowed(from schema.Type, to schema.Field, reconcile bool) bool {
	a, b := from.Kind, to.Type.Kind
	switch {
	case a == schema.Foreign || b == schema.Foreign:
		return a == schema.Null || from.Equal(to.Type)
	case a == b || a == schema.Null || isDynamic(a) || isDynamic(b):
		return true
	case a.IsNumber() && b.IsNumber():
		return reconcile || !b.IsInteger() || a.IsInteger() || a == schema.Decimal && from.Scale == 0
	case to.Format != "" && (a == schema.String || a.IsNumber() && strings.HasPrefix(to.Format, "epoch")):
		return true
	case a == schema.DateTime && b == schema.Timestamp && to.Zone != "":
		return true
	case a == schema.Struct && b == schema.Map || a == schema.Map && b == schema.Struct:
		return true
	}
	return reconcile && reconcilable(a, b)
}

func reconcilable(a, b schema.Kind) bool {
	both := func(kinds ...schema.Kind) bool { return slices.Contains(kinds, a) && slices.Contains(kinds, b) }
	return a == schema.String || b == schema.String ||
		a == schema.Bool && b.IsNumber() || a.IsNumber() && b == schema.Bool ||
		both(schema.Date, schema.DateTime, schema.Timestamp) || both(schema.Bytes, schema.UUID)
}

// isDynamic reports whether each value of the kind has a type of its own.
func isDynamic(k schema.Kind) bool { return k == schema.JSON || k == schema.Any || k == schema.Union }

// WithExtras returns the wanted fields and then the other ones at hand, at every
// depth, and the paths of those others.
func WithExtras(want, have []schema.Field) (fields []schema.Field, extra []string) {
	fields = slices.Clone(want)
	taken := make([]bool, len(have))
	for i, from := range schema.Match(schema.Names(want), schema.Names(have)) {
		if from < 0 {
			continue
		}
		taken[from] = true
		if t := have[from].Type; t.Kind.IsNested() && t.Kind == want[i].Type.Kind {
			var inner []string
			fields[i].Type.Fields, inner = WithExtras(want[i].Type.Fields, t.Fields)
			for _, path := range inner {
				extra = append(extra, have[from].Name+"."+path)
			}
		}
	}
	for i, field := range have {
		if !taken[i] {
			fields, extra = append(fields, field), append(extra, field.Name)
		}
	}
	return fields, extra
}

// UnionFields returns the columns of all the schemas in order of first appearance,
// each with the common type of its parts, or any.
func UnionFields(schemas []schema.Schema) []schema.Field {
	var union Unioner
	var fields []schema.Field
	var required []int
	for _, s := range schemas {
		for i, field := range s.Fields() {
			at := union.Place(field.Name, i)
			if at == len(fields) {
				fields, required = append(fields, field), append(required, 0)
			}
			common, ok := schema.Common(fields[at].Type, field.Type)
			if fields[at].Type = common; !ok {
				fields[at].Type = schema.Any.Type()
			}
			if field.NotNull {
				required[at]++
			}
		}
	}
	for i := range fields {
		fields[i].NotNull = required[i] == len(schemas)
	}
	return fields
}
