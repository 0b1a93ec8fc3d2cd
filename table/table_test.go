package table_test

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

type maps = []map[string]any

// must panics for want of a *testing.T, so that it can wrap any call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func from(data any) table.Table { return must(table.From(data)) }

func columns(text string) schema.Schema {
	return schema.New(must(schema.ParseType("struct<" + text + ">")).Fields...)
}

func expectRows(t *testing.T, got table.Table, want string) {
	t.Helper()
	if text := fmt.Sprint(must(got.Rows()).Records()); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %s", err, part)
		}
	}
}

func TestNothingFallsBackSilently(t *testing.T) {
	_, err := table.From([]int{1})
	if _, ok := errors.AsType[*table.RepresentationError](err); !ok {
		t.Errorf("got a %T", err)
	}
	expectError(t, err, "[]int", "rows, structs, columns")
	_, err = from(maps{}).To("pandas")
	expectError(t, err, `"pandas"`, "rows, structs, columns")
	expectError(t, table.NewRegistry().Register(must(table.Lookup("rows"))), "already registered")
	_, err = from(maps{{"c": make(chan int)}}).Rows()
	expectError(t, err, `row 1, column "c"`, "chan int")
	_, err = from([]*struct{ A int }{{1}, nil}).Rows()
	expectError(t, err, "row 2", "nil pointer")
	_, err = from(table.Rows{Columns: []string{"a"}, Values: [][]any{{1, 2}}}).Rows()
	expectError(t, err, "2 values for 1 columns")
}

// greedy claims everything, to show that order decides.
type greedy struct{ table.Representation }

func (greedy) Key() string      { return "greedy" }
func (greedy) Matches(any) bool { return true }

func TestFirstMatchWins(t *testing.T) {
	registry := table.NewRegistry()
	if err := registry.Register(greedy{}); err != nil {
		t.Fatal(err)
	}
	if rows, other := must(registry.From(maps{})).Key(), must(registry.From(3)).Key(); rows != "rows" || other != "greedy" {
		t.Errorf("got %s and %s", rows, other)
	}
}

func TestToOwnKeyReturnsTheDataItself(t *testing.T) {
	data := maps{{"a": 1}}
	if got := must(from(data).To("rows")).(maps); &got[0] != &data[0] {
		t.Error("the data was copied")
	}
}

func TestColumnsAreUnioned(t *testing.T) {
	expectRows(t, from(maps{{"a": 1}, {"a": 2, "b": 3}}), `[{"a":1,"b":null} {"a":2,"b":3}]`)
	expectRows(t, from(maps{{"z": 1, "m": 2}, {"a": 3}}), `[{"m":2,"z":1,"a":null} {"m":null,"z":null,"a":3}]`)
	expectRows(t, from([]table.Record{{Names: []string{"z", "m"}, Values: []any{1, 2}}, {Names: []string{"m"}, Values: []any{3}}}),
		`[{"z":1,"m":2} {"z":null,"m":3}]`)
	for _, field := range must(from(maps{{"a": 1}, {"b": 3}}).Infer()).Fields() {
		if field.NotNull || field.Type.Kind != schema.Int64 {
			t.Errorf("got %+v", field)
		}
	}
}

func TestFirstRowPolicy(t *testing.T) {
	got := must(from(maps{{"a": 1}, {"a": 2, "b": 3}}).FirstRow())
	expectRows(t, got, `[{"a":1} {"a":2}]`)
	if notices := got.Notices(); len(notices) != 1 || !strings.Contains(notices[0], `"b"`) {
		t.Errorf("the notices are %q", notices)
	}
	_, err := from(maps{{"a": 1}, {"b": 3}}).FirstRow()
	expectError(t, err, "row 2", `"a"`)
}

func TestMixedColumns(t *testing.T) {
	mixed := from(maps{{"v": 1, "n": 1}, {"v": "a", "n": 2.5}, {"n": 3}})
	if _, known := mixed.Schema(); known {
		t.Error("plain rows know their schema")
	}
	frame := must(mixed.Frame())
	if s := frame.Schema(); s.String() != "n: float64, v: any" || !s.Fields()[0].NotNull || s.Fields()[1].NotNull {
		t.Errorf("by columns: %+v", s.Fields())
	}
	union := must(mixed.Union())
	if s, _ := union.Schema(); s.String() != "n: union<int64,float64>, v: union<int64,string>" {
		t.Errorf("unioned: %s", s)
	}
	expectRows(t, union, `[{"n":1,"v":1} {"n":2.5,"v":"a"} {"n":3,"v":null}]`)
}

