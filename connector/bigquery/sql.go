package bigquery

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// statement is SQL with its parameters. Tables in it go by the aliases t and s, which
// qualify every column, so that none is mistaken for a table of the same name.
type statement struct {
	text       string
	parameters []bq.QueryParameter
}

var nameEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "\n", `\n`, "\r", `\r`)

func quote(name string) string { return "`" + nameEscaper.Replace(name) + "`" }

func quoteTable(t *bq.Table) string {
	return quote(t.ProjectID) + "." + quote(t.DatasetID) + "." + quote(t.TableID)
}

func qualified(column *bq.FieldSchema) string { return "t." + quote(column.Name) }

// bind adds a parameter and returns its placeholder.
func (s *statement) bind(v any) string {
	name := "p" + strconv.Itoa(len(s.parameters)+1)
	s.parameters = append(s.parameters, bq.QueryParameter{Name: name, Value: v})
	return "@" + name
}

// keyTypes has the SQL name of each type that can identify a row or a partition.
var keyTypes = map[bq.FieldType]string{
	bq.BooleanFieldType: "BOOL", bq.IntegerFieldType: "INT64", bq.NumericFieldType: "NUMERIC", bq.BigNumericFieldType: "BIGNUMERIC",
	bq.StringFieldType: "STRING", bq.BytesFieldType: "BYTES", bq.DateFieldType: "DATE", bq.TimeFieldType: "TIME",
	bq.DateTimeFieldType: "DATETIME", bq.TimestampFieldType: "TIMESTAMP",
}

// typed spells a value by Weft's rules, since the client would round a decimal to nine places.
func typed(t bq.FieldType, v any) *bq.QueryParameterValue {
	return &bq.QueryParameterValue{Type: bq.StandardSQLDataType{TypeKind: keyTypes[t]}, Value: value.Text(v)}
}

// keyColumn finds a column whose values BigQuery tells apart as Weft does.
func keyColumn(columns bq.Schema, name string) (*bq.FieldSchema, error) {
	at := schema.Match([]string{name}, names(columns))[0]
	if at < 0 {
		return nil, fmt.Errorf("there is no column %q; the columns are %s", name, value.ListNames(names(columns)))
	}
	switch column := columns[at]; {
	case column.Repeated || keyTypes[column.Type] == "":
		return nil, fmt.Errorf("column %q is %s, which cannot identify a row or a partition", column.Name, fieldsOf(columns)[at].Type)
	case column.Collation != "":
		return nil, fmt.Errorf("column %q has the collation %s, under which different values are equal", column.Name, column.Collation)
	default:
		return column, nil
	}
}

func partitionColumn(columns bq.Schema, scheme partition.Scheme) (*bq.FieldSchema, error) {
	column, err := keyColumn(columns, scheme.Column)
	switch {
	case err != nil || scheme.Every == "" || column.Type == bq.DateTimeFieldType || column.Type == bq.TimestampFieldType:
		return column, err
	case column.Type != bq.DateFieldType || scheme.Every == partition.Hour:
		return nil, fmt.Errorf("column %q is %s, which BigQuery cannot divide by the %s: declare it with --type", column.Name, elementType(column), scheme.Every)
	}
	return column, nil
}

// within returns the condition that a row lies in a window. It compares the bare
// column with constants, so that BigQuery skips the other partitions.
func (s *statement) within(columns bq.Schema, scheme partition.Scheme, window partition.Window) (string, error) {
	if window == nil {
		return "TRUE", nil
	}
	column, err := partitionColumn(columns, scheme)
	if err != nil {
		return "", err
	}
	var terms []string
	if scheme.Every == "" {
		terms = s.among(column, window)
	} else if terms, err = s.during(column, scheme, window); err != nil {
		return "", err
	}
	if terms == nil {
		return "FALSE", nil
	}
	return "(" + strings.Join(terms, " OR ") + ")", nil
}

func (s *statement) among(column *bq.FieldSchema, window partition.Window) (terms []string) {
	var values []bq.QueryParameterValue
	for _, key := range window {
		// What is no value of the column's type is not stored in it.
		if v, err := value.Convert(key.Text, schema.Field{Type: elementType(column)}, true); key.Null {
			terms = append(terms, qualified(column)+" IS NULL")
		} else if err == nil {
			values = append(values, *typed(column.Type, v))
		}
	}
	if values != nil {
		list := &bq.QueryParameterValue{Type: bq.StandardSQLDataType{ArrayElementType: &values[0].Type}, ArrayValue: values}
		terms = append(terms, qualified(column)+" IN UNNEST("+s.bind(list)+")")
	}
	return terms
}

func (s *statement) during(column *bq.FieldSchema, scheme partition.Scheme, window partition.Window) (terms []string, err error) {
	const lastYear = 9999
	ranges, err := rangesFor(column.Type, scheme, window)
	for _, r := range ranges {
		term := qualified(column) + " >= " + s.bind(typed(column.Type, moment(column.Type, r.Start)))
		if r.End.UTC().Year() <= lastYear {
			term += " AND " + qualified(column) + " < " + s.bind(typed(column.Type, moment(column.Type, r.End)))
		}
		terms = append(terms, term)
	}
	return terms, err
}

// rangesFor returns a window's bounds on the clock that a type counts by.
func rangesFor(t bq.FieldType, scheme partition.Scheme, window partition.Window) ([]partition.Range, error) {
	wall, instants, err := scheme.Ranges(window)
	if t == bq.TimestampFieldType {
		return instants, err
	}
	return wall, err
}

func moment(t bq.FieldType, at time.Time) any {
	switch t {
	case bq.DateFieldType:
		return value.DateOf(at)
	case bq.DateTimeFieldType:
		return value.DateTimeOf(at)
	}
	return at.UTC()
}

// keyOf returns the expression that a partition's rows share: their value, or the
// datetime at which their period starts.
func (s *statement) keyOf(column *bq.FieldSchema, scheme partition.Scheme) (string, error) {
	wall := qualified(column)
	switch {
	case scheme.Every == "":
		return wall, nil
	case periods[scheme.Every] == "":
		return "", errors.New("the period is none of hour, day, month and year")
	case column.Type == bq.TimestampFieldType:
		wall = "DATETIME(" + wall + ", " + s.bind(scheme.Location().String()) + ")"
	case column.Type == bq.DateFieldType:
		wall = "DATETIME(" + wall + ")"
	}
	return "DATETIME_TRUNC(" + wall + ", " + string(periods[scheme.Every]) + ")", nil
}

var periods = map[partition.Period]bq.TimePartitioningType{
	partition.Hour: bq.HourPartitioningType, partition.Day: bq.DayPartitioningType,
	partition.Month: bq.MonthPartitioningType, partition.Year: bq.YearPartitioningType,
}
