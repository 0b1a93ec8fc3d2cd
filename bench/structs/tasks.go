package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/jszwec/csvutil"
	"github.com/parquet-go/parquet-go"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/bench/shapes"
	"github.com/weft-data/weft/table"
)

// order has types that all three libraries take as they are. The dates are text for
// csvutil, by their marshalling methods, and day numbers for parquet-go.
type order struct {
	OrderID   int64      `weft:"order_id" csv:"order_id" parquet:"order_id"`
	PartID    int64      `weft:"part_id" csv:"part_id" parquet:"part_id"`
	Line      int64      `weft:"line" csv:"line" parquet:"line"`
	Quantity  int64      `weft:"quantity" csv:"quantity" parquet:"quantity"`
	Price     float64    `weft:"price" csv:"price" parquet:"price"`
	Discount  float64    `weft:"discount" csv:"discount" parquet:"discount"`
	Status    string     `weft:"status" csv:"status" parquet:"status,dict"`
	OrderDate table.Date `weft:"order_date" csv:"order_date" parquet:"order_date,date"`
	ShipDate  table.Date `weft:"ship_date" csv:"ship_date" parquet:"ship_date,date"`
	ShipMode  string     `weft:"ship_mode" csv:"ship_mode" parquet:"ship_mode,dict"`
	Gift      bool       `weft:"gift" csv:"gift" parquet:"gift"`
	Comment   string     `weft:"comment" csv:"comment" parquet:"comment"`
}

var (
	ctx    = context.Background()
	snappy = parquet.Compression(&parquet.Snappy)
)

// inputs is one table in each form. The Parquet file is the peer's own.
type inputs struct {
	csv, parquet string
	orders       []order
}

func prepare(dir string, rows int) (in inputs, err error) {
	in.csv, in.parquet = filepath.Join(dir, "orders.csv"), filepath.Join(dir, "orders.parquet")
	var text bytes.Buffer
	if err := errors.Join(shapes.Orders.Write(&text, rows, 1), os.WriteFile(in.csv, text.Bytes(), 0o600)); err != nil {
		return in, err
	}
	if err := csvutil.Unmarshal(text.Bytes(), &in.orders); err != nil {
		return in, err
	}
	return in, parquet.WriteFile(in.parquet, in.orders, snappy)
}

// task is one comparison. Its contestants are Weft and then the peer.
type task struct {
	name, peer  string
	contestants func() [2]contestant
}

func tasks(in inputs) []task {
	return []task{
		{"CSV to structs", "csvutil", func() [2]contestant {
			return [2]contestant{in.reader(in.csv, readWeft), in.reader(in.csv, readCSV)}
		}},
		{"structs to CSV", "csvutil", func() [2]contestant {
			return in.writers("csv", in.orders, func(w io.Writer) error { return writeCSV(w, in.orders) })
		}},
		{"Parquet to structs", "parquet-go", func() [2]contestant {
			peer := func(path string) ([]order, error) { return parquet.ReadFile[order](path) }
			return [2]contestant{in.reader(in.parquet, readWeft), in.reader(in.parquet, peer)}
		}},
		{"structs to Parquet", "parquet-go", func() [2]contestant {
			return in.writers("parquet", in.orders, func(w io.Writer) error { return parquet.Write(w, in.orders, snappy) })
		}},
		{"maps to Parquet", "parquet-go, given the schema", func() [2]contestant {
			maps := mapsOf(in.orders)
			return in.writers("parquet", maps, func(w io.Writer) error { return parquet.Write(w, maps, snappy, parquet.SchemaOf(order{})) })
		}},
	}
}

func (in inputs) check(got []order, err error) error {
	if err == nil && !slices.Equal(got, in.orders) {
		return errors.New("the rows differ")
	}
	return err
}

func (in inputs) reader(path string, read func(string) ([]order, error)) contestant {
	return func() (func() error, error) {
		got, err := read(path)
		return func() error { return in.check(got, nil) }, err
	}
}

// writers write to memory, since Weft syncs a file and the peers do not.
func (in inputs) writers(format string, data any, peer func(io.Writer) error) (both [2]contestant) {
	var output bytes.Buffer
	own := func(w io.Writer) error { return weft.WriteTo(ctx, w, data, weft.To(format)) }
	for i, write := range []func(io.Writer) error{own, peer} {
		both[i] = func() (func() error, error) {
			output.Reset()
			return func() error { return in.check(weft.ReadFrom[order](ctx, &output, weft.From(format))) }, write(&output)
		}
	}
	return both
}

func readWeft(path string) ([]order, error) { return weft.Read[order](ctx, path) }

// readCSV uses Unmarshal, which sizes the slice once and is csvutil's quickest way.
func readCSV(path string) (orders []order, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	err = csvutil.Unmarshal(text, &orders)
	return orders, err
}

func writeCSV(w io.Writer, orders []order) error {
	writer := csv.NewWriter(bufio.NewWriterSize(w, 64<<10))
	err := csvutil.NewEncoder(writer).Encode(orders)
	writer.Flush()
	return errors.Join(err, writer.Error())
}

func mapsOf(orders []order) []map[string]any {
	maps := make([]map[string]any, len(orders))
	for i, o := range orders {
		maps[i] = map[string]any{
			"order_id": o.OrderID, "part_id": o.PartID, "line": o.Line, "quantity": o.Quantity, "price": o.Price, "discount": o.Discount,
			"status": o.Status, "order_date": o.OrderDate, "ship_date": o.ShipDate, "ship_mode": o.ShipMode, "gift": o.Gift, "comment": o.Comment,
		}
	}
	return maps
}
