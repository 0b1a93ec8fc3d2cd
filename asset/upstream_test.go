package asset_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
	"github.com/weft-data/weft/table"
)

type tick struct {
	At time.Time `weft:"at"`
	V  int64     `weft:"v"`
}

// hourly has a row for every hour of its window.
func hourly(t *testing.T, scheme, zone string, destinations ...batch.Sink) *asset.Asset {
	return &asset.Asset{Name: "ticks", Partitioning: batchtest.ScopeOf(t, scheme, zone, "").Scheme, Destinations: destinations,
		Func: asset.Typed(func(_ context.Context, in asset.Input) (ticks []tick, _ error) {
			for at := in.Start; at.Before(in.End); at = at.Add(time.Hour) {
				ticks = append(ticks, tick{at, 1})
			}
			return ticks, nil
		})}
}

// counting stores how many upstream rows it read, at the start of its window.
func counting(t *testing.T, scheme, zone string, producer *asset.Asset, view func(asset.Upstream) asset.Upstream) (*asset.Asset, *memstore.Store) {
	store := &memstore.Store{}
	return &asset.Asset{Name: "count", Partitioning: batchtest.ScopeOf(t, scheme, zone, "").Scheme,
		Destinations: []batch.Sink{store}, Upstream: []*asset.Asset{producer},
		Func: func(ctx context.Context, in asset.Input) (any, error) {
			rows, err := view(in.Upstream(producer)).Rows(ctx)
			return tick{in.Start, int64(len(rows.Records()))}, err
		}}, store
}

func same(u asset.Upstream) asset.Upstream { return u }

func mustRun(t *testing.T, window string, assets ...*asset.Asset) (ran []string) {
	t.Helper()
	results, err := asset.Run(t.Context(), window, assets...)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		ran = append(ran, fmt.Sprint(result.Asset, " ", result.Window))
	}
	return ran
}

func TestUpstreamIsReadByWindowAcrossPeriodsAndZones(t *testing.T) {
	for _, c := range []struct {
		up, upZone, down, downZone, window, produced string
		view                                         func(asset.Upstream) asset.Upstream
		rows                                         int64
	}{
		{"at:day", "", "at:day", "", "2026-03-14", "2026-03-14", same, 24},
		{"at:day", "", "at:month", "", "2026-02", "2026-02-01..2026-02-28", same, 28 * 24},
		{"at:month", "", "at:day", "", "2026-02-14", "2026-02", same, 24},
		{"at:month", "", "at:day", "", "2026-02-14", "2026-02", asset.Upstream.Whole, 28 * 24},
		{"at:day", "", "at:day", "Europe/Berlin", "2026-03-29", "2026-03-28..2026-03-29", same, 23},
		{"at:hour", "", "at:day", "Europe/Berlin", "2026-03-14", "2026-03-13T23..2026-03-14T22", same, 24},
		{"at:day", "Asia/Tokyo", "at:hour", "", "2026-03-14T20", "2026-03-15", same, 1},
	} {
		for _, stored := range append(slices.Collect(slices.Chunk(destinations(t), 1)), nil) {
			consumer, store := counting(t, c.down, c.downZone, hourly(t, c.up, c.upZone, stored...), c.view)
			if got, want := mustRun(t, c.window, consumer), []string{"ticks " + c.produced, "count " + c.window}; !slices.Equal(got, want) {
				t.Errorf("the run was %q, want %q", got, want)
			}
			if expectStored(t, store, c.rows); stored != nil {
				mustMaterialize(t, consumer, c.window)
				expectStored(t, store, c.rows)
			}
		}
	}
}

func TestDatesCountAsWrittenInAnyZone(t *testing.T) {
	days := &asset.Asset{Name: "days", Func: returning(batchtest.CSV("at\n2026-03-13\n2026-03-14\n")),
		Schema:       schema.New(schema.Field{Name: "at", Type: schema.Date.Type()}),
		Partitioning: partition.Scheme{Column: "at", Every: partition.Day}}
	consumer, store := counting(t, "at:day", "Europe/Berlin", days, same)
	if got := mustRun(t, "2026-03-14", consumer); got[0] != "days 2026-03-14" {
		t.Errorf("the run was %q", got)
	}
	expectStored(t, store, 1)
}

