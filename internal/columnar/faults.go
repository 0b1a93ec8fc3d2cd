package columnar

import (
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/bytescan"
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

func checkText(t schema.Type, a arrow.Array, from, to int) (faults []batch.Fault) {
	if !isText(t) {
		return nil
	}
	texts := vector.TextsOf(a)
	if t.Kind == schema.String && allUTF8(vector.Texts{Offsets: texts.Offsets[from : to+1], Data: texts.Data}) {
		return nil
	}
	const cause = "the text is not %s; --type with bytes in place of %s reads it as it is"
	for row := from; row < to; row++ {
		switch text := texts.At(row); {
		case !utf8.Valid(text):
			faults = append(faults, batch.Fault{Row: row, Value: string(text), Cause: fmt.Sprintf(cause, "UTF-8", t)})
		case t.Kind == schema.JSON && a.IsValid(row) && !json.Valid(text):
			faults = append(faults, batch.Fault{Row: row, Value: string(text), Cause: fmt.Sprintf(cause, "JSON", t)})
		}
	}
	return faults
}

// allUTF8 checks the texts as one, and that no character spans two of them.
func allUTF8(texts vector.Texts) bool {
	if bytescan.ASCII(texts.All()) {
		return true
	}
	data := texts.Data[:texts.Offsets[len(texts.Offsets)-1]]
	for _, offset := range texts.Offsets {
		if int(offset) < len(data) && !utf8.RuneStart(data[offset]) {
			return false
		}
	}
	return bytescan.ValidUTF8(texts.All())
}

func nullFaults(s schema.Schema, record arrow.RecordBatch) (faults []batch.Fault) {
	for i, field := range s.Fields() {
		if a := record.Column(i); field.NotNull && a.NullN() > 0 {
			for row := range a.Len() {
				if a.IsNull(row) {
					faults = append(faults, batch.Fault{Row: row, Column: field.Name, Cause: "the value is null, but the file says that the column has no nulls"})
				}
			}
		}
	}
	return faults
}
