// Command assets turns ragged API records into a daily table, and that into a
// monthly summary. It keeps both under the directory that it is given:
//
//	go run ./examples/assets /tmp/shop
package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

// Order is a row of the daily table.
type Order struct {
	ID     int64     `weft:"id"`
	At     time.Time `weft:"at"`
	Cents  int64     `weft:"cents"`
	Coupon *string   `weft:"coupon"`
}

// Summary is a row of the monthly table.
type Summary struct {
	Month   time.Time `weft:"month"`
	Orders  int       `weft:"orders"`
	Coupons int       `weft:"coupons"`
	Cents   int64     `weft:"cents"`
}

// fetchOrders stands for an API whose records differ in their keys and types.
func fetchOrders(_ context.Context, in asset.Input) (iter.Seq[map[string]any], error) {
	return func(yield func(map[string]any) bool) {
		for day := in.Start; day.Before(in.End); day = day.AddDate(0, 0, 1) {
			id, at := 2*day.YearDay(), day.Add(9*time.Hour).Format(time.RFC3339)
			if !yield(map[string]any{"id": id, "at": at, "cents": 1250, "trace": "a1"}) ||
				!yield(map[string]any{"id": fmt.Sprint(id + 1), "at": at, "cents": "800", "coupon": "SPRING"}) {
				return
			}
		}
	}, nil
}

func summarize(orders *asset.Asset) asset.Func {
	return func(ctx context.Context, in asset.Input) (any, error) {
		rows, err := asset.Structs[Order](ctx, in.Upstream(orders))
		if err != nil {
			return nil, err
		}
		summary := Summary{Month: in.Start, Orders: len(rows)}
		for _, order := range rows {
			if summary.Cents += order.Cents; order.Coupon != nil {
				summary.Coupons++
			}
		}
		return summary, nil
	}
}

func define(dir string) (*asset.Asset, error) {
	columns, err := schema.Of[Order]()
	if err != nil {
		return nil, err
	}
	days, err := dataset.New(local.FileSystem{}, filepath.Join(dir, "orders"), dataset.Options{})
	if err != nil {
		return nil, err
	}
	months, err := dataset.New(local.FileSystem{}, filepath.Join(dir, "summary"), dataset.Options{})
	if err != nil {
		return nil, err
	}
	orders := &asset.Asset{
		Name:         "orders",
		Func:         asset.Typed(fetchOrders),
		Schema:       columns,
		Strategy:     asset.Reconcile,
		Partitioning: partition.Scheme{Column: "at", Every: partition.Day},
		Destinations: []batch.Sink{days},
	}
	return &asset.Asset{
		Name:         "summary",
		Func:         summarize(orders),
		Partitioning: partition.Scheme{Column: "month", Every: partition.Month},
		Destinations: []batch.Sink{months},
		Upstream:     []*asset.Asset{orders},
	}, nil
}

func run(ctx context.Context, dir string, out io.Writer) error {
	summary, err := define(dir)
	if err != nil {
		return err
	}
	results, err := asset.Run(ctx, "2026-03", summary)
	for _, result := range results {
		for _, report := range result.Reports {
			fmt.Fprintf(out, "%s %s: %d written\n", result.Asset, result.Window, report.RowsWritten)
			for _, notice := range report.Notices {
				fmt.Fprintln(out, "  "+notice.Message)
			}
		}
	}
	return err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: assets DIRECTORY")
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}
