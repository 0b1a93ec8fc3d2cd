package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/schema"
)

const (
	nameBytes = 63
	// exactText compares text byte by byte, whatever its type and collation.
	exactText = `%s::text COLLATE "C"`
)

var dialect = &sqldb.Dialect{
	Declare: declare,
	CheckName: func(name string) error {
		if len(name) > nameBytes {
			return errors.New("is longer than the 63 bytes that PostgreSQL keeps")
		}
		return nil
	},
	Fold:          func(name string) string { return name },
	MaxColumns:    1600,
	Serial:        "bigint GENERATED ALWAYS AS IDENTITY (CACHE 10000)",
	Insert:        "INSERT",
	Update:        "UPDATE",
	InsertOptions: "OVERRIDING SYSTEM VALUE", // as COPY does
	ListTables: `SELECT relname FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
		AND pg_table_is_visible(oid) AND relnamespace <> 'pg_catalog'::regnamespace ORDER BY 1`,
	Analyze:       "ANALYZE",
	DropTemporary: "DROP TABLE",
}

// wire is the type that a column's values travel as. Binary COPY says nothing of
// types, so values in any other one would load as garbage.
type wire struct {
	oid   uint32 // of the elements, in an array
	array bool
}

var kinds = map[uint32]schema.Kind{
	pgtype.BoolOID: schema.Bool, pgtype.Int2OID: schema.Int16, pgtype.Int4OID: schema.Int32, pgtype.Int8OID: schema.Int64,
	pgtype.OIDOID: schema.Uint32, pgtype.Float4OID: schema.Float32, pgtype.Float8OID: schema.Float64, pgtype.NumericOID: schema.Decimal,
	pgtype.TextOID: schema.String, pgtype.VarcharOID: schema.String, pgtype.BPCharOID: schema.String, pgtype.NameOID: schema.String,
	pgtype.ByteaOID: schema.Bytes, pgtype.UUIDOID: schema.UUID, pgtype.JSONOID: schema.JSON, pgtype.JSONBOID: schema.JSON,
	pgtype.DateOID: schema.Date, pgtype.TimeOID: schema.Time, pgtype.TimestampOID: schema.DateTime,
	pgtype.TimestamptzOID: schema.Timestamp, pgtype.IntervalOID: schema.Duration,
}

type builtin struct {
	name string
	oid  uint32
}

// created has json and not jsonb, which would reorder keys and refuse \u0000.
var created = map[schema.Kind]builtin{
	schema.Bool: {"boolean", pgtype.BoolOID}, schema.Int8: {"smallint", pgtype.Int2OID}, schema.Uint8: {"smallint", pgtype.Int2OID},
	schema.Int16: {"smallint", pgtype.Int2OID}, schema.Uint16: {"integer", pgtype.Int4OID}, schema.Int32: {"integer", pgtype.Int4OID},
	schema.Uint32: {"bigint", pgtype.Int8OID}, schema.Int64: {"bigint", pgtype.Int8OID},
	schema.Float32: {"real", pgtype.Float4OID}, schema.Float64: {"double precision", pgtype.Float8OID},
	schema.String: {"text", pgtype.TextOID}, schema.Bytes: {"bytea", pgtype.ByteaOID},
	schema.UUID: {"uuid", pgtype.UUIDOID}, schema.JSON: {"json", pgtype.JSONOID},
	schema.Date: {"date", pgtype.DateOID}, schema.Time: {"time", pgtype.TimeOID}, schema.DateTime: {"timestamp", pgtype.TimestampOID},
	schema.Timestamp: {"timestamptz", pgtype.TimestamptzOID}, schema.Duration: {"interval", pgtype.IntervalOID},
}

// A type's modifier is -1 when it has none. That of a length or a numeric is offset.
const noModifier, modifierOffset = -1, 4

func declare(t schema.Type, _ int) sqldb.Column {
	if t.Kind == schema.Uint64 {
		t = schema.DecimalOf(20, 0)
	}
	as, modifier := created[t.Kind], noModifier
	if t.Kind == schema.Decimal {
		as, modifier = builtin{fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale), pgtype.NumericOID}, t.Precision<<16+t.Scale+modifierOffset
	}
	column := scalarColumn(as.oid, modifier)
	column.SQL = as.name
	return column
}

