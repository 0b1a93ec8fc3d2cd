package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

var dialect = &sqldb.Dialect{
	Declare:   func(t schema.Type, _ int) sqldb.Column { return describe(typeName(t)) },
	CheckName: func(string) error { return nil },
	Fold: func(name string) string {
		return strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r | 0x20
			}
			return r
		}, name)
	},
	MaxColumns: 2000,
	Serial:     "INTEGER PRIMARY KEY",
	// A table may ask to ignore or replace rows that conflict. FAIL needs no journal
	// for the statement, as ABORT would, and the whole write is rolled back anyway.
	Insert:           "INSERT OR FAIL",
	Update:           "UPDATE OR FAIL",
	ListTables:       `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`,
	DropTemporary:    "DROP TABLE",
	TemporarySchema:  "temp",
	ReadsBlockWrites: true,
}

// typeNames lets a table keep every Weft type. SQLite picks a column's storage
// by parts of these names: INT, TEXT, BLOB, REAL or FLOA, and else numeric.
var typeNames = map[schema.Kind]string{
	schema.Bool: "BOOLEAN",
	schema.Int8: "INT_8", schema.Int16: "INT_16", schema.Int32: "INT_32", schema.Int64: "INTEGER",
	schema.Uint8: "UINT_8", schema.Uint16: "UINT_16", schema.Uint32: "UINT_32", schema.Uint64: "UNSIGNED_TEXT",
	schema.Float32: "FLOAT_32", schema.Float64: "REAL", schema.Decimal: "DECIMAL_TEXT",
	schema.String: "TEXT", schema.Bytes: "BLOB", schema.UUID: "UUID", schema.JSON: "JSON_TEXT",
	schema.Date: "DATE", schema.Time: "TIME", schema.DateTime: "DATETIME", schema.Timestamp: "TIMESTAMPTZ", schema.Duration: "DURATION",
}

var kindsByName = func() map[string]schema.Kind {
	kinds := map[string]schema.Kind{
		"BOOL": schema.Bool, "DECIMAL": schema.Decimal, "NUMERIC": schema.Decimal, "JSON": schema.JSON,
		"TIMESTAMP": schema.DateTime, "TIMESTAMP WITH TIME ZONE": schema.Timestamp,
	}
	for kind, name := range typeNames {
		kinds[name] = kind
	}
	return kinds
}()

func typeName(t schema.Type) string {
	switch name := typeNames[t.Kind]; {
	case t.Kind == schema.Decimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.Kind.HasUnit():
		return fmt.Sprintf("%s(%d)", name, t.Unit.Digits())
	default:
		return name
	}
}

var declaration = regexp.MustCompile(`^(.*?)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?$`)

// describe returns the column that a declared type stands for. SQLite holds
// no column to its type, so all are loose.
func describe(declared string) sqldb.Column {
	column := sqldb.Column{SQL: declared, Loose: true}
	column.Type = parseType(declared)
	// Other programs write these two names for times with and without an offset.
	column.AnyZone = strings.EqualFold(declared, "DATETIME") || strings.EqualFold(declared, "TIMESTAMP")
	kind, numeric := column.Type.Kind, affinity(declared) == schema.Decimal
	switch {
	case isSpelled(column.Type) && (kind != schema.Decimal || !numeric):
		column.Compare, column.Spelled = spelled(column.Type), true
	case kind == schema.Bool || kind.IsNumber():
		column.Compare = "%s"
	case kind == schema.String || kind == schema.Null:
		column.Compare = "%s COLLATE BINARY"
	}
	switch {
	case kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp:
		column.Limits = []sqldb.Limit{sqldb.FourDigitYears()} // others do not sort as text
	case numeric && (kind == schema.Decimal || kind == schema.JSON || kind == schema.Null):
		column.Limits = []sqldb.Limit{numericLimit}
	}
	return column
}

func parseType(declared string) schema.Type {
	parts := declaration.FindStringSubmatch(strings.Join(strings.Fields(strings.ToUpper(declared)), " "))
	size, _ := strconv.Atoi(parts[2]) // 0 when there is none
	scale, _ := strconv.Atoi(parts[3])
	kind, known := kindsByName[parts[1]]
	switch {
	case !known && affinity(declared) == schema.Decimal:
		return schema.Type{}
	case !known:
		return affinity(declared).Type()
	case kind == schema.Decimal:
		return sqldb.DecimalType(size, scale)
	case kind.HasUnit() && parts[2] != "":
		return schema.Type{Kind: kind, Unit: schema.Second + schema.Unit(min(size+2, 9)/3)}
	}
	return kind.Type()
}

// affinity returns what SQLite turns a column's values into where it can:
// Decimal stands for any number, and Null for no conversion.
func affinity(declared string) schema.Kind {
	upper := strings.ToUpper(declared)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(upper, part) })
	}
	switch {
	case has("INT"):
		return schema.Int64
	case has("CHAR", "CLOB", "TEXT"):
		return schema.String
	case has("BLOB"):
		return schema.Bytes
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite's own rule
		return schema.Float64
	case upper == "":
		return schema.Null
	}
	return schema.Decimal
}

// numericLimit refuses what a numeric column would turn into another value: text
// that looks like a number, and a number that neither an integer nor a float holds.
var numericLimit = sqldb.Limit{
	Cause: "would store it as another number",
	Breaks: func(t schema.Type, a arrow.Array) func(int) bool {
		if t.Kind != schema.String && t.Kind != schema.JSON && t.Kind != schema.Decimal && t.Kind != schema.Uint64 {
			return nil
		}
		return sqldb.TextLimit("", func(text []byte) bool {
			text = bytes.TrimSpace(text)
			_, inexact := value.ParseFloat(text, 64)
			if len(text) == 0 || text[len(text)-1] > '9' || errors.Is(inexact, value.ErrSyntax) {
				return false
			}
			_, notInteger := strconv.ParseInt(string(text), 10, 64)
			return t.Kind == schema.String || notInteger != nil && inexact != nil
		}).Breaks(t, a)
	},
}
