package marshal

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// Table is a table of Go values that is ready to be encoded. It is safe for
// concurrent use while the values stay as they are.
type Table struct {
	Rows    int
	columns []column
	rules   value.Rules
	schema  schema.Schema
	target  *arrow.Schema
	records []value.Record // the rows as they came, where they may differ from the columns
}

// column is the Go values of one column.
type column struct {
	field schema.Field
	// value returns a row's value in its Go form.
	value func(row int) (any, error)
	// put, if set, takes the values in memory.
	put    put
	bulk   bulk // set only beside put, when every row has its value in place
	memory memory
	// loose, if set, returns a row's value as it is held, in any Go type.
	loose func(row int) any
}

// memory says where the values of a column lie.
type memory struct {
	base           unsafe.Pointer
	stride, offset uintptr
	indirect       bool   // base is an array of pointers to the rows
	nulls          []bool // rows to leave to column.value
}

func memoryOf(slice reflect.Value) memory {
	return memory{base: slice.UnsafePointer(), stride: slice.Type().Elem().Size()}
}

// at returns nil for a row that has no value in memory.
func (m *memory) at(row int) unsafe.Pointer {
	p := unsafe.Add(m.base, uintptr(row)*m.stride)
	if m.indirect {
		p = *(*unsafe.Pointer)(p)
	}
	if p == nil || m.nulls != nil && m.nulls[row] {
		return nil
	}
	return unsafe.Add(p, m.offset)
}

func newTable(rows int, columns []column, rules value.Rules) *Table {
	fields := make([]schema.Field, len(columns))
	for i := range columns {
		fields[i] = columns[i].field
	}
	s := schema.New(fields...)
	return &Table{Rows: rows, columns: columns, rules: rules, schema: s, target: vector.ArrowSchema(s)}
}

// blockRows is how many rows stay in cache while each of their columns is visited.
const blockRows = 256

// exact suits values that are known to fit their types.
var exact = value.Rules{Reconcile: true}

// FromRows encodes rows whose values are in their Go forms and fit the given fields.
func FromRows(rows table.Rows, fields []schema.Field) *Table {
	columns := make([]column, len(fields))
	for i, field := range fields {
		columns[i] = column{field: streamField(field), value: func(row int) (any, error) { return rows.Values[row][i], nil }}
		columns[i].loose = func(row int) any { return rows.Values[row][i] }
	}
	return newTable(rows.Len(), columns, exact)
}

// FromFrame encodes a frame's columns.
func FromFrame(frame *table.Frame) *Table {
	var columns []column
	for _, from := range frame.Columns() {
		values, nulls := from.Data()
		c := column{field: streamField(from.Field()), memory: memoryOf(reflect.ValueOf(values))}
		c.value = func(row int) (any, error) { return from.Value(row), nil }
		c.put, c.memory.nulls = compilePut(reflect.TypeOf(values).Elem(), c.field), nulls
		c.addBulk(reflect.TypeOf(values).Elem())
		columns = append(columns, c)
	}
	return newTable(frame.Len(), columns, exact)
}

// FromStructs encodes a slice of structs, or of pointers to them. Where a field
// leaves its type open, all its values decide.
func FromStructs(slice reflect.Value) (*Table, error) {
	members, err := value.Members(gotype.Indirect(slice.Type().Elem()))
	columns := make([]column, len(members))
	for i := range members {
		m := &members[i]
		if columns[i] = memberColumn(slice, m, m.Field); m.Open() {
			columns[i] = settle(slice, m)
		}
	}
	return newTable(slice.Len(), columns, exact), err
}

func memberColumn(slice reflect.Value, m *value.Member, to schema.Field) column {
	c := column{field: streamField(to), memory: memoryOf(slice)}
	c.value = func(row int) (any, error) { return value.MemberValue(slice.Index(row), m) }
	c.put, c.memory.offset = compileMemberPut(gotype.Indirect(slice.Type().Elem()), m, c.field)
	c.memory.indirect = slice.Type().Elem().Kind() == reflect.Pointer
	c.addBulk(m.GoType)
	return c
}

