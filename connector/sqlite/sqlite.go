// Package sqlite reads and writes SQLite databases, in pure Go.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/connector/sqldb"
)

// Path returns the file that a location names: sqlite:PATH, or as SQLAlchemy
// spells it, sqlite:///relative and sqlite:////absolute.
func Path(location string) (string, error) {
	if sqldb.Scheme(location) != "sqlite" {
		return "", errors.New("the location is not of the form sqlite:PATH")
	}
	_, path, _ := strings.Cut(location, ":")
	if rest, isURL := strings.CutPrefix(path, "//"); isURL {
		rest, _, _ = strings.Cut(rest, "?")
		path = strings.TrimPrefix(rest, "/")
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
	}
	if path == "" || path == ":memory:" {
		return "", fmt.Errorf("%s names no file, as sqlite:shop.db does", location)
	}
	return path, nil
}

// Open returns the database at a location that [Path] takes. It does no I/O.
func Open(location string) (*sqldb.Database, error) {
	path, err := Path(location)
	if err != nil {
		return nil, err
	}
	return OpenFile(path), nil
}

// OpenFile returns the database in a file, which only a write creates.
func OpenFile(path string) *sqldb.Database {
	return newDatabase("sqlite:"+path, func(ctx context.Context, access sqldb.Access) (*sqlite3.Conn, func(bool), error) {
		conn, err := connect(ctx, path, access)
		return conn, func(bool) { _ = conn.Close() }, err // its transaction has ended
	})
}

// Borrow returns the database behind a pool of github.com/ncruces/go-sqlite3/driver.
// Weft gives each connection back and never closes the pool.
func Borrow(pool *sql.DB) *sqldb.Database {
	return newDatabase("the SQLite database", func(ctx context.Context, _ sqldb.Access) (*sqlite3.Conn, func(bool), error) {
		conn, release, err := sqldb.Hold[interface{ Raw() *sqlite3.Conn }](ctx, pool)
		if err != nil {
			return nil, nil, err
		}
		return conn.Raw(), release, nil
	})
}

var syntax = sqldb.Syntax{
	NameQuote: `"`, Placeholder: "?", Numbered: true, TimeBound: "(%s COLLATE " + clockCollation + ")",
	Inert: regexp.MustCompile(`^(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`" + `|\[[^\]]*\]|--.*)`),
}

func newDatabase(name string, take func(context.Context, sqldb.Access) (*sqlite3.Conn, func(reusable bool), error)) *sqldb.Database {
	return sqldb.New(sqldb.Driver{
		Name:   name,
		Syntax: syntax,
		Connect: func(ctx context.Context, access sqldb.Access) (sqldb.Session, error) {
			conn, release, err := take(ctx, access)
			if err != nil {
				return nil, err
			}
			s := &session{conn: conn, release: release, interrupt: conn.GetInterrupt()}
			if err := s.start(ctx, access); err != nil {
				return nil, errors.Join(err, s.Close())
			}
			return s, nil
		},
		Temporary: func(err error) bool { return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.LOCKED) },
	})
}

const (
	busyTimeout = time.Minute
	// The page size applies only to a new file, which it takes fewer calls to write.
	settings = "PRAGMA foreign_keys = ON; PRAGMA page_size = 16384"
	// mostMemory is a ceiling that only huge values come near. The library panics at it.
	mostMemory = 2 << 30
)

func connect(ctx context.Context, path string, access sqldb.Access) (*sqlite3.Conn, error) {
	// An absolute path cannot be mistaken for a URI or for :memory:.
	name, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(name)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && access == sqldb.Write:
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	case absent && access == sqldb.Preview:
		name, err = ":memory:", nil
	case absent:
		err = fs.ErrNotExist
	case err == nil && access != sqldb.Write:
		return connectExisting(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return openConn(ctx, name)
}

// connectExisting opens for writing where it may, since only then can SQLite roll
// back what a killed writer left. The session makes the connection read-only.
func connectExisting(ctx context.Context, path string) (*sqlite3.Conn, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	conn, err := openConn(ctx, uri.String()+"?mode=rw")
	if errors.Is(err, sqlite3.CANTOPEN) {
		return openConn(ctx, uri.String()+"?mode=ro")
	}
	return conn, err
}

func openConn(ctx context.Context, name string) (*sqlite3.Conn, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, mostMemory), name)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(conn.BusyTimeout(busyTimeout), conn.Exec(settings)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
