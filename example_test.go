package weft_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/table"
)

type Order struct {
	ID    int64         `weft:"order_id"`
	Zip   string        `weft:"zip"`
	Day   table.Date    `weft:"day"`
	Total table.Decimal `weft:"total,type=decimal(12,2)"`
	Note  *string       `weft:"note"`
}

const ordersCSV = `order_id;zip;day;total;note
1;01067;14.03.2026;1.250,50;
2;80331;15.03.2026;3,25;gift
`

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "orders")
	if err != nil {
		log.Fatal(err)
	}
	orders, err := weft.ReadFrom[Order](ctx, strings.NewReader(ordersCSV), weft.From("csv"))
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "orders.parquet")
	if err := weft.Write(ctx, path, orders); err != nil {
		log.Fatal(err)
	}
	fmt.Println(weft.Read[Order](ctx, path, weft.Where("total > 100")))
	os.RemoveAll(dir)
	// Output: [{1 01067 2026-03-14 1250.50 <nil>}] <nil>
}

func ExampleScanFrom() {
	for order, err := range weft.ScanFrom[Order](context.Background(), strings.NewReader(ordersCSV), weft.From("csv")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(order.Zip, order.Total)
	}
	// Output:
	// 01067 1250.50
	// 80331 3.25
}

func ExampleWriteTo() {
	rows := []map[string]any{{"id": 1}, {"id": 2, "at": time.Date(2026, 3, 14, 9, 30, 0, 0, time.UTC)}}
	if err := weft.WriteTo(context.Background(), os.Stdout, rows, weft.To("jsonl")); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"id":1,"at":null}
	// {"id":2,"at":"2026-03-14T09:30:00Z"}
}

func ExampleCopyStream() {
	var report weft.Report
	err := weft.CopyStream(context.Background(), strings.NewReader("k,v\na,1\nb,oops\n"), os.Stdout,
		weft.From("csv"), weft.Type("v", "int64"), weft.Rejects(""), weft.ReportTo(&report))
	fmt.Println(report.RowsRead, "read,", report.RowsRejected, "rejected,", err)
	// Output:
	// k,v
	// a,1
	// 2 read, 1 rejected, <nil>
}

func ExampleTransfer() {
	type Visit struct {
		At time.Time `weft:"at"`
	}
	visits := func(yield func(Visit) bool) {
		for hour := 0; hour < 48 && yield(Visit{time.Date(2026, 3, 14, hour, 0, 0, 0, time.UTC)}); {
			hour++
		}
	}
	dir, err := os.MkdirTemp("", "visits")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	err = weft.Transfer(context.Background(), batch.FromTable(visits), weft.Path(filepath.Join(dir, "visits")), weft.Partition("at:day", "UTC"))
	days, _ := os.ReadDir(filepath.Join(dir, "visits"))
	fmt.Println(days, err)
	// Output: [d at_day=2026-03-14/ d at_day=2026-03-15/] <nil>
}
