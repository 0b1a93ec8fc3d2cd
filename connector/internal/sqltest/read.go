package sqltest

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/process"
)

var readCases = map[string]func(DB){
	"a source is read-only": func(db DB) {
		db.Write("v\n1\n", Append).Succeeds()
		for _, statement := range []string{
			"DELETE FROM t RETURNING v", "DELETE FROM t", "DROP TABLE t", "SELECT 1; COMMIT; DELETE FROM t",
			"WITH gone AS (DELETE FROM t RETURNING v) SELECT v FROM gone", "COMMIT", "-- nothing",
		} {
			db.Read(db.Select(statement)).Fails()
			db.Holds(`{"v":1}`)
		}
		db.Gives(db.Select("/* one */ SELECT v FROM t; "), `{"v":1}`)
	},
	"parameters are bound": func(db DB) {
		db.Write("k,s,f,at\n1,x' OR '1'='1,1.5,2026-03-14 09:00:00\n2,:s,2.5,2026-03-15 09:00:00\n", Append).Succeeds()
		db.Gives(db.Select("SELECT k FROM t WHERE s = :s -- :none\n AND k >= :k AND k <= :k /* :none */", "s", "x' OR '1'='1", "k", 1), `{"k":1}`)
		db.Gives(db.Select("SELECT k FROM t WHERE s = ':s' AND f + 0 > :f", "f", value.NewDecimal(24, 1)), `{"k":2}`)
		db.Gives(db.Select("SELECT k FROM t WHERE at < :at", "at", time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)), `{"k":1}`)
		db.Gives(db.Select("SELECT k FROM t WHERE k = :k", "k", nil))
	},
	"repeated names": func(db DB) {
		db.Write("v\n1\n", Append).Succeeds()
		query := db.Select("SELECT v AS a, 2 AS a FROM t")
		db.Read(query).Succeeds("more than once")
		db.Gives(query, `{"a":1,"a_2":2}`)
	},
	"finding the table": func(db DB) {
		db.Write("v\n1\n", Append).Succeeds()
		db.Gives(db.Table("", ""), `{"v":1}`)
		db.Exec("CREATE TABLE u (v INTEGER)")
		db.Read(db.Table("", "")).Fails("--table", `"t", "u"`)
		missing := db.Read(db.Table("", "x"))
		if missing.Fails(`"t", "u"`); !errors.Is(missing.Err, fs.ErrNotExist) {
			db.Fatalf("%v is no fs.ErrNotExist", missing.Err)
		}
	},
	"hints change no result": func(db DB) {
		db.Write("k,s,d,b\n1,a,2026-03-01,true\n2,A,2026-03-02,false\n3,b,2026-03-03,\n", Append).Succeeds()
		for where, want := range map[string]int64{
			"k >= 2": 2, "k < 2.5": 2, "k == 99999999999999999999": 0, "s == 'a'": 1, "s > 'B'": 2, "s == '😀'": 0,
			"d <= '2026-03-02'": 2, "d > '2026-03-02' and k == 3": 1, "b == true": 1,
		} {
			o := db.Run(run.Job{Source: db.Table("", "t"), Sink: run.Discard{}, Processors: []batch.Processor{Must(process.NewFilter(where))}}).Succeeds()
			if o.RowsWritten != want {
				db.Errorf("%s gives %d rows, want %d", where, o.RowsWritten, want)
			}
		}
		db.gives(db.Table("", "t"), batch.Request{Columns: []string{"S"}}, `{"s":"a"}`, `{"s":"A"}`, `{"s":"b"}`)
	},
	"stopping early": func(db DB) {
		db.Write(Numbered(2_000, strings.Repeat("x", 4000)), Append).Succeeds()
		job := run.Job{Source: db.Table("", "t"), Sink: db.Table("", "u"), Processors: []batch.Processor{process.Limit{Rows: 3}}}
		db.Run(job).Succeeds()
		db.Equal(db.Value("SELECT count(*) FROM u"), "3")
	},
	"from *sql.Rows": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER, m DECIMAL(9,2), s VARCHAR(9), d DATE, f FLOAT8)",
			"INSERT INTO t VALUES (1, 2.25, '007', '2026-03-14', 0.5), (NULL, NULL, NULL, NULL, NULL)")
		source := sqldb.FromRows(Must(db.Pool.Query("SELECT t.*, k + 1 AS n FROM t")))
		db.Gives(source, `{"k":1,"m":2.25,"s":"007","d":"2026-03-14","f":0.5,"n":2}`, `{"k":null,"m":null,"s":null,"d":null,"f":null,"n":null}`)
		db.Read(source).Fails("only once")
	},
}
