package textout_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/textout"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func manyRows(rows int) batchtest.Table {
	return batchtest.Random(rand.New(rand.NewPCG(1, 1)), schema.New(
		schema.Field{Name: "n", Type: schema.Int64.Type()}, schema.Field{Name: "f", Type: schema.Float64.Type()},
		schema.Field{Name: "s", Type: schema.String.Type()}, schema.Field{Name: "at", Type: schema.Timestamp.Type()},
	), rows)
}

func encode(ctx context.Context, out io.Writer, table batchtest.Table) error {
	encoder, err := textout.Begin(ctx, out, textout.Layout{Header: "<", Footer: ">", Separator: 1, Line: func(rows arrow.RecordBatch) vector.Line {
		return vector.Object("|", table.Schema.Fields(), rows.Columns(), "")
	}})
	if err != nil {
		return err
	}
	defer encoder.Discard()
	if err := encoder.Write(batch.Batch{RecordBatch: table.Record}); err != nil {
		return err
	}
	return encoder.Finish()
}

func TestRowsKeepTheirOrderOnAnyNumberOfThreads(t *testing.T) {
	table := manyRows(30_000)
	defer table.Release()
	want := "<" + strings.Join(table.Rows(), "|") + ">"
	for _, threads := range []int{1, 2, 9} {
		var out strings.Builder
		if err := encode(parallel.WithThreads(t.Context(), threads), &out, table); err != nil || out.String() != want {
			t.Errorf("%d threads: %d bytes for %d, error %v", threads, out.Len(), len(want), err)
		}
	}
}

// fullAfter takes a number of writes and refuses the rest.
type fullAfter struct{ writes int }

func (f *fullAfter) Write(p []byte) (int, error) {
	if f.writes--; f.writes < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestAnyFailedWriteIsReportedAndLeaksNothing(t *testing.T) {
	table := manyRows(20_000)
	defer table.Release()
	held := vector.Outstanding()
	for writes, failed := 0, true; failed; writes++ {
		out := &fullAfter{writes}
		err := encode(t.Context(), out, table)
		if failed = out.writes < 0; failed != errors.Is(err, io.ErrShortWrite) || vector.Outstanding() != held {
			t.Fatalf("full after %d writes: error %v, %d buffers left", writes, err, vector.Outstanding()-held)
		}
	}
}

func TestCancellationStopsABatch(t *testing.T) {
	table := manyRows(10)
	defer table.Release()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := encode(ctx, io.Discard, table); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkEncode(b *testing.B) {
	table := manyRows(100_000)
	defer table.Release()
	for b.Loop() {
		if err := encode(b.Context(), io.Discard, table); err != nil {
			b.Fatal(err)
		}
	}
}
