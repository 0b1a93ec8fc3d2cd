package sqlite_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/internal/sqltest"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { sqltest.Main(m) }

func open(t *testing.T) sqltest.DB {
	path := filepath.Join(t.TempDir(), "a ?#%41.db")
	pool := sqltest.Must(sql.Open("sqlite3", path))
	t.Cleanup(func() { pool.Close() })
	return sqltest.DB{T: t, Database: sqlite.OpenFile(path), Pool: pool, Borrow: sqlite.Borrow}
}

func TestSuite(t *testing.T) { sqltest.Suite(t, open) }

func TestPath(t *testing.T) {
	for location, want := range map[string]string{
		"sqlite:a.db": "a.db", "sqlite:/x/a?.db": "/x/a?.db", "sqlite:///a.db": "a.db", "sqlite://a.db": "a.db", "sqlite:////x/a%20b.db": "/x/a b.db",
		"sqlite+pysqlite:///./a.db?timeout=5": "./a.db", "sqlite://": "", "sqlite:///:memory:": "", "a.db": "",
	} {
		if got, err := sqlite.Path(location); got != want || (err == nil) != (want != "") {
			t.Errorf("Path(%q) = %q, %v; want %q", location, got, err, want)
		}
	}
}

func TestOnlyAWriteCreatesTheFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	db := sqltest.DB{T: t, Database: sqltest.Must(sqlite.Open("sqlite:" + filepath.Join(dir, "a.db")))}
	db.Read(db.Table("", "t")).Fails("a.db", "does not exist")
	db.Read(db.Select("SELECT 1")).Fails("does not exist")
	if report, err := run.Plan(t.Context(), run.Job{Source: sqltest.Text("v\n1\n"), Sink: db.Table("", "t")}); err != nil || !strings.HasPrefix(report.Effect, "create") {
		t.Fatal(report.Effect, err)
	}
	for _, scope := range []batch.Scope{sqltest.Append, sqltest.Upsert("k")} {
		db.Write(sqltest.Numbered(2_000, strings.Repeat("b", 2000))+"1,2,3\n", scope).Fails("line 2002")
	}
	db.Write("k\n1\n1\n", batch.Scope{Keys: []string{"k"}}).Fails("unique")
	if left, _ := os.ReadDir(filepath.Dir(dir)); len(left) > 0 {
		t.Fatalf("it left %v", left)
	}
	db.Write("v\n1\n", sqltest.Append).Succeeds()
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Fatalf("the directory holds %v", left)
	}
	db.Read(sqlite.OpenFile(dir).Table("", "t")).Fails("is a directory")
}

func TestWritersTakeTurnsToCreateTheFile(t *testing.T) {
	db := open(t)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			text := []sqltest.Text{"k,v\n1,1\n", "k,v\n1,1\n1,2,3\n"}[i%2]
			if err := db.Write(text, sqltest.Append).Err; (err != nil) != (i%2 == 1) {
				t.Errorf("writer %d got %v", i, err)
			}
		})
	}
	writers.Wait()
	db.Values(1, 1, 1, 1)
}

func TestAFileThatAppearsMeanwhileIsKept(t *testing.T) {
	db := open(t)
	tx := sqltest.Must(db.Table("", "u").Begin(t.Context(), schema.New(schema.Field{Name: "k", Type: schema.Int64.Type()}), sqltest.Upsert("k")))
	db.Exec("CREATE TABLE t (v)", "INSERT INTO t VALUES (1)")
	if err := errors.Join(tx.Commit(t.Context()), tx.Abort(t.Context())); !sqltest.IsTemporary(err) {
		t.Errorf("got %v", err)
	}
	db.Values(1)
}

