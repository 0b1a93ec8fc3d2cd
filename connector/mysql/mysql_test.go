package mysql_test

import (
	"database/sql"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/internal/sqltest"
	"github.com/weft-data/weft/connector/mysql"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/testenv"
)

func TestMain(m *testing.M) { sqltest.Main(m) }

// opener gives each test a database of its own. Its pool has settings that Weft must not depend on.
func opener(kind testenv.Server, options string) func(*testing.T) sqltest.DB {
	return func(t *testing.T) sqltest.DB {
		server, name := kind.URL(t), sqltest.Name()
		dsn := server.User.String() + "@tcp(" + server.Host + ")/"
		admin := sqltest.DB{T: t, Pool: sqltest.Must(sql.Open("mysql", dsn))}
		via := func(address string) *sqldb.Database {
			return sqltest.Must(mysql.Open("mysql://" + server.User.String() + "@" + address + "/" + name + options))
		}
		pool := sqltest.Must(sql.Open("mysql", dsn+name+"?parseTime=true&time_zone=%27%2B05%3A45%27&sql_mode=%27%27"))
		t.Cleanup(func() {
			defer admin.Pool.Close()
			pool.Close()
			admin.Exec("DROP DATABASE " + name)
		})
		admin.Exec("CREATE DATABASE " + name + " CHARACTER SET utf8mb4")
		return sqltest.DB{T: t, Database: via(server.Host), Pool: pool, Borrow: mysql.Borrow, Address: server.Host, Via: via}
	}
}

var (
	mariaDB  = opener(testenv.MariaDB, "")
	byInsert = opener(testenv.MariaDB, "?local_infile=0")
	mySQL    = opener(testenv.MySQL, "") // it has LOAD DATA LOCAL off
)

// inEach runs a test on both servers and both bulk paths.
func inEach(t *testing.T, test func(sqltest.DB)) {
	for name, open := range map[string]func(*testing.T) sqltest.DB{"MariaDB": mariaDB, "MariaDB by INSERT": byInsert, "MySQL": mySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(open(t))
		})
	}
}

func TestMariaDB(t *testing.T)         { sqltest.Suite(t, mariaDB) }
func TestMariaDBByInsert(t *testing.T) { sqltest.Sink(t, byInsert) }

func TestMySQL(t *testing.T) {
	testenv.MySQL.Address(t) // one skip for the whole suite
	sqltest.Suite(t, mySQL)
}

func TestTypesOfOtherTables(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Exec(`CREATE TABLE t (u bigint unsigned, f float, b bit(9), one bit(1), flag boolean, y year, z timestamp(6) NULL, e enum('a','b''c'),
				s set('x','y'), j json, raw varbinary(4), l varchar(9) CHARACTER SET latin1, id int AUTO_INCREMENT PRIMARY KEY)`,
			`INSERT INTO t VALUES (18446744073709551615, 16777215, 257, 1, true, 2026, '2026-03-14 14:45:00.5', 'b''c', 'x,y', '{"a": 1}', x'00ff5c0a', 'café', 5)`,
			"UPDATE t SET id = 0", "CREATE TABLE u LIKE t")
		const row = `{"u":18446744073709551615,"f":16777215.0,"b":257,"one":true,"flag":true,"y":2026,"z":"2026-03-14T09:00:00.5Z","e":"b'c",` +
			`"s":"x,y","j":{"a":1},"raw":"AP9cCg==","l":"café","id":0}`
		db.Equal(db.Holds(row), "u: uint64, f: float32, b: uint64, one: bool, flag: bool, y: int16, z: timestamp, e: string, s: string, j: json, raw: bytes, l: string, id: int32")
		file := sqlite.OpenFile(db.TempDir()+"/copy.db").Table("", "t")
		db.Run(run.Job{Source: db.Table("", "t"), Sink: file}).Succeeds()
		for _, scope := range []batch.Scope{sqltest.Upsert("id"), sqltest.Replace} {
			db.Run(run.Job{Source: file, Sink: db.Table("", "u"), Scope: scope}).Succeeds()
			db.Gives(mysql.Borrow(db.Pool).Table("", "u"), row)
		}
	})
}

func TestValuesBeyondTheirUsualType(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Exec("CREATE TABLE t (flag boolean, span time)", "INSERT INTO t VALUES (2, '-100:00:00'), (1, '09:00:00')",
			"CREATE TABLE zero (d date)", "INSERT INTO zero VALUES ('0000-00-00')")
		db.Read(db.Table("", "t")).Succeeds("int64", "duration")
		db.Holds(`{"flag":2,"span":"-PT100H"}`, `{"flag":1,"span":"PT9H"}`)
		db.Read(db.Table("", "zero")).Fails("0000-00-00", "NULLIF")
		db.Read(mysql.Borrow(db.Pool).Table("", "zero")).Fails("0000-00-00")
	})
}

