package postgres

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// PostgreSQL counts from 2000.
const (
	epochDays   = 10957
	dayMicros   = 24 * 60 * 60 * 1_000_000
	epochMicros = epochDays * dayMicros
)

// decoder adds a value that is not null.
type decoder func(*sqldb.Cells, []byte)

var be = binary.BigEndian

// binaryDecoders has the types that are cheaper or more exact in binary than as text.
var binaryDecoders = map[uint32]decoder{
	pgtype.BoolOID:        func(c *sqldb.Cells, b []byte) { c.Bool(b[0] != 0) },
	pgtype.Int2OID:        func(c *sqldb.Cells, b []byte) { c.Int(int64(int16(be.Uint16(b)))) },
	pgtype.Int4OID:        func(c *sqldb.Cells, b []byte) { c.Int(int64(int32(be.Uint32(b)))) },
	pgtype.Int8OID:        func(c *sqldb.Cells, b []byte) { c.Int(int64(be.Uint64(b))) },
	pgtype.Float4OID:      func(c *sqldb.Cells, b []byte) { c.Float(float64(math.Float32frombits(be.Uint32(b)))) },
	pgtype.Float8OID:      func(c *sqldb.Cells, b []byte) { c.Float(math.Float64frombits(be.Uint64(b))) },
	pgtype.ByteaOID:       (*sqldb.Cells).Blob,
	pgtype.UUIDOID:        (*sqldb.Cells).Blob,
	pgtype.DateOID:        decodeDate,
	pgtype.TimeOID:        func(c *sqldb.Cells, b []byte) { c.Micros(int64(be.Uint64(b))) },
	pgtype.TimestampOID:   decodeTimestamp,
	pgtype.TimestamptzOID: decodeTimestamp,
	pgtype.IntervalOID:    decodeInterval,
}

func decoderOf(w wire) (format int16, decode decoder) {
	if decode, ok := binaryDecoders[w.oid]; ok && !w.array {
		return pgtype.BinaryFormatCode, decode
	}
	if decode = textDecoder(w.oid); w.array {
		decode = arrayDecoder(decode)
	}
	return pgtype.TextFormatCode, decode
}

func textDecoder(oid uint32) decoder {
	switch kind := kinds[oid]; {
	case oid == pgtype.BPCharOID: // the padding is no part of the value
		return func(c *sqldb.Cells, b []byte) { c.Text(bytes.TrimRight(b, " ")) }
	case kind.IsNumber():
		return (*sqldb.Cells).Number
	case kind == schema.Bool:
		return func(c *sqldb.Cells, b []byte) { c.Bool(b[0] == 't') }
	case kind == schema.Duration:
		return decodeIntervalText
	case kind == schema.Bytes:
		return func(c *sqldb.Cells, b []byte) {
			data, _ := hex.AppendDecode(nil, b[len(`\x`):]) // the session asks for hexadecimal
			c.Blob(data)
		}
	}
	return (*sqldb.Cells).Text
}

// infinity is no date or time, so its row becomes a bad one.
func infinity(c *sqldb.Cells, negative bool) {
	if negative {
		c.Text([]byte("-infinity"))
	} else {
		c.Text([]byte("infinity"))
	}
}

func decodeDate(c *sqldb.Cells, b []byte) {
	if days := int32(be.Uint32(b)); days == math.MinInt32 || days == math.MaxInt32 {
		infinity(c, days < 0)
	} else {
		c.Days(int64(days) + epochDays)
	}
}

func decodeTimestamp(c *sqldb.Cells, b []byte) {
	switch micros := int64(be.Uint64(b)); {
	case micros == math.MinInt64 || micros == math.MaxInt64:
		infinity(c, micros < 0)
	case micros > math.MaxInt64-epochMicros:
		c.Text(value.AppendDateTime(nil, micros/1e6+epochMicros/1e6, schema.Second))
	default:
		c.Micros(micros + epochMicros)
	}
}

// decodeInterval takes a day for 24 hours, as PostgreSQL does when it compares.
func decodeInterval(c *sqldb.Cells, b []byte) {
	micros, days, months := int64(be.Uint64(b)), int64(int32(be.Uint32(b[8:]))), int32(be.Uint32(b[12:]))
	const safeDays = math.MaxInt64 / dayMicros / 2
	if months == 0 && (days == 0 || max(days, -days) < safeDays && max(micros/2, -(micros/2)) < math.MaxInt64/4) {
		c.Micros(days*dayMicros + micros)
		return
	}
	seconds := value.AppendDecimal128(nil, micros>>63, uint64(micros), 6)
	c.Text(fmt.Appendf(nil, "P%dM%dDT%sS", months, days, bytes.TrimSuffix(bytes.TrimRight(seconds, "0"), []byte("."))))
}

var positivePart = regexp.MustCompile(`[A-Z]\d`)

// decodeIntervalText moves the signs of PT-1H-30M to the front, where ISO 8601 has one.
func decodeIntervalText(c *sqldb.Cells, text []byte) {
	if !positivePart.Match(text) {
		text = append([]byte("-"), bytes.ReplaceAll(text, []byte("-"), nil)...)
	}
	c.Text(text)
}

// arrayDecoder keeps as text an array that lists cannot show: one whose first index is not 1.
func arrayDecoder(element decoder) decoder {
	types := pgtype.NewMap()
	return func(c *sqldb.Cells, text []byte) {
		var array pgtype.Array[pgtype.Text]
		err := types.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, text, &array)
		if err != nil || slices.ContainsFunc(array.Dims, func(d pgtype.ArrayDimension) bool { return d.LowerBound != 1 }) {
			c.Text(text)
			return
		}
		addList(c, array.Dims, array.Elements, element)
	}
}

func addList(c *sqldb.Cells, dimensions []pgtype.ArrayDimension, elements []pgtype.Text, decode decoder) {
	var list sqldb.Cells
	if len(dimensions) > 1 {
		for inner := range slices.Chunk(elements, len(elements)/int(dimensions[0].Length)) {
			addList(&list, dimensions[1:], inner, decode)
		}
		elements = nil
	}
	for _, element := range elements {
		if element.Valid {
			decode(&list, []byte(element.String))
		} else {
			list.Null()
		}
	}
	c.List(&list)
}
