package bigquery

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/schema"
)

var (
	numeric    = schema.DecimalOf(38, 9)
	bigNumeric = schema.DecimalOf(76, 38)

	// plainName is a column name that every load takes.
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// scalars has the types that need no parameters. All times are in microseconds.
var scalars = map[bq.FieldType]schema.Kind{
	bq.BooleanFieldType: schema.Bool, bq.IntegerFieldType: schema.Int64, bq.FloatFieldType: schema.Float64,
	bq.StringFieldType: schema.String, bq.BytesFieldType: schema.Bytes, bq.JSONFieldType: schema.JSON,
	bq.DateFieldType: schema.Date, bq.TimeFieldType: schema.Time,
	bq.DateTimeFieldType: schema.DateTime, bq.TimestampFieldType: schema.Timestamp,
}

func fieldsOf(columns bq.Schema) []schema.Field {
	fields := make([]schema.Field, len(columns))
	for i, column := range columns {
		fields[i] = schema.Field{Name: column.Name, Type: elementType(column), NotNull: column.Required, Description: column.Description}
		if column.Repeated {
			fields[i].Type = schema.ListOf(fields[i].Type)
		}
	}
	return fields
}

// elementType returns a column's type, whether it is repeated or not. Geographies
// and intervals are their text.
func elementType(column *bq.FieldSchema) schema.Type {
	switch kind, isScalar := scalars[column.Type]; {
	case isScalar:
		return kind.Type()
	case column.Type == bq.RecordFieldType:
		return schema.StructOf(fieldsOf(column.Schema)...)
	case column.Type == bq.RangeFieldType && column.RangeElementType != nil:
		end := scalars[column.RangeElementType.Type].Type()
		return schema.StructOf(schema.Field{Name: "start", Type: end}, schema.Field{Name: "end", Type: end})
	case column.Precision > 0:
		return schema.DecimalOf(int(column.Precision), int(column.Scale))
	case column.Type == bq.NumericFieldType:
		return numeric
	case column.Type == bq.BigNumericFieldType:
		return bigNumeric
	}
	return schema.String.Type()
}

// anywhere reports whether a column, or a field at any depth in it, passes a test.
func anywhere(column *bq.FieldSchema, test func(*bq.FieldSchema) bool) bool {
	return test(column) || slices.ContainsFunc(column.Schema, func(inner *bq.FieldSchema) bool { return anywhere(inner, test) })
}

func hasPicoseconds(column *bq.FieldSchema) bool {
	return column.TimestampPrecision > int64(schema.Microsecond.Digits())
}

// checkReadable refuses what the client would cut.
func checkReadable(columns bq.Schema) error {
	for _, column := range columns {
		if anywhere(column, hasPicoseconds) {
			return fmt.Errorf("column %q has picoseconds, which would be cut: read it with a query that casts it to STRING", column.Name)
		}
	}
	return nil
}

// loadable reports whether a column's values can come, unchanged, from Parquet.
// JSON travels as text, which only a whole column is turned back from.
func loadable(column *bq.FieldSchema) bool {
	return !anywhere(column, func(part *bq.FieldSchema) bool {
		nested := part != column
		switch _, isScalar := scalars[part.Type]; {
		case nested && !plainName.MatchString(part.Name), hasPicoseconds(part):
			return true
		case part.Type == bq.JSONFieldType:
			return nested || part.Repeated
		case part.Type == bq.RecordFieldType:
			return len(part.Schema) == 0
		default:
			return !isScalar && part.Type != bq.NumericFieldType && part.Type != bq.BigNumericFieldType
		}
	})
}

// newColumn returns the column that a table gets for a field. What BigQuery has
// no type for, such as a map or a list of lists, makes the whole column JSON.
func newColumn(field schema.Field) (*bq.FieldSchema, error) {
	const forbidden = "!\"$()*,./;?@[\\]^`{}~"
	switch {
	case field.Name == "" || strings.ContainsAny(field.Name, forbidden):
		return nil, fmt.Errorf("the column name %q is empty or has one of %s, which BigQuery refuses; --rename changes it", field.Name, forbidden)
	case field.Type.Kind == schema.Foreign:
		return nil, fmt.Errorf("column %q is %s, which BigQuery has no type for; --select leaves it out", field.Name, field.Type)
	}
	column := nativeColumn(field)
	if !loadable(column) {
		column = &bq.FieldSchema{Name: field.Name, Description: field.Description, Type: bq.JSONFieldType}
	}
	return column, nil
}

// nativeColumn leaves the type empty where there is none. Every column is nullable,
// since a run cannot speak for the rows of later ones.
func nativeColumn(field schema.Field) *bq.FieldSchema {
	column, t := &bq.FieldSchema{Name: field.Name, Description: field.Description}, field.Type
	if t.Kind == schema.List {
		column.Repeated, t = true, t.Elem()
	}
	switch kind := t.Kind; {
	case kind == schema.Struct:
		column.Type = bq.RecordFieldType
		for _, member := range t.Fields {
			column.Schema = append(column.Schema, nativeColumn(member))
		}
	case kind == schema.Uint64:
		column.Type, column.Precision = bq.NumericFieldType, 20
	case kind == schema.Decimal:
		column.Type = bq.BigNumericFieldType
		if holds(numeric, t) {
			column.Type = bq.NumericFieldType
		}
		if holds(bigNumeric, t) {
			column.Precision, column.Scale = int64(t.Precision), int64(t.Scale)
		}
	case kind.IsInteger():
		column.Type = bq.IntegerFieldType
	case kind.IsFloat():
		column.Type = bq.FloatFieldType
	case kind == schema.Null || kind == schema.UUID || kind == schema.Duration:
		column.Type = bq.StringFieldType
	default:
		for name, own := range scalars {
			if own == kind {
				column.Type = name
			}
		}
	}
	return column
}

func holds(wide, t schema.Type) bool {
	return t.Scale <= wide.Scale && t.Precision-t.Scale <= wide.Precision-wide.Scale
}

// bare returns a column as Parquet carries it: nullable throughout, with JSON as text.
func bare(column *bq.FieldSchema) *bq.FieldSchema {
	carried := &bq.FieldSchema{Name: column.Name, Type: column.Type, Repeated: column.Repeated, Precision: column.Precision, Scale: column.Scale}
	if column.Type == bq.JSONFieldType {
		carried.Type = bq.StringFieldType
	}
	for _, inner := range column.Schema {
		carried.Schema = append(carried.Schema, bare(inner))
	}
	return carried
}

func names(columns bq.Schema) []string { return schema.Names(fieldsOf(columns)) }
