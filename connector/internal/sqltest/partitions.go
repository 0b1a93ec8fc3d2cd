package sqltest

import (
	"fmt"
	"math/rand/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/schema"
)

const days = "at,v\n2026-03-01T10:00:00Z,1\n2026-03-02T10:00:00Z,2\n2026-03-03T00:00:00Z,3\n"

func daily(window string) batch.Scope {
	return Partitioned("at:day", "", window, "")
}

// Values requires the values of the table's column v.
func (db DB) Values(want ...int) {
	db.Helper()
	db.Gives(db.Select("SELECT v FROM t"), values(want)...)
}

func values(list []int) (rows []string) {
	for _, v := range list {
		rows = append(rows, fmt.Sprintf(`{"v":%d}`, v))
	}
	return rows
}

// inWindow requires what the database alone finds in a window.
func (db DB) inWindow(scope batch.Scope, want ...int) {
	db.Helper()
	bound := batch.Bound{Column: scope.Scheme.Column, Op: batch.InWindow, Scheme: scope.Scheme, Window: scope.Window}
	db.gives(db.Table("", "t"), batch.Request{Columns: []string{"v"}, Bounds: []batch.Bound{bound}}, values(want)...)
}

var partitionCases = map[string]func(DB){
	"an absent table has no partitions": func(db DB) {
		db.Equal(fmt.Sprint(db.Table("", "t").Partitions(db.Context(), daily("").Scheme)), "[] <nil>")
	},
	"a day without columns": func(db DB) {
		nothing := batchtest.Random(rand.New(rand.NewPCG(1, 1)), schema.New(), 0)
		defer nothing.Release()
		scope := daily("2026-03-02")
		scope.AllowEmpty = true
		db.Run(run.Job{Source: nothing, Scope: scope}).Fails("no column")
		db.Write(days, Append).Succeeds()
		db.Run(run.Job{Source: nothing, Scope: scope}).Succeeds("shrinks")
		db.Values(1, 3)
	},
	"the database finds a short day": func(db DB) {
		scope := Partitioned("at:day", "Europe/Berlin", "2025-03-30", "")
		db.Write("at,v\n2025-03-29T22:59:59Z,0\n2025-03-29T23:00:00Z,1\n2025-03-30T21:59:59Z,2\n2025-03-30T22:00:00Z,3\n", Append).Succeeds()
		db.inWindow(scope, 1, 2)
		db.Write("at,v\n2025-03-30T00:00:00+01:00,9\n", scope).Succeeds("shrinks")
		db.Values(0, 9, 3)
	},
	"dates and datetimes count as written": func(db DB) {
		for _, clock := range []string{"", " 00:00:00", " 23:30:00"} {
			db.Exec("DROP TABLE IF EXISTS t")
			db.Write(Text(fmt.Sprintf("at,v\n2026-03-01%s,1\n2026-03-02%[1]s,2\n2026-03-03%[1]s,3\n", clock)), Append).Succeeds()
			for _, zone := range []string{"", "Asia/Tokyo", "America/Lima"} {
				scope := Partitioned("at:day", zone, "2026-03-02", "")
				db.inWindow(scope, 2)
				query := Must(db.QueryWindow("SELECT at, v FROM t WHERE at >= :window_start AND at < :window_end", nil, scope.Scheme, scope.Window))
				db.Run(run.Job{Source: query, Scope: scope}).Succeeds()
				db.Values(1, 2, 3)
			}
		}
	},
	"hours of a date": func(db DB) {
		db.Write("at,v\n2026-03-01,1\n2026-03-02,2\n", Append).Succeeds()
		db.inWindow(Partitioned("at:hour", "", "2026-03-01T01..2026-03-02T00", ""), 2)
	},
	"times in a text column": func(db DB) {
		db.Exec("CREATE TABLE t (at VARCHAR(40), v INTEGER)", "INSERT INTO t VALUES ('2025-05-07T01:00:00+09:00', 1), ('2025-05-07 00:00:00', 2), ('soon', 3)")
		db.Write("at,v\n2025-05-06,4\n", daily("2025-05-06")).Succeeds()
		db.Values(4, 2, 3)
	},
	"values compare exactly under any collation": func(db DB) {
		db.Exec("CREATE TABLE t (p VARCHAR(40), v INTEGER)") // in MySQL this ignores case and trailing spaces
		byValue := Partitioned("p", "", "", batch.Replace)
		db.Write("p,v\n\"\",1\n,2\n__HIVE_DEFAULT_PARTITION__,3\na,4\n007,5\nA,6\na ,7\n7,8\n", byValue).Succeeds()
		db.Write("p,v\n,20\na,40\n007,50\n", byValue).Succeeds()
		db.Values(1, 20, 3, 40, 50, 6, 7, 8)
		db.inWindow(Partitioned("p", "", "A", ""), 6)
	},
	"values of every kind": func(db DB) {
		for typ, pair := range map[string][2]string{
			"int64": {"9007199254740992", "9007199254740993"}, "uint64": {"18446744073709551614", "18446744073709551615"}, "bool": {"true", "false"},
			"decimal(20,2)": {"1.50", "4400000000000000.07"}, "date": {"2026-03-01", "2026-03-02"}, "time": {"09:00:00", "09:00:00.5"},
			"timestamp": {"2026-03-01T00:00:00Z", "2026-03-01T00:00:00.5Z"}, "datetime": {"2026-03-01T00:00:00", "2026-03-01T09:00:00"},
			"float64": {"0.1", "0.30000000000000004"},
			"uuid":    {"00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-00000000000a"},
		} {
			db.Log(typ)
			db.Exec("DROP TABLE IF EXISTS t")
			scope := Partitioned("p", "", "", batch.Replace)
			db.Write(Text("p,v\n"+pair[0]+",1\n"+pair[1]+",2\n"), scope, Declare("p", typ, false)).Succeeds()
			db.Write(Text("p,v\n"+pair[1]+",3\n"), scope).Succeeds()
			db.Values(1, 3)
		}
	},
	"many partitions": func(db DB) {
		text := "at,v\n"
		for year := 1000; year < 2200; year += 2 {
			text += fmt.Sprintf("%d-06-01,1\n", year)
		}
		for range 2 {
			db.Write(Text(text), Partitioned("at:year", "", "", batch.Replace)).Succeeds()
		}
		db.Equal(db.Value("SELECT count(*) FROM t"), "600")
	},
}
