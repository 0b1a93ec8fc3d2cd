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
)

var snappy = parquet.Compression(&parquet.Snappy)

func (*race) structs(o orders) {
	load := func() ([]order, error) { return parquet.ReadFile[order](o.parquet) }
	o.csvStructs("structs", o.csv, load)
	o.parquetStructs("structs", o.parquet, load)
}

func (f fixture[T]) csvStructs(kind, path string, load func() ([]T, error)) {
	f.read("CSV to "+kind, path, readWeft[T], "csvutil", readCSV[T])
	write(f, kind+" to CSV", path, load, "csvutil", writeCSV)
}

func (f fixture[T]) parquetStructs(kind, path string, load func() ([]T, error)) {
	f.read("Parquet to "+kind, path, readWeft[T], "parquet-go", func(path string) (any, error) { return parquet.ReadFile[T](path) })
	write(f, kind+" to Parquet", path, load, "parquet-go", writeParquet)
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

func writeCSV[T any](w io.Writer, rows []T) error {
	writer := csv.NewWriter(w)
	err := csvutil.NewEncoder(writer).Encode(rows)
	writer.Flush()
	return errors.Join(err, writer.Error())
}

func writeParquet[T any](w io.Writer, rows []T) error { return parquet.Write(w, rows, snappy) }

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
