package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// FromRows returns a source that streams the result of any database/sql driver
// and then closes it. It can be opened once.
//
// Types come from the driver's names for them. A column whose type has no
// common name gets the type of its values, which takes a pass through a temporary file.
func FromRows(rows *sql.Rows) batch.Source { return &rowsSource{rows: rows} }

type rowsSource struct {
	rows   *sql.Rows
	opened atomic.Bool
}

func (s *rowsSource) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if s.opened.Swap(true) {
		return nil, errors.New("an *sql.Rows can be read only once")
	}
	cursor, err := newRowsCursor(s.rows, commonColumn, nil)
	if err != nil {
		return nil, err
	}
	// Some drivers give a time without a zone an offset, which must not be lost.
	if cursor.ahead = s.rows.Next(); cursor.ahead && s.rows.Scan(cursor.targets...) == nil {
		for i, target := range cursor.targets {
			cursor.columns[i].Loose = target.(*scanner).sawOffset
		}
	}
	return newReading(ctx, "the query", cursor.columns, request).read(ctx, cursor, false, cursor.Close)
}

// commonKinds holds the type names that mean the same to all drivers, each with
// a kind that is wide enough for any of them, and those of the text that Weft stores in SQLite.
var commonKinds = map[schema.Kind]string{
	schema.Bool:      "BOOL BOOLEAN",
	schema.Int64:     "TINYINT SMALLINT MEDIUMINT INT INTEGER BIGINT INT2 INT4 INT8 YEAR",
	schema.Float64:   "REAL FLOAT DOUBLE FLOAT4 FLOAT8",
	schema.Decimal:   "DECIMAL NUMERIC DECIMAL_TEXT",
	schema.String:    "TEXT TINYTEXT MEDIUMTEXT LONGTEXT CHAR VARCHAR BPCHAR NCHAR NVARCHAR CLOB NAME ENUM SET",
	schema.Bytes:     "BLOB TINYBLOB MEDIUMBLOB LONGBLOB BYTEA BINARY VARBINARY",
	schema.Date:      "DATE",
	schema.Time:      "TIME",
	schema.DateTime:  "DATETIME DATETIME2 TIMESTAMP",
	schema.Timestamp: "TIMESTAMPTZ DATETIMEOFFSET",
	schema.UUID:      "UUID",
	schema.JSON:      "JSON JSONB JSON_TEXT",
	schema.Uint64:    "UNSIGNED_TEXT",
}

func commonColumn(t *sql.ColumnType) Column {
	name, _, _ := strings.Cut(strings.ToUpper(t.DatabaseTypeName()), "(")
	var column Column
	for kind, spellings := range commonKinds {
		if strings.Contains(" "+spellings+" ", " "+name+" ") {
			column.Type = kind.Type()
		}
	}
	precision, scale, known := t.DecimalSize()
	switch {
	case strings.HasPrefix(name, "UNSIGNED ") && strings.HasSuffix(name, "INT"):
		column.Type = schema.Uint64.Type()
	case column.Type.Kind == schema.Decimal && known:
		column.Type = DecimalType(int(precision), int(scale))
	}
	return column
}

// DecimalType returns decimal(precision,scale) or, if there is no such type, the
// decimal without precision, which the values then decide.
func DecimalType(precision, scale int) schema.Type {
	if scale < 0 || scale > precision || precision > schema.MaxPrecision {
		return schema.Decimal.Type()
	}
	return schema.DecimalOf(precision, scale)
}

// NewCursor reads a database/sql result. describe gives each column's type, and
// adapt may replace each of the driver's values by a plainer one.
func NewCursor(rows *sql.Rows, describe func(*sql.ColumnType) Column, adapt func(*Column, any) any) (Cursor, error) {
	return newRowsCursor(rows, describe, adapt)
}

type rowsCursor struct {
	rows    *sql.Rows
	columns []Column
	targets []any
	cells   Cells
	ahead   bool // rows already stands on the next row
}

func newRowsCursor(rows *sql.Rows, describe func(*sql.ColumnType) Column, adapt func(*Column, any) any) (*rowsCursor, error) {
	types, err := rows.ColumnTypes()
	if err == nil && len(types) == 0 {
		err = ErrNoResult
	}
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	c := &rowsCursor{rows: rows, columns: make([]Column, len(types))}
	for i, t := range types {
		c.columns[i] = describe(t)
		c.columns[i].Name = t.Name()
		c.targets = append(c.targets, &scanner{cells: &c.cells, column: &c.columns[i], adapt: adapt})
	}
	return c, nil
}

func (c *rowsCursor) Columns() []Column { return c.columns }
func (c *rowsCursor) Close() error      { return c.rows.Close() }

func (c *rowsCursor) Next(cells *Cells) (bool, error) {
	if !c.ahead && !c.rows.Next() {
		return false, c.rows.Err()
	}
	c.ahead, c.cells = false, *cells
	err := c.rows.Scan(c.targets...)
	*cells = c.cells
	return err == nil, err
}

// scanner takes a driver's values before database/sql can convert or copy them.
type scanner struct {
	cells     *Cells
	column    *Column
	adapt     func(*Column, any) any
	sawOffset bool
}

func (s *scanner) Scan(v any) error {
	if s.adapt != nil {
		v = s.adapt(s.column, v)
	}
	var buffer [40]byte
	switch v := v.(type) {
	case nil:
		s.cells.Null()
	case bool:
		s.cells.Bool(v)
	case int64:
		s.cells.Int(v)
	case uint64:
		if v <= math.MaxInt64 {
			s.cells.Int(int64(v))
		} else {
			s.cells.Number(strconv.AppendUint(buffer[:0], v, 10))
		}
	case float32:
		s.cells.Float(float64(v))
	case float64:
		s.cells.Float(v)
	case time.Time:
		s.cells.Text(v.AppendFormat(buffer[:0], s.timeLayout(v)))
	case string:
		s.addText(unsafe.Slice(unsafe.StringData(v), len(v)))
	case []byte:
		if kind := s.column.Type.Kind; kind == schema.Bytes || kind == schema.Null || kind == schema.UUID && len(v) == 16 {
			s.cells.Blob(v)
		} else {
			s.addText(v)
		}
	default:
		return s.addOther(v)
	}
	return nil
}

func (s *scanner) addText(text []byte) {
	if s.column.Type.Kind == schema.Decimal {
		s.cells.Number(text)
	} else {
		s.cells.Text(text)
	}
}

// addOther takes what drivers return beyond database/sql's own few types.
func (s *scanner) addOther(v any) error {
	switch number := reflect.ValueOf(v); {
	case number.CanInt():
		return s.Scan(number.Int())
	case number.CanUint():
		return s.Scan(number.Uint())
	}
	if stringer, ok := v.(fmt.Stringer); ok {
		return s.Scan(stringer.String())
	}
	return fmt.Errorf("the driver gave a %T; convert it with CAST in the query", v)
}

func (s *scanner) timeLayout(t time.Time) string {
	const clock = "15:04:05.999999999"
	const wallClock = "2006-01-02T" + clock
	_, offset := t.Zone()
	switch kind := s.column.Type.Kind; {
	case kind == schema.Time:
		return clock
	case kind == schema.Date && t.Format(clock) == "00:00:00":
		return time.DateOnly
	case kind == schema.DateTime && offset == 0 && !s.column.Loose:
		return wallClock
	case kind == schema.DateTime:
		s.sawOffset = true
	}
	if offset%60 != 0 {
		return wallClock + "Z07:00:00"
	}
	return time.RFC3339Nano
}
