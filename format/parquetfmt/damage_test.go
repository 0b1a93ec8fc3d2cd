package parquetfmt

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/parallel"
)

func TestEveryCutIsAnError(t *testing.T) {
	file := encode(t, mixedTable(t, 50))
	for size := range len(file) {
		expectError(t, read(t.Context(), file[:size], batch.Request{}).err, "in.parquet")
	}
	expectError(t, read(t.Context(), nil, batch.Request{}).err, "empty")
	expectError(t, read(t.Context(), []byte("a,b\n1,2\n"), batch.Request{}).err, "--from")
	expectError(t, read(t.Context(), []byte("PARE....PARE"), batch.Request{}).err, "encrypted")
}

func TestChecksumsCatchChangedValues(t *testing.T) {
	file := encode(t, mixedTable(t, 50))
	file[100] ^= 1
	expectError(t, read(t.Context(), file, batch.Request{}).err, `in.parquet: column "big"`, "checksum")
}

func TestAFooterThatDisagreesWithThePagesIsAnError(t *testing.T) {
	file := encode(t, column(t, "list<int8>", []any{1, 2}, []any{3}, []any{4, 5}))
	for name, change := range map[string]func(*footer){
		"fewer rows":   func(f *footer) { f.NumRows, f.RowGroups[0].NumRows = 2, 2 },
		"more rows":    func(f *footer) { f.NumRows, f.RowGroups[0].NumRows = 4, 4 },
		"lost group":   func(f *footer) { f.RowGroups = f.RowGroups[:0] },
		"lost chunk":   func(f *footer) { f.RowGroups[0].Columns = f.RowGroups[0].Columns[:0] },
		"fewer values": func(f *footer) { f.RowGroups[0].Columns[0].Metadata.NumValues-- },
		"more values":  func(f *footer) { f.RowGroups[0].Columns[0].Metadata.NumValues++ },
		"huge chunk":   func(f *footer) { f.RowGroups[0].Columns[0].Metadata.CompressedSize = 1 << 60 },
		"short schema": func(f *footer) { f.Schema = f.Schema[:2] },
	} {
		t.Run(name, func(t *testing.T) {
			expectError(t, read(t.Context(), withFooter(file, change), batch.Request{}).err, "in.parquet", "damaged")
		})
	}
}

// expectSafeReading accepts changed values, which only checksums can show.
func expectSafeReading(t *testing.T, file []byte, rows int) {
	got := read(t.Context(), file, batch.Request{})
	if panicked := new(parallel.PanicError); errors.As(got.err, &panicked) {
		t.Fatalf("%v\n%s", panicked, panicked.Stack)
	}
	if got.err != nil {
		expectError(t, got.err, "in.parquet")
	} else if n := len(got.rows) + len(got.rejected); n != rows {
		t.Fatalf("read %d of %d rows without an error", n, rows)
	}
}

func expectSafeDamage(t *testing.T, r *rand.Rand, file []byte, rows, attempts int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range attempts {
		changed := bytes.Clone(file)
		copy(changed[r.IntN(len(file)):], pickOne(r, []byte{byte(r.Uint32())}, []byte{0}, []byte{0xFF}, []byte{0xFE, 0xFF, 0xFF, 0xFF, 0x07}))
		expectSafeReading(t, changed, rows)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 512<<20 {
		t.Errorf("reading took %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}

func TestDamageNeverPanicsOrShortensATable(t *testing.T) {
	forRandomTables(t, 25, librarySuits, func(t *testing.T, r *rand.Rand, table batchtest.Table) {
		head := table.Record.NewSlice(0, min(table.Record.NumRows(), 30))
		defer head.Release()
		rows := int(head.NumRows())
		expectSafeDamage(t, r, encode(t, batchtest.Table{Schema: table.Schema, Record: head}), rows, 100)
		// The library writes no checksums, so damage reaches the decoders.
		version := parquet.WithDataPageVersion(pickOne(r, parquet.DataPageV1, parquet.DataPageV2))
		expectSafeDamage(t, r, libraryEncode(head, 20, version, parquet.WithDictionaryDefault(r.IntN(2) == 0)), rows, 200)
	})
	forRareEncodings(t, 40, func(t *testing.T, _ batchtest.Table, file []byte) {
		expectSafeDamage(t, rand.New(rand.NewPCG(1, 1)), file, 40, 1000)
	})
}

func FuzzReader(f *testing.F) {
	// The library writes no checksums, so changes reach the decoders.
	cells := [][]any{{1, "a", []any{1.5}}, {nil, "a", nil}, {3, nil, []any{2.5, nil}}}
	table := generated(f, "n: int32, s: string, l: list<float64>", len(cells), func(column, row int) any { return cells[row][column] })
	f.Add(encode(f, table))
	f.Add(libraryEncode(table.Record, 2))
	f.Add(libraryEncode(table.Record, 3, parquet.WithDataPageVersion(parquet.DataPageV2), parquet.WithDictionaryDefault(false)))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, r := range []batch.Reader{reader{}, siftingReader{}} {
			if left, err := batchtest.ReadDamaged(t, r, file); left != 0 {
				t.Errorf("%d pooled buffers were not released; the error was %v", left, err)
			}
		}
	})
}

// siftingReader reads with bounds on the columns of the fuzzer's seeds.
type siftingReader struct{}

func (siftingReader) Read(ctx context.Context, in batch.Input, _ batch.Request) (batch.Stream, error) {
	bounds := []batch.Bound{{Column: "s", Op: batch.Equal, Value: "a"}, {Column: "n", Op: batch.Less, Value: int64(3)}}
	return reader{}.Read(ctx, in, batch.Request{Bounds: bounds})
}