func TestFilterEqComparesText(t *testing.T) {
	data := from(maps{{"v": 3}, {"v": "3"}, {"v": 3.0}, {"v": "03"}, {"v": nil}, {"v": ""}, {"v": "null"}, {"v": 30}})
	expectRows(t, must(data.FilterEq("v", 3)), `[{"v":3} {"v":"3"} {"v":3.0}]`)
	expectRows(t, must(data.FilterEq("v", "03")), `[{"v":"03"}]`)
	expectRows(t, must(data.FilterEq("v", nil)), `[{"v":null}]`)
	expectRows(t, must(data.FilterEq("v", "")), `[{"v":""}]`)
	expectRows(t, must(from(maps{}).FilterEq("v", 3)), `[]`)
	_, err := data.FilterEq("w", 3)
	expectError(t, err, `"w"`, `"v"`)
}

func TestFilterRangeIsHalfOpenOverLabels(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	day := func(d int, zone *time.Location) time.Time { return time.Date(2026, 3, d, 0, 0, 0, 0, zone) }
	for _, c := range []struct {
		v, from, to any
		want        bool
	}{
		{table.NewDate(2026, 3, 14), "2026-03-14T00:00:00", "2026-03-15", true},
		{"2026-03-14", "2026-03-14T00:00:00", nil, true},
		{"2026-03-15 00:00:00", nil, "2026-03-15", false},
		{"2026-03-14 23:59:59.999", table.NewDate(2026, 3, 14), table.NewDate(2026, 3, 15), true},
		{"2026-03-15T01:00:00+09:00", "2026-03-14", "2026-03-15", true},
		{day(15, tokyo), "2026-03-14T15", "2026-03-14T16", true},
		{day(15, tokyo), "2026-03", "2026-04", true},
		{table.NewDate(2026, 3, 14), day(14, tokyo), day(14, tokyo).Add(time.Hour), true},
		{day(14, time.UTC).Add(16 * time.Hour), day(14, tokyo), "2026-03-15", false},
		{time.Time{}, nil, "2026", true},
		{10, 9, "100", true},
		{"10", "9", nil, false},
		{table.Time(9 * time.Hour), "09:00", "10:00", true},
		{nil, nil, nil, false},
	} {
		if got := must(from(maps{{"v": c.v}}).FilterRange("v", c.from, c.to)); (len(got.Data().(maps)) == 1) != c.want {
			t.Errorf("%v in [%v, %v) is not %t", c.v, c.from, c.to, c.want)
		}
	}
	_, err := from(maps{{"v": "soon"}}).FilterRange("v", day(1, time.UTC), nil)
	expectError(t, err, "soon", "cannot be compared")
}

func TestReconcile(t *testing.T) {
	to := columns("id: int64, country: string, note: string, place: struct<x: float64>")
	to.Fields()[0].NotNull, to.Fields()[1].Default = true, "DE"
	data := from(maps{{"ID": "12", "coupon": "x", "place": map[string]any{"x": 1, "y": 2}}})

	got := must(data.Reconcile(to, table.Rules{}))
	if want := (maps{{"id": int64(12), "country": "DE", "note": nil, "place": map[string]any{"x": 1.0}}}); !reflect.DeepEqual(got.Data(), want) {
		t.Errorf("got %v", got.Data())
	}
	if notices := got.Notices(); len(notices) != 1 || !strings.Contains(notices[0], `"place.y", "coupon"`) {
		t.Errorf("the notices are %q", notices)
	}
	expectRows(t, must(data.Reconcile(to, table.Rules{KeepExtra: true})), `[{"country":"DE","coupon":"x","id":12,"note":null,"place":{"x":1.0,"y":2}}]`)

	_, err := data.Reconcile(to, table.Rules{Strict: true})
	expectError(t, err, `"coupon"`)
	_, err = data.Reconcile(to, table.Rules{Strict: true, DropExtra: true})
	expectError(t, err, `row 1, column "id", value "12"`)
	_, err = from(maps{{"id": 1}, {"id": 2.75}}).Reconcile(to, table.Rules{})
	expectError(t, err, "row 2", "2.75", "int64")
	_, err = from(maps{{"id": nil}}).Reconcile(to, table.Rules{})
	expectError(t, err, "null")
	_, err = from(maps{{"note": "a"}}).Reconcile(to, table.Rules{})
	expectError(t, err, `"id" is missing`)
}

type reading struct {
	ID     int             `weft:"id"`
	Level  sql.Null[int16] `weft:"level"`
	secret string
}

func TestStructsKeepTheirType(t *testing.T) {
	data := []*reading{{ID: 1, secret: "a"}, {ID: 2, secret: "b"}}
	if got := must(from(data).FilterEq("id", 2)).Data().([]*reading); len(got) != 1 || got[0] != data[1] {
		t.Errorf("filtered: %v", got)
	}
	joined := must(from(data).Concat(from(maps{{"id": 3, "level": 4}}))).Data().([]*reading)
	if len(joined) != 3 || *joined[2] != (reading{ID: 3, Level: sql.Null[int16]{V: 4, Valid: true}}) {
		t.Errorf("joined: %v", joined)
	}
	if _, ok := must(from(data).Reconcile(must(schema.Of[reading]()), table.Rules{})).Data().([]*reading); !ok {
		t.Error("Reconcile changed the type")
	}
	// The struct cannot hold these columns, and a zero would be a lie.
	expectRows(t, must(from(data).Reconcile(columns("id: string"), table.Rules{})), `[{"id":"1"} {"id":"2"}]`)
	expectRows(t, must(from(data[:1]).Concat(from(maps{{"level": 4}}))), `[{"id":1,"level":null} {"id":null,"level":4}]`)
}

