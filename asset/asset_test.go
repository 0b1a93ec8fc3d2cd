package asset_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

type row struct {
	V int64 `weft:"v"`
}

var onlyV = schema.New(schema.Field{Name: "v", Type: schema.Int64.Type()})

func returning(data any) asset.Func {
	return func(context.Context, asset.Input) (any, error) { return data, nil }
}

func expectStored(t *testing.T, store *memstore.Store, want ...int64) {
	t.Helper()
	stored, err := store.Table(nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []int64
	if len(stored.Columns()) > 0 {
		rows, err := table.Structs[row](stored)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range rows {
			got = append(got, r.V)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the store has %v, want %v", got, want)
	}
}

func expectError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want an error with %q", err, says)
	}
}

func materialize(t *testing.T, a *asset.Asset, window string) (asset.Result, error) {
	t.Helper()
	var keys partition.Window
	if window != "" {
		var err error
		if keys, err = a.Partitioning.ParseWindow(window, time.Now()); err != nil {
			t.Fatal(err)
		}
	}
	return a.Materialize(t.Context(), keys)
}

func mustMaterialize(t *testing.T, a *asset.Asset, window string) asset.Result {
	t.Helper()
	result, err := materialize(t, a, window)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryFormOfResultIsUnwrapped(t *testing.T) {
	bound, _ := table.From([]row{{7}})
	for name, data := range map[string]any{
		"structs": []row{{7}}, "maps": []map[string]any{{"v": 7}}, "table": bound, "decoded JSON": []any{map[string]any{"v": 7}},
		"struct": row{7}, "pointer": &row{7}, "map": map[string]any{"v": 7}, "typed map": map[string]int{"v": 7},
		"iterator": slices.Values([]row{{7}}), "source": batchtest.CSV("v\n7\n"),
		"failing iterator": iter.Seq2[map[string]any, error](func(yield func(map[string]any, error) bool) { yield(map[string]any{"v": 7}, nil) }),
	} {
		t.Run(name, func(t *testing.T) {
			store := &memstore.Store{}
			a := &asset.Asset{Name: "a", Func: returning(data), Destinations: []batch.Sink{store}}
			mustMaterialize(t, a, "")
			mustMaterialize(t, a, "")
			expectStored(t, store, 7)
		})
	}
	for _, data := range []any{7, "text", []int{7}, []any{7}, time.Now(), map[int]int{7: 7}} {
		_, err := materialize(t, &asset.Asset{Name: "a", Func: returning(data)}, "")
		expectError(t, err, fmt.Sprintf("matches the type %T", data))
	}
}

func TestNoRowsReplaceSomeOnlyWithConsent(t *testing.T) {
	for _, none := range []any{nil, (*row)(nil), []row(nil), []map[string]any{}, map[string]any(nil)} {
		for _, columns := range []schema.Schema{{}, onlyV} {
			store := &memstore.Store{}
			a := &asset.Asset{Name: "a", Func: returning(row{7}), Schema: columns, Destinations: []batch.Sink{store, &memstore.Store{}}}
			mustMaterialize(t, a, "")
			a.Func = returning(none)
			if _, err := materialize(t, a, ""); !errors.Is(err, batch.ErrNeedsAllowEmpty) {
				t.Fatalf("%T: got %v", none, err)
			}
			a.AllowEmpty = true
			mustMaterialize(t, a, "")
			expectStored(t, store)
		}
	}
	_, err := materialize(t, &asset.Asset{Name: "a", Func: returning(nil)}, "")
	expectError(t, err, "give the asset a Schema")
}

func TestAOneShotIteratorIsConformedOnceForAllDestinations(t *testing.T) {
	first, second, readings := &memstore.Store{}, &memstore.Store{}, 0
	last := any("2")
	a := &asset.Asset{Name: "a", Schema: onlyV, Strategy: asset.Reconcile, Destinations: []batch.Sink{first, second},
		Func: returning(func(yield func(map[string]any) bool) {
			readings++
			_ = yield(map[string]any{"v": readings, "noise": true}) && yield(map[string]any{"v": last})
		})}
	result := mustMaterialize(t, a, "")
	for _, report := range result.Reports {
		if report.RowsWritten != 2 || !slices.ContainsFunc(report.Notices, func(n batch.Notice) bool { return n.Column == "noise" }) {
			t.Errorf("the report is %+v", report)
		}
	}
	last = "two"
	_, err := materialize(t, a, "")
	if bad, ok := errors.AsType[*batch.BadRow](err); !ok || bad.Row != 2 || readings != 2 || len(result.Reports) != 2 {
		t.Fatalf("got %v after %d readings", err, readings)
	}
	expectStored(t, first, 1, 2)
	expectStored(t, second, 1, 2)
}

func TestStrictRefusesWhatReconcileConverts(t *testing.T) {
	for _, data := range []map[string]any{{"v": "7"}, {"v": 7, "noise": 1}} {
		a := &asset.Asset{Name: "a", Func: returning(data), Schema: onlyV}
		_, err := materialize(t, a, "")
		expectError(t, err, `asset "a"`)
		a.Strategy = asset.Reconcile
		mustMaterialize(t, a, "")
	}
}

func TestAFailedDestinationIsNamed(t *testing.T) {
	first, second := &memstore.Store{}, &memstore.Store{}
	mustMaterialize(t, &asset.Asset{Name: "a", Func: returning(row{1}), Destinations: []batch.Sink{second}}, "")
	result, err := materialize(t, &asset.Asset{Name: "a", Func: returning(map[string]any{"v": 1.5}), Destinations: []batch.Sink{first, second}}, "")
	expectError(t, err, `destination 2 of 2, with 1 written: row 1, column "v"`)
	if !result.Reports[0].Committed || result.Reports[1].Committed {
		t.Fatalf("the reports are %+v", result.Reports)
	}
}

func TestAFailingFunctionWritesNothing(t *testing.T) {
	failure := errors.New("the API is down")
	for _, f := range []asset.Func{
		func(context.Context, asset.Input) (any, error) { return row{1}, failure },
		func(context.Context, asset.Input) (any, error) { panic(failure) },
		returning(func(yield func(row, error) bool) { _ = yield(row{1}, nil) && yield(row{}, failure) }),
	} {
		store := &memstore.Store{}
		_, err := materialize(t, &asset.Asset{Name: "a", Func: f, Destinations: []batch.Sink{store}}, "")
		expectError(t, err, failure.Error())
		expectStored(t, store)
	}
}

func TestFaultyDefinitionsAreRefused(t *testing.T) {
	f := returning(row{1})
	for says, a := range map[string]*asset.Asset{
		"is nil": nil, "no Name": {Func: f}, "no Func": {Name: "a"},
		"needs a Schema":         {Name: "a", Func: f, Strategy: asset.Reconcile},
		"needs Keys":             {Name: "a", Func: f, Mode: batch.Upsert},
		`"merge" is not one`:     {Name: "a", Func: f, Mode: "merge"},
		"Destinations is nil":    {Name: "a", Func: f, Destinations: []batch.Sink{nil}},
		"Upstream assets is nil": {Name: "a", Func: f, Upstream: []*asset.Asset{nil}},
		"two assets are named":   {Name: "a", Func: f, Upstream: []*asset.Asset{{Name: "a", Func: f}}},
		"can be read":            {Name: "a", Func: f, Upstream: []*asset.Asset{{Name: "b", Func: f}}},
	} {
		_, err := a.Materialize(t.Context(), nil)
		expectError(t, err, says)
	}
	_, err := asset.Run(t.Context(), "2026", &asset.Asset{Name: "a", Func: f})
	expectError(t, err, "needs an asset with a Partitioning")
}
