package postgres

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/textout"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Load uses binary COPY, unless a column has a type that only the server can
// make from text, such as an enum, or is an array.
func (s *session) Load(ctx context.Context, table string, columns []sqldb.Column) (batch.Encoder, error) {
	layout, format := binaryLayout(columns), "binary"
	if slices.ContainsFunc(columns, needsText) {
		layout, format = sqldb.Tabbed(columns, respell), "text"
	}
	return sqldb.StartLoad(ctx, layout, func(rows io.Reader) error {
		_, err := s.conn.CopyFrom(ctx, rows, "COPY "+table+" ("+syntax.List(columns)+") FROM STDIN (FORMAT "+format+")")
		return detailed(err)
	})
}

func needsText(column sqldb.Column) bool {
	w := column.Wire.(wire)
	_, known := kinds[w.oid]
	return w.array || !known
}

func binaryLayout(columns []sqldb.Column) textout.Layout {
	const (
		header  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // signature, flags, extensions
		null    = "\xff\xff\xff\xff"
		trailer = "\xff\xff"
	)
	return textout.Layout{Header: header, Footer: trailer, Line: func(record arrow.RecordBatch) vector.Line {
		cells := make([]vector.Cell, len(columns))
		for i, column := range columns {
			a := record.Column(i)
			cells[i] = vector.CellOf(a, encoder(column.Wire.(wire).oid, column.Type, a))
			cells[i].Null = null
		}
		cells[0].Prefix = string(be.AppendUint16(nil, uint16(len(columns))))
		return vector.Line{Cells: cells}
	}}
}

func appendSize(dst []byte, size int) []byte { return be.AppendUint32(dst, uint32(size)) }

// encoder returns the formatter of a column's values in binary, each after its size.
func encoder(oid uint32, t schema.Type, a arrow.Array) vector.Formatter {
	switch kinds[oid] {
	case schema.Float32:
		floats := vector.Values[uint32](a)
		return func(dst []byte, row int) []byte { return be.AppendUint32(appendSize(dst, 4), floats[row]) }
	case schema.Float64:
		floats := vector.Values[uint64](a)
		return func(dst []byte, row int) []byte { return be.AppendUint64(appendSize(dst, 8), floats[row]) }
	case schema.UUID:
		ids := vector.Values[[16]byte](a)
		return func(dst []byte, row int) []byte { return append(appendSize(dst, 16), ids[row][:]...) }
	case schema.Decimal:
		return numericEncoder(vector.Text(t, a))
	case schema.String, schema.Bytes, schema.JSON:
		texts, version := vector.TextsOf(a), ""
		if oid == pgtype.JSONBOID {
			version = "\x01"
		}
		return func(dst []byte, row int) []byte {
			text := texts.At(row)
			return append(append(appendSize(dst, len(version)+len(text)), version...), text...)
		}
	}
	return integerEncoder(kinds[oid], t, sqldb.Integers(t, a))
}

func integerEncoder(as schema.Kind, t schema.Type, at func(int) int64) vector.Formatter {
	factor, epoch := int64(1), int64(0)
	if as.HasUnit() {
		factor = microsPer(t.Unit)
	}
	switch as {
	case schema.Bool:
		return func(dst []byte, row int) []byte { return append(appendSize(dst, 1), byte(at(row))) }
	case schema.Int16:
		return func(dst []byte, row int) []byte { return be.AppendUint16(appendSize(dst, 2), uint16(at(row))) }
	case schema.Int32, schema.Uint32:
		return func(dst []byte, row int) []byte { return be.AppendUint32(appendSize(dst, 4), uint32(at(row))) }
	case schema.Date:
		return func(dst []byte, row int) []byte {
			return be.AppendUint32(appendSize(dst, 4), uint32(at(row)-epochDays))
		}
	case schema.Duration:
		return func(dst []byte, row int) []byte {
			const noDaysOrMonths = 0
			return be.AppendUint64(be.AppendUint64(appendSize(dst, 16), uint64(at(row)*factor)), noDaysOrMonths)
		}
	case schema.DateTime, schema.Timestamp:
		epoch = epochMicros
	}
	return func(dst []byte, row int) []byte {
		return be.AppendUint64(appendSize(dst, 8), uint64(at(row)*factor-epoch))
	}
}

func numericEncoder(format vector.Formatter) vector.Formatter {
	var text []byte
	var n numeric
	return func(dst []byte, row int) []byte {
		text = format(text[:0], row)
		n.parse(text)
		start := len(dst)
		dst = n.appendBinary(appendSize(dst, 0))
		be.PutUint32(dst[start:], uint32(len(dst)-start-4))
		return dst
	}
}

// respell returns the text that the server reads a type from, or nil if that is the plain text.
func respell(t schema.Type, a arrow.Array) vector.Formatter {
	switch t.Kind {
	case schema.Bytes:
		texts := vector.TextsOf(a)
		return func(dst []byte, row int) []byte { return hex.AppendEncode(append(dst, `\x`...), texts.At(row)) }
	case schema.Duration:
		ticks := sqldb.Integers(t, a)
		return func(dst []byte, row int) []byte {
			return append(value.AppendInt(dst, ticks(row)*microsPer(t.Unit)), " microseconds"...)
		}
	case schema.Date, schema.DateTime, schema.Timestamp:
		return withEra(vector.Text(t, a))
	case schema.List:
		return arrayLiteral(t.Elem(), a.(*array.List))
	}
	return nil
}

// withEra respells the years that ISO 8601 gives a sign, and its year 0.
func withEra(iso vector.Formatter) vector.Formatter {
	var text []byte
	return func(dst []byte, row int) []byte {
		text = iso(text[:0], row)
		end := 1 + slices.Index(text[1:], '-')
		if year, _ := value.ParseInt(text[:end]); year < 1 {
			return fmt.Appendf(dst, "%04d%s BC", 1-year, text[end:])
		}
		return append(dst, bytes.TrimPrefix(text, []byte("+"))...)
	}
}

func arrayLiteral(t schema.Type, list *array.List) vector.Formatter {
	element, validity := respell(t, list.ListValues()), vector.ValidityOf(list.ListValues())
	if element == nil {
		element = vector.Text(t, list.ListValues())
	}
	var text []byte
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		start, end := list.ValueOffsets(row)
		for at := int(start); at < int(end); at++ {
			if at > int(start) {
				dst = append(dst, ',')
			}
			if validity.IsNull(at) {
				dst = append(dst, "NULL"...)
				continue
			}
			text, dst = element(text[:0], at), append(dst, '"')
			for _, c := range text {
				if c == '"' || c == '\\' {
					dst = append(dst, '\\')
				}
				dst = append(dst, c)
			}
			dst = append(dst, '"')
		}
		return append(dst, '}')
	}
}
