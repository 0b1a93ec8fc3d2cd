package backfill_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage/local"
)

var (
	oneToThree = backfill.Selection{Windows: []string{"1..3"}}
	hasty      = backfill.Pool{Backoff: time.Millisecond}
)

func numbered(row func(key string) (map[string]any, error), destinations ...batch.Sink) *asset.Asset {
	return &asset.Asset{Name: "numbered", Partitioning: byNumber, Destinations: destinations, Func: func(_ context.Context, in asset.Input) (any, error) {
		return row(in.Window[0].Text)
	}}
}

func TestAnAssetResumesWithItsGaps(t *testing.T) {
	errDown := errors.New("down")
	var calls atomic.Int32
	var mended atomic.Bool
	first, second := &memstore.Store{}, &memstore.Store{}
	a := numbered(func(key string) (map[string]any, error) {
		if calls.Add(1); key == "2" && !mended.Load() {
			return nil, errDown
		}
		return map[string]any{"n": key}, nil
	}, first, second)
	report, err := hasty.Materialize(t.Context(), a, oneToThree)
	if err != nil || !errors.Is(report.Err(), errDown) || !slices.Equal(report.Rerun(), []string{"2"}) {
		t.Fatalf("ended with %v and %+v", err, report)
	}
	mended.Store(true)
	report, err = hasty.Materialize(t.Context(), a, backfill.Selection{Windows: oneToThree.Windows, Missing: true})
	if err != nil || report.Err() != nil || report.Skipped != 2 || calls.Load() != 4 {
		t.Fatalf("ended with %v and %+v after %d calls", err, report, calls.Load())
	}
	for _, store := range []*memstore.Store{first, second} {
		if _, rows := batchtest.Read(t, store, batch.Request{}); fmt.Sprint(rows) != `[{"n":"1"} {"n":"2"} {"n":"3"}]` {
			t.Errorf("stored %v", rows)
		}
	}
}

func TestAnAssetsRunsAgreeOnTheirColumns(t *testing.T) {
	for _, parallel := range []int{1, 3} {
		p := newPlace(t, nil)
		d, err := dataset.New(local.FileSystem{Base: p.builder.Root}, "d", dataset.Options{Formats: p.builder.Catalog.Formats})
		p.must(err)
		rows := map[string]map[string]any{"1": {"n": 1, "v": 1, "w": nil}, "2": {"n": 2, "v": 2.5, "w": 7}, "3": {"n": 3, "v": nil, "w": nil, "x": true}}
		pool := hasty
		pool.Parallel = parallel
		report, err := pool.Materialize(t.Context(), numbered(func(key string) (map[string]any, error) { return rows[key], nil }, d), oneToThree)
		p.must(err)
		p.must(report.Err())
		p.expect("d", "n: int64, v: float64, w: int64, x: bool",
			`{"n":1,"v":1.0,"w":null,"x":null}`, `{"n":2,"v":2.5,"w":7,"x":null}`, `{"n":3,"v":null,"w":null,"x":true}`)
	}
}

func TestAnAssetsAppendIsNotRepeated(t *testing.T) {
	store := &flakyStore{}
	a := numbered(func(key string) (map[string]any, error) { return map[string]any{"n": key}, nil }, store)
	a.Mode = batch.Append
	report, err := hasty.Materialize(t.Context(), a, backfill.Selection{Windows: []string{"1"}})
	if _, rows := batchtest.Read(t, store, batch.Request{}); err != nil || len(rows) != 1 || !report.Runs[0].Uncertain {
		t.Errorf("stored %v, and ended with %v and %+v", rows, err, report)
	}
	a.Partitioning = partition.Scheme{}
	if _, err := hasty.Materialize(t.Context(), a, oneToThree); !errors.Is(err, backfill.ErrConfig) {
		t.Errorf("without a partitioning: %v", err)
	}
}
