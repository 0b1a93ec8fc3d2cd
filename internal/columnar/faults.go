package columnar

import (
	"encoding/json"
	"fmt"
	"sort"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func faultsOf(field schema.Field, a arrow.Array) (faults []batch.Fault) {
	if field.NotNull && a.NullN() > 0 {
		for row := range a.Len() {
			if a.IsNull(row) {
				faults = append(faults, batch.Fault{Row: row, Column: field.Name, Cause: "the value is null, but the file says that the column has no nulls"})
			}
		}
	}
	for _, f := range flawsOf(field.Type, a, 0, a.Len()) {
		cause := "the text is not " + f.isNot
		if isText(field.Type) {
			cause += fmt.Sprintf("; --type %s=%s reads it as it is", field.Name, f.readAs)
		}
		faults = append(faults, batch.Fault{Row: f.row, Column: field.Name, Value: string(f.text), Cause: cause})
	}
	return faults
}

// flaw is a text, somewhere in a row, that its type does not allow.
type flaw struct {
	row           int
	text          []byte
	isNot, readAs string
}

// flawsOf looks at the rows from one position up to another.
func flawsOf(t schema.Type, a arrow.Array, from, to int) []flaw {
	var flaws []flaw
	switch {
	case from == to:
	case isText(t):
		flaws = textFlaws(t, a, from, to)
	case t.Kind == schema.Struct:
		flaws = fieldFlaws(t, a, from, to)
	case t.Kind == schema.List || t.Kind == schema.Map:
		flaws = elementFlaws(t, a.(array.ListLike), from, to)
	}
	kept := flaws[:0]
	for _, f := range flaws {
		if a.IsValid(f.row) {
			kept = append(kept, f)
		}
	}
	return kept
}

func fieldFlaws(t schema.Type, a arrow.Array, from, to int) (flaws []flaw) {
	for i, field := range t.Fields {
		flaws = append(flaws, flawsOf(field.Type, a.(*array.Struct).Field(i), from, to)...)
	}
	return flaws
}

func elementFlaws(t schema.Type, a array.ListLike, from, to int) []flaw {
	element := t.Elem()
	if t.Kind == schema.Map {
		element = schema.StructOf(t.Fields...)
	}
	offsets := vector.OffsetsOf(a)
	flaws := flawsOf(element, a.ListValues(), int(offsets[from]), int(offsets[to]))
	for i, f := range flaws {
		flaws[i].row = sort.Search(a.Len(), func(row int) bool { return int(offsets[row+1]) > f.row })
	}
	return flaws
}

func textFlaws(t schema.Type, a arrow.Array, from, to int) (flaws []flaw) {
	texts := vector.TextsOf(a)
	if t.Kind == schema.String && allUTF8(vector.Texts{Offsets: texts.Offsets[from : to+1], Data: texts.Data}) {
		return nil
	}
	for row := from; row < to; row++ {
		switch text := texts.At(row); {
		case !utf8.Valid(text):
			flaws = append(flaws, flaw{row, text, "UTF-8", "bytes"})
		case t.Kind == schema.JSON && a.IsValid(row) && !json.Valid(text):
			flaws = append(flaws, flaw{row, text, "JSON", "string"})
		}
	}
	return flaws
}

// allUTF8 checks the texts as one, and that no character spans two of them.
func allUTF8(texts vector.Texts) bool {
	data := texts.Data[:texts.Offsets[len(texts.Offsets)-1]]
	for _, offset := range texts.Offsets {
		if int(offset) < len(data) && !utf8.RuneStart(data[offset]) {
			return false
		}
	}
	return utf8.Valid(texts.All())
}
