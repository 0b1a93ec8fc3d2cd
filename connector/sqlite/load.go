package sqlite

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Rows go in many to a statement, which spreads the cost of starting one.
const (
	groupValues = 512
	groupBytes  = 1 << 20 // SQLite copies all of a statement's values
)

const (
	syncBytes       = 8 << 20
	longestSpelling = 80 // of a decimal
)

// loader inserts on the caller's goroutine, which is the bottleneck. Others spell
// the values that are stored as text, and keep the disk busy.
type loader struct {
	columns    []sqldb.Column
	one, group *sqlite3.Stmt
	groupRows  int
	spelling   *parallel.Queue[arrow.RecordBatch]

	file     vfs.File // nil unless it is an ordinary one
	syncing  errgroup.Group
	unsynced int64
}

func (s *session) Load(ctx context.Context, table string, columns []sqldb.Column) (_ batch.Encoder, err error) {
	l := &loader{columns: columns, groupRows: max(groupValues/len(columns), 1), file: s.osFile()}
	l.spelling = parallel.NewQueue(ctx, l.insertAll, arrow.RecordBatch.Release)
	l.syncing.SetLimit(1)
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

// osFile returns the database's file if another goroutine may sync it.
func (s *session) osFile() vfs.File {
	pointer, _ := s.conn.FileControl("main", sqlite3.FCNTL_FILE_POINTER) // a database in memory has none
	wrapped, _ := pointer.(vfs.File)
	file, _ := vfsutil.UnwrapFile[interface {
		vfs.File
		syscall.Conn
	}](wrapped)
	return file
}

func (l *loader) Write(b batch.Batch) error {
	// Syncing early keeps the commit's own sync short.
	if l.unsynced += columnar.Size(b.RecordBatch); l.file != nil && l.unsynced >= syncBytes {
		l.unsynced = 0
		l.syncing.TryGo(func() error { return l.file.Sync(vfs.SYNC_NORMAL | vfs.SYNC_DATAONLY) })
	}
	rows := b.RecordBatch
	rows.Retain()
	return l.spelling.Go(func() (arrow.RecordBatch, error) {
		defer rows.Release()
		return l.spell(rows), nil
	})
}

// spell returns the rows with text in place of the types that SQLite lacks.
func (l *loader) spell(rows arrow.RecordBatch) arrow.RecordBatch {
	arrays, fields := slices.Clone(rows.Columns()), rows.Schema().Fields()
	for i, column := range l.columns {
		if t := column.Type; isSpelled(t) || t.Kind == schema.Uint64 {
			arrays[i] = asText(t, arrays[i])
			fields[i].Type = arrays[i].DataType()
			defer arrays[i].Release()
		}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, rows.NumRows())
}

func asText(t schema.Type, a arrow.Array) arrow.Array {
	format := vector.Text(t, a)
	if t.Kind.HasUnit() {
		ticks := sqldb.Integers(t, a)
		format = func(dst []byte, row int) []byte { return appendTime(dst, t, ticks(row)) }
	}
	texts, validity := vector.NewColumn(schema.String.Type(), a.Len()), vector.ValidityOf(a)
	for row := range a.Len() {
		if validity.IsNull(row) {
			texts.AppendNull()
		} else {
			texts.EndText(format(texts.Room(longestSpelling), row))
		}
	}
	return texts.Finish()
}

func (l *loader) insertAll(record arrow.RecordBatch) error {
	columns := make([]boundColumn, len(l.columns))
	for i, column := range l.columns {
		columns[i] = boundColumn{vector.ValidityOf(record.Column(i)), newBinder(column.Type, record.Column(i))}
	}
	rows := int(record.NumRows())
	grouped := textBytes(record)/max(rows, 1)*l.groupRows <= groupBytes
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

// Finish reports a failed sync, of which the commit's would hear nothing.
func (l *loader) Finish() error {
	defer l.Discard()
	return cmp.Or(l.spelling.Wait(), l.syncing.Wait())
}

// Discard ignores errors, which only repeat that of the last insert or no longer matter.
func (l *loader) Discard() {
	l.spelling.Discard()
	_, _, _ = l.syncing.Wait(), l.one.Close(), l.group.Close()
}

type boundColumn struct {
	vector.Validity
	bind binder
}

type binder func(statement *sqlite3.Stmt, at, row int) error

// newBinder takes an array that has been spelled.
func newBinder(t schema.Type, a arrow.Array) binder {
	switch id := a.DataType().ID(); {
	case id == arrow.STRING:
		texts := vector.TextsOf(a)
		return func(s *sqlite3.Stmt, at, row int) error {
			text := texts.At(row) // lent to SQLite, which copies it
			return s.BindText(at, unsafe.String(unsafe.SliceData(text), len(text)))
		}
	case id == arrow.BINARY:
		texts := vector.TextsOf(a)
		return func(s *sqlite3.Stmt, at, row int) error {
			if data := texts.At(row); len(data) > 0 {
				return s.BindBlob(at, data)
			}
			return s.BindZeroBlob(at, 0) // a nil slice would bind null
		}
	case t.Kind.IsFloat():
		floats := sqldb.Floats(t, a)
		return func(s *sqlite3.Stmt, at, row int) error {
			if f := floats(row); !math.IsNaN(f) {
				return s.BindFloat(at, f)
			}
			return s.BindText(at, "NaN") // as a float it would turn into null
		}
	}
	integers := sqldb.Integers(t, a)
	return func(s *sqlite3.Stmt, at, row int) error { return s.BindInt64(at, integers(row)) }
}
