package jsonfmt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/schema"
)

func checkRows(t *testing.T, got result, want string) {
	t.Helper()
	if rows := strings.Join(got.Rows, " "); rows != want || got.Err != "" {
		t.Errorf("rows %s, error %q, rejected %v\nwant %s", rows, got.Err, got.Rejected, want)
	}
}

// column returns a record for each value.
func column(values ...string) string {
	return `{"v":` + strings.Join(values, "}\n"+`{"v":`) + "}\n"
}

func sameLine(records string) string {
	return strings.Join(strings.Split(strings.TrimSpace(records), "\n"), " ")
}

func manyKeys(from, to int) string {
	var keys []string
	for key := from; key < to; key++ {
		keys = append(keys, fmt.Sprintf(`"k%d":1`, key))
	}
	return "{" + strings.Join(keys, ",") + "}"
}

func TestSparseRecordsComeInBoundedBatches(t *testing.T) {
	const keys = 3500
	var records []string
	for i := range keys {
		records = append(records, fmt.Sprintf(`{"k%d":true}`, i))
	}
	for _, text := range []string{strings.Join(records, "\r\n"), "[" + strings.Join(records, ",") + "]"} {
		reader, _ := document.newReader(format.ReadOptions{})
		stream, err := reader.Read(t.Context(), batchtest.Input("in", []byte(text)), batch.Request{})
		if err != nil {
			t.Fatal(err)
		}
		defer stream.Close()
		var total int64
		for rows, err := range stream.Batches() {
			if err != nil {
				t.Fatal(err)
			}
			if total += rows.NumRows(); (rows.NumRows()-1)*keys > mostCells {
				t.Errorf("a batch has %d rows of %d columns", rows.NumRows(), keys)
			}
		}
		if total != keys {
			t.Errorf("read %d of %d rows", total, keys)
		}
	}
}

func TestInference(t *testing.T) {
	for _, c := range []struct {
		values, typ string
		out         string // when the values are respelled
		notice      string
	}{
		{values: `1 -2 null`, typ: "int64"},
		{values: `true null false`, typ: "bool"},
		{values: `1 2.5`, typ: "float64", out: `1.0 2.5`},
		{values: `12E3`, typ: "float64", out: `12000.0`},
		{values: `-0 1.5`, typ: "float64", out: `-0.0 1.5`},
		{values: `1 70000000000000000001`, typ: "decimal(38,0)"},
		{values: `9007199254740993 0.5`, typ: "decimal(38,1)", out: `9007199254740993.0 0.5`},
		{values: `1 1e400`, typ: "json", notice: "no number type"},
		{values: `1.5 1e-400`, typ: "json", notice: "no number type"},
		{values: `123456789012345678901234567890123456789`, typ: "json", notice: "no number type"},
		{values: `NaN -Infinity`, typ: "float64", out: `"NaN" "-Infinity"`},
		{values: `[NaN,"NaN",-Infinity] 1`, typ: "json", out: `["NaN","NaN","-Infinity"] 1`, notice: "an array"},
		{values: `"1" "007" "true" "NA" ""`, typ: "string"},
		{values: `"\u00e9\ud83d\ude00\/\n"`, typ: "string", out: `"é😀/\n"`},
		{values: `"2026-03-14" null`, typ: "date"},
		{values: `"2026-03-14" "2026-03-14T09:30:00"`, typ: "datetime", out: `"2026-03-14T00:00:00" "2026-03-14T09:30:00"`},
		{values: `"2026-03-14T09:30:00\u002B01:00"`, typ: "timestamp", out: `"2026-03-14T08:30:00Z"`},
		{values: `"2026-03-14T09:30:00.000000001Z"`, typ: "timestamp(ns)"},
		{values: `"2026-03-14T09:30:00Z" "2026-03-14T09:30:00"`, typ: "string", notice: "line 2"},
		{values: `"2026-03-14" "2026-03-15" "soon"`, typ: "string", notice: `"soon" (in, line 3)`},
		{values: `null null`, typ: "string"},
		{values: `null 5 6 "5" true 1.50 {"a":[1.10]}`, typ: "json", notice: "a number (in, line 2) and a string (in, line 4)"},
		{values: `{} null`, typ: "json"},
		{values: `{} {"a":1} null`, typ: "struct<a: int64>", out: `{"a":null} {"a":1} null`},
		{values: `{"b":1} {"a":{"c":2},"b":3}`, typ: "struct<b: int64, a: struct<c: int64>>", out: `{"b":1,"a":null} {"b":3,"a":{"c":2}}`},
		{values: `[] null`, typ: "list<string>"},
		{values: `[] [[1,null],null,[]] null`, typ: "list<list<int64>>"},
		{values: `[1,"1"]`, typ: "list<json>", notice: "--type"},
		{values: `[{"a":1},null,{"b":"x"}]`, typ: "list<struct<a: int64, b: string>>", out: `[{"a":1,"b":null},null,{"a":null,"b":"x"}]`},
		{values: manyKeys(0, 600) + " " + manyKeys(500, 1001), typ: "json", notice: "1000 distinct keys"},
		{values: manyKeys(0, 1500), typ: "json", notice: "1000 distinct keys"},
	} {
		t.Run(fmt.Sprintf("%.30s", c.values), func(t *testing.T) {
			got := reading{dialect: lines}.read(t, column(strings.Fields(c.values)...))
			if c.out == "" {
				c.out = c.values
			}
			checkRows(t, got, sameLine(column(strings.Fields(c.out)...)))
			if got.Schema != "v: "+c.typ {
				t.Errorf("schema %s, want %s", got.Schema, c.typ)
			}
			if notices := strings.Join(got.Notices, "\n"); !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
				t.Errorf("notices %q, want %q", notices, c.notice)
			}
		})
	}
}

