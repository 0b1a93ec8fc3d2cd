package bigquery_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/bigquery"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
)

// expectRead compares the schema, and then each row or its error.
func expectRead(t *testing.T, source batch.Source, request batch.Request, want string) {
	t.Helper()
	stream, err := source.Open(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	got := []string{stream.Schema().String()}
	for rows, err := range stream.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		for row := range int(rows.NumRows()) {
			got = append(got, string(vector.RecordJSON(stream.Schema(), rows.RecordBatch, row)))
		}
		for _, bad := range rows.Rejected {
			got = append(got, "bad "+bad.Column+" "+bad.Value)
		}
	}
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), got); diff != "" {
		t.Error(diff)
	}
}

func TestScalarsArriveExactly(t *testing.T) {
	s := newService(t)
	s.has("i INTEGER, f FLOAT, b BOOLEAN, s STRING, y BYTES, d DATE, t TIME, dt DATETIME, ts TIMESTAMP, j JSON, g GEOGRAPHY, v INTERVAL",
		cells("9223372036854775807", "0.1", "true", "007", "AAE=", "0001-01-01", "23:59:59.999999", "9999-12-31T23:59:59.999999",
			"253402300799999999", `{"a": [1]}`, "POINT(1 2)", "1-2 3 4:5:6"),
		cells(make([]any, 12)...))
	expectRead(t, s.Table("t"), batch.Request{}, `
i: int64, f: float64, b: bool, s: string, y: bytes, d: date, t: time, dt: datetime, ts: timestamp, j: json, g: string, v: string
{"i":9223372036854775807,"f":0.1,"b":true,"s":"007","y":"AAE=","d":"0001-01-01","t":"23:59:59.999999","dt":"9999-12-31T23:59:59.999999","ts":"9999-12-31T23:59:59.999999Z","j":{"a":[1]},"g":"POINT(1 2)","v":"1-2 3 4:5:6"}
{"i":null,"f":null,"b":null,"s":null,"y":null,"d":null,"t":null,"dt":null,"ts":null,"j":null,"g":null,"v":null}`)
	s.expect("list")
}

func TestDecimalsArriveExactlyOrNotAtAll(t *testing.T) {
	s, nines := newService(t), strings.Repeat("9", 38)
	s.has(`[{"name":"n","type":"NUMERIC"},{"name":"big","type":"BIGNUMERIC"},{"name":"price","type":"NUMERIC","precision":"5","scale":"2"}]`,
		cells("99999999999999999999999999999.999999999", nines+"."+nines, "1.5"), cells("-0.000000001", nil, "100"), cells(nil, "1"+nines, nil))
	expectRead(t, s.Table("t"), batch.Request{}, `
n: decimal(38,9), big: decimal(76,38), price: decimal(5,2)
{"n":99999999999999999999999999999.999999999,"big":`+nines+"."+nines+`,"price":1.50}
{"n":-0.000000001,"big":null,"price":100.00}
bad big 1`+nines)
	s.expect("list\nlist")
}

