//go:build unix

package faults_test

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/mysql"
	"github.com/weft-data/weft/connector/postgres"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/partition"
)

// database is a server, with Weft's way to it and the driver's.
type database struct {
	server  testenv.Server
	open    func(string) (*sqldb.Database, error)
	connect func(*url.URL) (*sql.DB, error)
}

var databases = []database{
	{testenv.Postgres, postgres.Open, func(u *url.URL) (*sql.DB, error) { return sql.Open("pgx", u.String()) }},
	{testenv.MariaDB, mysql.Open, func(u *url.URL) (*sql.DB, error) {
		return sql.Open("mysql", u.User.String()+"@tcp("+u.Host+")"+u.Path)
	}},
}

// newTable returns the name of a table that is dropped after the test, or sooner by drop.
func (d database) newTable(t *testing.T) (name string, drop func()) {
	name, pool := newName(), must(d.connect(d.server.URL(t)))
	drop = func() { must(pool.Exec("DROP TABLE IF EXISTS " + name)) }
	t.Cleanup(func() {
		drop()
		check(pool.Close())
	})
	return name, drop
}

// faultyTable can be reached directly, or through an injector.
type faultyTable struct {
	sweep
	direct, flaky *sqldb.Table
	drop          func()
}

// behindProxy returns a table whose server goes away at any exchange.
func (d database) behindProxy(t *testing.T) faultyTable {
	watchLeaks(t)
	in, location := &injector{}, d.server.URL(t)
	name, drop := d.newTable(t)
	direct := must(d.open(location.String())).Table("", name)
	location.Host = proxy(t, in, location.Host)
	s := sweep{injector: in, calls: []string{"send", "receive"}, manners: []manner{lasting, interrupt}, remote: location.Host, slow: true}
	return faultyTable{s, direct, must(d.open(location.String())).Table("", name), drop}
}

// onFaultyDisk returns a table in SQLite whose every call to the file system can fail.
func onFaultyDisk(t *testing.T) faultyTable {
	watchLeaks(t)
	in, name, path := &injector{}, newName(), onDisk(t).name("a.db")
	vfs.Register(name, faultyVFS{vfs.Find("os").(vfs.VFSFilename), in})
	pool := must(sql.Open("sqlite3", "file:"+path+"?vfs="+name))
	pool.SetMaxIdleConns(0) // each run starts with an empty cache
	t.Cleanup(func() {
		check(pool.Close())
		vfs.Unregister(name)
	})
	s := sweep{injector: in, calls: []string{"open", "read", "write", "sync", "remove"}, manners: []manner{once, lasting, interrupt}, slow: true}
	s.remote = "the SQLite database: sqlite3: "
	drop := func() { must(pool.Exec("DROP TABLE IF EXISTS t")) }
	return faultyTable{s, sqlite.OpenFile(path).Table("", "t"), sqlite.Borrow(pool).Table("", "t"), drop}
}

// tableWrites change a table that holds numbered(6, 3, 1), except for the first.
var tableWrites = map[string]batch.Scope{
	"create":  {Mode: batch.Replace},
	"replace": {Mode: batch.Replace},
	"append":  {Mode: batch.Append},
	"upsert":  {Mode: batch.Upsert, Keys: []string{"k"}},
	"window":  {Scheme: partition.Scheme{Column: "at", Every: partition.Day}, Window: partition.Window{{Text: "2026-03-01"}, {Text: "2026-03-02"}}},
}

func TestFaultsInDatabases(t *testing.T) {
	tables := map[string]func(*testing.T) faultyTable{"sqlite": onFaultyDisk}
	for _, d := range databases {
		tables[string(d.server)] = d.behindProxy
	}
	for database, open := range tables {
		for name, scope := range tableWrites {
			if *thorough || name == "replace" || name == "window" {
				t.Run(database+" "+name, func(t *testing.T) { open(t).writing(t, scope, name == "create").run(t) })
			}
		}
		t.Run(database+" read", func(t *testing.T) { open(t).reading(t).run(t) })
	}
}

func (f faultyTable) writing(t *testing.T, scope batch.Scope, first bool) sweep {
	f.reset = func() {
		check(perform(t.Context(), run.Job{Source: numbered(6, 3, 1), Sink: f.direct, Scope: batch.Scope{Mode: batch.Replace, Keys: scope.Keys}}))
	}
	if first {
		f.reset = f.drop
	}
	f.write = func(ctx context.Context) error {
		return perform(ctx, run.Job{Source: numbered(9, 3, 2), Sink: f.flaky, Scope: scope})
	}
	f.observe, f.appends = func() state { return rowsOf(t, f.direct) }, scope.Mode == batch.Append
	return f.sweep
}

// reading copies the table to a file, which must never get just some of its rows.
func (f faultyTable) reading(t *testing.T) sweep {
	check(perform(t.Context(), run.Job{Source: numbered(4_000, 3, strings.Repeat("x", 50)), Sink: f.direct}))
	p := onDisk(t)
	f.reset = func() { p.restore(t.Context(), state{"out.csv": "=old\n"}) }
	f.write = func(ctx context.Context) error {
		return perform(ctx, run.Job{Source: f.flaky, Sink: p.sink("out.csv")})
	}
	f.observe = func() state { return p.files(t.Context()) }
	return f.sweep
}

// rowsOf takes an absent table for an empty one, which MariaDB can leave in its place.
func rowsOf(t *testing.T, table *sqldb.Table) state {
	if err := perform(t.Context(), run.Job{Source: table, Sink: run.Discard{}}); errors.Is(err, fs.ErrNotExist) {
		return state{}
	}
	_, rows := batchtest.Read(t, table, batch.Request{})
	return state{"the table": strings.Join(slices.Sorted(slices.Values(rows)), "\n")}
}

func TestFaultsInANewSQLiteFile(t *testing.T) {
	p := onDisk(t)
	s := p.sweep(t, func(ctx context.Context, p place) error {
		return perform(ctx, run.Job{Source: lateFraction, Sink: sqlite.OpenFile(p.name("a.db")).Table("", "t"), Scope: tableWrites["replace"]})
	})
	s.run(t)
}

// faultyVFS puts an injector before SQLite's calls.
type faultyVFS struct {
	vfs.VFSFilename
	in *injector
}

func (v faultyVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if err := v.in.meet("open", name.String()); err != nil {
		return nil, flags, vfs.SystemError(err, sqlite3.CANTOPEN)
	}
	file, flags, err := v.VFSFilename.OpenFilename(name, flags)
	return faultyPages{file, v.in, name.String()}, flags, err
}

func (v faultyVFS) Delete(name string, syncDir bool) error {
	if err := v.in.meet("remove", name); err != nil {
		return vfs.SystemError(err, sqlite3.IOERR_DELETE)
	}
	return v.VFSFilename.Delete(name, syncDir)
}

type faultyPages struct {
	vfs.File
	in   *injector
	name string
}

func (f faultyPages) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.in.meet("read", f.name); err != nil {
		return 0, vfs.SystemError(err, sqlite3.IOERR_READ)
	}
	return f.File.ReadAt(p, offset)
}

func (f faultyPages) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.in.meet("write", f.name); err != nil {
		n, _ := f.File.WriteAt(p[:len(p)/2], offset)
		return n, vfs.SystemError(err, sqlite3.IOERR_WRITE)
	}
	return f.File.WriteAt(p, offset)
}

// Sync syncs nothing, for speed.
func (f faultyPages) Sync(vfs.SyncFlag) error {
	return vfs.SystemError(f.in.meet("sync", f.name), sqlite3.IOERR_FSYNC)
}
