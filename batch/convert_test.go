package batch_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/schema"
)

type object = map[string]any

// converted is all that a source gives.
type converted struct {
	schema   string
	sizes    []int64
	rejected []string
	err      error
}

func convert(t *testing.T, c batch.Converter, data any) (got converted) {
	stream, err := c.Source(data).Open(t.Context(), batch.Request{})
	if got.err = err; err != nil {
		return got
	}
	defer stream.Close()
	got.schema = stream.Schema().String()
	for b, err := range stream.Batches() {
		if got.err = err; err != nil {
			break
		}
		got.sizes = append(got.sizes, b.NumRows())
		for _, bad := range b.Rejected {
			got.rejected = append(got.rejected, bad.Error()+" "+string(bad.Record))
		}
	}
	return got
}

func expectConverted(t *testing.T, c batch.Converter, data any, wantSchema string, wantRows ...string) {
	t.Helper()
	if s, rows := batchtest.Read(t, c.Source(data), batch.Request{}); s.String() != wantSchema || !slices.Equal(rows, wantRows) {
		t.Errorf("got %s %s, want %s %s", s, rows, wantSchema, wantRows)
	}
}

func numbered[T any](n int, row func(i int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < n && yield(row(i)); {
			i++
		}
	}
}

type counter struct{ N int }

func TestBatchBoundaries(t *testing.T) {
	rows := numbered(100_001, func(i int) counter { return counter{i} })
	for _, data := range []any{rows, slices.Collect(rows)} {
		if got := convert(t, batch.Converter{BatchRows: 25_000}, data); !slices.Equal(got.sizes, []int64{25_000, 25_000, 25_000, 25_000, 1}) {
			t.Errorf("a %T gives %v", data, got)
		}
	}
	large := slices.Repeat([]object{{"text": strings.Repeat("x", 100_000)}}, 200)
	if got := convert(t, batch.Converter{}, large); got.sizes[0] > 20 {
		t.Errorf("long rows come %d at a time", got.sizes[0])
	}
}

func TestGivenSchema(t *testing.T) {
	given := batch.Converter{Schema: schema.New(
		schema.Field{Name: "n", Type: schema.Int8.Type(), NotNull: true},
		schema.Field{Name: "land", Type: schema.String.Type(), Default: "DE"},
	)}
	expectConverted(t, given, []object{{"N": 1}, {"n": 2, "land": nil}}, "n: int8, land: string", `{"n":1,"land":"DE"}`, `{"n":2,"land":null}`)
	expectConverted(t, given, slices.Values([]counter{{3}}), "n: int8, land: string", `{"n":3,"land":"DE"}`)
	got := convert(t, given, []object{{"n": 300}, {"n": "1"}, {"n": 1, "x": 2}, {}, {"n": 5}})
	for i, want := range []string{`row 1, column "n", value "300"`, "reconcile", `{"n":1,"x":2}`, "missing"} {
		if len(got.rejected) != 4 || !strings.Contains(got.rejected[i], want) {
			t.Fatalf("got %q, want %s at %d", got.rejected, want, i)
		}
	}
	given.Reconcile = true
	expectConverted(t, given, []object{{"n": "1"}}, "n: int8, land: string", `{"n":1,"land":"DE"}`)
	if got := convert(t, given, []struct{ N, X int }{}); got.err == nil {
		t.Error("a field was dropped")
	}
}

func TestNoRowsAndUnevenKeys(t *testing.T) {
	expectConverted(t, batch.Converter{}, []counter(nil), "N: int64")
	expectConverted(t, batch.Converter{}, slices.Values([]counter{}), "N: int64")
	expectConverted(t, batch.Converter{}, slices.Values([]object{}), "")
	uneven := []object{{"a": 1}, {"a": 2, "b": 3}}
	expectConverted(t, batch.Converter{}, uneven, "a: int64, b: int64", `{"a":1,"b":null}`, `{"a":2,"b":3}`)
	expectConverted(t, batch.Converter{FirstRow: true}, slices.Values(uneven), "a: int64", `{"a":1}`, `{"a":2}`)
}