// scalarColumn reads and writes as text every type that Weft has no match for.
func scalarColumn(oid uint32, modifier int) sqldb.Column {
	column := sqldb.Column{Wire: wire{oid: oid}, Limits: limits(oid, modifier), Compare: "%s"}
	kind, known := kinds[oid]
	column.Type = kind.Type()
	switch {
	case !known: // a cast to text can differ from the value as it is read; coalesce types an argument
		column.Type, column.Compare = schema.String.Type(), `concat(coalesce(%s)) COLLATE "C"`
	case oid == pgtype.BPCharOID:
		column.Compare, column.Limits = exactText, append(column.Limits, sqldb.NoTrailingSpace())
	case kind == schema.Decimal && modifier != noModifier:
		column.Type = sqldb.DecimalType((modifier-modifierOffset)>>16, (modifier-modifierOffset)&0xFFFF)
	case kind == schema.Duration:
		column.Loose = true // months have no fixed length
	case kind == schema.JSON || kind == schema.Bytes:
		column.Compare = ""
	}
	return column
}

func arrayColumn(element sqldb.Column) sqldb.Column {
	// An array's type says nothing of its dimensions.
	column := sqldb.Column{Wire: wire{element.Wire.(wire).oid, true}, Loose: true}
	column.Type = schema.ListOf(element.Type)
	for _, limit := range element.Limits {
		column.Limits = append(column.Limits, sqldb.Each(limit))
	}
	return column
}

const moneyOID = 790

func limits(oid uint32, modifier int) []sqldb.Limit {
	var list []sqldb.Limit
	kind, known := kinds[oid]
	switch {
	case kind == schema.String || !known:
		list = append(list, sqldb.NoNUL())
	case kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp:
		list = append(list, sqldb.During(time.Date(-4712, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(294246, 12, 31, 23, 59, 59, 0, time.UTC)))
	case kind == schema.Duration:
		list = append(list, intervalRange)
	}
	switch {
	case oid == pgtype.JSONBOID:
		list = append(list, sqldb.TextLimit(`cannot hold \u0000`, escapedNUL.Match))
	case oid == pgtype.NameOID:
		list = append(list, sqldb.MaxBytes(nameBytes))
	case oid == pgtype.QCharOID:
		list = append(list, sqldb.MaxBytes(1))
	case oid == moneyOID:
		list = append(list, sqldb.TextLimit("holds whole cents", partOfACent.Match))
	case modifier == noModifier:
	case kind == schema.String:
		list = append(list, sqldb.MaxCharacters(modifier-modifierOffset))
	case kind == schema.Decimal:
		list = append(list, numericLimits(modifier-modifierOffset)...)
	case kind == schema.Duration:
		list = append(list, intervalLimit(modifier))
	case kind.HasUnit():
		list = append(list, sqldb.SecondDigits(modifier))
	}
	return list
}

var (
	escapedNUL  = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*\\u0000`)
	partOfACent = regexp.MustCompile(`\.\d\d0*[1-9]`)

	intervalRange = sqldb.IntegerLimit("holds at most 292,000 years", func(t schema.Type) func(int64) bool {
		factor := microsPer(t.Unit)
		return func(n int64) bool { return n*factor/factor != n }
	})
)

func microsPer(unit schema.Unit) int64 { return 1e6 / unit.PerSecond() }

// intervalLimit covers a precision, and a last field such as that of INTERVAL DAY.
func intervalLimit(modifier int) sqldb.Limit {
	const second, minute, hour = 1 << 12, 1 << 11, 1 << 10
	fields := modifier >> 16
	if fields&second != 0 {
		return sqldb.SecondDigits(modifier & 0xFFFF)
	}
	// Weft sends hours, which a column of days or months cuts to zero.
	step := int64(math.MaxInt64)
	if fields&minute != 0 {
		step = time.Minute.Microseconds()
	} else if fields&hour != 0 {
		step = time.Hour.Microseconds()
	}
	return sqldb.IntegerLimit("drops the smaller parts of an interval", func(schema.Type) func(int64) bool {
		return func(n int64) bool { return n%step != 0 }
	})
}

// numericLimits guards the numerics that no decimal type matches. Those have the
// input's own type, and the server would round it.
func numericLimits(modifier int) []sqldb.Limit {
	precision, scale := modifier>>16, int(int16(modifier<<5))>>5
	if sqldb.DecimalType(precision, scale).Precision > 0 {
		return nil
	}
	return []sqldb.Limit{sqldb.TextLimit(fmt.Sprintf("rounds to %d decimal places", scale), func(text []byte) bool {
		var n numeric
		n.parse(text)
		return len(n.digits) > 0 && n.point-len(bytes.TrimRight(n.digits, "0")) < -scale
	})}
}
