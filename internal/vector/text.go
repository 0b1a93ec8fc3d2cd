package vector

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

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
	Prefix   string
	Null     string
	Validity Validity
	Format   Formatter // never called for a null row
}

// TextCell returns the cell that [Text] formats.
func TextCell(t schema.Type, a arrow.Array) Cell {
	return Cell{Validity: ValidityOf(a), Format: textFormatter(t, a)}
}

func (c Cell) formatter() Formatter {
	if c.Validity.bitmap == nil {
		return c.Format
	}
	return func(dst []byte, row int) []byte {
		if c.Validity.IsNull(row) {
			return append(dst, c.Null...)
		}
		return c.Format(dst, row)
	}
}

// Join returns a formatter of whole rows: each cell's prefix and value, then end.
func Join(cells []Cell, end string) Formatter {
	type part struct {
		Cell
		short [shortText]byte
	}
	parts := make([]part, len(cells))
	for i, cell := range cells {
		parts[i].Cell = cell
		copy(parts[i].short[:], cell.Prefix)
	}
	return func(dst []byte, row int) []byte {
		for i := range parts {
			p := &parts[i]
			if n := len(dst); len(p.Prefix) <= shortText && cap(dst)-n >= shortText {
				*(*[shortText]byte)(dst[n : n+shortText]) = p.short
				dst = dst[:n+len(p.Prefix)]
			} else {
				dst = append(dst, p.Prefix...)
			}
			switch {
			case !p.Validity.IsNull(row):
				dst = p.Format(dst, row)
			case p.Null != "":
				dst = append(dst, p.Null...)
			}
		}
		return append(dst, end...)
	}
}

// shortText is the length up to which one fixed move beats a call to memmove,
// whose branches on the length are hard to predict.
const shortText = 16

// AppendShort is append for text that is mostly short. It may read spare
// capacity of text and write to spare capacity of dst.
func AppendShort(dst, text []byte) []byte {
	if n := len(dst); len(text) <= shortText && cap(text) >= shortText && cap(dst)-n >= shortText {
		*(*[shortText]byte)(dst[n : n+shortText]) = [shortText]byte(text[:shortText])
		return dst[:n+len(text)]
	}
	return append(dst, text...)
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
		if isWide(t) {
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
