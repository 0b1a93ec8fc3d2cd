package docs_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/pipeline/databases"
	"github.com/weft-data/weft/storage/local"
	"github.com/weft-data/weft/table"
)

type Order struct {
	ID    int64          `weft:"order_id"`
	At    time.Time      `weft:"ordered_at"`
	Zip   string         `weft:"zip"`
	Total *table.Decimal `weft:"total,type=decimal(12,2)"`
}

// enter moves into a copy of examples/ that also holds the files that a page spells out.
func enter(t *testing.T, page string) context.Context {
	text, err := os.ReadFile(page)
	must(t, err)
	t.Chdir(filepath.Join(workspace(t), "examples"))
	writeNamedFiles(t, string(text), ".")
	return t.Context()
}

func exampleOrders(t *testing.T) []Order {
	orders, err := weft.Read[Order](t.Context(), "orders.csv")
	must(t, err)
	return orders
}

func prints(t *testing.T, want string, values ...any) {
	t.Helper()
	if got := fmt.Sprintln(values...); got != want+"\n" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadme(t *testing.T) {
	t.Chdir(workspace(t))
	ctx := t.Context()
	type Order struct {
		ID    int64    `weft:"order_id"`
		Zip   string   `weft:"zip"`
		Total *float64 `weft:"total"`
	}
	orders, err := weft.Read[Order](ctx, "examples/orders.csv")
	must(t, err)
	err = weft.Write(ctx, "orders.parquet", orders)
	must(t, err)
	prints(t, "{1003 04109 <nil>}", orders[2])
}

func TestGoPage(t *testing.T) {
	ctx := enter(t, "go.md")
	orders, err := weft.Read[Order](ctx, "orders.csv")
	must(t, err)
	err = weft.Write(ctx, "orders.parquet", orders)
	must(t, err)
	var zips []string
	for order, err := range weft.Scan[Order](ctx, "orders.parquet") {
		must(t, err)
		zips = append(zips, order.Zip)
	}
	prints(t, "[01067 80331 04109 01067 20457]", zips)

	db := sqlite.OpenFile("shop.db")
	err = weft.Transfer(ctx, weft.Path("orders.csv"), db.Table("", "orders"), weft.Mode(batch.Upsert, "order_id"))
	must(t, err)
	stored, err := weft.ReadSource[Order](ctx, db.Table("", "orders"))
	must(t, err)
	err = weft.Write(ctx, "orders/", stored, weft.Partition("ordered_at:month", ""))
	must(t, err)
	month, err := weft.Read[Order](ctx, "orders/ordered_at_month=2026-03/weft.parquet")
	must(t, err)
	prints(t, fmt.Sprint(orders), month)
}

func TestTablesPage(test *testing.T) {
	enter(test, "tables.md")
	orders := exampleOrders(test)
	t, err := table.From(orders)
	must(test, err)
	early, err := t.FilterRange("ordered_at", "2026-03", "2026-03-03")
	must(test, err)
	kept := early.Data().([]Order)
	record, err := early.To("arrow")
	must(test, err)
	prints(test, "4 4", len(kept), record.(arrow.RecordBatch).NumRows())

	frame, err := table.NewFrame(
		table.NewColumn("id", []int64{1, 2}),
		table.NewColumn("name", []string{"a", ""}).WithNulls([]bool{false, true}),
	)
	must(test, err)
	ids, err := table.Values[int64](frame, "id")
	must(test, err)
	var names []any
	for _, row := range frame.All() {
		names = append(names, row.Get("name"))
	}
	first := frame.Slice(0, 1)
	prints(test, "[1 2] [a <nil>] 1", ids, names, first.Len())
}

func TestPartitionsPage(t *testing.T) {
	enter(t, "partitions.md")
	orders := exampleOrders(t)
	scheme, err := partition.ParseScheme("ordered_at:day", "Europe/Berlin")
	must(t, err)
	window, err := scheme.ParseWindow("2026-03-01..2026-03-03", time.Now())
	must(t, err)
	pieces, err := partition.Slice(orders, scheme, window)
	must(t, err)
	prints(t, "3 2", len(pieces), len(pieces[0].Data.([]Order)))
}

func TestDatabasesPage(t *testing.T) {
	ctx := enter(t, "databases.md")
	orders := exampleOrders(t)
	pool, err := sql.Open("sqlite3", "shop.db")
	must(t, err)
	defer pool.Close()

	db, err := sqlite.Open("sqlite:shop.db")
	must(t, err)
	err = weft.Transfer(ctx, batch.FromTable(orders), db.Table("", "orders"), weft.Mode(batch.Upsert, "order_id"))
	must(t, err)
	db = sqlite.Borrow(pool)
	query, err := db.Query("select * from orders where order_id > :last", map[string]any{"last": 1003})
	must(t, err)
	recent, err := weft.ReadSource[Order](ctx, query)
	must(t, err)
	rows, err := pool.QueryContext(ctx, "select * from orders")
	must(t, err)
	defer rows.Close()
	all, err := weft.ReadSource[Order](ctx, sqldb.FromRows(rows))
	must(t, err)
	must(t, rows.Err())
	prints(t, fmt.Sprint(orders[3:], orders), recent, all)
}

func TestConfigurationPage(t *testing.T) {
	ctx := enter(t, "configuration.md")
	t.Setenv("WAREHOUSE_URL", "sqlite:warehouse.db")
	catalog := pipeline.NewCatalog()
	err := databases.Register(catalog)
	must(t, err)
	builder := pipeline.Builder{Catalog: catalog}
	job, err := builder.Load(ctx, "load.yaml")
	must(t, err)
	p, err := builder.Build(ctx, job)
	must(t, err)
	defer p.Close()
	report, err := p.Run(ctx)
	must(t, err)
	prints(t, "3 2", report.RowsWritten, report.RowsFiltered)
}

func TestBackfillsPage(t *testing.T) {
	ctx := enter(t, "backfills.md")
	must(t, os.Mkdir("in", 0o777))
	must(t, os.Rename("fixed.csv", "in/2026-03-14.csv"))
	builder := pipeline.Builder{Catalog: pipeline.NewCatalog()}
	job, err := builder.Load(ctx, "events.yaml")
	must(t, err)
	report, err := backfill.Job{Builder: builder, Config: job, Pool: backfill.Pool{Parallel: 8}}.
		Run(ctx, backfill.Selection{Windows: []string{"2026-03-14"}, Missing: true})
	if err == nil {
		err = report.Err()
	}
	must(t, err)
	events, err := weft.Read[table.Record](ctx, "events")
	prints(t, "2 <nil>", len(events), err)
}

func TestBackfillsPageOnAssets(t *testing.T) {
	ctx, store := t.Context(), &memstore.Store{}
	dailyOrders := &asset.Asset{
		Name:         "orders",
		Func:         func(_ context.Context, in asset.Input) (any, error) { return Order{At: in.Start}, nil },
		Partitioning: partition.Scheme{Column: "ordered_at", Every: partition.Day},
		Destinations: []batch.Sink{store},
	}
	report, err := backfill.Pool{Chunk: 7}.Materialize(ctx, dailyOrders, backfill.Selection{Windows: []string{"last:90"}})
	must(t, err)
	must(t, report.Err())
	weeks, err := weft.ReadSource[Order](ctx, store)
	prints(t, "13 <nil>", len(weeks), err)
}

func TestAssetsPage(t *testing.T) {
	ctx := enter(t, "assets.md")
	days, err := dataset.New(local.FileSystem{}, "orders", dataset.Options{})
	must(t, err)
	orders := &asset.Asset{
		Name: "orders",
		Func: func(ctx context.Context, _ asset.Input) (any, error) {
			return weft.Scan[Order](ctx, "orders.csv"), nil
		},
		Partitioning: partition.Scheme{Column: "ordered_at", Every: partition.Day},
		Destinations: []batch.Sink{days},
	}
	summary := &asset.Asset{
		Name: "summary",
		Func: func(ctx context.Context, in asset.Input) (any, error) {
			rows, err := asset.Structs[Order](ctx, in.Upstream(orders))
			return map[string]any{"month": in.Start, "orders": len(rows)}, err
		},
		Partitioning: partition.Scheme{Column: "month", Every: partition.Month},
		Destinations: []batch.Sink{sqlite.OpenFile("shop.db").Table("", "summary")},
		Upstream:     []*asset.Asset{orders},
	}
	results, err := asset.Run(ctx, "2026-03", summary)
	must(t, err)
	months, err := weft.ReadSource[map[string]any](ctx, summary.Destinations[0].(batch.Source))
	prints(t, "2 [map[month:2026-03-01 00:00:00 +0000 UTC orders:5]] <nil>", len(results), months, err)
}