func TestTheLogOfADeletedFileIsNotPlayed(t *testing.T) {
	old, path := open(t), filepath.Join(t.TempDir(), "a.db")
	old.Exec("PRAGMA journal_mode = WAL", "CREATE TABLE t (v)", "INSERT INTO t VALUES (1)")
	log := sqltest.Must(os.ReadFile(old.Value("SELECT file FROM pragma_database_list") + "-wal"))
	if err := os.WriteFile(path+"-wal", log, 0o666); err != nil {
		t.Fatal(err)
	}
	db := sqltest.DB{T: t, Database: sqlite.OpenFile(path)}
	db.Write("v\n2\n", sqltest.Append).Succeeds()
	db.Values(2)
}

func TestAWriteProtectedFileIsASource(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db := sqltest.DB{T: t, Database: sqlite.OpenFile(path)}
	db.Write("v\n1\n", sqltest.Append).Succeeds()
	if err := os.Chmod(path, 0o444); err != nil {
		t.Fatal(err)
	}
	db.Values(1)
}

func TestSourcesWriteNoOtherFile(t *testing.T) {
	db, other := open(t), filepath.Join(t.TempDir(), "other.db")
	db.Exec("CREATE TABLE t (v)")
	for _, statement := range []string{"VACUUM INTO '" + other + "'", "ATTACH '" + other + "' AS o", "PRAGMA journal_mode = WAL"} {
		db.Read(db.Select(statement)).Fails("read-only")
	}
	if _, err := os.Stat(other); err == nil {
		t.Fatal("the file was created")
	}
}

