package columnar

import (
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Check finds faults in the rows of a flat array, from one position up to
// another. It need not pass over nulls, nor name the column.
type Check func(t schema.Type, a arrow.Array, from, to int) []batch.Fault

// Faults checks every value of a record, however deep it is nested.
func (check Check) Faults(s schema.Schema, record arrow.RecordBatch) (faults []batch.Fault) {
	for i, field := range s.Fields() {
		for _, fault := range check.within(field.Type, record.Column(i), 0, int(record.NumRows())) {
			fault.Column = field.Name
			faults = append(faults, fault)
		}
	}
	return faults
}

func (check Check) within(t schema.Type, a arrow.Array, from, to int) (faults []batch.Fault) {
	switch {
	case from == to:
	case t.Kind == schema.Struct:
		for i, field := range t.Fields {
			faults = append(faults, check.within(field.Type, a.(*array.Struct).Field(i), from, to)...)
		}
	case t.Kind == schema.List || t.Kind == schema.Map:
		faults = check.elements(t, a.(array.ListLike), from, to)
	default:
		faults = check(t, a, from, to)
	}
	return slices.DeleteFunc(faults, func(f batch.Fault) bool { return a.IsNull(f.Row) })
}

func (check Check) elements(t schema.Type, a array.ListLike, from, to int) []batch.Fault {
	element := t.Elem()
	if t.Kind == schema.Map {
		element = schema.StructOf(t.Fields...)
	}
	offsets := vector.OffsetsOf(a)
	faults := check.within(element, a.ListValues(), int(offsets[from]), int(offsets[to]))
	for i, f := range faults {
		faults[i].Row = sort.Search(a.Len(), func(row int) bool { return int(offsets[row+1]) > f.Row })
	}
	return faults
}
