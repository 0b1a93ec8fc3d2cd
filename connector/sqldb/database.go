package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"io/fs"
	"net"
	"time"

	"github.com/weft-data/weft/batch"
)

// Database hands out tables and queries. It connects anew for each reading or
// write, so it has nothing to close and is safe for concurrent use.
type Database struct{ driver Driver }

// New returns the database behind a driver.
func New(d Driver) *Database { return &Database{d} }

// String names the database, without its password.
func (db *Database) String() string { return db.driver.Name }

type opener func(context.Context, Session) (*reading, Cursor, error)

// read streams what start opens in a read-only session of its own.
func (db *Database) read(ctx context.Context, name string, start opener) (batch.Stream, error) {
	session, err := db.driver.Connect(ctx, Read)
	if err != nil {
		return nil, db.explain(ctx, name, err)
	}
	querying, interrupt := context.WithCancel(ctx)
	r, cursor, err := start(querying, session)
	if err != nil {
		interrupt()
		_ = session.Close() // it wrote nothing
		return nil, db.explain(ctx, name, err)
	}
	r.interrupt = interrupt
	r.explain = func(err error) error { return db.explain(ctx, name, err) }
	stream, err := r.read(ctx, cursor, session.Dialect().ReadsBlockWrites, func() error {
		defer interrupt()
		_ = cursor.Close() // Next has reported whatever went wrong
		return session.Close()
	})
	return stream, r.explain(err)
}

// Error is a failure in or on the way to a database.
type Error struct {
	Where     string // the table or the query's database
	Err       error
	temporary bool
}

func (e *Error) Error() string { return e.Where + ": " + e.Err.Error() }

// Unwrap hides that a server's socket is missing, which would pass for an absent table.
func (e *Error) Unwrap() error {
	if isLost(e.Err) && errors.Is(e.Err, fs.ErrNotExist) {
		return nil
	}
	return e.Err
}

// Temporary reports whether the same run may succeed later, as after a lost
// connection, a deadlock or a busy database, and is safe to repeat.
func (e *Error) Temporary() bool { return e.temporary }

// errRaced is the cause when another writer got in between two steps.
var errRaced = errors.New("the table changed during the write")

// explain says where an error happened and whether it may pass.
func (db *Database) explain(ctx context.Context, where string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, batch.ErrNeedsMode) || errors.Is(err, batch.ErrNeedsAllowEmpty):
		return err // these name the table
	}
	return &Error{Where: where, Err: err, temporary: isLost(err) || errors.Is(err, errRaced) || db.driver.Temporary(err)}
}

// isLost reports whether a connection broke or could not be made.
func isLost(err error) bool {
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, driver.ErrBadConn)
}

// Cleanup returns a context for undoing work after the caller's has ended.
func Cleanup() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 30*time.Second)
}

// Hold takes one of a pool's driver connections, which must be a C, until release
// is called. The pool discards a connection that is released as not reusable.
func Hold[C any](ctx context.Context, pool *sql.DB) (conn C, release func(reusable bool), err error) {
	pooled, err := pool.Conn(ctx)
	if err != nil {
		return conn, nil, err
	}
	// The connection is ours only while Raw's function runs.
	lent, returned, ended := make(chan C), make(chan bool), make(chan struct{})
	var failure error // once the connection was lent, it only echoes reusable
	go func() {
		defer close(ended)
		err := pooled.Raw(func(raw any) error {
			conn, ok := raw.(C)
			if !ok {
				return errors.New("the connection pool belongs to another driver")
			}
			if lent <- conn; !<-returned {
				return driver.ErrBadConn
			}
			return nil
		})
		failure = errors.Join(err, pooled.Close())
	}()
	select {
	case conn = <-lent:
		return conn, func(reusable bool) {
			returned <- reusable
			<-ended
		}, nil
	case <-ended:
		return conn, nil, failure
	}
}
