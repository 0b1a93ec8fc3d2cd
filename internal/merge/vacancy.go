package merge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/schema"
)

// Vacancy finds the stored columns and nested fields that are text only because
// they have had no value. Widening may give those any type.
type Vacancy struct{ stored, seen []schema.Field }

// NewVacancy starts with no row seen.
func NewVacancy(stored schema.Schema) *Vacancy {
	return &Vacancy{stored.Fields(), blank(stored.Fields())}
}

func blank(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i, field := range fields {
		if field.Type.Kind == schema.String {
			fields[i].Type = schema.Null.Type()
		}
		if fields[i].Type.Fields = blank(field.Type.Fields); field.Type.Kind == schema.Map {
			fields[i].Type.Fields[0] = field.Type.Fields[0] // keys are never null
		}
	}
	return fields
}

// Look takes note of the values in rows that have the stored columns.
func (v *Vacancy) Look(rows arrow.RecordBatch) { occupy(v.seen, rows.Columns()) }

func occupy(fields []schema.Field, arrays []arrow.Array) {
	for i, a := range arrays {
		switch t := &fields[i].Type; a := a.(type) {
		case *array.String:
			if t.Kind == schema.Null && a.NullN() < a.Len() {
				*t = schema.String.Type()
			}
		case *array.Map:
			occupy(t.Fields[1:], []arrow.Array{a.Items()})
		case *array.List:
			occupy(t.Fields, []arrow.Array{a.ListValues()})
		case *array.Struct:
			for at := range a.NumField() {
				occupy(t.Fields[at:], []arrow.Array{a.Field(at)})
			}
		}
	}
}

// Columns returns the stored columns with the type null wherever text has shown no value.
func (v *Vacancy) Columns() schema.Schema { return schema.New(v.seen...) }

// IsNone reports whether more rows would change nothing.
func (v *Vacancy) IsNone() bool { return v.Columns().Equal(schema.New(v.stored...)) }