func TestLooseColumnsArriveWhole(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (i INTEGER, f INT, n NUMERIC, m DECIMAL(5,2), z DATETIME, b BOOLEAN, x, y, j JSON, big)", `INSERT INTO t VALUES
		(5, 1, 1, 1.5, '2026-03-14 09:00:00+01:00', 1, 5, x'00ff', '{"a": 1}', 9007199254740993),
		('n/a', 2.5, 2.5, 2, '2026-03-14T09:00:00Z', 2, '5', x'', 7, 0.5)`)
	db.Equal(db.Holds(
		`{"i":5,"f":1.0,"n":1.0,"m":1.50,"z":"2026-03-14T08:00:00Z","b":1,"x":5,"y":"AP8=","j":{"a":1},"big":9007199254740993}`,
		`{"i":"n/a","f":2.5,"n":2.5,"m":2.00,"z":"2026-03-14T09:00:00Z","b":2,"x":"5","y":"","j":7,"big":0.5}`),
		"i: json, f: float64, n: float64, m: decimal(5,2), z: timestamp, b: int64, x: json, y: bytes, j: json, big: json")
	db.Read(db.Table("", "t")).Succeeds(`"n/a"`, `"2.5"`, "timestamp", `"b"`, "several kinds", `"big"`)
	db.Read(db.Select("SELECT CAST(x'ff' AS TEXT) AS s")).Fails("row 1", "UTF-8")
}

func TestTextIsParsedIntoTheTypesThatSQLiteLacks(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (d TEXT)", "INSERT INTO t VALUES ('2026-03-14'), ('soon')")
	strict := process.Conform{Schema: schema.New(schema.Field{Name: "d", Type: schema.Date.Type()})}
	o := db.Run(run.Job{Source: db.Table("", "t"), Sink: db.Table("", "u"), Processors: []batch.Processor{strict}, Rejects: &run.Rejects{}}).Succeeds()
	db.Equal(db.Gives(db.Table("", "u"), `{"d":"2026-03-14"}`), "d: date")
	if o.RowsRejected != 1 {
		t.Errorf("%d rows were rejected", o.RowsRejected)
	}
}

func TestStoredForms(t *testing.T) {
	db := open(t)
	db.Write("z,f,e\n2026-03-14T09:30:00+01:00,NaN,\"\"\n", sqltest.Append, sqltest.Declare("f", "float64", false), sqltest.Declare("e", "bytes", false)).Succeeds()
	db.Equal(db.Value("SELECT z || ' ' || datetime(z) || ' ' || quote(f) FROM t"), "2026-03-14 08:30:00.000000Z 2026-03-14 08:30:00 'NaN'")
}

func TestLimits(t *testing.T) {
	db := open(t)
	db.Refuses("DECIMAL(20,2)", "1.25", "4400000000000000.07", "another number")
	db.Refuses("NUMERIC", "1", "70000000000000000001", "another number")
	db.Refuses("JSON", "[4400000000000000.07]", "4400000000000000.07", "another number")
	db.Refuses("STRING", `"x"`, `"007"`, "another number")
	db.Refuses("DATE", `"0001-01-01"`, `"+10000-01-01"`, "9999")
	db.Run(run.Job{Source: sqltest.Text("id,ID\n1,2\n"), Sink: db.Table("", "u")}).Fails(`"id" and "ID"`, "--rename")
}

func TestConflictClausesDropNoRow(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (v INTEGER UNIQUE ON CONFLICT IGNORE)")
	db.Write("v\n1\n1\n", sqltest.Append).Fails("unique")
}

func TestOtherSpellingsOfATimeAreTheSameTime(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (at DATETIME PRIMARY KEY, v INTEGER)",
		"INSERT INTO t VALUES ('2026-03-01T23:59:59.9999', 1), ('2026-03-02 09:00:00', 2), ('2026-03-02T10:00', 3), ('2026-03-03', 4)")
	db.Write("at,v\n2026-03-02 10:00:00,30\n", sqltest.Upsert("at")).Succeeds()
	db.Values(1, 2, 30, 4)
	db.Write("at,v\n2026-03-02 11:00:00,5\n", sqltest.Partitioned("at:day", "", "2026-03-02", "")).Succeeds("shrinks from 2")
	db.Values(1, 5, 4)
	db.Exec("INSERT INTO t VALUES ('2026-03-03T01:00:00+09:00', 6)")
	for range 2 {
		db.Write("at,v\n2026-03-02T11:00:00Z,7\n2026-03-02T12:00:00Z,8\n", sqltest.Partitioned("at:day", "", "2026-03-02", "")).Succeeds()
		db.Values(1, 7, 8, 4)
	}
}

func TestAPartitionIsReplacedWholeOrNotAtAll(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (p BOOLEAN, v INTEGER)", "INSERT INTO t VALUES ('true', 1), (1, 2)")
	db.Write("p,v\ntrue,3\n", sqltest.Partitioned("p", "", "", batch.Replace)).Fails("nothing was replaced")
	db.Values(1, 2)
}

func TestColumnsWithoutATypeTakeAnything(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (p, v)")
	for _, text := range []sqltest.Text{"p,v\n7,1\n8,2\n", "p,v\n8,3\n", "p,v\nx,4\n"} {
		db.Write(text, sqltest.Partitioned("p", "", "", batch.Replace)).Succeeds()
	}
	db.Holds(`{"p":7,"v":1}`, `{"p":8,"v":3}`, `{"p":"x","v":4}`)
}

func TestWindowOfInstantsInAQuery(t *testing.T) {
	db := open(t)
	db.Write("at\n2025-03-29T22:59:59Z\n2025-03-29T23:00:00Z\n2025-03-30T22:00:00Z\n", sqltest.Append).Succeeds()
	scope := sqltest.Partitioned("at:day", "Europe/Berlin", "2025-03-30", "")
	db.Gives(sqltest.Must(db.QueryWindow("SELECT at FROM t WHERE at >= :window_start AND at < :window_end", nil, scope.Scheme, scope.Window)), `{"at":"2025-03-29T23:00:00Z"}`)
}

func TestWideningLeavesASoundFile(t *testing.T) {
	db := open(t)
	db.Exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, "v w" /* , v INT */ UNSIGNED BIG INT CHECK ("v w" <> 3), [v] INT UNIQUE)`, "INSERT INTO t VALUES (1, 1, 10), (2, 2, 9)")
	db.Write("id\n2.5\n", sqltest.Widen).Fails("cannot be widened")
	db.Write("v w,v\n0.5,4400000000000000.07\n", sqltest.Widen).Succeeds("float64", "decimal")
	db.Holds(`{"id":1,"v w":1.0,"v":10.00}`, `{"id":2,"v w":2.0,"v":9.00}`, `{"id":3,"v w":0.5,"v":4400000000000000.07}`)
	db.Equal(db.Value("PRAGMA integrity_check"), "ok")
}

