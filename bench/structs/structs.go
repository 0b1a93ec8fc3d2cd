package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/jszwec/csvutil"
	"github.com/parquet-go/parquet-go"

	"github.com/weft-data/weft"
)

var snappy = parquet.Compression(&parquet.Snappy)

func (*race) structs(o orders) {
	load := func() ([]order, error) { return readParquet[order](o.parquet) }
	o.csvStructs("structs", o.csv, load)
	o.parquetStructs("structs", o.parquet, load)
}

func (f fixture[T]) csvStructs(kind, path string, load func() ([]T, error)) {
	f.read("CSV to "+kind, path, readWeft[T], "csvutil", readCSV[T])
	f.write(kind+" to CSV", path, load, "csvutil", writeCSV)
}

func (f fixture[T]) parquetStructs(kind, path string, load func() ([]T, error)) {
	f.read("Parquet to "+kind, path, readWeft[T], "parquet-go", func(path string) (any, error) { return readParquet[T](path) })
	f.write(kind+" to Parquet", path, load, "parquet-go", writeParquet)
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

func readParquet[T any](path string) ([]T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := parquet.NewGenericReader[T](file)
	defer reader.Close()
	rows := make([]T, reader.NumRows())
	return rows, fill(reader, rows)
}

// fill reads some rows at a time. Asked for all at once, as by its ReadFile,
// parquet-go is slower and takes several times their memory.
func fill[T any](reader *parquet.GenericReader[T], rows []T) error {
	for some := range slices.Chunk(rows, 256) {
		if n, err := reader.Read(some); n < len(some) {
			return errors.Join(io.ErrUnexpectedEOF, err)
		}
	}
	return nil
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