func TestStructsNeverInventAZero(t *testing.T) {
	_, err := table.Structs[reading](from(maps{{"id": 1}}))
	expectError(t, err, `"level" is missing`)
	_, err = table.Structs[reading](from(maps{{"id": nil, "level": 1}}))
	expectError(t, err, `column "id"`, "null")
	_, err = table.Structs[reading](from(maps{{"id": 1, "level": 1 << 20}}))
	expectError(t, err, "range")
}

func TestOtherMapsKeepTheirType(t *testing.T) {
	type document map[string]any
	if got := must(from([]document{{"a": "1"}}).Reconcile(columns("a: int64"), table.Rules{})).Data(); !reflect.DeepEqual(got, []document{{"a": int64(1)}}) {
		t.Errorf("got %#v", got)
	}
	texts := from([]map[string]string{{"a": "1"}, {"a": "2"}})
	if got := must(texts.FilterEq("a", 2)).Data(); !reflect.DeepEqual(got, []map[string]string{{"a": "2"}}) {
		t.Errorf("got %#v", got)
	}
	expectRows(t, must(texts.Reconcile(columns("a: int64"), table.Rules{})), `[{"a":1} {"a":2}]`)
}

func TestConcatWidensWithoutLoss(t *testing.T) {
	frame := func(column table.Column) table.Table { return from(must(table.NewFrame(column))) }
	got := must(frame(table.NewColumn("v", []int64{1<<53 + 1})).Concat(frame(table.NewColumn("v", []float64{0.5})), frame(table.NewColumn("w", []bool{true}))))
	expectRows(t, got, `[{"v":9007199254740993.0,"w":null} {"v":0.5,"w":null} {"v":null,"w":true}]`)
}

func TestFrame(t *testing.T) {
	ids := []int{1, 2, 3}
	frame := must(table.NewFrame(table.NewColumn("id", ids), table.NewColumn("name", []string{"a", "", "\x1b[2J"}).WithNulls([]bool{false, true, false})))
	if got := must(table.Values[int](frame.Slice(1, 3), "id")); len(got) != 2 || &got[0] != &ids[1] {
		t.Errorf("the values %v are not the caller's", got)
	}
	if got := must(frame.Take([]int{2, 1}).Select("name", "id")).String(); got != "name       id\nstring     int64\n\"\\x1b[2J\"  3\nnull       2" {
		t.Errorf("got\n%s", got)
	}
	if row := frame.Row(1); row.Get("id") != int64(2) || row.Get("name") != nil {
		t.Errorf("got %v", row.Record())
	}
	_, err := table.Values[string](frame, "name")
	expectError(t, err, "row 2", "null")
	_, err = table.Values[int64](frame, "id")
	expectError(t, err, "[]int,")
	_, err = table.NewFrame(table.NewColumn("a", ids), table.NewColumn("b", ids[1:]))
	expectError(t, err, `"b" has 2 values`)
	_, err = table.NewFrame(table.NewColumn("a", ids), table.NewColumn("a", ids))
	expectError(t, err, "twice")
}

func TestTheZeroTableIsAnError(t *testing.T) {
	var zero table.Table
	if _, known := zero.Schema(); known || zero.Key() != "" || zero.Columns() != nil || (table.Column{}).Len() != 0 {
		t.Error("the zero Table claims to hold something")
	}
	some, _ := table.From([]map[string]any{{"a": 1}})
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(zero.Rows()), failure(zero.Frame()), failure(zero.To("")), failure(zero.To("rows")), failure(zero.Infer()),
		failure(zero.Union()), failure(zero.FilterEq("a", 1)), failure(zero.FilterRange("a", 1, 2)),
		failure(zero.Reconcile(schema.Schema{}, table.Rules{})), failure(zero.Concat(some)), failure(some.Concat(zero)),
		failure(table.Structs[struct{ A int }](zero)),
	} {
		if err == nil || !strings.Contains(err.Error(), "table.From") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestTimesThatNoUnitHoldsReachEveryRepresentation(t *testing.T) {
	from, _ := table.From([]map[string]any{{"t": time.Time{}}, {"t": time.Unix(0, 1)}})
	for _, key := range []string{"structs", "columns"} {
		data, err := from.To(key)
		if err != nil {
			t.Fatal(key, err)
		}
		converted, _ := table.From(data)
		if got, err := table.Structs[struct{ T time.Time }](converted); err != nil || !got[0].T.IsZero() || got[1].T.UnixNano() != 1 {
			t.Errorf("%s gave %v, %v", key, got, err)
		}
	}
}
