package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"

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

var snappy = parquet.Compression(&parquet.Snappy)

// orders is one table as structs and as files.
type orders struct {
	fixture[order]
	csv, parquet string
}

func (r *race) newOrders(rows int) orders {
	o := orders{fixture: fixture[order]{race: r, equal: func(a, b order) bool { return a == b }}}
	o.csv = r.save("orders.csv", func(w io.Writer) error { return shapes.Orders.Write(w, rows, *seed) })
	read, err := readCSV[order](o.csv)
	o.rows, _ = read.([]order)
	r.err = errors.Join(r.err, err)
	o.parquet = r.save("orders.parquet", writeParquet(o.rows))
	return o
}

func (*race) structs(o orders) {
	o.csvStructs("structs", o.csv)
	o.parquetStructs("structs", o.parquet)
}

func (f fixture[T]) csvStructs(kind, path string) {
	f.read("CSV to "+kind, path, readWeft[T], "csvutil", readCSV[T])
	f.write(kind+" to CSV", "csv", f.rows, "csvutil", writeCSV(f.rows))
}

func (f fixture[T]) parquetStructs(kind, path string) {
	f.read("Parquet to "+kind, path, readWeft[T], "parquet-go", func(path string) (any, error) { return parquet.ReadFile[T](path) })
	f.write(kind+" to Parquet", "parquet", f.rows, "parquet-go", writeParquet(f.rows))
}

func readWeft[T any](path string) (any, error) { return weft.Read[T](ctx, path) }

// readCSV uses Unmarshal, which sizes the slice once and is csvutil's quickest way.
func readCSV[T any](path string) (any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var rows []T
	err = csvutil.Unmarshal(text, &rows)
	return rows, err
}

func writeCSV[T any](rows []T) func(io.Writer) error {
	return func(w io.Writer) error {
		writer := csv.NewWriter(w)
		err := csvutil.NewEncoder(writer).Encode(rows)
		writer.Flush()
		return errors.Join(err, writer.Error())
	}
}

func writeParquet[T any](rows []T) func(io.Writer) error {
	return func(w io.Writer) error { return parquet.Write(w, rows, snappy) }
}

// withCSV lends a reader of a file's records.
func withCSV(path string, use func(*csv.Reader) (any, error)) (any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(bufio.NewReaderSize(file, 32<<10))
	reader.ReuseRecord = true
	return use(reader)
}
