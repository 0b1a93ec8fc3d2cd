package marshal

import (
	"reflect"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// ToRows returns a record batch's values in their Go forms.
func ToRows(s schema.Schema, record arrow.RecordBatch) table.Rows {
	n, width := int(record.NumRows()), s.Len()
	rows, cells := table.Rows{Columns: s.Names(), Schema: s, Values: make([][]any, n)}, make([]any, n*width)
	for row := range n {
		rows.Values[row] = cells[row*width:][:width:width]
	}
	for i, field := range s.Fields() {
		get := boxer(field.Type, record.Column(i))
		for row := range n {
			cells[row*width+i] = get(row)
		}
	}
	return rows
}

func fillMaps(maps []map[string]any, s schema.Schema, record arrow.RecordBatch) {
	fields := s.Fields()
	gets := make([]func(int) any, len(fields))
	for i, field := range fields {
		get := boxer(field.Type, record.Column(i))
		if gets[i] = get; field.Type.Kind.IsNested() {
			gets[i] = func(row int) any { return value.Plain(get(row)) }
		}
	}
	for row := range maps {
		m := make(map[string]any, len(fields))
		for i, get := range gets {
			m[fields[i].Name] = get(row)
		}
		maps[row] = m
	}
}

// boxer is [vector.Getter] with short cuts for the commonest types.
func boxer(t schema.Type, a arrow.Array) func(row int) any {
	switch t.Kind {
	case schema.Int64:
		return boxEach(a, vector.Values[int64](a))
	case schema.Float64:
		return boxEach(a, vector.Values[float64](a))
	case schema.Date:
		return boxEach(a, vector.Values[value.Date](a))
	case schema.String:
		texts := make([]string, a.Len())
		getStrings(a)(unsafe.Pointer(unsafe.SliceData(texts)), unsafe.Sizeof(""), 0, len(texts))
		return boxEach(a, texts)
	}
	return vector.Getter(t, a)
}

func boxEach[T any](a arrow.Array, values []T) func(row int) any {
	validity := vector.ValidityOf(a)
	return func(row int) any {
		if validity.IsNull(row) {
			return nil
		}
		return values[row]
	}
}

// ToColumn returns one column of some record batches in a slice of its Go form.
func ToColumn(field schema.Field, records []arrow.RecordBatch, column int) table.Column {
	rows := 0
	for _, record := range records {
		rows += int(record.NumRows())
	}
	if c, ok := quickColumn(field, records, column, rows); ok {
		return c
	}
	var get func(int) any
	start, end := 0, 0
	return table.CollectColumn(field, rows, func(row int) (any, error) {
		for ; row == end; records = records[1:] {
			get, start, end = vector.Getter(field.Type, records[0].Column(column)), end, end+int(records[0].NumRows())
		}
		return get(row - start), nil
	})
}

func quickColumn(field schema.Field, records []arrow.RecordBatch, column, rows int) (_ table.Column, ok bool) {
	form := value.GoForm(field.Type.Kind)
	getter, bulk := compileValidGet(field.Type, form, false), compileBulkGet(field.Type, form)
	if getter == nil || field.Type.Equal(value.AnyDecimal) { // which a field gets trimmed
		return table.Column{}, false
	}
	values := reflect.MakeSlice(reflect.SliceOf(form), rows, rows)
	var nulls []bool
	start := 0
	for _, record := range records {
		a := record.Column(column)
		memory, validity := memoryOf(values.Slice(start, rows)), vector.ValidityOf(a)
		if start += a.Len(); bulk != nil && a.NullN() == 0 {
			bulk(a)(memory.base, memory.stride, 0, a.Len())
			continue
		}
		if nulls == nil && a.NullN() > 0 {
			nulls = make([]bool, rows)
		}
		get := getter(a)
		for row := range a.Len() {
			if validity.IsNull(row) {
				nulls[start-a.Len()+row] = true
			} else if !get(memory.at(row), row) {
				return table.Column{}, false
			}
		}
	}
	return table.ColumnOf(field, values.Interface(), nulls), true
}

// Unpooled joins record batches in memory that the garbage collector manages.
func Unpooled(s schema.Schema, records ...arrow.RecordBatch) (arrow.RecordBatch, error) {
	empty := vector.Empty(s) // two or more parts are always copied
	defer empty.Release()
	return vector.Concat(append([]arrow.RecordBatch{empty, empty}, records...))
}
