package builtin_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

var formats = builtin.Registry()

func write(t *testing.T, name string, job run.Job, threads int) ([]byte, run.Report) {
	t.Helper()
	var file bytes.Buffer
	sink, err := files.NewSink(files.SinkOptions{Formats: formats}, files.ToWriter("out."+name, &file))
	if err != nil {
		t.Fatal(err)
	}
	job.Sink = sink
	report, err := run.Run(parallel.WithThreads(t.Context(), threads), job)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), report
}

func open(t *testing.T, name string, file []byte, chunkBytes int) batch.Source {
	t.Helper()
	options := files.SourceOptions{Formats: formats, ReadOptions: format.ReadOptions{ChunkBytes: chunkBytes, KeepEmptyRows: true}}
	source, err := files.NewSource(options, files.FromReader("in."+name, bytes.NewReader(file)))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// forRandomTables runs check on seeded tables of every type, size and batching.
func forRandomTables(t *testing.T, names []string, check func(t *testing.T, name string, r *rand.Rand, table batchtest.Table)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(150) {
				r := rand.New(rand.NewPCG(seed, 0))
				table := batchtest.Random(r, batchtest.RandomSchema(r, 3), r.IntN(1<<r.IntN(9)))
				table.BatchRows = r.IntN(50)
				check(t, name, r, table)
				if table.Release(); t.Failed() || vector.Outstanding() != 0 {
					t.Fatalf("seed %d, with %d buffers still in use: %s", seed, vector.Outstanding(), table.Schema)
				}
			}
		})
	}
}

func TestAnyTableRoundTrips(t *testing.T) {
	names := []string{"csv", "tsv", "json", "jsonl", "parquet", "arrow", "arrows"}
	forRandomTables(t, names, func(t *testing.T, name string, r *rand.Rand, table batchtest.Table) {
		file, _ := write(t, name, run.Job{Source: table}, 1+r.IntN(4))
		back := run.Job{Source: open(t, name, file, 16<<r.IntN(12))}
		if f, _ := formats.ForReading(name, ""); f.Text {
			back.Processors = []batch.Processor{process.Conform{Schema: table.Schema}}
		}
		copied, _ := write(t, "arrows", back, 1+r.IntN(4))
		columns, rows := batchtest.Read(t, open(t, "arrows", copied, 0), batch.Request{})
		expectSame(t, columns, table.Schema, rows, table.Rows())
	})
}

func TestInferenceIgnoresChunksAndThreads(t *testing.T) {
	forRandomTables(t, []string{"csv", "json", "jsonl"}, func(t *testing.T, name string, r *rand.Rand, table batchtest.Table) {
		if table.Record.NumRows() == 0 {
			return // JSON has no columns then
		}
		file, _ := write(t, name, run.Job{Source: table}, 1)
		whole, want := write(t, "jsonl", run.Job{Source: open(t, name, file, 0)}, 1)
		pieces, got := write(t, "jsonl", run.Job{Source: open(t, name, file, 16<<r.IntN(8))}, 2+r.IntN(4))
		expectSame(t, got.Schema, want.Schema, lines(pieces), lines(whole))
		if !slices.Equal(got.Notices, want.Notices) {
			t.Errorf("the notices are %q, want %q", got.Notices, want.Notices)
		}
	})
}

func lines(text []byte) (all []string) {
	for line := range bytes.Lines(text) {
		all = append(all, string(line))
	}
	return all
}

func expectSame(t *testing.T, got, want schema.Schema, gotRows, wantRows []string) {
	t.Helper()
	if !got.Equal(want) || len(gotRows) != len(wantRows) {
		t.Errorf("got %d rows of %s, want %d of %s", len(gotRows), got, len(wantRows), want)
		return
	}
	for i := range wantRows {
		if gotRows[i] != wantRows[i] {
			t.Errorf("row %d is\n%s, want\n%s", i, gotRows[i], wantRows[i])
			return
		}
	}
}
