package sqltest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// Numbered returns CSV of the columns k and v, with k counting from 1.
func Numbered(rows int, v string) Text {
	var text strings.Builder
	text.WriteString("k,v\n")
	for k := range rows {
		fmt.Fprintf(&text, "%d,%s\n", k+1, v)
	}
	return Text(text.String())
}

var writeCases = map[string]func(DB){
	"round trip": func(db DB) {
		db.Write("i,m,b,d,z,s\n9007199254740993,4400000000000000.07,true,2026-03-14,2026-03-14T09:30:00.5+01:00,\"\"\n1,,,,,007\n", batch.Scope{}).Succeeds()
		db.Holds(`{"i":9007199254740993,"m":4400000000000000.07,"b":true,"d":"2026-03-14","z":"2026-03-14T08:30:00.5Z","s":""}`,
			`{"i":1,"m":null,"b":null,"d":null,"z":null,"s":"007"}`)
	},
	"every scalar type comes back": func(db DB) {
		var fields []schema.Field
		for i, t := range batchtest.ScalarTypes() {
			if t.Kind != schema.Null && t.Unit != schema.Nanosecond {
				fields = append(fields, schema.Field{Name: fmt.Sprint("c", i), Type: t})
			}
		}
		empty := batchtest.Random(rand.New(rand.NewPCG(1, 1)), schema.New(fields...), 0)
		defer empty.Release()
		db.Run(run.Job{Source: empty}).Succeeds()
		db.Equal(db.Holds(), empty.Schema.String())
	},
	"nested values are JSON": func(db DB) {
		const row = `{"o":{"z":4400000000000000.07,"a":["x\u0000",null]},"l":[1,2]}`
		db.Write(row, Append).Succeeds()
		db.Write(`{"o":5,"l":"5"}`, Append).Succeeds()
		db.Equal(db.Holds(row, `{"o":5,"l":"5"}`), "o: json, l: json")
	},
	"nested values come back whole under their schema": func(db DB) {
		fields := []schema.Field{{Name: "k", Type: schema.Int64.Type()}}
		for i, t := range batchtest.ScalarTypes() {
			record := schema.StructOf(schema.Field{Name: "a b", Type: t}, schema.Field{Name: "m", Type: schema.MapOf(schema.Int32.Type(), t)})
			fields = append(fields, schema.Field{Name: fmt.Sprint("c", i), Type: schema.ListOf(record)})
		}
		rows := batchtest.Random(rand.New(rand.NewPCG(1, 2)), schema.New(fields...), 40)
		defer rows.Release()
		_, want := batchtest.Read(db, rows, batch.Request{})
		db.Run(run.Job{Source: rows}).Succeeds()
		var back memstore.Store
		db.Run(run.Job{Source: db.Table("", "t"), Sink: &back, Processors: []batch.Processor{process.Conform{Schema: rows.Schema}}}).Succeeds()
		db.Gives(&back, want...)
	},
	"names are text": func(db DB) {
		table := db.Table("", "my t; `\"x\"` %s ?")
		for _, scope := range []batch.Scope{Append, Upsert("%s :a ? $1"), Partitioned("%s :a ? $1:value", "", "", batch.Replace)} {
			db.Run(run.Job{Source: Text("\"a\"\");drop table t;--\",select,%s :a ? $1,`\n1,2,3,4\n"), Sink: table, Scope: scope}).Succeeds()
			db.Gives(table, `{"a\");drop table t;--":1,"select":2,"%s :a ? $1":3,"`+"`"+`":4}`)
		}
	},
	"all or nothing": func(db DB) {
		db.Write("k,v\n0,a\n", Append).Succeeds()
		for _, scope := range []batch.Scope{Append, Replace, Upsert("k")} {
			db.Write(Numbered(2_000, strings.Repeat("b", 1000))+"1,2,3\n", scope).Fails("line 2002")
			db.Holds(`{"k":0,"v":"a"}`)
		}
	},
	"a wrong guess leaves no trace": func(db DB) {
		db.Write(Numbered(300_000, "1000000")+"0,late\n", Append, Must(process.NewFilter("k < 2"))).Succeeds("late")
		db.Holds(`{"k":1,"v":"1000000"}`, `{"k":0,"v":"late"}`)
	},
	"the default appends, with a notice": func(db DB) {
		db.Write("v\n1\n", batch.Scope{}).Succeeds()
		db.Write("V\n2\n", batch.Scope{}).Succeeds("already had 1 row")
		db.Holds(`{"v":1}`, `{"v":2}`)
	},
	"replace keeps the table": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER PRIMARY KEY, v VARCHAR(9) DEFAULT 'none')", "CREATE VIEW w AS SELECT k FROM t", "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
		db.Write("k\n", Replace).Fails("--allow-empty")
		db.Write("k\n3\n3\n", Replace).Fails()
		db.Write("k\n3\n", Replace).Succeeds("shrinks from 2 rows to 1")
		db.Holds(`{"k":3,"v":"none"}`)
		db.Write("k\n", batch.Scope{Mode: batch.Replace, AllowEmpty: true}).Succeeds("shrinks")
		db.Gives(db.Table("", "w"))
		db.Run(run.Job{Source: Text("k\n1\n"), Sink: db.Table("", "w")}).Fails("view")
	},
	"replace does not cascade": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER PRIMARY KEY)", "CREATE TABLE child (k INTEGER, FOREIGN KEY (k) REFERENCES t (k) ON DELETE CASCADE)",
			"INSERT INTO t VALUES (1)", "INSERT INTO child VALUES (1)")
		db.Write("k\n1\n", Replace).Fails("cascade", "child")
		db.Write("k\n1\n2\n", Upsert("k")).Succeeds()
		db.Gives(db.Table("", "child"), `{"k":1}`)
	},
	"replace does not cascade to other partitions": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER PRIMARY KEY, up INTEGER, FOREIGN KEY (up) REFERENCES t (k) ON DELETE CASCADE)", "INSERT INTO t VALUES (1, NULL), (2, 1)")
		db.Write("k\n1\n", Partitioned("k", "", "", batch.Replace)).Fails("cascade")
		db.Write("k\n3\n4\n", Replace).Succeeds()
		db.Holds(`{"k":3,"up":null}`, `{"k":4,"up":null}`)
	},
	"upsert": func(db DB) {
		for _, text := range []Text{"k,v\na,1\nb,2\n", "k,v\nb,20\nc,30\nB,4\nb ,5\n", "k,v\nb,20\nc,30\n"} {
			db.Write(text, Upsert("k")).Succeeds()
		}
		db.Holds(`{"k":"a","v":1}`, `{"k":"b","v":20}`, `{"k":"c","v":30}`, `{"k":"B","v":4}`, `{"k":"b ","v":5}`)
		db.Write("k,v\na,9\n", Append).Fails() // the key has a unique index
		db.Write("k,v\n,9\n", Upsert("k")).Fails("line 2", "null")
		db.Write("k,v\na,9\n", Upsert()).Fails("--key")
		db.Write("k,v\na,9\n", Upsert("id")).Fails(`"id"`)
	},
	"upsert of some columns": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER PRIMARY KEY, name VARCHAR(9) NOT NULL UNIQUE, price INTEGER)", "INSERT INTO t VALUES (1, 'cap', 5)")
		db.Write("k,price\n1,6\n", Upsert("k")).Succeeds()
		db.Write("k,price\n1,7\n2,7\n", Upsert("k")).Fails("name")
		db.Write("k,name\n2,cap\n", Upsert("k")).Fails() // another unique index identifies no row
		db.Write("k,price\n2,7\n", Append).Fails(`lacks column "name"`)
		db.Holds(`{"k":1,"name":"cap","price":6}`)
	},
	"the last of a repeated key wins, without an index too": func(db DB) {
		db.Write("k,at,v\na,2026-03-01,0\n", Append).Succeeds()
		scope := Partitioned("at:day", "", "", batch.Upsert)
		scope.Keys = []string{"K"}
		db.Write("k,at,v\nb,2026-03-02,1\na,2026-03-01,2\nb,2026-03-01,3\na,2026-03-02,4\n", scope).Succeeds("left out: 2")
		db.Holds(`{"k":"a","at":"2026-03-02","v":4}`, `{"k":"b","at":"2026-03-01","v":3}`)
	},
	"a key of several kinds": func(db DB) {
		const text = "s,n,at,r,v\na,1,2026-03-14T09:00:00.5Z,x,"
		db.Write(text+"1\n", Upsert("s", "n", "at", "r")).Succeeds()
		db.Write(text+"2\n", Upsert("s", "n", "at", "r")).Succeeds()
		db.Holds(`{"s":"a","n":1,"at":"2026-03-14T09:00:00.5Z","r":"x","v":2}`)
	},
	"stored types parse the text": func(db DB) {
		db.Write("n,s\n123,x\n", Append).Succeeds()
		db.Write("n,s\n007,y\n", Append).Fails("007")
		db.Write("n,s\n2.5,y\n", Append).Fails("2.5")
		db.Write("s,n\n1.50,4\n", Append).Succeeds()
		db.Holds(`{"n":123,"s":"x"}`, `{"n":4,"s":"1.50"}`)
	},
	"extra columns": func(db DB) {
		db.Write("k\n1\n", Append).Succeeds()
		db.Write("k,x\n2,a\n", Append).Fails(`"x"`, "--extra")
		db.Write("x,k\na,2\n", batch.Scope{Mode: batch.Append, Extra: batch.DropExtra}).Succeeds(`"x" is dropped`)
		keep := batch.Scope{Mode: batch.Append, Extra: batch.KeepExtra}
		db.Write("k,y\n3,a\n4,b,c\n", keep).Fails("line 3")
		db.Write("k,x\n3,2026-03-14T09:00:00Z\n", keep).Succeeds()
		db.Holds(`{"k":1,"x":null}`, `{"k":2,"x":null}`, `{"k":3,"x":"2026-03-14T09:00:00Z"}`)
	},
	"widening": func(db DB) {
		db.Write("f,m,d,e\n1,2,2026-03-14,\n", Append).Succeeds()
		db.Write("f,m,d,e\n1.5,4400000000000000.07,2026-03-15 09:00:00,7\n", Widen).Succeeds("float64", "decimal", "datetime", "int64")
		db.Equal(db.Holds(`{"f":1.0,"m":2.00,"d":"2026-03-14T00:00:00","e":null}`, `{"f":1.5,"m":4400000000000000.07,"d":"2026-03-15T09:00:00","e":7}`),
			"f: float64, m: "+db.Read(db.Select("SELECT m FROM t")).Schema.Fields()[0].Type.String()+", d: datetime, e: int64")
		db.Write("m\n0.25\n", Widen).Succeeds() // stays exact
	},
	"widening spares the columns that hold the new values": func(db DB) {
		const columns = "k: int32, u: uint64, m: decimal(9,2), f: float32, at: datetime(ms), n: "
		var types []batch.Processor
		for column := range strings.SplitSeq(columns+"int16", ", ") {
			name, typ, _ := strings.Cut(column, ": ")
			types = append(types, Declare(name, typ, false))
		}
		db.Write("k,u,m,f,at,n\n1,1,1.5,0.1,2026-03-14 09:00:00,1\n", Append, types...).Succeeds()
		scope := Upsert("k", "u", "m", "f", "at")
		scope.Widen = true
		db.Write("k,u,m,f,at,n\n1,1,1.500,0.1,2026-03-14 09:00:00,40000\n2,2,3,0.5,2026-03-14 09:00:00.5,2\n", scope, Declare("m", "decimal(20,3)", false)).Succeeds(`"n"`)
		db.Equal(db.Holds(`{"k":1,"u":1,"m":1.50,"f":0.1,"at":"2026-03-14T09:00:00","n":40000}`, `{"k":2,"u":2,"m":3.00,"f":0.5,"at":"2026-03-14T09:00:00.5","n":2}`), columns+"int64")
		db.Write("k\n3000000000\n", Widen).Succeeds("from int32 to int64")
	},
	"widening does not shorten durations": func(db DB) {
		db.Write("v\nPT1S\n", Append, Declare("v", "duration(ms)", false)).Succeeds()
		db.Write("v\nPT2S\n", Widen, Declare("v", "duration", false)).Succeeds()
		db.Write("v\nPT0.000001S\n", Widen, Declare("v", "duration", false)).Fails("line 2")
		db.Holds(`{"v":"PT1S"}`, `{"v":"PT2S"}`)
	},
	"widening keeps the column's contract": func(db DB) {
		db.Exec("CREATE TABLE t (k INTEGER, v BIGINT DEFAULT 7 NOT NULL)", "CREATE INDEX by_v ON t (v)", "INSERT INTO t VALUES (1, 1)")
		db.Write("v\n2.5\n", Widen).Succeeds("float64")
		db.Write("k\n3\n", Append).Succeeds()
		db.Write("k,v\n4,\n", Append).Fails("null")
		db.Holds(`{"k":1,"v":1.0}`, `{"k":null,"v":2.5}`, `{"k":3,"v":7.0}`)
	},
	"widening changes no stored value": func(db DB) {
		db.Write("v\n9007199254740993\n", Append).Succeeds()
		db.Write("v\n0.5\n", Widen).Fails("9007199254740993")
		db.Holds(`{"v":9007199254740993}`)
	},
	"a table into itself": func(db DB) {
		db.Write(Numbered(3_000, strings.Repeat("x", 4000)), Append).Succeeds()
		db.Run(run.Job{Source: db.Table("", "t"), Scope: Replace}).Succeeds()
		db.Run(run.Job{Source: db.Select("SELECT k, v, 1 AS x FROM t"), Scope: batch.Scope{Mode: batch.Append, Extra: batch.KeepExtra}}).Succeeds()
		db.Equal(db.Value("SELECT count(*) + count(x) FROM t"), "9000")
	},
	"too many columns": func(db DB) {
		names := make([]string, 2001)
		for i := range names {
			names[i] = fmt.Sprint("c", i)
		}
		db.Write(Text(strings.Join(names, ",")+"\n"), Append).Fails("2001 columns")
	},
	"a borrowed pool": func(db DB) {
		db.Pool.SetMaxOpenConns(1)
		db.Database = db.Borrow(db.Pool)
		db.Write("k,at\n1,2026-03-14T09:00:00Z\n", Upsert("k")).Succeeds()
		db.Write("k,at\n2,2026-03-14T09:00:00Z\n3,x\n", Upsert("k")).Fails("line 3")
		db.Holds(`{"k":1,"at":"2026-03-14T09:00:00Z"}`)
		db.Exec("DELETE FROM t") // the connection is neither closed nor left read-only
		db.Holds()
	},
}
