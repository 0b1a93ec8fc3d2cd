package main

import (
	"io"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/table"
)

// columns sets frames against arrow-go, with the copying between Arrow and Go slices that its users write.
func (*race) columns(o orders) {
	read := func(path string) (any, error) { return readFrame(path) }
	o.read("CSV to columns", o.csv, read, csvPeer, thenSlices(readArrowCSV))
	o.read("Parquet to columns", o.parquet, read, parquetPeer, thenSlices(readArrowParquet))
	load := func() (*table.Frame, error) { return readFrame(o.parquet) }
	o.write("columns to CSV", o.csv, load, "arrow-go's csv", func(w io.Writer, f *table.Frame) error { return writeArrowCSV(w, recordOf(f)) })
	o.write("columns to Parquet", o.parquet, load, parquetPeer, func(w io.Writer, f *table.Frame) error { return writeArrowParquet(w, recordOf(f)) })
}

func readFrame(path string) (*table.Frame, error) {
	t, err := weft.ReadTable(ctx, path)
	if err != nil {
		return nil, err
	}
	return t.Frame()
}

func thenSlices(read func(string) (any, error)) func(string) (any, error) {
	return func(path string) (any, error) {
		whole, err := read(path)
		if err != nil {
			return nil, err
		}
		var columns []table.Column
		for i, field := range orderFields {
			switch chunks := whole.(arrow.Table).Column(i); field.Type.ID() {
			case arrow.INT64:
				columns = append(columns, sliceOf(chunks, (*array.Int64).Value))
			case arrow.FLOAT64:
				columns = append(columns, sliceOf(chunks, (*array.Float64).Value))
			case arrow.BOOL:
				columns = append(columns, sliceOf(chunks, (*array.Boolean).Value))
			case arrow.DATE32:
				columns = append(columns, sliceOf(chunks, func(a *array.Date32, row int) table.Date { return table.Date(a.Value(row)) }))
			default:
				columns = append(columns, sliceOf(chunks, (*array.String).Value))
			}
		}
		return table.NewFrame(columns...)
	}
}

func sliceOf[A, T any](column *arrow.Column, at func(A, int) T) table.Column {
	values := make([]T, 0, column.Len())
	for _, chunk := range column.Data().Chunks() {
		typed := chunk.(A)
		for row := range chunk.Len() {
			values = append(values, at(typed, row))
		}
	}
	return table.NewColumn(column.Name(), values)
}

func recordOf(frame *table.Frame) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema)
	for i, column := range frame.Columns() {
		switch values, _ := column.Data(); values := values.(type) {
		case []int64:
			builder.Field(i).(*array.Int64Builder).AppendValues(values, nil)
		case []float64:
			builder.Field(i).(*array.Float64Builder).AppendValues(values, nil)
		case []bool:
			builder.Field(i).(*array.BooleanBuilder).AppendValues(values, nil)
		case []table.Date:
			builder.Field(i).(*array.Date32Builder).AppendValues(unsafe.Slice((*arrow.Date32)(unsafe.SliceData(values)), len(values)), nil)
		case []string:
			builder.Field(i).(*array.StringBuilder).AppendValues(values, nil)
		}
	}
	return builder.NewRecordBatch()
}
