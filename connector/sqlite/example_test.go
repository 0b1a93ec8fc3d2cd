package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqlite"
)

func Example() {
	type Order struct {
		ID    int64   `weft:"id"`
		Total float64 `weft:"total"`
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	db := sqlite.OpenFile(filepath.Join(dir, "shop.db"))
	orders := batch.FromTable([]Order{{1, 5}, {2, 19.5}})
	if err := weft.Transfer(ctx, orders, db.Table("", "orders"), weft.Mode(batch.Upsert, "id")); err != nil {
		log.Panic(err)
	}
	query, err := db.Query("SELECT * FROM orders WHERE total > :least", map[string]any{"least": 10})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(weft.ReadSource[Order](ctx, query))
	// Output: [{2 19.5}] <nil>
}
