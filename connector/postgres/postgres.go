// Package postgres reads and writes PostgreSQL databases.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weft-data/weft/connector/sqldb"
)

const connectTimeout = 30 * time.Second

// Open returns the database at a postgres:// or postgresql:// URL, with libpq's
// options and PG* variables. It does not connect.
func Open(location string) (*sqldb.Database, error) {
	address, err := sqldb.ParseURL("postgres", location)
	if err != nil {
		return nil, err
	}
	config, err := configure(address)
	if err != nil {
		return nil, err
	}
	return newDatabase(address.String(), func(ctx context.Context) (*pgconn.PgConn, func(bool), error) {
		conn, err := pgconn.ConnectConfig(ctx, config.Copy())
		return conn, func(bool) {
			ctx, cancel := sqldb.Cleanup()
			defer cancel()
			_ = conn.Close(ctx) // its transaction has ended
			<-conn.CleanupDone()
		}, err
	}), nil
}

// configure keeps the passwords out of the text that pgx parses, since its
// errors quote that text.
func configure(address sqldb.URL) (*pgconn.Config, error) {
	options := maps.Clone(address.Options)
	password := cmp.Or(options.Get("password"), address.Password)
	options.Del("password")
	login := url.URL{Path: "/" + address.Database, RawQuery: strings.ReplaceAll(options.Encode(), "+", "%20")}
	text := "postgres://"
	if address.User != "" {
		text += url.User(address.User).String() + "@"
	}
	config, err := pgconn.ParseConfig(text + address.Host + login.String())
	if err != nil {
		message := err.Error()
		if at := strings.LastIndex(message, "`: "); at >= 0 {
			message = message[at+len("`: "):]
		}
		return nil, errors.New(address.String() + ": " + message)
	}
	config.Password = cmp.Or(password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "weft")
	return config, nil
}

// Borrow returns the database behind a pool of github.com/jackc/pgx/v5/stdlib,
// whose OpenDBFromPool also adapts a pgxpool. Weft gives each connection back and
// never closes the pool.
func Borrow(pool *sql.DB) *sqldb.Database {
	return newDatabase("the PostgreSQL database", func(ctx context.Context) (*pgconn.PgConn, func(bool), error) {
		conn, release, err := sqldb.Hold[interface{ Conn() *pgx.Conn }](ctx, pool)
		if err != nil {
			return nil, nil, err
		}
		return conn.Conn().PgConn(), release, nil
	})
}

var syntax = sqldb.Syntax{
	NameQuote: `"`, Placeholder: "$", Numbered: true, NestedComments: true, DollarQuotes: true,
	Inert: regexp.MustCompile(`^(?:[eE]'(?:[^'\\]|''|(?s:\\.))*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|--.*)`),
}

func newDatabase(name string, take func(context.Context) (*pgconn.PgConn, func(reusable bool), error)) *sqldb.Database {
	return sqldb.New(sqldb.Driver{
		Name:   name,
		Syntax: syntax,
		Connect: func(ctx context.Context, access sqldb.Access) (sqldb.Session, error) {
			conn, release, err := take(ctx)
			if err != nil {
				return nil, oneLine(err)
			}
			s := &session{conn: conn, release: release}
			if access == sqldb.Write {
				return s, nil
			}
			if err := s.begin(ctx, "REPEATABLE READ, READ ONLY"); err != nil {
				return nil, errors.Join(err, s.Close())
			}
			return s, nil
		},
		Temporary: isTemporary,
	})
}

// passingStates matches the SQLSTATEs of a lost connection, a deadlock or failed
// serialisation, too many connections, a lock timeout, and a server that is restarting.
var passingStates = regexp.MustCompile(`^(?:080..|40001|40P01|53300|55P03|57P0[1-35])$`)

func isTemporary(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return passingStates.MatchString(refusal.Code)
	}
	return errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, context.DeadlineExceeded)
}

// reworded is a driver's error with a better message.
type reworded struct {
	error
	message string
}

func (e reworded) Error() string { return e.message }
func (e reworded) Unwrap() error { return e.error }

// oneLine keeps the last of the attempts that a failed connection lists.
func oneLine(err error) error {
	message := err.Error()
	if at := strings.LastIndex(message, "\n\t"); at >= 0 {
		return reworded{err, "cannot connect: " + message[at+len("\n\t"):]}
	}
	return err
}

// detailed adds what the server said about the offending row.
func detailed(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Detail != "" {
		return reworded{err, err.Error() + ": " + refusal.Detail}
	}
	return err
}