func TestLargeValues(t *testing.T) {
	db := open(t)
	db.Write(sqltest.Numbered(2, strings.Repeat("x", 5<<20)), sqltest.Append).Succeeds()
	db.Run(run.Job{Source: db.Table("", "t"), Scope: sqltest.Append}).Succeeds()
	db.Equal(db.Value("SELECT sum(length(v)) >> 20 FROM t"), "20")
}

func TestBusyIsTemporary(t *testing.T) {
	db := open(t)
	db.Write("v\n1\n", sqltest.Append).Succeeds()
	holder := sqltest.Must(db.Table("", "t").Begin(t.Context(), db.Read(db.Table("", "t")).Schema, sqltest.Replace))
	defer holder.Abort(t.Context()) //nolint:errcheck // it cannot fail
	db.Pool.SetMaxOpenConns(1)
	db.Exec("PRAGMA busy_timeout = 0")
	db.Database = sqlite.Borrow(db.Pool)
	if err := db.Write("v\n2\n", sqltest.Append).Err; !sqltest.IsTemporary(err) {
		t.Fatalf("got %v", err)
	}
}

func TestRowsKeepOffsets(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (a DATETIME, b DATETIME)", "INSERT INTO t VALUES ('2026-03-14 09:00:00', '2026-03-14 09:00:00+01:00'), (NULL, '2026-03-14 09:00:00Z')")
	db.Gives(sqldb.FromRows(sqltest.Must(db.Pool.Query("SELECT * FROM t"))), `{"a":"2026-03-14T09:00:00","b":"2026-03-14T08:00:00Z"}`, `{"a":null,"b":"2026-03-14T09:00:00Z"}`)
}

func TestAQueryComparesItsWindowAsTimes(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (at TEXT, v INTEGER)", `INSERT INTO t VALUES ('2026-03-01T14:59:59Z', 1), ('2026-03-01T15:00:00Z', 2),
		('2026-03-02', 3), ('2026-03-02T23:30:00', 4), ('2026-03-03T01:00:00+11:00', 5), ('2026-03-02T15:00:00Z', 6)`)
	const query = "SELECT v FROM t WHERE at >= :window_start AND at < :window_end"
	day, hour := sqltest.Partitioned("at:day", "Asia/Tokyo", "2026-03-02", ""), sqltest.Partitioned("at:hour", "", "2026-03-01T14", "")
	db.Gives(sqltest.Must(db.QueryWindow(query, nil, day.Scheme, day.Window)), `{"v":2}`, `{"v":3}`, `{"v":4}`, `{"v":5}`)
	db.Gives(sqltest.Must(db.QueryWindow(query, nil, hour.Scheme, hour.Window)), `{"v":1}`)
}

func TestNegativeZeroKeepsItsSign(t *testing.T) {
	db := open(t)
	db.Write("v\n-0.0\n0.5\n", sqltest.Append).Succeeds()
	db.Holds(`{"v":-0.0}`, `{"v":0.5}`)
}

func TestAViewsColumnWithoutAType(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE u (v)", "INSERT INTO u VALUES (2)", "CREATE VIEW t AS SELECT v FROM u")
	db.Read(db.Table("", "t")).Succeeds()
	db.Holds(`{"v":2}`)
}

func TestOnlyMainIsASchema(t *testing.T) {
	db := open(t)
	db.Run(run.Job{Source: sqltest.Text("v\n1\n"), Sink: db.Table("main", "t")}).Succeeds()
	db.Run(run.Job{Source: sqltest.Text("v\n1\n"), Sink: db.Table("sales", "t")}).Fails("no schema", `'"sales.t"'`)
}
