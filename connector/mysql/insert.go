package mysql

import (
	"context"
	"database/sql"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/vector"
)

// A statement takes 65,535 values, but is no faster beyond a few thousand.
const groupValues = 8192

// inserter loads rows with prepared statements of many rows each.
type inserter struct {
	*session
	ctx         context.Context
	columns     []sqldb.Column
	insert, row string
	groupRows   int
	group       *sql.Stmt // for groupRows rows, once there were that many

	args []any
	size int // of the text in args
}

func newInserter(ctx context.Context, s *session, table string, columns []sqldb.Column) *inserter {
	slots := make([]string, len(columns))
	for i, column := range columns {
		slots[i] = conversion(column)
	}
	return &inserter{
		session: s, ctx: ctx, columns: columns, groupRows: max(groupValues/len(columns), 1),
		insert: "INSERT INTO " + table + " (" + syntax.List(columns) + ") VALUES ",
		row:    ", (" + strings.Join(slots, ", ") + ")",
	}
}

func (w *inserter) Write(b batch.Batch) error {
	formats, validities := make([]vector.Formatter, len(w.columns)), make([]vector.Validity, len(w.columns))
	for i, column := range w.columns {
		if formats[i] = respell(column.Type, b.Column(i)); formats[i] == nil {
			formats[i] = vector.Text(column.Type, b.Column(i))
		}
		validities[i] = vector.ValidityOf(b.Column(i))
	}
	var text []byte
	for row := range int(b.NumRows()) {
		for i, format := range formats {
			if validities[i].IsNull(row) {
				w.args = append(w.args, nil)
				continue
			}
			text = format(text[:0], row)
			w.args, w.size = append(w.args, string(text)), w.size+len(text)
		}
		if len(w.args) == w.groupRows*len(w.columns) || w.size > min(w.maxPacket/4, 4<<20) {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *inserter) flush() (err error) {
	rows := len(w.args) / len(w.columns)
	if rows == 0 {
		return nil
	}
	statement := w.group
	if statement == nil || rows < w.groupRows {
		if statement, err = w.conn.PrepareContext(w.ctx, w.insert+strings.Repeat(w.row, rows)[len(", "):]); err != nil {
			return clarify(err)
		}
		if rows == w.groupRows {
			w.group = statement
		} else {
			defer statement.Close()
		}
	}
	result, err := statement.ExecContext(w.ctx, w.args...)
	if err != nil {
		return clarify(err)
	}
	w.args, w.size = w.args[:0], 0
	stored, err := result.RowsAffected()
	if err != nil {
		return err
	}
	return w.verify(w.ctx, stored, int64(rows))
}

func (w *inserter) Finish() error {
	defer w.Discard()
	return w.flush()
}

func (w *inserter) Discard() {
	if w.group != nil {
		_ = w.group.Close() // the server frees it with the connection at the latest
	}
}