func TestNestedValues(t *testing.T) {
	s := newService(t)
	s.has(`[{"name":"items","type":"RECORD","mode":"REPEATED","fields":[{"name":"n","type":"NUMERIC","precision":"3","scale":"1"},{"name":"tags","type":"STRING","mode":"REPEATED"}]},
		{"name":"stay","type":"RANGE","rangeElementType":{"type":"DATE"}}]`,
		`{"f":[{"v":[{"v":{"f":[{"v":"1.5"},{"v":[{"v":"a"}]}]}},{"v":{"f":[{"v":null},{"v":[]}]}}]},{"v":"[2026-03-14, UNBOUNDED)"}]}`,
		`{"f":[{"v":[]},{"v":null}]}`)
	expectRead(t, s.Table("t"), batch.Request{}, `
items: list<struct<n: decimal(3,1), tags: list<string>>>, stay: struct<start: date, end: date>
{"items":[{"n":1.5,"tags":["a"]},{"n":null,"tags":[]}],"stay":{"start":"2026-03-14","end":null}}
{"items":[],"stay":null}`)
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	s := newService(t)
	if _, err := s.Table("t").Open(t.Context(), batch.Request{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	s.has(`[{"name":"at","type":"TIMESTAMP","timestampPrecision":"12"}]`)
	_, err := s.Table("t").Open(t.Context(), batch.Request{})
	s.expectError(err, "picoseconds")
	for _, name := range []string{"", "other.t", "t$20260314", "t*", "t`"} {
		_, err := s.Table(name).Open(t.Context(), batch.Request{})
		s.expectError(err, "a table's name has only")
	}
	_, err = bigquery.Open("p", "d.e")
	s.expectError(err, "no dataset name")
	_, err = bigquery.Open("My Project", "d")
	s.expectError(err, "no project ID")
}

func TestColumnsAndWindowsArePushedDown(t *testing.T) {
	for _, c := range []struct{ column, scheme, window, want string }{
		{"TIMESTAMP", "at:day", "2026-03-29", " WHERE (t.'at' >= @p1 AND t.'at' < @p2)\n" + `  @p1 TIMESTAMP "2026-03-28T23:00:00Z"` + "\n" + `  @p2 TIMESTAMP "2026-03-29T22:00:00Z"`},
		{"DATETIME", "at:day", "2026-03-29", " WHERE (t.'at' >= @p1 AND t.'at' < @p2)\n" + `  @p1 DATETIME "2026-03-29T00:00:00"` + "\n" + `  @p2 DATETIME "2026-03-30T00:00:00"`},
		{"DATE", "at:year", "9999", " WHERE (t.'at' >= @p1)\n" + `  @p1 DATE "9999-01-01"`},
		{"INTEGER", "at", "1..2", " WHERE (t.'at' IN UNNEST(@p1))\n" + `  @p1 ARRAY INT64 "1","2"`},
		{"STRING", "at", "O'Neil", " WHERE (t.'at' IN UNNEST(@p1))\n" + `  @p1 ARRAY STRING "O'Neil"`},
		{"STRING", "at", partition.NullName, " WHERE (t.'at' IS NULL)"},
		{"STRING", "at:day", "2026-03-29", ""},
	} {
		s, zone := newService(t), ""
		if c.scheme != "at" {
			zone = "Europe/Berlin"
		}
		scope := batchtest.ScopeOf(t, c.scheme, zone, c.window)
		s.has("at " + c.column + ", v INTEGER")
		s.answer("v INTEGER", cells("1"), cells("2"), cells("3"))
		expectRead(t, s.Table("t"), batch.Request{Columns: []string{"v"}, Bounds: []batch.Bound{{Column: "at", Op: batch.InWindow, Scheme: scope.Scheme, Window: scope.Window}}},
			"v: int64\n"+`{"v":1}`+"\n"+`{"v":2}`+"\n"+`{"v":3}`)
		s.expect("SELECT t.'v' FROM 't' AS t" + c.want)
	}
}

func TestAQueryIsCheckedAndBound(t *testing.T) {
	const text = "SELECT at FROM t WHERE at >= @window_start AND at < @window_end"
	s, scope := newService(t), batchtest.ScopeOf(t, "at:day", "Asia/Tokyo", "2026-03-14")
	query := s.QueryWindow(text, map[string]any{"n": 7, "price": value.NewDecimal(1, 12), "s": ""}, scope.Scheme, scope.Window)
	const requests = "dry run\n" + text + `
  @n INT64 "7"
  @price BIGNUMERIC "0.000000000001"
  @s STRING {}
`
	s.answer("at TIMESTAMP", cells("0"))
	expectRead(t, query, batch.Request{}, "at: timestamp\n"+`{"at":"1970-01-01T00:00:00Z"}`)
	s.expect(requests + `  @window_end STRING "2026-03-14T15:00:00Z"` + "\n" + `  @window_start STRING "2026-03-13T15:00:00Z"`)
	s.answer("at DATE")
	expectRead(t, query, batch.Request{}, "at: date")
	s.expect(requests + `  @window_end STRING "2026-03-15"` + "\n" + `  @window_start STRING "2026-03-14"`)

	s.answer("at DATE")
	for _, s.kind = range []string{"DELETE", "SCRIPT", "CREATE_TABLE_AS_SELECT", ""} {
		if _, err := s.Query("DELETE t WHERE TRUE", nil).Open(t.Context(), batch.Request{}); !errors.Is(err, sqldb.ErrNoResult) {
			t.Errorf("%s: got %v", s.kind, err)
		}
		s.expect("dry run")
	}
}

func TestPartitionsAreCountedByTheService(t *testing.T) {
	s, scheme := newService(t), batchtest.ScopeOf(t, "at:month", "Asia/Tokyo", "").Scheme
	if list, err := s.Table("t").Partitions(t.Context(), scheme); list != nil || err != nil {
		t.Errorf("got %v, %v", list, err)
	}
	s.has("at TIMESTAMP")
	if own, err := s.Table("t").Scheme(t.Context()); err != nil || own.String() != "at:day" {
		t.Errorf("got %v, %v", own, err)
	}
	s.answer(counts, cells("2026-04-01T00:00:00", "2"), cells(nil, "9"), cells("2026-03-01T00:00:00", "1"))
	list, err := s.Table("t").Partitions(t.Context(), scheme)
	s.must(err)
	if diff := cmp.Diff([]batch.Partition{{Key: partition.Key{Text: "2026-03"}, Rows: 1}, {Key: partition.Key{Text: "2026-04"}, Rows: 2}}, list); diff != "" {
		t.Error(diff)
	}
	s.expect(`SELECT DATETIME_TRUNC(DATETIME(t.'at', @p1), MONTH), COUNT(*) FROM 't' AS t WHERE TRUE GROUP BY 1
  @p1 STRING "Asia/Tokyo"`)
}
