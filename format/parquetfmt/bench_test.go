package parquetfmt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
)

func orders(b *testing.B) batchtest.Table {
	r := rand.New(rand.NewPCG(1, 1))
	return generated(b, "id: int64, quantity: int64, price: float64, status: string, comment: string", 300_000, func(column, row int) any {
		switch column {
		case 0:
			return row
		case 1:
			return pickOne[any](r, nil, r.IntN(50), r.IntN(50))
		case 2:
			return float64(r.IntN(1e7)) / 100
		case 3:
			return pickOne(r, "paid", "open", "returned")
		}
		return fmt.Sprint("order ", r.Int32(), " of customer ", r.IntN(1000))
	})
}

func BenchmarkWrite(b *testing.B) {
	table := orders(b)
	b.Run("weft", func(b *testing.B) {
		for b.Loop() {
			encode(b, table)
		}
	})
	b.Run("pqarrow", func(b *testing.B) {
		for b.Loop() {
			libraryEncode(table.Record, groupRows, parquet.WithCompression(compress.Codecs.Snappy))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := encode(b, orders(b))
	b.Run("weft", func(b *testing.B) {
		for b.Loop() {
			must(0, drain(b.Context(), batchtest.Input("in", file), batch.Request{}))
		}
	})
	b.Run("pqarrow", func(b *testing.B) {
		for b.Loop() {
			must(pqarrow.ReadTable(b.Context(), bytes.NewReader(file), nil, pqarrow.ArrowReadProperties{Parallel: true}, memory.DefaultAllocator)).Release()
		}
	})
}
