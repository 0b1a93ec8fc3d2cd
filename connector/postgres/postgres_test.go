package postgres_test

import (
	"database/sql"
	"net/url"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/internal/sqltest"
	"github.com/weft-data/weft/connector/postgres"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
)

func TestMain(m *testing.M) { sqltest.Main(m) }

// open gives the test a schema of its own, and settings that Weft must not depend on.
func open(t *testing.T) sqltest.DB {
	server, name := testenv.Postgres.URL(t), sqltest.Name()
	options := server.Query()
	options.Set("options", "-csearch_path="+name)
	options.Set("timezone", "Asia/Kathmandu")
	options.Set("datestyle", "German")
	server.RawQuery = options.Encode()
	via := func(address string) *sqldb.Database {
		other := *server
		other.Host = address
		return sqltest.Must(postgres.Open(other.String()))
	}
	db := sqltest.DB{T: t, Database: via(server.Host), Pool: sqltest.Must(sql.Open("pgx", server.String())), Borrow: postgres.Borrow, Address: server.Host, Via: via}
	t.Cleanup(func() {
		defer db.Pool.Close()
		db.Exec("DROP SCHEMA " + name + " CASCADE")
	})
	db.Exec("CREATE SCHEMA " + name)
	return db
}

func TestSuite(t *testing.T) { sqltest.Suite(t, open) }

func TestTypesOfOtherTables(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TYPE mood AS ENUM ('sad', 'ok')", "CREATE DOMAIN price AS numeric(7,2)",
		`CREATE TABLE t (n numeric, p price, e mood, es mood[], a int[], s text[], z timestamptz[], b bytea[], ns numeric[], bs bool[], ds interval[],
			j jsonb, u uuid, i interval, ip inet, f float8, c char(3), bc date)`,
		`INSERT INTO t VALUES (12345678901234567890.123456789, 1.5, 'ok', '{sad}', '{1,NULL}', ARRAY['a"b\', 'NULL', E'\t,'], '{2026-03-14 09:00Z}', '{"\\x00ff"}',
			'{1.5,2}', '{t,f}', '{-90 min}', '{"a": [1]}', '00000000-0000-0000-0000-00000000000a', '1 day 1 s', '10.0.0.1', 3, 'ab', '0044-03-15 BC')`,
		"CREATE TABLE u (LIKE t)")
	const row = `{"n":12345678901234567890.123456789,"p":1.50,"e":"ok","es":["sad"],"a":[1,null],"s":["a\"b\\","NULL","\t,"],"z":["2026-03-14T09:00:00Z"],"b":["AP8="],` +
		`"ns":[1.5,2.0],"bs":[true,false],"ds":["-PT1H30M"],"j":{"a":[1]},"u":"00000000-0000-0000-0000-00000000000a","i":"PT24H1S","ip":"10.0.0.1","f":3.0,"c":"ab","bc":"-0043-03-15"}`
	types := db.Holds(row)
	db.Equal(types, "n: decimal(29,9), p: decimal(7,2), e: string, es: list<string>, a: list<int32>, s: list<string>, z: list<timestamp>, b: list<bytes>, "+
		"ns: list<decimal(21,1)>, bs: list<bool>, ds: list<duration>, j: json, u: uuid, i: duration, ip: string, f: float64, c: string, bc: date")
	db.Equal(db.Gives(db.Select("TABLE t"), row), types)
	db.Run(run.Job{Source: db.Table("", "t"), Sink: db.Table("", "u")}).Succeeds()
	db.Equal(db.Value("SELECT count(*) FROM (TABLE t INTERSECT TABLE u) x"), "1")

	file := sqlite.OpenFile(t.TempDir()+"/copy.db").Table("", "t")
	db.Run(run.Job{Source: db.Select("SELECT n, p, e, a, s, z, j, u, i, f FROM t"), Sink: file}).Succeeds()
	db.Run(run.Job{Source: file, Sink: db.Table("", "u"), Scope: sqltest.Replace}).Succeeds()
	db.Equal(db.Value("SELECT count(*) FROM t JOIN u USING (n, p, e, a, s, z, j, u, i, f)"), "1")
}

