package tabletest

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// sample is some awkward values of one type.
type sample struct {
	typ    string
	values []any
}

func samples() []sample {
	instant := time.Date(2026, 3, 14, 9, 30, 0, 123456789, time.UTC)
	point := func(x, label any) table.Record {
		return table.Record{Names: []string{"x", "label"}, Values: []any{x, label}}
	}
	return []sample{
		{"bool", []any{true, false}},
		{"int8", []any{int8(math.MinInt8), int8(0)}},
		{"int16", []any{int16(math.MaxInt16), int16(0)}},
		{"int32", []any{int32(math.MinInt32), int32(0)}},
		{"int64", []any{int64(math.MinInt64), int64(1<<53 + 1), int64(0)}},
		{"uint8", []any{uint8(math.MaxUint8), uint8(0)}},
		{"uint16", []any{uint16(math.MaxUint16), uint16(0)}},
		{"uint32", []any{uint32(math.MaxUint32), uint32(0)}},
		{"uint64", []any{uint64(math.MaxUint64), uint64(0)}},
		{"float32", []any{float32(0.5), float32(0)}},
		{"float64", []any{0.1, math.MaxFloat64, math.Inf(-1), math.NaN(), 0.0}},
		{"decimal(20,2)", []any{table.NewDecimal(440000000000000007, 2), table.NewDecimal(-5, 2)}},
		{"decimal(60,30)", []any{table.NewDecimal(-1, 30)}},
		{"string", []any{"007", "", "null", "naïve\n\"text\""}},
		{"bytes", []any{[]byte{0, 0xFF}, []byte{}}},
		{"date", []any{table.DateOf(instant), table.NewDate(1, 1, 1)}},
		{"time(ns)", []any{table.TimeOf(instant), table.Time(0)}},
		{"time(s)", []any{table.Time(time.Hour)}},
		{"datetime(ns)", []any{table.DateTimeOf(instant)}},
		{"timestamp(ns)", []any{instant}},
		{"timestamp", []any{time.Time{}, instant.Truncate(time.Microsecond)}},
		{"duration(ns)", []any{time.Duration(math.MinInt64), time.Duration(0)}},
		{"uuid", []any{table.UUID{1, 15: 0xFF}, table.UUID{}}},
		{"json", []any{table.JSON(`{"b":[1,"2"],"a":null}`), table.JSON(`"5"`), table.JSON(`5`)}},
		{"list<int64>", []any{[]any{int64(1), nil}, []any{}}},
		{"map<int32,string>", []any{table.Map{{Key: int32(2), Value: "b"}, {Key: int32(1)}}, table.Map{}}},
		{"struct<x: float64, label: string>", []any{point(1.5, "a"), point(nil, nil)}},
	}
}

// numbering returns a kind within the limits that can number rows, and its value for a row.
func (l Limits) numbering() (schema.Kind, func(row int) any) {
	switch {
	case l.holds(schema.Float64):
		return schema.Float64, func(row int) any { return float64(row) }
	case l.holds(schema.Int64):
		return schema.Int64, func(row int) any { return int64(row) }
	}
	return schema.String, func(row int) any { return strconv.Itoa(row) }
}

// rowsOf returns a column of the values after a column that numbers the rows. Their
// names are out of order, and such as a header may have.
func (l Limits) rowsOf(t schema.Type, values []any) table.Rows {
	kind, number := l.numbering()
	s := schema.New(
		schema.Field{Name: "row", Type: kind.Type(), NotNull: true},
		schema.Field{Name: "a value, if any", Type: t, NotNull: len(values) > 0 && !slices.ContainsFunc(values, isNull)},
	)
	rows := table.Rows{Columns: s.Names(), Schema: s}
	for i, v := range values {
		rows.Values = append(rows.Values, []any{number(i), v})
	}
	return rows
}

func isNull(v any) bool { return v == nil }
