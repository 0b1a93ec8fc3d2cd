package sqldb

import (
	"fmt"
	"strings"

	"github.com/weft-data/weft/schema"
)

// typeNote starts the comment that records a type which the database lacks.
const typeNote = "weft type: "

// IsTypeNote reports whether a column's comment is Weft's record of its type.
func IsTypeNote(comment string) bool { return strings.HasPrefix(comment, typeNote) }

// declare returns the column to create for a field. keys counts the columns of
// the key that it is in, if any.
func (d *Dialect) declare(field schema.Field, keys int) (Column, error) {
	t := field.Type
	switch {
	case t.Kind == schema.Foreign:
		return Column{}, fmt.Errorf("column %q is %s, which no database column holds: leave it out with --select", field.Name, t)
	case t.Kind == schema.Null:
		t = schema.String.Type()
	case t.Kind > schema.JSON:
		t = schema.JSON.Type()
	}
	column := d.Declare(t, keys)
	if t.Kind.HasUnit() && column.Type.Kind.HasUnit() {
		t.Unit = min(t.Unit, column.Type.Unit)
	}
	if !t.Equal(column.Type) {
		column.Type, column.Comment = t, typeNote+t.String()
	}
	column.Name, column.NotNull = field.Name, field.NotNull
	return column, nil
}

// holding returns a loose or open column as one whose values are all of a type.
func (d *Dialect) holding(column Column, t schema.Type) Column {
	if !t.Equal(column.Type) && t.Kind < schema.JSON {
		declared := d.Declare(t, 0)
		column.Type, column.Compare, column.Spelled = t, declared.Compare, declared.Spelled
	}
	return column
}

// restoreType gives a column the type in its comment, unless it was altered since.
func (d *Dialect) restoreType(column *Column) {
	text, noted := strings.CutPrefix(column.Comment, typeNote)
	t, err := schema.ParseType(text)
	if !noted || err != nil || t.Kind == schema.Null || t.Kind > schema.JSON {
		return
	}
	if declared := d.Declare(t, 0); declared.Type.Equal(column.Type) {
		// Others can put a wider integer there.
		column.Type, column.Loose, column.Compare = t, t.Kind.IsInteger(), declared.Compare
	}
}
