package main

import (
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/csv"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
)

var (
	integer, float, text = arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String

	orderFields = []arrow.Field{
		{Name: "order_id", Type: integer}, {Name: "part_id", Type: integer}, {Name: "line", Type: integer}, {Name: "quantity", Type: integer},
		{Name: "price", Type: float}, {Name: "discount", Type: float}, {Name: "status", Type: text},
		{Name: "order_date", Type: arrow.FixedWidthTypes.Date32}, {Name: "ship_date", Type: arrow.FixedWidthTypes.Date32},
		{Name: "ship_mode", Type: text}, {Name: "gift", Type: arrow.FixedWidthTypes.Boolean}, {Name: "comment", Type: text},
	}
	arrowSchema = arrow.NewSchema(orderFields, nil)
)

const (
	csvPeer, parquetPeer = "arrow-go's csv, given the schema", "pqarrow"
	chunkRows            = 1 << 14
)

func (*race) arrow(o orders) {
	o.read("CSV to Arrow", o.csv, readWeftArrow, csvPeer, readArrowCSV)
	o.read("Parquet to Arrow", o.parquet, readWeftArrow, parquetPeer, readArrowParquet)
	load := func() (arrow.RecordBatch, error) { return batch.Collect(ctx, weft.Path(o.parquet)) }
	o.write("Arrow to CSV", o.csv, load, "arrow-go's csv", writeArrowCSV)
	o.write("Arrow to Parquet", o.parquet, load, parquetPeer, writeArrowParquet)
}

func readWeftArrow(path string) (any, error) { return weft.ReadTable(ctx, path) }

func readArrowCSV(path string) (any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file, arrowSchema, csv.WithHeader(true), csv.WithChunk(chunkRows))
	var records []arrow.RecordBatch
	for reader.Next() {
		reader.RecordBatch().Retain()
		records = append(records, reader.RecordBatch())
	}
	return array.NewTableFromRecords(reader.Schema(), records), reader.Err()
}

func readArrowParquet(path string) (any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return pqarrow.ReadTable(ctx, file, nil, pqarrow.ArrowReadProperties{Parallel: true, BatchSize: chunkRows}, memory.DefaultAllocator)
}

// writeArrowCSV goes slice by slice, since the writer makes strings of a whole record first.
func writeArrowCSV(w io.Writer, record arrow.RecordBatch) (err error) {
	writer := csv.NewWriter(w, record.Schema(), csv.WithHeader(true))
	for start := int64(0); start < record.NumRows() && err == nil; start += chunkRows {
		err = writer.Write(record.NewSlice(start, min(start+chunkRows, record.NumRows())))
	}
	return errors.Join(err, writer.Flush())
}

// writeArrowParquet has dictionaries where parquet-go's tags do, which is quicker than everywhere.
func writeArrowParquet(w io.Writer, record arrow.RecordBatch) error {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false),
		parquet.WithDictionaryFor("status", true), parquet.WithDictionaryFor("ship_mode", true))
	writer, err := pqarrow.NewFileWriter(record.Schema(), w, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	return errors.Join(writer.Write(record), writer.Close())
}
