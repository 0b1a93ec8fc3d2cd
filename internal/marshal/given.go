package marshal

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// StructsAs is like [FromStructs] for a given schema, which must have all the struct's columns.
func StructsAs(slice reflect.Value, to schema.Schema, rules value.Rules) (*Table, error) {
	members, err := value.Members(gotype.Indirect(slice.Type().Elem()))
	if err != nil {
		return nil, err
	}
	aligned, err := value.Align(schema.Names(value.MemberFields(members)), to.Fields(), value.Rules{})
	if err != nil {
		return nil, err
	}
	columns := make([]column, to.Len())
	for i, field := range to.Fields() {
		columns[i] = column{value: func(int) (any, error) { return aligned.Fill[i], nil }}
		if from := aligned.From[i]; from >= 0 {
			columns[i] = memberColumn(slice, &members[from], field)
		}
		columns[i].field = givenField(field)
	}
	return newTable(slice.Len(), columns, keepingAll(rules)), nil
}

// RecordsAs encodes records for a given schema. Each is matched by name on its own,
// so an absent key gets its default, and an unknown key fails its row.
func RecordsAs(records []value.Record, to schema.Schema, rules value.Rules) *Table {
	type match struct {
		value.Alignment
		err error
	}
	matches := make([]*match, len(records))
	for row, record := range records {
		if row > 0 && slices.Equal(record.Names, records[row-1].Names) && len(record.Values) == len(record.Names) && matches[row-1].err == nil {
			matches[row] = matches[row-1]
			continue
		}
		m := &match{err: record.Check()}
		if m.err == nil {
			m.Alignment, m.err = value.Align(record.Names, to.Fields(), value.Rules{DropExtra: true})
		}
		if m.err == nil && len(m.Extra) > 0 {
			m.err = fmt.Errorf("the row has the key %q, which the schema lacks", record.Names[m.Extra[0]])
		}
		matches[row] = m
	}
	columns := make([]column, to.Len())
	for i, field := range to.Fields() {
		columns[i] = column{field: givenField(field), value: func(row int) (any, error) {
			switch m := matches[row]; {
			case m.err != nil:
				return nil, m.err
			case m.From[i] < 0:
				return m.Fill[i], nil
			default:
				return value.Normalize(records[row].Values[m.From[i]])
			}
		}}
	}
	t := newTable(len(records), columns, keepingAll(rules))
	t.records = records
	return t
}

// givenField keeps the contract, by which strings may still have to be parsed.
func givenField(f schema.Field) schema.Field {
	f.Type = streamField(f).Type
	return f
}

// keepingAll makes an extra field of a nested record fail its row, since nothing could announce its loss.
func keepingAll(rules value.Rules) value.Rules {
	rules.KeepExtra = true
	return rules
}
