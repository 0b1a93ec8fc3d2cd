package mysql

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/schema"
)

func newDialect(maria bool) *sqldb.Dialect {
	// The default collations take "a", "A" and "a " for one key.
	collation := "utf8mb4_0900_bin"
	if maria {
		collation = "utf8mb4_nopad_bin"
	}
	return &sqldb.Dialect{
		Declare: func(t schema.Type, keys int) sqldb.Column {
			return tableColumn(typeName(t, keys, maria), collation, maria)
		},
		CheckName:      checkName,
		Fold:           strings.ToLower,
		MaxColumns:     1017,
		CommentsInline: true,
		TableOptions:   " ENGINE = InnoDB",
		Serial:         "bigint AUTO_INCREMENT PRIMARY KEY",
		Insert:         "INSERT",
		Update:         "UPDATE",
		ListTables:     "SELECT table_name FROM information_schema.tables WHERE table_schema = database() ORDER BY 1",
		IndexStage:     indexStage,
		DropTemporary:  "DROP TEMPORARY TABLE",
		CommitsDDL:     true,
		JoinsInPlace:   true,
	}
}

func checkName(name string) error {
	switch {
	case utf8.RuneCountInString(name) > 64:
		return errors.New("is longer than 64 characters")
	case strings.TrimRight(name, " \t\r\n") != name:
		return errors.New("ends in a space")
	case strings.ContainsFunc(name, func(r rune) bool { return r > 0xFFFF }):
		return errors.New("has a character that MySQL allows in no name")
	}
	return nil
}

// keyLength shares out the 3,072 bytes of an index, at four to a character.
func keyLength(keys int) int { return 768 / keys }

func indexStage(keys []sqldb.Column) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		if parts[i] = syntax.Quote(key.Name); longType.MatchString(key.SQL) {
			parts[i] += fmt.Sprintf("(%d)", min(keyLength(len(keys)), 255))
		}
	}
	return ", INDEX (" + strings.Join(parts, ", ") + ")"
}

var longType = regexp.MustCompile(`^(?:\w*(?:text|blob)|json)\b`)

var typeNames = map[schema.Kind]string{
	schema.Bool: "tinyint(1)", schema.Int8: "tinyint", schema.Int16: "smallint", schema.Int32: "int", schema.Int64: "bigint",
	schema.Uint8: "tinyint unsigned", schema.Uint16: "smallint unsigned", schema.Uint32: "int unsigned", schema.Uint64: "bigint unsigned",
	schema.Float32: "float", schema.Float64: "double", schema.Bytes: "longblob", schema.UUID: "char(36)",
	// TIMESTAMP ends in 2038, and TIME at 838 hours.
	schema.Date: "date", schema.Time: "time(6)", schema.DateTime: "datetime(6)", schema.Timestamp: "datetime(6)", schema.Duration: "bigint",
}

func typeName(t schema.Type, keys int, maria bool) string {
	name, ok := typeNames[t.Kind]
	switch {
	case t.Kind == schema.Bytes && keys > 0:
		return fmt.Sprintf("varbinary(%d)", 4*keyLength(keys))
	case ok:
		return name
	case t.Kind == schema.Decimal && t.Precision <= 65 && t.Scale <= 30:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case keys > 0:
		return fmt.Sprintf("varchar(%d)", keyLength(keys))
	case t.Kind == schema.JSON && maria: // MySQL's own would round numbers and sort keys
		return "json"
	}
	return "longtext"
}

var kinds = map[string]schema.Kind{
	"boolean": schema.Bool, "tinyint": schema.Int8, "smallint": schema.Int16, "mediumint": schema.Int32, "int": schema.Int32,
	"bigint": schema.Int64, "year": schema.Int16, "bit": schema.Uint64, "float": schema.Float32, "double": schema.Float64, "decimal": schema.Decimal,
	"char": schema.String, "varchar": schema.String, "tinytext": schema.String, "text": schema.String, "mediumtext": schema.String,
	"longtext": schema.String, "enum": schema.String, "set": schema.String, "inet4": schema.String, "inet6": schema.String, "null": schema.String,
	"date": schema.Date, "time": schema.Time, "datetime": schema.DateTime, "timestamp": schema.Timestamp, "json": schema.JSON, "uuid": schema.UUID,
}

// wire is the name of a column's type, without its parameters.
type wire string

// baseColumn takes every type that it does not know for bytes.
func baseColumn(name string, unsigned bool, precision, scale int) sqldb.Column {
	kind, known := kinds[name]
	switch {
	case !known:
		kind = schema.Bytes
	case unsigned && kind.IsInteger() && !kind.IsUnsigned() && name != "year":
		kind += schema.Uint8 - schema.Int8
	}
	// A TIME may be negative or longer than a day.
	column := sqldb.Column{Type: kind.Type(), Wire: wire(name), Loose: kind == schema.Time}
	if kind == schema.Decimal {
		column.Type = sqldb.DecimalType(precision, scale)
	}
	return column
}

func resultColumn(t *sql.ColumnType) sqldb.Column {
	name, unsigned := strings.CutPrefix(strings.ToLower(t.DatabaseTypeName()), "unsigned ")
	precision, scale, _ := t.DecimalSize()
	return baseColumn(name, unsigned, int(precision), int(scale))
}

// plainValue undoes a borrowed pool's parseTime, and reads a BIT as a number.
func plainValue(column *sqldb.Column, v any) any {
	switch v := v.(type) {
	case time.Time:
		if v.IsZero() {
			return "0000-00-00"
		}
		if column.Type.Kind == schema.Date {
			return v.Format(time.DateOnly)
		}
		return v.Format(wallClock)
	case []byte:
		if column.Wire == wire("bit") && len(v) <= 8 {
			return binary.BigEndian.Uint64(append(make([]byte, 8-len(v), 8), v...))
		}
	}
	return v
}

// spec is a column's type, as information_schema spells it.
type spec struct {
	declared, name, collation string
	size, scale               int // 0 when there is none
	scaled, unsigned          bool
}

var columnType = regexp.MustCompile(`^(\w+)(?:\((\d+)(?:,(\d+))?\))?( unsigned)?`)

func tableColumn(declared, collation string, maria bool) sqldb.Column {
	parts := columnType.FindStringSubmatch(declared)
	t := spec{declared: declared, name: parts[1], collation: collation, scaled: parts[3] != "", unsigned: parts[4] != ""}
	t.size, _ = strconv.Atoi(parts[2])
	t.scale, _ = strconv.Atoi(parts[3])
	column := baseColumn(t.name, t.unsigned, t.size, t.scale)
	column.SQL, column.Compare = declared, "%s"
	switch kind := column.Type.Kind; {
	case t.size == 1 && (t.name == "tinyint" && !t.unsigned || t.name == "bit"):
		column.Type, column.Loose = schema.Bool.Type(), t.name == "tinyint"
	case t.name == "year" || t.name == "bit": // 26 would be compared as 2026
		column.Compare = "(%s + 0)"
	case kind == schema.String:
		column.Compare = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)"
		if collation != "" {
			column.SQL += " COLLATE " + collation
		}
	case kind == schema.JSON || kind == schema.Bytes:
		column.Compare = ""
	}
	column.Limits = slices.Concat(t.numberLimits(column.Type.Kind, maria), t.timeLimits(column.Type.Kind), t.textLimits(maria))
	return column
}