func (c *column) addBulk(from reflect.Type) {
	if c.put != nil && !c.memory.indirect && c.memory.nulls == nil {
		c.bulk = compileBulk(from, c.field.Type.Kind)
	}
}

// streamField drops what only concerns reading text, and writes mixed values as JSON.
func streamField(f schema.Field) schema.Field {
	f.Default, f.Format, f.OrISO = nil, "", false
	if f.Type.Kind == schema.Any || f.Type.Kind == schema.Union {
		f.Type = schema.JSON.Type()
	}
	f.Type.Fields = slices.Clone(f.Type.Fields)
	for i, inner := range f.Type.Fields {
		f.Type.Fields[i].Type = streamField(inner).Type
	}
	return f
}

// Schema returns the columns that Encode makes.
func (t *Table) Schema() schema.Schema { return t.schema }

// RowBytes estimates the size of a row from a few that are spread over the table.
func (t *Table) RowBytes() int {
	const samples, overhead = 8, 4
	total := 0
	for i := range min(samples, t.Rows) {
		for _, c := range t.columns {
			v, _ := c.value(i * t.Rows / samples)
			total += overhead + len(value.Text(v))
		}
	}
	return total/samples + 1
}

// Encode returns the rows from start up to end. Failures count rows from start,
// and the caller must drop those rows.
func (t *Table) Encode(start, end int) (record arrow.RecordBatch, failures []vector.Failure) {
	built := make([]*vector.Column, len(t.columns))
	for i := range t.columns {
		built[i] = vector.NewColumn(t.columns[i].field.Type, end-start)
	}
	defer func() { // a marshaler may panic
		for _, c := range built {
			c.Release()
		}
	}()
	for block := start; block < end; block += blockRows {
		for i := range t.columns {
			failures = t.columns[i].encode(built[i], block, min(block+blockRows, end), t.rules, failures)
		}
	}
	return vector.FinishRecord(t.target, built, end-start), failures
}

func (c *column) encode(into *vector.Column, start, end int, rules value.Rules, failures []vector.Failure) []vector.Failure {
	first := start - into.Len()
	if c.bulk != nil {
		if c.bulk(into, c.memory.at(start), c.memory.stride, end-start) {
			return failures
		}
		into.Truncate(start - first)
	}
	for row := start; row < end; row++ {
		if c.put != nil {
			if p := c.memory.at(row); p != nil && c.put(into, p) {
				continue
			}
			into.Truncate(row - first)
		} else if c.loose != nil && putLoose(into, c.loose(row), c.field.Type.Kind) {
			continue
		}
		v, err := c.value(row)
		if err == nil {
			err = appendValue(into, v, &c.field, rules)
		}
		if err != nil {
			into.AppendNull()
			failures = append(failures, vector.Failure{Row: row - first, Column: c.field.Name, Value: value.Text(v), Cause: err.Error()})
		}
	}
	return failures
}

func appendValue(into *vector.Column, v any, field *schema.Field, rules value.Rules) error {
	v, err := rules.Convert(v, *field)
	if err != nil {
		return err
	}
	return into.AppendConverted(v)
}

// Record returns a row as a JSON object. A value that has no Go form gives way to the reason.
func (t *Table) Record(row int) json.RawMessage {
	var record value.Record
	add := func(name string, v any, err error) {
		if v == nil && err != nil {
			v = fmt.Sprint("unreadable: ", err)
		}
		record.Names, record.Values = append(record.Names, name), append(record.Values, v)
	}
	if t.records != nil && t.records[row].Check() == nil {
		for i, name := range t.records[row].Names {
			v, err := value.Normalize(t.records[row].Values[i])
			add(name, v, err)
		}
		return value.AppendJSON(nil, record)
	}
	for _, c := range t.columns {
		v, err := c.value(row)
		add(c.field.Name, v, err)
	}
	return value.AppendJSON(nil, record)
}