func TestLimits(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Refuses("varchar(2)", `"éé"`, `"abc"`, "2 characters")
		db.Refuses("char(2)", `"a"`, `"a "`, "trailing spaces")
		db.Refuses("tinytext", `"a"`, `"`+strings.Repeat("é", 128)+`"`, "255 bytes")
		db.Refuses("text CHARACTER SET utf8mb3", `"é"`, `"😀"`, "utf8mb3")
		db.Refuses("text CHARACTER SET latin1", `"€"`, `"Ω"`, "latin1")
		db.Refuses("enum('a','2')", `"2"`, `"1"`, "members")
		db.Refuses("set('a','b')", `"a,b"`, `"b,a"`, "members")
		db.Refuses("binary(2)", `"YWI="`, `"YQ=="`, "exactly 2")
		db.Refuses("mediumint", "8388607", "8388608", "8388607")
		db.Refuses("year", "2026", "26", "1901")
		db.Refuses("decimal(5,2) unsigned", "1.25", "-1.25", "negative")
		db.Refuses("double", "0.1", `"NaN"`, "NaN")
		db.Refuses("double(5,2)", "1.25", "1.255", "after the point")
		db.Refuses("datetime", `"2026-03-14T23:59:59"`, `"2026-03-14T23:59:59.7"`, "0 digits")
		db.Refuses("timestamp NULL", `"2038-01-19T03:14:07Z"`, `"2038-01-19T03:14:08Z"`, "2038")
	})
}

func TestMySQLsJSONRoundsNoNumber(t *testing.T) {
	mySQL(t).Refuses("json", "[18446744073709551615,0.1]", "[4400000000000000.07]", "round")
}

func TestWarningsFailTheWrite(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Exec("CREATE TABLE t (k int PRIMARY KEY, s text CHARACTER SET greek, CHECK (k > 0))")
		db.Write("k\n1\n1\n", sqltest.Append).Fails("duplicate")
		db.Write("k\n1\n0\n", sqltest.Append).Fails("constraint")
		db.Write("k,s\n1,é\n", sqltest.Append).Fails()
		db.Holds()
	})
}

func TestKeysCompareAsTheTableDoes(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Exec("CREATE TABLE t (k varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY, v int)")
		db.Write("k,v\na,1\nA,2\n", sqltest.Upsert("k")).Succeeds("repeats a key")
		db.Holds(`{"k":"A","v":2}`)
	})
}

func TestRefusals(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Write("id,ID\n1,2\n", sqltest.Append).Fails("for one")
		db.Write(`{"a ":1}`, sqltest.Append).Fails("ends in a space")
		db.Write(sqltest.Text(strings.Repeat("a", 65)+"\n1\n"), sqltest.Append).Fails("64 characters")
		db.Exec("CREATE TABLE t (v int) ENGINE = MyISAM")
		db.Write("v\n1\n", sqltest.Append).Fails("MyISAM")
		db.Read(db.Select("SELECT 1 INTO @x")).Fails("read-only")
		db.Read(db.Select("SELECT * FROM t # :none\n WHERE 'a\\':none' = :s FOR UPDATE", "s", "x")).Fails("READ ONLY")
	})
}

func TestABorrowedConnectionKeepsItsSettings(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		db.Pool.SetMaxOpenConns(1)
		const settings = "SELECT concat(connection_id(), @@time_zone, @@sql_mode, @@net_read_timeout)"
		before := db.Value(settings)
		db.Database = mysql.Borrow(db.Pool)
		db.Write("v\n1\n", sqltest.Upsert("v")).Succeeds()
		db.Holds(`{"v":1}`)
		db.Equal(db.Value(settings), before)
	})
}

func TestPasswordsStayHidden(t *testing.T) {
	for _, options := range []string{"unix_socket=" + t.TempDir() + "/none", "tls=odd", "colour=red"} {
		db, err := mysql.Open("mysql+pymysql://u:p@ss/hunter2@/db?" + options)
		if err == nil {
			_, err = db.Table("", "t").Describe(t.Context(), batch.Scope{})
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", options, err)
		}
	}
}

func TestWideTables(t *testing.T) {
	inEach(t, func(db sqltest.DB) {
		const columns = 300
		var header []string
		for i := range columns {
			header = append(header, "c"+strconv.Itoa(i))
		}
		rowOf := func(cell string) sqltest.Text {
			return sqltest.Text(strings.Join(header, ",") + "\n" + strings.Repeat(","+cell, columns)[1:] + "\n")
		}
		db.Write(rowOf("short"), sqltest.Append).Succeeds()
		db.Write(rowOf(strings.Repeat("x", 30)), sqltest.Append).Fails("--select")
		db.Equal(db.Value("SELECT count(*) FROM t"), "1")
	})
}

func TestNegativeZero(t *testing.T) {
	mariaDB(t).Write("v\n-0.0\n", sqltest.Append).Succeeds("-0.0 as 0.0")
	db := mySQL(t)
	db.Write("v\n-0.0\n", sqltest.Append).Succeeds()
	db.Holds(`{"v":-0.0}`)
}
