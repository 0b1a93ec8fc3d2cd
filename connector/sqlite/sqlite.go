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
	"github.com/weft-data/weft/storage"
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

// OpenFile returns the database in a file, which only a write that commits creates.
func OpenFile(path string) *sqldb.Database {
	return newDatabase("sqlite:"+path, func(ctx context.Context, access sqldb.Access) (sqldb.Session, error) {
		return connect(ctx, path, access)
	})
}

// Borrow returns the database behind a pool of github.com/ncruces/go-sqlite3/driver.
// Weft gives each connection back and never closes the pool.
func Borrow(pool *sql.DB) *sqldb.Database {
	return newDatabase("the SQLite database", func(ctx context.Context, access sqldb.Access) (sqldb.Session, error) {
		conn, release, err := sqldb.Hold[interface{ Raw() *sqlite3.Conn }](ctx, pool)
		if err != nil {
			return nil, err
		}
		return newSession(ctx, conn.Raw(), release, access)
	})
}

var syntax = sqldb.Syntax{
	NameQuote: `"`, Placeholder: "?", Numbered: true, TimeBound: "(%s COLLATE " + clockCollation + ")",
	Inert: regexp.MustCompile(`^(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`" + `|\[[^\]]*\]|--.*)`),
}

func newDatabase(name string, connect func(context.Context, sqldb.Access) (sqldb.Session, error)) *sqldb.Database {
	return sqldb.New(sqldb.Driver{Name: name, Syntax: syntax, Connect: connect, Temporary: func(err error) bool {
		return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.LOCKED) || errors.Is(err, storage.ErrChanged)
	}})
}

const (
	busyTimeout = time.Minute
	// The page size applies only to a new file, which it takes fewer calls to write.
	settings = "PRAGMA foreign_keys = ON; PRAGMA page_size = 16384"
	// mostMemory is a ceiling that only huge values come near. The library panics at it.
	mostMemory = 2 << 30
)

func connect(ctx context.Context, path string, access sqldb.Access) (sqldb.Session, error) {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return nil, errors.New("it is a directory, and a database is a file")
	case !errors.Is(err, fs.ErrNotExist):
		return openSession(ctx, path, access)
	case access == sqldb.Write:
		return create(ctx, path)
	case access == sqldb.Preview:
		return openURI(ctx, ":memory:", access)
	}
	return nil, fs.ErrNotExist
}

// openSession opens an existing file for writing where it may, since only then can
// SQLite roll back what a killed writer left. A session that reads makes it read-only.
func openSession(ctx context.Context, path string, access sqldb.Access) (sqldb.Session, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	s, err := openURI(ctx, uri.String()+"?mode=rw", access)
	if errors.Is(err, sqlite3.CANTOPEN) && access != sqldb.Write {
		return openURI(ctx, uri.String()+"?mode=ro", access)
	}
	return s, err
}

func openURI(ctx context.Context, uri string, access sqldb.Access) (sqldb.Session, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, mostMemory), uri)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(conn.BusyTimeout(busyTimeout), conn.Exec(settings)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return newSession(ctx, conn, func(bool) { _ = conn.Close() }, access) // its transaction has ended
}
