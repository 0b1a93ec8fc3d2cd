package sqlite

import (
	"context"
	"math"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Rows go in many to a statement, which spreads the cost of starting one.
const (
	groupValues = 512
	groupBytes  = 1 << 20 // SQLite copies all of a statement's values
)

type loader struct {
	columns    []sqldb.Column
	one, group *sqlite3.Stmt
	groupRows  int
}

func (s *session) Load(ctx context.Context, table string, columns []sqldb.Column) (_ batch.Encoder, err error) {
	l := &loader{columns: columns, groupRows: max(groupValues/len(columns), 1)}
	s.conn.SetInterrupt(ctx)
	row := ",(" + strings.Repeat(",?", len(columns))[1:] + ")"
	insert := dialect.Insert + " INTO " + table + " (" + syntax.List(columns) + ") VALUES "
	if l.one, _, err = s.conn.Prepare(insert + row[1:]); err == nil {
		l.group, _, err = s.conn.Prepare(insert + strings.Repeat(row, l.groupRows)[1:])
	}
	if err != nil {
		l.Discard()
		return nil, err
	}
	return l, nil
}

func (l *loader) Write(b batch.Batch) error {
	columns := make([]boundColumn, len(l.columns))
	for i, column := range l.columns {
		columns[i] = boundColumn{vector.ValidityOf(b.Column(i)), newBinder(column.Type, b.Column(i))}
	}
	rows := int(b.NumRows())
	grouped := textBytes(b.RecordBatch)/max(rows, 1)*l.groupRows <= groupBytes
	for row := 0; row < rows; {
		statement, n := l.one, 1
		if grouped && rows-row >= l.groupRows {
			statement, n = l.group, l.groupRows
		}
		if err := insert(statement, columns, row, row+n); err != nil {
			return err
		}
		row += n
	}
	return nil
}

func textBytes(record arrow.RecordBatch) (size int) {
	for _, column := range record.Columns() {
		if id := column.DataType().ID(); id == arrow.STRING || id == arrow.BINARY {
			size += len(vector.TextsOf(column).All())
		}
	}
	return size
}

func insert(statement *sqlite3.Stmt, columns []boundColumn, start, end int) (err error) {
	at := 0
	for row := start; row < end; row++ {
		for i := range columns {
			if at++; columns[i].IsNull(row) {
				err = statement.BindNull(at)
			} else {
				err = columns[i].bind(statement, at, row)
			}
			if err != nil {
				return err
			}
		}
	}
	return statement.Exec()
}

func (l *loader) Finish() error {
	l.Discard()
	return nil
}

// Discard ignores errors, which only repeat that of the last insert.
func (l *loader) Discard() {
	_, _ = l.one.Close(), l.group.Close()
}

type boundColumn struct {
	vector.Validity
	bind binder
}

type binder func(statement *sqlite3.Stmt, at, row int) error

func newBinder(t schema.Type, a arrow.Array) binder {
	switch kind := t.Kind; {
	case kind == schema.Bool || kind == schema.Duration || kind.IsInteger() && kind != schema.Uint64:
		integers := sqldb.Integers(t, a)
		return func(s *sqlite3.Stmt, at, row int) error { return s.BindInt64(at, integers(row)) }
	case kind.IsFloat():
		floats := sqldb.Floats(t, a)
		return func(s *sqlite3.Stmt, at, row int) error {
			if f := floats(row); !math.IsNaN(f) {
				return s.BindFloat(at, f)
			}
			return s.BindText(at, "NaN") // as a float it would turn into null
		}
	case kind == schema.Bytes:
		texts := vector.TextsOf(a)
		return func(s *sqlite3.Stmt, at, row int) error {
			if data := texts.At(row); len(data) > 0 {
				return s.BindBlob(at, data)
			}
			return s.BindZeroBlob(at, 0) // a nil slice would bind null
		}
	case kind == schema.String || kind == schema.JSON:
		texts := vector.TextsOf(a)
		return func(s *sqlite3.Stmt, at, row int) error { return bindText(s, at, texts.At(row)) }
	case kind.HasUnit():
		ticks := sqldb.Integers(t, a)
		return textBinder(func(dst []byte, row int) []byte { return appendTime(dst, t, ticks(row)) })
	}
	return textBinder(vector.Text(t, a))
}

func textBinder(format vector.Formatter) binder {
	var text []byte
	return func(s *sqlite3.Stmt, at, row int) error {
		text = format(text[:0], row)
		return bindText(s, at, text)
	}
}

// bindText lends the bytes to SQLite, which copies them.
func bindText(s *sqlite3.Stmt, at int, text []byte) error {
	return s.BindText(at, unsafe.String(unsafe.SliceData(text), len(text)))
}