func TestAThousandKeysAreAStruct(t *testing.T) {
	bad := `{"v":` + manyKeys(0, 1200) + ",}\n"
	got := reading{dialect: lines}.read(t, bad+column(manyKeys(0, 1000))+bad)
	if !strings.HasPrefix(got.Schema, "v: struct<k0: int64") || len(got.Rejected) != 2 {
		t.Errorf("schema %.50s with %d bad rows", got.Schema, len(got.Rejected))
	}
}

func TestLayouts(t *testing.T) {
	const want = `{"a":1,"b":"x]"} {"a":2,"b":null}`
	for name, c := range map[string]struct{ text, records string }{
		"lines":           {text: "{\"a\":1,\"b\":\"x]\"}\n{\"a\":2}"},
		"spaced":          {text: "\n \t{ \"a\" : 1 , \"b\": \"x]\" } \n\n  \n{\"\\u0061\": 2}\n\n"},
		"windows":         {text: "\ufeff{\"a\":1,\"b\":\"x]\"}\r\n\ufeff{\"a\":2}\r\n"},
		"carriage return": {text: "{\"a\":1,\"b\":\"x]\"}\r{\"a\":2}\r"},
		"array":           {text: `[{"a":1,"b":"x]"},{"a":2}]`},
		"pretty array":    {text: "[\r\n {\r\n  \"a\": 1,\r\n  \"b\": \"x]\"\r\n },\r\n {\"a\": 2}\r\n]\r\n"},
		"pretty objects":  {text: "{\n \"a\": 1,\n \"b\": \"x]\"\n}\n{\n \"a\": 2\n}\n"},
		"wrapped objects": {text: "{\"a\": 1,\n \"b\": \"x]\"}\n{\"a\": 2}"},
		"pages":           {text: `[{"a":1,"b":"x]"}][][{"a":2}]`},
		"nested":          {`{"x":[1,{"q":"]"},null],"p":{"n":-1.5,"q":[{"a":1,"b":"x]"},{"a":2}]},"q":true}`, "p.q"},
		"dotted key":      {`{"p.q":[{"a":1,"b":"x]"},{"a":2}]}`, "p.q"},
		"nested pages":    {"{\"q\":[{\"a\":1,\"b\":\"x]\"}]}\n{\"q\":null}\n[{\"q\":{\"a\":2}}]", "q"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, d := range []dialect{document, lines} {
				got := reading{dialect: d, options: format.ReadOptions{Records: c.records}}.read(t, c.text)
				if checkRows(t, got, want); len(got.Rejected)+len(got.Notices) > 0 {
					t.Errorf("rejected %v, notices %v", got.Rejected, got.Notices)
				}
			}
		})
	}
}

func TestInputsAreUnioned(t *testing.T) {
	checkRows(t, reading{}.read(t, `[]`, `[{"b":1}]`, `{"a":"x","b":2.5}`), `{"b":1.0,"a":null} {"b":2.5,"a":"x"}`)
}