func TestValuesBeyondTheirUsualType(t *testing.T) {
	db := open(t)
	for values, want := range map[string][3]string{
		"('NaN'::numeric), (1.5)":                  {`"NaN"`, "1.5", "no decimal"},
		"(1e80::numeric), (0.1234567890123456789)": {`"1` + strings.Repeat("0", 80) + `"`, `"0.1234567890123456789"`, "no decimal"},
		"('{{1,2},{3,4}}'::int[]), ('{5}')":        {"[[1,2],[3,4]]", "[5]", "dimensions"},
		"('[0:1]={1,2}'::int[]), ('{}')":           {`"[0:1]={1,2}"`, "[]", "first index"},
		"('1 mon 2 days'::interval), ('1 h')":      {`"P1M2DT0S"`, `"PT1H"`, "declared as duration"},
	} {
		query := db.Select("SELECT * FROM (VALUES " + values + ") x (v)")
		db.Read(query).Succeeds(want[2])
		db.Gives(query, `{"v":`+want[0]+"}", `{"v":`+want[1]+"}")
	}
	for _, value := range []string{"'infinity'::timestamptz", "'-infinity'::date", "'NaN'::numeric(5,2)", "'24:00'::time"} {
		db.Read(db.Select("SELECT "+value+" AS v")).Fails("row 1", `column "v"`, "CAST")
	}
}

func TestNumbersTakeTheColumnsType(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (f float8, r real, s smallint, i numeric, x numeric)")
	db.Write(`{"f":3,"r":3,"s":3,"i":3,"x":1e-30}`, sqltest.Append).Succeeds()
	db.Equal(db.Value("SELECT t::text FROM t"), "(3,3,3,3,0.000000000000000000000000000001)")
}

func TestACopyOfANumericLeavesRoomForLaterRuns(t *testing.T) {
	db := open(t)
	for _, number := range []string{"1.5", "12345678901.123456789"} {
		db.Run(run.Job{Source: db.Select("SELECT " + number + " AS v"), Scope: sqltest.Append}).Succeeds()
	}
	db.Equal(db.Value("SELECT count(*) FROM t WHERE v IN (1.5, 12345678901.123456789)"), "2")
	db.Exec("DROP TABLE t", "CREATE TABLE t (v numeric)")
	db.Run(run.Job{Source: db.Select("SELECT 1.5 AS v")}).Succeeds()
	db.Equal(db.Value("SELECT v::text FROM t"), "1.5")
}

func TestLimits(t *testing.T) {
	db := open(t)
	db.Refuses("text", `"a"`, `"a\u0000"`, "NUL")
	db.Refuses("varchar(2)", `"éé"`, `"ab "`, "2 characters")
	db.Refuses("varchar(2)[]", `["ab"]`, `["a","abc"]`, "2 characters")
	db.Refuses("char(3)", `"a"`, `"a "`, "trailing spaces")
	db.Refuses("name", `"a"`, `"`+strings.Repeat("a", 64)+`"`, "63 bytes")
	db.Refuses("numeric(5,2)", "1.25", "1.255", "decimal(5,2)")
	db.Refuses("numeric(5,-2)", "1200", "1250", "rounds")
	db.Refuses("real", "0.5", "16777217", "float32")
	db.Refuses("jsonb", `["\\u0000"]`, `["\u0000"]`, `\u0000`)
	db.Refuses("timestamp(0)", `"2026-03-14T23:59:59"`, `"2026-03-14T23:59:59.7"`, "0 digits")
	db.Refuses("timestamptz", `"2026-03-14T09:00:00.000001Z"`, `"2026-03-14T09:00:00.000000001Z"`, "timestamp")
	db.Refuses("interval hour", `"PT2H"`, `"PT2H1M"`, "smaller parts")
	db.Refuses("date", `"0001-01-01"`, `"-5000-01-01"`, "holds only")
}

func TestTruncateConsentsToTheCut(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (s varchar(2), at timestamp(0))")
	db.Write(`{"s":"é\u0000bc","at":"1969-12-31T23:59:59.7"}`, sqltest.Append, sqltest.Declare("s", "string", true), sqltest.Declare("at", "datetime", true)).Succeeds()
	db.Holds(`{"s":"éb","at":"1969-12-31T23:59:59"}`)
	db.Exec("DROP TABLE t")
	db.Write("at\n2026-03-14T09:00:00.123456789Z\n", sqltest.Append).Fails("line 2", "truncate")
	db.Write("at\n2026-03-14T09:00:00.123456789Z\n", sqltest.Append, sqltest.Declare("at", "timestamp(ns)", true)).Succeeds()
	db.Holds(`{"at":"2026-03-14T09:00:00.123456Z"}`)
}

