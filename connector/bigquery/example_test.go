package bigquery_test

import (
	"context"
	"log"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/connector/bigquery"
)

func ExampleOpen() {
	shop, err := bigquery.Open("my-project", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer shop.Close()
	orders := shop.Table("orders")
	if err := weft.Transfer(context.Background(), weft.Path("orders.csv"), orders); err != nil {
		log.Print(err)
	}
}
