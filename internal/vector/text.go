package vector

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Formatter appends the text of one row. It borrows the array that it was made
// for, and may write to the spare capacity of dst.
type Formatter func(dst []byte, row int) []byte

// Text returns a formatter of plain text: strings as they are, bytes in base64,
// times in ISO 8601, nested values in JSON, and nothing for null.
func Text(t schema.Type, a arrow.Array) Formatter { return TextCell(t, a).formatter() }

// Cell is a column's part in a row of text.
type Cell struct {
	Prefix string
	Null   string

	validity Validity
	format   Formatter // never called for a null row
	fill     filler    // nil when every row goes through format
	quoted   bool      // format puts quotes around what fill spells
}

// TextCell returns the cell that [Text] formats.
func TextCell(t schema.Type, a arrow.Array) Cell {
	return Cell{validity: ValidityOf(a), format: textFormatter(t, a), fill: fillerOf(t, a)}
}

// CellOf returns a cell whose valid rows are spelled by format.
func CellOf(a arrow.Array, format Formatter) Cell {
	return Cell{validity: ValidityOf(a), format: format}
}

// EscapedCell returns a cell of a text array. Values that are empty or hold a
// special byte are spelled by format, which must append any other as it is.
func EscapedCell(a arrow.Array, special bytescan.Special, format Formatter) Cell {
	return Cell{validity: ValidityOf(a), format: format, fill: textFiller(TextsOf(a), special)}
}

func (c Cell) formatter() Formatter {
	if c.validity.bitmap == nil {
		return c.format
	}
	return func(dst []byte, row int) []byte {
		if c.validity.IsNull(row) {
			return append(dst, c.Null...)
		}
		return c.format(dst, row)
	}
}

func textFormatter(t schema.Type, a arrow.Array) Formatter {
	switch kind := t.Kind; {
	case kind.IsNumber():
		return numberFormatter(t, a)
	case kind.HasUnit():
		return timeFormatter(t, a)
	case kind == schema.Bool:
		bools := a.(*array.Boolean)
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, bools.Value(row)) }
	case kind == schema.Date:
		days := Values[int32](a)
		return func(dst []byte, row int) []byte { return value.AppendDate(dst, days[row]) }
	case kind == schema.UUID:
		ids := Values[[uuidBytes]byte](a)
		return func(dst []byte, row int) []byte { return value.AppendUUID(dst, ids[row]) }
	case kind == schema.Bytes:
		texts := TextsOf(a)
		return func(dst []byte, row int) []byte { return value.AppendBytes(dst, texts.At(row)) }
	case isText(t):
		texts := TextsOf(a)
		return func(dst []byte, row int) []byte { return append(dst, texts.At(row)...) }
	}
	return compositeFormatter(t, a)
}

func numberFormatter(t schema.Type, a arrow.Array) Formatter {
	switch scale := t.Scale; t.Kind {
	case schema.Int8:
		return integerFormatter(Values[int8](a))
	case schema.Int16:
		return integerFormatter(Values[int16](a))
	case schema.Int32:
		return integerFormatter(Values[int32](a))
	case schema.Int64:
		return integerFormatter(Values[int64](a))
	case schema.Uint8:
		return integerFormatter(Values[uint8](a))
	case schema.Uint16:
		return integerFormatter(Values[uint16](a))
	case schema.Uint32:
		return integerFormatter(Values[uint32](a))
	case schema.Uint64:
		return integerFormatter(Values[uint64](a))
	case schema.Float32:
		values := Values[float32](a)
		return func(dst []byte, row int) []byte { return value.AppendFloat(dst, float64(values[row]), 32) }
	case schema.Float64:
		values := Values[float64](a)
		return func(dst []byte, row int) []byte { return value.AppendFloat(dst, values[row], 64) }
	default:
		if IsWide(t) {
			values := Values[value.Words](a)
			return func(dst []byte, row int) []byte { return value.AppendDecimal(dst, values[row], scale) }
		}
		values := Values[[2]uint64](a)
		return func(dst []byte, row int) []byte {
			return value.AppendDecimal128(dst, int64(values[row][1]), values[row][0], scale)
		}
	}
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func integerFormatter[T integer](values []T) Formatter {
	return func(dst []byte, row int) []byte {
		if n := values[row]; n >= 0 {
			return value.AppendUint(dst, uint64(n))
		}
		return value.AppendInt(dst, int64(values[row]))
	}
}

func timeFormatter(t schema.Type, a arrow.Array) Formatter {
	appendTicks, unit := value.AppendDuration, t.Unit
	switch t.Kind {
	case schema.Time:
		appendTicks = value.AppendTime
	case schema.DateTime:
		appendTicks = value.AppendDateTime
	case schema.Timestamp:
		appendTicks = value.AppendTimestamp
	}
	if isTime32(t) {
		ticks := Values[int32](a)
		return func(dst []byte, row int) []byte { return appendTicks(dst, int64(ticks[row]), unit) }
	}
	ticks := Values[int64](a)
	return func(dst []byte, row int) []byte { return appendTicks(dst, ticks[row], unit) }
}