func TestADefaultFillsTheInputsThatLackItsKey(t *testing.T) {
	fields := declare("c", "string", "s", "struct<n: int8, m: int8>")
	fields[0].Default, fields[1].Type.Fields[0].Default = "DE", 7
	lacks, has := `{"s":{"m":1}}`, `{"s":{"m":2}}`+"\n"+`{"s":{"m":3,"n":4},"c":"FR"}`
	const filled, kept = `{"s":{"m":1,"n":7},"c":"DE"}`, `{"s":{"m":2,"n":null},"c":null} {"s":{"m":3,"n":4},"c":"FR"}`
	r := reading{dialect: lines, request: batch.Request{Declared: fields}}
	checkRows(t, r.read(t, lacks, has), filled+" "+kept)
	checkRows(t, r.read(t, has, lacks), kept+" "+filled)
}

func TestListsOfSparseObjectsAreBounded(t *testing.T) {
	got := reading{dialect: lines}.once(t, 1, column("["+strings.Repeat("{},", 40_000)+manyKeys(0, 1000)+"]"))
	if !strings.Contains(got.Err, "line 1") || !strings.Contains(got.Err, "--type v=json") {
		t.Errorf("got %q", got.Err)
	}
}

func TestARejectsFileReadAsLinesGetsANotice(t *testing.T) {
	got := reading{dialect: lines}.read(t, `{"source":"a.csv","line":2,"column":"n","value":"x","error":"bad","record":{"n":"x"}}`)
	if len(got.Notices) != 1 || !strings.Contains(got.Notices[0], "--from rejects") {
		t.Errorf("got %q", got.Notices)
	}
}

