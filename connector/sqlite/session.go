package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/connector/sqldb"
)

type session struct {
	conn      *sqlite3.Conn
	release   func(reusable bool)
	interrupt context.Context // the connection's own
	restore   string          // undoes what start changed
	writing   bool            // and not yet committed
}

func newSession(ctx context.Context, conn *sqlite3.Conn, release func(reusable bool), access sqldb.Access) (sqldb.Session, error) {
	s := &session{conn: conn, release: release, interrupt: conn.GetInterrupt()}
	if err := s.start(ctx, access); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *session) start(ctx context.Context, access sqldb.Access) error {
	if err := addSpelling(s.conn); err != nil || access == sqldb.Write {
		return err
	}
	was, err := sqldb.FetchColumn(ctx, s, "PRAGMA query_only")
	if err != nil {
		return err
	}
	s.restore = "PRAGMA query_only = " + was[0]
	return s.run(ctx, "PRAGMA query_only = ON; BEGIN")
}

func (s *session) Dialect() *sqldb.Dialect { return dialect }

func (s *session) run(ctx context.Context, script string) error {
	s.conn.SetInterrupt(ctx)
	return s.conn.Exec(script)
}

func (s *session) Begin(ctx context.Context) error {
	s.writing = true
	return s.run(ctx, "BEGIN")
}

func (s *session) Commit(ctx context.Context) error {
	err := s.run(ctx, "COMMIT")
	s.writing = err != nil
	return err
}

// Lock starts afresh, since a transaction that has read cannot wait for the write lock.
func (s *session) Lock(ctx context.Context, _ sqldb.Name) error {
	// Rows that others refer to may go, as long as they are back by the commit.
	return s.run(ctx, "COMMIT; BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON")
}

func (s *session) Close() (err error) {
	ctx, cancel := sqldb.Cleanup()
	defer cancel()
	if !s.conn.GetAutocommit() {
		err = s.run(ctx, "ROLLBACK")
	}
	if s.writing {
		s.mendFile(ctx)
	}
	err = errors.Join(err, s.run(ctx, s.restore))
	s.conn.SetInterrupt(s.interrupt)
	s.release(err == nil)
	return err
}

// mendFile reads, because after a full disk SQLite leaves the file half written,
// and rolls it back from its journal only at the next reading.
func (s *session) mendFile(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // whoever has locked the file has mended it
	defer cancel()
	_ = s.run(ctx, "PRAGMA schema_version") // or the next reader does it
}

func (s *session) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	prepared, err := s.prepare(ctx, statement, args)
	if err != nil {
		return 0, err
	}
	defer prepared.Close()
	if err := prepared.Exec(); err != nil {
		return 0, err
	}
	return s.conn.Changes(), nil
}

func (s *session) prepare(ctx context.Context, statement string, args []any) (*sqlite3.Stmt, error) {
	s.conn.SetInterrupt(ctx)
	prepared, rest, err := s.conn.Prepare(statement)
	if err != nil {
		return nil, err
	}
	tokens := syntax.Tokens(rest)
	for _, at := range sqldb.Code(tokens) {
		if tokens[at] != ";" {
			err = sqldb.ErrNoResult
		}
	}
	if prepared == nil {
		return nil, sqldb.ErrNoResult
	}
	if err == nil && prepared.BindCount() != len(args) {
		err = errors.New("parameters are written as :name")
	}
	for i := 0; i < len(args) && err == nil; i++ {
		err = bind(prepared, i+1, args[i])
	}
	if err != nil {
		return nil, errors.Join(err, prepared.Close())
	}
	return prepared, nil
}

func bind(statement *sqlite3.Stmt, at int, arg any) error {
	switch arg := arg.(type) {
	case nil:
		return statement.BindNull(at)
	case bool:
		return statement.BindBool(at, arg)
	case int64:
		return statement.BindInt64(at, arg)
	case float64:
		return statement.BindFloat(at, arg)
	case string:
		return statement.BindText(at, arg)
	case []byte:
		return statement.BindBlob(at, append([]byte{}, arg...))
	case time.Time:
		return statement.BindText(at, shortestTime(arg))
	}
	return fmt.Errorf("cannot bind a %T", arg)
}

// shortestTime spells a time as a prefix of all its longer spellings, so that as
// the bound of a half-open range it compares rightly with each of them.
func shortestTime(t time.Time) string {
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999999999")
}

func (s *session) Query(ctx context.Context, query string, args ...any) (sqldb.Cursor, error) {
	if err := addClock(s.conn, args); err != nil {
		return nil, err
	}
	statement, err := s.prepare(ctx, query, args)
	if err != nil {
		return nil, err
	}
	if !statement.ReadOnly() || statement.ColumnCount() == 0 {
		return nil, errors.Join(sqldb.ErrNoResult, statement.Close())
	}
	c := cursor{statement: statement, columns: make([]sqldb.Column, statement.ColumnCount())}
	for i := range c.columns {
		c.columns[i] = describe(statement.ColumnDeclType(i))
		c.columns[i].Name = statement.ColumnName(i)
	}
	return c, nil
}

type cursor struct {
	statement *sqlite3.Stmt
	columns   []sqldb.Column
}

func (c cursor) Columns() []sqldb.Column { return c.columns }

func (c cursor) Close() error {
	_ = c.statement.Close() // it only repeats the error of the last step
	return nil
}

func (c cursor) Next(cells *sqldb.Cells) (bool, error) {
	if !c.statement.Step() {
		return false, c.statement.Err()
	}
	for i := range c.columns {
		switch c.statement.ColumnType(i) {
		case sqlite3.INTEGER:
			cells.Int(c.statement.ColumnInt64(i))
		case sqlite3.FLOAT:
			cells.Float(c.statement.ColumnFloat(i))
		case sqlite3.TEXT:
			cells.Text(c.statement.ColumnRawText(i))
		case sqlite3.BLOB:
			cells.Blob(c.statement.ColumnRawBlob(i))
		default:
			cells.Null()
		}
	}
	return true, c.statement.Err()
}