func TestNullsNestingAndLoss(t *testing.T) {
	type row struct {
		Zero  int
		Nil   *int
		List  []string
		Inner *counter
		Mixed any
	}
	expectConverted(t, batch.Converter{}, []row{{Mixed: 5}, {List: []string{}, Inner: &counter{}, Mixed: "5"}},
		"Zero: int64, Nil: int64, List: list<string>, Inner: struct<N: int64>, Mixed: json",
		`{"Zero":0,"Nil":null,"List":null,"Inner":null,"Mixed":5}`, `{"Zero":0,"Nil":null,"List":[],"Inner":{"N":0},"Mixed":"5"}`)
	got := convert(t, batch.Converter{}, []object{{"v": "ok"}, {"v": "\xff"}, {"v": func() {}}, {"v": object{"deep": 1i}}})
	if len(got.rejected) != 3 || !strings.Contains(got.rejected[0], "UTF-8") || !strings.Contains(got.rejected[1], `row 3, column "v"`) {
		t.Errorf("got %q", got.rejected)
	}
	for _, data := range []any{3, []struct{ C chan int }{}, slices.Values([]int{1}), slices.All([]counter{}), func() {}, []object{{"\xff": 1}}} {
		if convert(t, batch.Converter{}, data).err == nil {
			t.Errorf("a %T was taken", data)
		}
	}
}

func TestIteratorErrorsAndEarlyStops(t *testing.T) {
	broken := errors.New("broken")
	if got := convert(t, batch.Converter{}, func(yield func(*counter, error) bool) { _ = yield(&counter{}, nil) && yield(nil, broken) }); !errors.Is(got.err, broken) {
		t.Errorf("got %v", got.err)
	}
	produced := 0
	source := batch.FromTable(numbered(1<<40, func(i int) counter { produced++; return counter{i} }))
	stream := must(source.Open(t.Context(), batch.Request{}))
	defer stream.Close()
	for _, err := range stream.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	if _, err := source.Open(t.Context(), batch.Request{}); err == nil || produced > 100_000 {
		t.Errorf("%d rows were produced, and a second opening gives %v", produced, err)
	}
}

func TestIteratorMayReuseItsRow(t *testing.T) {
	type row struct {
		Data []byte
		Keys object
	}
	reused := &row{Data: []byte{0}, Keys: object{}}
	expectConverted(t, batch.Converter{}, numbered(2, func(i int) *row {
		reused.Data[0], reused.Keys["i"] = byte(i), i
		return reused
	}), "Data: bytes, Keys: struct<i: int64>", `{"Data":"AA==","Keys":{"i":0}}`, `{"Data":"AQ==","Keys":{"i":1}}`)
}

func TestRowThatContainsItselfIsRefusedQuickly(t *testing.T) {
	loop := object{}
	loop["a"], loop["b"] = loop, loop
	if got := convert(t, batch.Converter{}, slices.Values([]object{loop})); len(got.rejected) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestLongIteratorInfersFromEveryRow(t *testing.T) {
	const rows = 40_000
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	now := time.Date(2026, 3, 14, 9, 30, 0, 1, time.UTC)
	s, got := batchtest.Read(t, batch.FromTable(numbered(rows, func(i int) object {
		if i < rows-1 {
			return object{"at": now, "n": i, "v": 1}
		}
		return object{"at": time.Time{}, "n": 0.5, "v": "a", "late": true}
	})), batch.Request{})
	want := `at: string, n: float64, v: json, late: bool {"at":"2026-03-14T09:30:00.000000001Z","n":0.0,"v":1,"late":null} ` +
		`{"at":"0001-01-01T00:00:00Z","n":0.5,"v":"a","late":true}`
	if text := fmt.Sprint(s, " ", got[0], " ", got[len(got)-1]); text != want || len(got) != rows {
		t.Errorf("got %d rows: %s", len(got), text)
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func ExampleConverter() {
	type Event struct {
		ID int64 `weft:"id"`
	}
	source := batch.Converter{BatchRows: 2}.Source(slices.Values([]Event{{1}, {2}, {3}}))
	stream, err := source.Open(context.Background(), batch.Request{})
	if err != nil {
		log.Fatal(err)
	}
	defer stream.Close()
	for b, err := range stream.Batches() {
		fmt.Println(stream.Schema(), b.Column(0), err)
	}
	// Output:
	// id: int64 [1 2] <nil>
	// id: int64 [3] <nil>
}