func TestTablesWithoutRowsOrColumns(t *testing.T) {
	checkRows(t, reading{dialect: lines}.read(t, "{}\n{}\n"), "{} {}")
	declared := batch.Request{Declared: declare("a", "int8")}
	for text, d := range map[string]dialect{"[]": document, "": lines} {
		if got := (reading{dialect: d, request: declared, options: format.ReadOptions{KeepEmptyRows: true}}).read(t, text); got.Schema != "a: int8" || got.Err != "" {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestBadLines(t *testing.T) {
	deep := strings.Repeat("[", schema.MaxDepth+1) + strings.Repeat("]", schema.MaxDepth+1)
	for line, cause := range map[string]string{
		`{"new":1,"v":"x"`:           "found the end of the line",
		`{"v":`:                      "expected a value",
		`{"v":"open`:                 "closing quote",
		`{"v":1,}`:                   "key in double quotes",
		`{'v':1}`:                    "key in double quotes",
		`{"v":1} {"v":2}`:            "end of the line",
		`{"v":01}`:                   "leading zero",
		`{"v":1.}`:                   "a digit",
		`{"v":tru}`:                  "a value",
		`{"v":"C:\path"}`:            "backslash",
		`{"v":1,"\u0076":2}`:         `"v" appears twice`,
		`{"v":[{"a":null,"a":1}]}`:   `"a" appears twice`,
		`{"v":"\ud83d"}`:             "lone surrogate",
		`{"v":"\ude00\ud83d"}`:       "lone surrogate",
		"{\"v\":\"caf\xe9\"}":        "--encoding",
		`[1,2]`:                      "must be an object",
		`null`:                       "must be an object",
		`{"v":` + deep + `}`:         "100 deep",
		manyKeys(0, 3)[:20] + "\x00": "not valid JSON",
	} {
		got := reading{dialect: lines}.read(t, line+"\n{\"v\":1}\r\n\r\n"+line+"\n{\"v\":2}\n")
		checkRows(t, got, `{"v":1} {"v":2}`)
		if len(got.Rejected) != 2 || got.Rejected[0].Line != 1 || got.Rejected[1].Line != 4 || !strings.Contains(got.Rejected[1].Cause, cause) {
			t.Errorf("%.40s: rejected %v, want %q on lines 1 and 4", line, got.Rejected, cause)
		}
	}
}

func TestBadRecordsInAnArray(t *testing.T) {
	got := reading{}.read(t, "[\n{\"v\":1},\n{\n\"v\":1,\n},7,\n{\"v\":2}]")
	checkRows(t, got, `{"v":1} {"v":2}`)
	want := []batch.Position{{Source: "in", Line: 2, Row: 1}, {Source: "in", Line: 6, Row: 4}}
	if !slices.Equal(got.Places, want) {
		t.Errorf("places %v, want %v", got.Places, want)
	}
	if bad := got.Rejected; len(bad) != 2 || bad[0].Line != 3 || !strings.Contains(bad[0].Cause, "line 5") || string(bad[1].Record) != `"7"` {
		t.Errorf("rejected %v", bad)
	}
}

func TestUnreadableDocuments(t *testing.T) {
	padding := strings.Repeat(`,{"v":3}`, 5)
	for _, c := range []struct{ text, records, want string }{
		{"", "", "in is empty"},
		{" \n", "", "in is empty"},
		{"[{\"v\":1},\n{\"v\":2}", "", "line 2: not valid JSON: expected a comma or ], found the end of the file"},
		{"[{\"v\":1},\n{\"v\":", "", "line 2: not valid JSON: the file ends inside"},
		{"[{\"v\":1}\n{\"v\":2}]", "", "line 2: not valid JSON: expected a comma"},
		{"[{\"v\":1},\n]", "", "line 2: not valid JSON: expected a value"},
		{"[{\n\"v\":\"open\n}" + padding + "]", "", "line 2: not valid JSON: expected a closing quote"},
		{"[{\"v\":1}]\nx", "", "line 2: not valid JSON"},
		{`{"a":{"c":[]},"d":1}`, "a.b", `its keys are ["a.c" "d"]`},
		{`{"a":[{"v":1}],"d":tru}`, "a", "expected a value"},
		{strings.Repeat("[", 500), "a", "100 deep"},
		{manyKeys(0, schema.MaxColumns+1), "", "16384"},
		{manyKeys(0, 9000) + "\n" + manyKeys(9000, 18000), "", "16384"},
	} {
		if got := (reading{options: format.ReadOptions{Records: c.records}}).read(t, c.text); !strings.Contains(got.Err, c.want) {
			t.Errorf("%.40q: error %q, want %q", c.text, got.Err, c.want)
		}
	}
}

func TestRecordsPastTheLimitAreRefused(t *testing.T) {
	long := `{"v":"` + strings.Repeat("x", chunked.MaxRecordBytes) + `"}`
	for _, text := range []string{"{}\n" + long + "\n", "[{},\n" + long + "]"} {
		if got := (reading{}).once(t, 2, text); !strings.Contains(got.Err, "line 2: a record is longer than the limit of 64 MiB") {
			t.Errorf("error %q", got.Err)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	const bad = ""
	for _, c := range []struct{ typ, value, strict, reconciled string }{
		{"int8", `12`, `12`, `12`},
		{"int8", `300`, bad, bad},
		{"int64", `12.0`, bad, `12`},
		{"int64", `2.75`, bad, bad},
		{"int64", `"12"`, bad, `12`},
		{"int64", `true`, bad, `1`},
		{"int64", `[1]`, bad, bad},
		{"float64", `3`, `3.0`, `3.0`},
		{"float64", `"-Infinity"`, `"-Infinity"`, `"-Infinity"`},
		{"float64", `"1.5"`, bad, `1.5`},
		{"float64", `1e400`, bad, bad},
		{"float64", `9007199254740993`, bad, bad},
		{"decimal(20,2)", `"4400000000000000.07"`, `4400000000000000.07`, `4400000000000000.07`},
		{"decimal(5,1)", `1.25`, bad, bad},
		{"bool", `1`, bad, `true`},
		{"bool", `"yes"`, bad, `true`},
		{"string", `1.50`, bad, `"1.50"`},
		{"string", `{"a": 1}`, bad, `"{\"a\":1}"`},
		{"string", `"2026-03-14 09:30"`, `"2026-03-14 09:30"`, `"2026-03-14 09:30"`},
		{"bytes", `"AP8="`, `"AP8="`, `"AP8="`},
		{"bytes", `"?"`, bad, bad},
		{"date", `"2026-03-14T00:00:00"`, bad, `"2026-03-14"`},
		{"json", `{"a": 1.50}`, `{"a":1.50}`, `{"a":1.50}`},
		{"null", `1`, bad, bad},
		{"list<int8>", `[1,"2"]`, bad, `[1,2]`},
		{"list<int8>", `{"a":1}`, bad, bad},
		{"map<int8,date>", `{"7":"2026-03-14"}`, `{"7":"2026-03-14"}`, `{"7":"2026-03-14"}`},
		{"map<int8,int8>", `{"x":1}`, bad, bad},
		{"map<string,int8>", `[1]`, bad, bad},
		{"map<string,int8>", manyKeys(0, 1500), manyKeys(0, 1500), manyKeys(0, 1500)},
		{"map<string,struct<a: float32>>", `{"k":{"a":1,"extra":2}}`, `{"k":{"a":1.0,"extra":2}}`, `{"k":{"a":1.0,"extra":2}}`},
		{"struct<a: string, absent: int8>", `{"extra":1,"A":"007"}`, `{"extra":1,"A":"007"}`, `{"extra":1,"A":"007"}`},
		{"struct<a: int8>", `7`, bad, bad},
	} {
		for reconcile, want := range map[bool]string{false: c.strict, true: c.reconciled} {
			request := batch.Request{Declared: declare("v", c.typ), Reconcile: reconcile}
			got := reading{dialect: lines, request: request}.read(t, column("null", c.value))
			if want != bad {
				checkRows(t, got, sameLine(column("null", want)))
			} else if b := got.Rejected; len(b) != 1 || b[0].Line != 2 || b[0].Column != "v" || b[0].Record[0] != '{' {
				t.Errorf("%s as %s, reconcile %v: rows %v, rejected %v", c.value, c.typ, reconcile, got.Rows, b)
			}
		}
	}
}

func TestALaterKeyTakesTheDeclaration(t *testing.T) {
	got := reading{dialect: lines, request: batch.Request{Declared: declare("id", "float32")}}.read(t, "{\"ID\":1}\n{\"ID\":2}\n{\"id\":3}\n")
	if got.Schema != "ID: int64, id: float32" {
		t.Errorf("%+v", got)
	}
}

func TestUnwantedColumnsAreLeftOut(t *testing.T) {
	r := reading{dialect: lines, request: batch.Request{Columns: []string{"b"}}}
	checkRows(t, r.read(t, "{\"a\":1}\n{\"a\":\"x\",\"b\":2}\n{\"c\":3}\n"), `{"b":null} {"b":2} {"b":null}`)
	checkRows(t, r.read(t, "{\"a\":1,\"b\":2}\n{\"a\":\"x\",\"c\":3}\n"), `{"b":2} {"b":null}`)
}

func TestReadingOptions(t *testing.T) {
	for _, c := range []struct {
		options    format.ReadOptions
		text, want string
	}{
		{format.ReadOptions{Text: true}, column(`[1.50,true,"2026-03-14 09:30",null]`), `{"v":["1.50","true","2026-03-14 09:30",null]}`},
		{format.ReadOptions{Nulls: []string{"", "NA"}}, column(`1`, `"NA"`, `""`), `{"v":1} {"v":null} {"v":null}`},
		{format.ReadOptions{DateFormat: "%d/%m/%Y"}, `{"v":"04/05/2025","w":"7"}`, `{"v":"2025-05-04","w":"7"}`},
		{format.ReadOptions{Encoding: "windows-1252"}, column("\"caf\xe9\""), `{"v":"café"}`},
	} {
		checkRows(t, reading{dialect: lines, options: c.options}.read(t, c.text), c.want)
	}
}

func TestRejectsFile(t *testing.T) {
	r := reading{dialect: rejects, request: batch.Request{Declared: declare("v", "int64", "l", "list<int8>", "j", "json")}}
	got := r.read(t, `{"source":"a.csv","line":3,"column":"j","value":"oops","record":{"k":"007","v":"2","l":"[1, 2]","j":"5"}}
{"source":"a.csv","line":4,"record":"d,3,4"}

{"source":"a.jsonl","line":1,"record":"{\"v\": 3, \"j\": \"5\"}"}
{"source":"a.csv","record":{"v":"oops"}}
{"v":1}
`)
	checkRows(t, got, `{"k":"007","v":2,"l":[1,2],"j":5} {"k":null,"v":3,"l":null,"j":"5"}`)
	bad := got.Rejected
	if len(bad) != 3 || bad[0].Line != 2 || !strings.Contains(bad[0].Cause, "mend") || string(bad[0].Record) != `"d,3,4"` ||
		bad[1].Value != "oops" || bad[2].Line != 6 {
		t.Errorf("rejected %v", bad)
	}
}
