package main

import (
	"encoding/csv"
	"errors"
	"hash/maphash"
	"io"
	"iter"

	"github.com/parquet-go/parquet-go"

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

// orders is one table as files, and as what the peers read in them.
type orders struct {
	fixture[order]
	csv, parquet string
	tally        tally
}

// digest stands for every value of some rows, and their order.
type digest uint64

var digestSeed = maphash.MakeSeed()

func (d *digest) add(row order) {
	*d = *d*31 + digest(maphash.Comparable(digestSeed, row))
}

func (d *digest) check(rows iter.Seq2[order, error]) error {
	var got digest
	for row, err := range rows {
		if err != nil {
			return err
		}
		got.add(row)
	}
	if got != *d {
		return errDiffer
	}
	return nil
}

func (r *race) newOrders(rows int) orders {
	want := new(digest)
	o := orders{fixture: fixture[order]{r, rows, want.check}}
	o.csv = r.save("orders.csv", func(w io.Writer) error { return shapes.Orders.Write(w, rows, *seed) })
	o.parquet = r.save("orders.parquet", func(w io.Writer) error {
		writer := parquet.NewGenericWriter[order](w, snappy)
		var pending []order
		var failed error
		flush := func() {
			_, err := writer.Write(pending)
			pending, failed = pending[:0], errors.Join(failed, err)
		}
		_, err := withCSV(o.csv, func(reader *csv.Reader) (any, error) {
			return nil, decodeEach(reader, func(row *order) {
				want.add(*row)
				o.tally.add(row)
				if pending = append(pending, *row); len(pending) == chunkRows {
					flush()
				}
			})
		})
		flush()
		return errors.Join(err, failed, writer.Close())
	})
	return o
}
