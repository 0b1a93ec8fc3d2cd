package parquetfmt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func pickOne[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func forRandomTables(t *testing.T, n uint64, suits func(schema.Type) bool, check func(*testing.T, *rand.Rand, batchtest.Table)) {
	for seed := range n {
		r := rand.New(rand.NewPCG(seed, 1))
		fields := slices.DeleteFunc(batchtest.RandomSchema(r, 4).Fields(), func(f schema.Field) bool { return !throughout(f.Type, suits) })
		if len(fields) == 0 {
			continue
		}
		fields[0].NotNull = r.IntN(3) == 0 && fields[0].Type.Kind != schema.Null
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			table := batchtest.Random(r, schema.New(fields...), r.IntN(1<<r.IntN(13)))
			defer table.Release()
			check(t, r, table)
		})
	}
}

func throughout(t schema.Type, suits func(schema.Type) bool) bool {
	return suits(t) && !slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return !throughout(f.Type, suits) })
}

// librarySuits leaves out the types that arrow-go does not give back as they were.
func librarySuits(t schema.Type) bool {
	return t.Unit != schema.Second && t.Kind != schema.JSON && t.Kind != schema.Duration && t.Kind != schema.UUID && t.Kind != schema.Null
}

func TestAnyTableRoundTrips(t *testing.T) {
	forRandomTables(t, 300, func(schema.Type) bool { return true }, func(t *testing.T, r *rand.Rand, table batchtest.Table) {
		ctx := parallel.WithThreads(t.Context(), 1+r.IntN(4))
		options := format.WriteOptions{Compression: pickOne(r, "", "zstd", "gzip", "none")}
		file := must(encodeInBatches(ctx, table, options, 20+r.IntN(700), r.IntN(2) == 0))
		got := read(ctx, file, batch.Request{})
		got.expect(t, table)
		if got.schema.Fields()[0].NotNull != table.Schema.Fields()[0].NotNull {
			t.Error("the first column's nullability changed")
		}
	})
}

func TestLibraryReadsWhatIsWritten(t *testing.T) {
	forRandomTables(t, 150, librarySuits, func(t *testing.T, r *rand.Rand, table batchtest.Table) {
		options := format.WriteOptions{Compression: pickOne(r, "", "zstd", "gzip", "none")}
		expectRows(t, libraryRows(t, must(encodeInBatches(t.Context(), table, options, 1+r.IntN(700), false)), table.Schema), table.Rows())
	})
}

func libraryRows(t *testing.T, file []byte, s schema.Schema) (rows []string) {
	table := must(pqarrow.ReadTable(t.Context(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	defer table.Release()
	records := array.NewTableReader(table, 0)
	defer records.Release()
	for records.Next() {
		record := must(vector.Normalize(records.RecordBatch(), s, vector.ArrowSchema(s)))
		rows = append(rows, batchtest.Table{Schema: s, Record: record}.Rows()...)
		record.Release()
	}
	return rows
}

func TestReadsWhatTheLibraryWrites(t *testing.T) {
	codecs := compress.Codecs
	forRandomTables(t, 150, librarySuits, func(t *testing.T, r *rand.Rand, table batchtest.Table) {
		file := libraryEncode(table.Record, 50+r.Int64N(2000),
			parquet.WithCompression(pickOne(r, codecs.Uncompressed, codecs.Snappy, codecs.Gzip, codecs.Brotli, codecs.Lz4Raw)),
			parquet.WithDataPageVersion(pickOne(r, parquet.DataPageV1, parquet.DataPageV2)),
			parquet.WithDictionaryDefault(r.IntN(2) == 0), parquet.WithDictionaryPageSizeLimit(1+r.Int64N(4000)),
			parquet.WithDataPageSize(200+r.Int64N(4000)), parquet.WithBatchSize(1+r.Int64N(100)),
			parquet.WithStoreDecimalAsInteger(r.IntN(2) == 0))
		read(t.Context(), file, batch.Request{}).expect(t, table)
	})
}

// rareEncodings lists the types that each takes.
var rareEncodings = map[parquet.Encoding][]string{
	parquet.Encodings.DeltaBinaryPacked:    {"int32", "int64"},
	parquet.Encodings.DeltaLengthByteArray: {"string"},
	parquet.Encodings.DeltaByteArray:       {"bytes", "string"},
	parquet.Encodings.ByteStreamSplit:      {"float32", "float64", "int64", "decimal(20,2)"},
	parquet.Encodings.RLE:                  {"bool"},
}

func forRareEncodings(t *testing.T, rows int, check func(*testing.T, batchtest.Table, []byte)) {
	for encoding, types := range rareEncodings {
		for _, typ := range types {
			t.Run(fmt.Sprint(encoding, " ", typ), func(t *testing.T) {
				s := schema.New(schema.Field{Name: "c", Type: must(schema.ParseType(typ))})
				table := batchtest.Random(rand.New(rand.NewPCG(1, 2)), s, rows)
				defer table.Release()
				check(t, table, libraryEncode(table.Record, 1<<20,
					parquet.WithDictionaryDefault(false), parquet.WithEncoding(encoding), parquet.WithDataPageSize(2000)))
			})
		}
	}
}

func TestReadsRareEncodings(t *testing.T) {
	forRareEncodings(t, 3000, func(t *testing.T, table batchtest.Table, file []byte) {
		read(t.Context(), file, batch.Request{}).expect(t, table)
	})
}

func TestLimitsOfShape(t *testing.T) {
	var deep any = int64(7)
	for range schema.MaxDepth - 1 {
		deep = []any{deep, nil}
	}
	var wide strings.Builder
	for i := range schema.MaxColumns {
		fmt.Fprintf(&wide, ", c%d: int16", i)
	}
	for name, table := range map[string]batchtest.Table{
		"deep":       column(t, strings.Repeat("list<", schema.MaxDepth-1)+"int64"+strings.Repeat(">", schema.MaxDepth-1), deep, nil),
		"wide":       generated(t, wide.String()[2:], 3, func(column, row int) any { return column + row }),
		"long list":  column(t, "list<bool>", []any{}, slices.Repeat([]any{true, nil, false}, 100_000), []any{true}),
		"long text":  column(t, "string", strings.Repeat("long ", 1<<20), "short", nil),
		"no columns": {Record: vector.NewRecord(vector.ArrowSchema(schema.Schema{}), nil, 5)},
	} {
		t.Run(name, func(t *testing.T) { read(t.Context(), encode(t, table), batch.Request{}).expect(t, table) })
	}
}
