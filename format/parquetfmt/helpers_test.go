package parquetfmt

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// generated returns a table of the columns "name: type, ..." whose cells come from a function.
func generated(t testing.TB, columns string, rows int, cell func(column, row int) any) batchtest.Table {
	t.Helper()
	s := schema.New(must(schema.ParseType("struct<" + columns + ">")).Fields...)
	builders := make([]*vector.Column, s.Len())
	for i, field := range s.Fields() {
		builders[i] = vector.NewColumn(field.Type, rows)
		for row := range rows {
			if err := builders[i].AppendValue(must(value.Normalize(cell(i, row)))); err != nil {
				t.Fatal(err)
			}
		}
	}
	table := batchtest.Table{Schema: s, Record: vector.FinishRecord(vector.ArrowSchema(s), builders, rows)}
	t.Cleanup(table.Release)
	return table
}

func column(t testing.TB, typ string, cells ...any) batchtest.Table {
	t.Helper()
	return generated(t, "c: "+typ, len(cells), func(_, row int) any { return cells[row] })
}

func encode(t testing.TB, table batchtest.Table) []byte {
	t.Helper()
	return table.Encode(t, must(newWriter(format.WriteOptions{})))
}

// encodeInBatches ends a row group after each batch if groups is set.
func encodeInBatches(ctx context.Context, table batchtest.Table, options format.WriteOptions, rows int, groups bool) ([]byte, error) {
	var file bytes.Buffer
	e, err := must(newWriter(options)).Begin(ctx, &file, table.Schema)
	if err != nil {
		return nil, err
	}
	defer e.Discard()
	table.BatchRows = rows
	for b, err := range must(table.Open(ctx, batch.Request{})).Batches() {
		must(0, err)
		if err = e.Write(b); err == nil && groups {
			err = e.(*encoder).endGroup()
		}
		if err != nil {
			return nil, err
		}
	}
	err = e.Finish()
	return file.Bytes(), err
}

func libraryEncode(record arrow.RecordBatch, groupRows int64, options ...parquet.WriterProperty) []byte {
	table := array.NewTableFromRecords(record.Schema(), []arrow.RecordBatch{record})
	defer table.Release()
	var file bytes.Buffer
	must(0, pqarrow.WriteTable(table, &file, groupRows, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps()))
	return file.Bytes()
}

// reading is all that came of reading a file.
type reading struct {
	schema   schema.Schema
	rows     []string
	rejected []batch.BadRow
	filtered int64
	err      error
}

func read(ctx context.Context, file []byte, request batch.Request) (r reading) {
	stream, err := reader{}.Read(ctx, batchtest.Input("in.parquet", file), request)
	if err != nil {
		return reading{err: err}
	}
	defer stream.Close()
	r.schema = stream.Schema()
	for b, err := range stream.Batches() {
		if r.err = err; err != nil {
			break
		}
		r.rows = append(r.rows, batchtest.Table{Schema: r.schema, Record: b.RecordBatch}.Rows()...)
		r.rejected, r.filtered = append(r.rejected, b.Rejected...), r.filtered+b.Filtered
	}
	return r
}

func (r reading) expect(t testing.TB, want batchtest.Table) {
	t.Helper()
	if r.err != nil || len(r.rejected) > 0 || !r.schema.Equal(want.Schema) {
		t.Fatalf("read %s as %s, with the error %v and the bad rows %v", want.Schema, r.schema, r.err, r.rejected)
	}
	expectRows(t, r.rows, want.Rows())
}

func expectRows(t testing.TB, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d is\n%s, want\n%s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func footerOf(file []byte) *footer {
	return must(open(context.Background(), batchtest.Input("in.parquet", file))).footer
}

// withFooter returns a file whose footer is changed.
func withFooter(file []byte, change func(*footer)) []byte {
	f := footerOf(file)
	change(f)
	return append(bytes.Clone(file[:f.dataEnd]), withTrailer(must(marshal(&f.fileMetadata)))...)
}