func TestLongNamesAreRefused(t *testing.T) {
	db, long := open(t), strings.Repeat("é", 32)
	db.Write(sqltest.Text(long+"\n1\n"), sqltest.Append).Fails("63 bytes", "--rename")
	db.Run(run.Job{Source: sqltest.Text("v\n1\n"), Sink: db.Table("", long)}).Fails("63 bytes")
	db.Read(db.Table("", "")).Fails("no tables")
}

func TestIdentitiesAndComputedColumns(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, k text, twice text GENERATED ALWAYS AS (k || k) STORED)")
	db.Write("k\nb\na\n", sqltest.Upsert("k")).Succeeds()
	db.Write("k,twice\nc,x\n", sqltest.Append).Fails("computes")
	db.Write("id,k,twice\n9,c,x\n", batch.Scope{Mode: batch.Upsert, Keys: []string{"id"}, Extra: batch.DropExtra}).Succeeds("dropped")
	db.Holds(`{"id":1,"k":"b","twice":"bb"}`, `{"id":2,"k":"a","twice":"aa"}`, `{"id":9,"k":"c","twice":"cc"}`)
}

func TestFunctionsCannotWrite(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (v int)", "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1) RETURNING v'")
	db.Read(db.Select("SELECT f()")).Fails("read-only")
}

func TestParametersBesideCastsAndQuotes(t *testing.T) {
	db := open(t)
	db.Gives(db.Select(`SELECT :n::text AS a, $x$:none$x$ || E'\':none' AS "b:none", (ARRAY[1,2,3])[n:n] AS c /* /* :none */ :none */ FROM (SELECT :n AS n) x`, "n", 2),
		`{"a":"2","b:none":":none':none","c":[2]}`)
}

func TestBoundsReachTheServer(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TABLE t (k int, s text, ip inet DEFAULT '10.0.0.1', c char(3) DEFAULT 'x')")
	db.Write("k,s\n1,a\n2,b\n3,b\n", sqltest.Append).Succeeds()
	filter := sqltest.Must(process.NewFilter("k < 3 and s == 'b' and ip == '10.0.0.1' and c == 'x'"))
	if o := db.Run(run.Job{Source: db.Table("", "t"), Sink: run.Discard{}, Processors: []batch.Processor{filter}}).Succeeds(); o.RowsRead != 1 {
		t.Errorf("%d rows were read", o.RowsRead)
	}
}

func TestPasswordsStayHidden(t *testing.T) {
	nowhere := url.QueryEscape(t.TempDir())
	for _, location := range []string{
		"postgres://u:hunter2@/db?host=" + nowhere, "postgresql+psycopg2://u:1/hunter2#?@x@/db?host=" + nowhere,
		"postgres://u@/db?password=hunter2&host=" + nowhere, "postgres://u:hunter2@/db?sslmode=odd&sslpassword=hunter2", "postgres://u:hunter2/db",
	} {
		db, err := postgres.Open(location)
		if err == nil {
			_, err = db.Table("", "t").Partitions(t.Context(), partition.Scheme{Column: "k"})
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %v", location, err)
		}
	}
}

func TestAWrongPasswordLasts(t *testing.T) {
	server := testenv.Postgres.URL(t)
	server.User = url.UserPassword(server.User.Username(), "wrong")
	db := sqltest.DB{T: t, Database: sqltest.Must(postgres.Open(server.String()))}
	db.Read(db.Select("SELECT 1")).Fails("authentication")
}

func TestAStrayLabelIsABadRow(t *testing.T) {
	db := open(t)
	db.Exec("CREATE TYPE mood AS ENUM ('glad', 'sad')")
	db.Refuses("mood", `"sad"`, `"Sad"`, `"glad", "sad"`)
	db.Refuses("mood[]", `["sad",null]`, `["mad"]`, "glad")
}
