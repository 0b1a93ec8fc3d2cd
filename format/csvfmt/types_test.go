package csvfmt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/schema"
)

func TestInferredTypes(t *testing.T) {
	runCases(t, []readCase{
		{
			name: "each type", text: "i,f,b,d,t,z,m,s\n1,1.5,TRUE,2026-03-14,2026-03-14 09:30:00,2026-03-14T09:30:00+01:00,70000000000000000001,x\n",
			types: "i: int64, f: float64, b: bool, d: date, t: datetime, z: timestamp, m: decimal(38,0), s: string",
			rows:  "{'i':1,'f':1.5,'b':true,'d':'2026-03-14','t':'2026-03-14T09:30:00','z':'2026-03-14T08:30:00Z','m':70000000000000000001,'s':'x'}",
		},
		{
			name: "two words", text: "v\n0.10000000000000001\n-12345.5\n100.5\n", types: "v: decimal(38,17)",
			rows: "{'v':0.10000000000000001} {'v':-12345.50000000000000000} {'v':100.50000000000000000}",
		},
		{name: "quoted zeros", text: "v\n\"0052\"\n\"610\"\n", rows: "{'v':'0052'} {'v':'610'}"},
		{name: "namibia", text: "c,n\nNA,1\nNZ,NA\n", rows: "{'c':'NA','n':1} {'c':'NZ','n':null}", says: says(`column "n"`, "line 3", "--null")},
		{name: "own nulls", text: "c,n\n-,1\nNZ,\"-\"\n", options: options{Nulls: []string{"-"}}, rows: "{'c':null,'n':1} {'c':'NZ','n':null}"},
		{name: "all text", text: "n,d\n1.50,\n", options: options{Text: true}, rows: "{'n':'1.50','d':null}"},
		{name: "point or thousands", text: "k;v\na;1.250\n", rows: "{'k':'a','v':'1.250'}", says: says("--decimal")},
		{name: "day first", text: "v\n04/05/2025\n23/05/2025\n", rows: "{'v':'2025-05-04'} {'v':'2025-05-23'}"},
		{name: "day or month", text: "v\n04/05/2025\n", rows: "{'v':'04/05/2025'}", says: says("--date-format")},
		{name: "date format", text: "v\n04/05/2025\n", options: options{DateFormat: "%m/%d/%Y"}, rows: "{'v':'2025-04-05'}"},
		{name: "union by name", text: "y\n1\n", more: []string{"x;y\nb;2,5\n"}, rows: "{'y':1.0,'x':null} {'y':2.5,'x':'b'}"},
		{name: "null in one file", text: "k,v\na,\n", more: []string{"k,v\nb,1\n"}, types: "k: string, v: int64", rows: "{'k':'a','v':null} {'k':'b','v':1}"},
		{name: "selection", text: "a,b,c\n$1,2,3\n", request: batch.Request{Columns: []string{"c", "B"}}, rows: "{'b':2,'c':3}"},
		{name: "selection from a union", text: "a,b\n1,2\n", more: []string{"a,c\n3,4\n"}, request: batch.Request{Columns: []string{"c"}}, rows: "{'c':null} {'c':4}"},
	})
}

func TestTheLastRowCounts(t *testing.T) {
	for _, c := range []struct{ filler, last, first, want string }{
		{"1", "n7", `"1"`, `"n7"`},
		{"1", "2.75", "1.0", "2.75"},
		{"1", "0042", `"1"`, `"0042"`},
		{"1.50", "none yet", `"1.50"`, `"none yet"`},
		{"0.5", "9007199254740993", "0.5", "9007199254740993.0"},
		{"", "7", "null", "7"},
		{"2025-05-06", "2025-05-06 17:45:00", `"2025-05-06T00:00:00"`, `"2025-05-06T17:45:00"`},
		{"04/05/2025", "05/23/2025", `"2025-04-05"`, `"2025-05-23"`},
		{"b", "\"p,\nq\"", `"b"`, `"p,\nq"`},
	} {
		got := readEveryWay(t, options{}, batch.Request{}, "k,v\n"+strings.Repeat("a,"+c.filler+"\n", 1000)+"a,"+c.last)
		if len(got.Rows) != 1001 || got.Rows[0] != `{"k":"a","v":`+c.first+"}" || got.Rows[1000] != `{"k":"a","v":`+c.want+"}" {
			t.Errorf("%s then %s: got %s ... %s", c.filler, c.last, got.Rows[0], got.Rows[len(got.Rows)-1])
		}
	}
}

