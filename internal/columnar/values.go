package columnar

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// checkValues finds what a file can store but the column's type does not allow.
func checkValues(t schema.Type, a arrow.Array, from, to int) []batch.Fault {
	switch {
	case isText(t):
		return checkText(t, a, from, to)
	case t.Kind == schema.Decimal:
		return checkDecimals(t, a, from, to)
	}
	return nil
}

func checkDecimals(t schema.Type, a arrow.Array, from, to int) (faults []batch.Fault) {
	var rows []int
	if vector.IsWide(t) {
		rows = wideExcesses(vector.Values[decimal256.Num](a)[from:to], t.Precision)
	} else {
		rows = excesses(vector.Values[decimal128.Num](a)[from:to], t.Precision)
	}
	for _, row := range rows {
		faults = append(faults, batch.Fault{Row: from + row, Value: string(vector.Text(t, a)(nil, from+row)), Cause: fmt.Sprintf(
			"the value has more digits than the file's own type %s allows; --type with a greater precision reads it", t)})
	}
	return faults
}

// excesses lists the values that have more than the given number of digits.
func excesses(values []decimal128.Num, digits int) (rows []int) {
	// Adding the greatest value moves those that fit to between zero and twice that.
	most := decimal128.GetMaxValue(int32(digits))
	twice := most.Add(most)
	for row, n := range values {
		low, carry := bits.Add64(n.LowBits(), most.LowBits(), 0)
		high, _ := bits.Add64(uint64(n.HighBits()), uint64(most.HighBits()), carry)
		_, borrow := bits.Sub64(twice.LowBits(), low, 0)
		if _, borrow = bits.Sub64(uint64(twice.HighBits()), high, borrow); borrow != 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func wideExcesses(values []decimal256.Num, digits int) (rows []int) {
	most := decimal256.GetMaxValue(int32(digits))
	least := most.Negate()
	for row, n := range values {
		if n.Greater(most) || n.Less(least) {
			rows = append(rows, row)
		}
	}
	return rows
}

func checkText(t schema.Type, a arrow.Array, from, to int) (faults []batch.Fault) {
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