// destinations returns an empty one of each sort. A database table records neither
// its partitioning nor its empty partitions.
func destinations(t *testing.T) []batch.Sink {
	dir := t.TempDir()
	files, err := dataset.New(local.FileSystem{}, filepath.Join(dir, "data"), dataset.Options{Formats: builtin.Registry()})
	if err != nil {
		t.Fatal(err)
	}
	return []batch.Sink{&memstore.Store{}, files, sqlite.OpenFile(filepath.Join(dir, "data.db")).Table("", "t")}
}

func TestAMissingUpstreamPartitionIsAnError(t *testing.T) {
	for _, destination := range destinations(t) {
		producer := hourly(t, "at:day", "", destination)
		consumer, store := counting(t, "at:month", "", producer, same)
		for _, c := range [][2]string{{"2026-02-01..2026-02-28", "2026-02-01..2026-02-26"}, {"2026-02-27..2026-02-28", "2026-02-27..2026-02-28"}} {
			_, err := materialize(t, consumer, "2026-02")
			if expectError(t, err, c[0]); !errors.Is(err, asset.ErrMissing) {
				t.Fatal(err)
			}
			mustMaterialize(t, producer, c[1])
		}
		mustMaterialize(t, consumer, "2026-02")
		expectStored(t, store, 28*24)
	}
}

func TestAnUpstreamTableMustExistButMayBeEmpty(t *testing.T) {
	for _, destination := range slices.Delete(destinations(t), 1, 2) { // a dataset is always partitioned
		whole := &asset.Asset{Name: "whole", Func: returning([]row{}), Destinations: []batch.Sink{destination}}
		consumer, store := counting(t, "at:day", "", whole, same)
		if _, err := materialize(t, consumer, "2026-02-01"); !errors.Is(err, asset.ErrMissing) {
			t.Fatal(err)
		}
		mustMaterialize(t, whole, "")
		mustMaterialize(t, consumer, "2026-02-01")
		expectStored(t, store, 0)
	}
}

func TestAnEmptyPartitionOfThisRunIsNotMissing(t *testing.T) {
	for _, destination := range destinations(t) {
		producer := hourly(t, "at:day", "", destination)
		producer.Func = returning([]tick{})
		consumer, store := counting(t, "at:day", "", producer, same)
		mustRun(t, "2026-03-14", consumer)
		expectStored(t, store, 0)
	}
}

func TestTheConsumerChoosesItsRepresentation(t *testing.T) {
	byV := partition.Scheme{Column: "v"}
	producer := &asset.Asset{Name: "a", Func: returning([]row{{1}, {2}, {2}}), Partitioning: byV, Destinations: []batch.Sink{&memstore.Store{}}}
	mustMaterialize(t, producer, "")
	store := &memstore.Store{}
	consumer := &asset.Asset{Name: "b", Partitioning: byV, Upstream: []*asset.Asset{producer}, Destinations: []batch.Sink{store},
		Func: func(ctx context.Context, in asset.Input) (any, error) {
			if own, err := in.Upstream(producer).Table(ctx); err != nil || own.Key() != "arrow" {
				t.Errorf("got %v, %v", own, err)
			}
			frame, err := in.Upstream(producer).To(ctx, "columns")
			if _, ok := frame.(*table.Frame); !ok {
				t.Errorf("got %T, %v", frame, err)
			}
			_, err = in.Upstream(&asset.Asset{Name: "stranger"}).Rows(ctx)
			expectError(t, err, `"stranger" is not listed`)
			return in.Upstream(producer), nil
		}}
	if report := mustMaterialize(t, consumer, "2").Reports[0]; report.RowsRead != 2 || len(report.Notices) > 0 {
		t.Errorf("the report is %+v", report)
	}
	expectStored(t, store, 2, 2)
}

func TestRunOrdersAssetsAndNamesACycle(t *testing.T) {
	define := func(name string, upstream ...*asset.Asset) *asset.Asset {
		return &asset.Asset{Name: name, Func: returning(row{1}), Upstream: upstream}
	}
	a := define("a")
	b, c := define("b", a), define("c", a)
	d := define("d", b, c)
	if got := mustRun(t, "", d, a); !slices.Equal(got, []string{"a ", "b ", "c ", "d "}) {
		t.Errorf("the run was %q", got)
	}
	b.Func = returning(7)
	if results, err := asset.Run(t.Context(), "", d); err == nil || len(results) != 2 {
		t.Errorf("got %v, %v", results, err)
	}
	a.Upstream = []*asset.Asset{c}
	results, err := asset.Run(t.Context(), "", d)
	if expectError(t, err, ": a needs c needs a"); !errors.Is(err, asset.ErrCycle) || results != nil {
		t.Errorf("got %v, %v", results, err)
	}
}