func TestTextIsJudgedAlikeInChunksOfFewRows(t *testing.T) {
	for _, words := range []int{199, 200, 201, 260} {
		got := readEveryWay(t, options{}, batch.Request{}, "k,v\n"+strings.Repeat("1,x\n", words)+strings.Repeat("1,7\n", 2700))
		if named := len(got.Notices) > 0 && strings.Contains(got.Notices[len(got.Notices)-1], "stays text"); named != (words <= 200) {
			t.Errorf("%d words among numbers: %q", words, got.Notices)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	as := func(columns string) batch.Request { return batch.Request{Declared: declared(t, columns)} }
	runCases(t, []readCase{
		{name: "by name", text: "V,k\n9,007\n", request: as("k: string, v: int8"), rows: "{'V':9,'k':'007'}", types: "V: int8, k: string"},
		{name: "by name across files", text: "V\n9\n", more: []string{"v\n8\n"}, request: as("v: int8"), rows: "{'V':9} {'V':8}"},
		{
			name: "other widths", request: as(`a: float32, b: decimal(50,2), c: uuid, d: time(s), e: bytes, f: duration`),
			text: "a,b,c,d,e,f\n0.1,-1.5,123e4567e89b12d3a456426614174000,09:30,aGk=,PT1S\n0.2,-2.5,,,\"\",\n",
			rows: "{'a':0.1,'b':-1.50,'c':'123e4567-e89b-12d3-a456-426614174000','d':'09:30:00','e':'aGk=','f':'PT1S'} " +
				"{'a':0.2,'b':-2.50,'c':null,'d':null,'e':'','f':null}",
		},
		{
			name: "nested", text: "k,v\na,\"[1,2]\"\nb,\"\"\nc,[x]\n", request: as("v: list<int64>"),
			rows: "{'k':'a','v':[1,2]} {'k':'b','v':null}", says: says(`line 4, column "v"`),
		},
		{
			name: "any", text: "k,v\na,5\nb,five\nc,007\nd,\ne,[1.50]\n", request: as("v: any"), types: "k: string, v: json",
			rows: "{'k':'a','v':5} {'k':'b','v':'five'} {'k':'c','v':'007'} {'k':'d','v':null} {'k':'e','v':[1.50]}",
		},
		{
			name: "keys in any case", request: as("v: struct<id: int8>"), options: options{Delimiter: ";"},
			text: "k;v\na;{\"id\":1}\nb;{\"ID\":2}\nc;{\"Id\":3}\nd;{\"id\":4,\"ID\":5}\n",
			rows: "{'k':'a','v':{'id':1}} {'k':'b','v':{'id':2}} {'k':'c','v':{'id':3}}", says: says("line 5", "twice"),
		},
		{name: "never rounds", text: "k,v\na,1\nb,2.75\n", request: as("v: int64"), rows: "{'k':'a','v':1}", says: says("2.75", "int64", `{"k":"b","v":"2.75"}`)},
		{name: "bad base64", text: "v\n!\n", request: as("v: bytes"), says: says("base64")},
		{name: "null words", text: "v\nNA\n1\n", request: as("v: int32"), rows: "{'v':null} {'v':1}", says: says("read as null")},
		{name: "stored", text: "v\n1\n007\n", request: batch.Request{Stored: declared(t, "v: int64")}, rows: "{'v':1}", says: says("007")},
		{name: "the column settles the mark", text: "k;v\na;1.250\nb;3,5\n", request: as("v: float64"), rows: "{'k':'a','v':1250.0} {'k':'b','v':3.5}"},
		{name: "nothing settles the mark", text: "k;v\na;1.250\n", request: as("v: float64"), says: says("--decimal")},
		{name: "the column settles the order", text: "v\n04/05/2025\nsoon\n23/05/2025\n", request: as("v: date"), rows: "{'v':'2025-05-04'} {'v':'2025-05-23'}", says: says("soon")},
	})
}

func TestRowsKnowTheirLines(t *testing.T) {
	got := readEveryWay(t, options{}, batch.Request{Declared: declared(t, "v: int64")}, "Title\r\nk,v\r\n\"a\r\nb\rc\",1\n\nc,x\rd,3,4\ne,\n")
	if !slices.Equal(got.Lines, []int64{3, 9}) || !slices.Equal(got.Records, []string{`{"k":"a\r\nb\rc","v":"1"}`, `{"k":"e","v":null}`}) {
		t.Errorf("got the lines %v and the records %s", got.Lines, got.Records)
	}
	if len(got.Rejected) != 2 || !strings.HasPrefix(got.Rejected[0], "a.csv, line 7") || !strings.HasPrefix(got.Rejected[1], "a.csv, line 8") {
		t.Errorf("rejected %q", got.Rejected)
	}
}

func TestPaddedRowsComeInSmallBatches(t *testing.T) {
	reader, _ := csvfmt.NewReader(options{PadRagged: true, Text: true})
	text := strings.Repeat("c,", 3999) + "c\n" + strings.Repeat("x\n", 3000)
	stream, err := reader.Read(t.Context(), batchtest.Input("a.csv", []byte(text)), batch.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	var rows, most int64
	for b, err := range stream.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		rows, most = rows+b.NumRows(), max(most, b.NumRows())
	}
	if rows != 3000 || most > 1500 {
		t.Errorf("got %d rows, up to %d in a batch", rows, most)
	}
}

func TestLongRecords(t *testing.T) {
	long := strings.Repeat("x\n", 1<<20)
	if got := read(t.Context(), options{}, batch.Request{}, "k,v\na,\""+long+"\"\nb,c\n"); !slices.Equal(got.Lines, []int64{2, 3 + 1<<20}) {
		t.Errorf("got the lines %v, %s", got.Lines, got.Error)
	}
	if got := read(t.Context(), options{}, batch.Request{}, "k,v\na,b\n"+strings.Repeat(",x", 1<<20)); len(got.Rejected) != 1 || len(got.Rows) != 1 {
		t.Errorf("got %d rows and %d bad ones", len(got.Rows), len(got.Rejected))
	}
	got := read(t.Context(), options{}, batch.Request{}, "k,v\na,b\nc,\""+strings.Repeat("x", chunked.MaxRecordBytes)+"\"\n")
	if !strings.Contains(got.Error, "line 3") || !strings.Contains(got.Error, "64 MiB") {
		t.Errorf("got %q", got.Error)
	}
}

func TestSparseColumns(t *testing.T) {
	gap := strings.Repeat("a,,,,\n", 700)
	declared := batch.Request{Declared: []schema.Field{{Name: "price", Type: schema.DecimalOf(30, 2)}}}
	got := readEveryWay(t, options{}, declared, "k,n,word,day,price\n"+gap+"b,NA,\"\",2026-03-14,1.50\n"+gap+"c,7,x,,oops\n"+gap+"d,8,y,,\n")
	filled := slices.DeleteFunc(got.Rows, func(row string) bool { return row == `{"k":"a","n":null,"word":null,"day":null,"price":null}` })
	want := []string{`{"k":"b","n":null,"word":"","day":"2026-03-14","price":1.50}`, `{"k":"d","n":8,"word":"y","day":null,"price":null}`}
	if !slices.Equal(filled, want) || len(got.Rejected) != 1 || !strings.Contains(got.Rejected[0], "line 1403") {
		t.Errorf("got %q and rejected %q", filled, got.Rejected)
	}
}
