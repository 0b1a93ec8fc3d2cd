package batchtest

import (
	"errors"
	"runtime"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

// ReadDamaged reads the first batches of a small file that may hold anything, for
// a fuzz target. The reader may fail, but not panic or allocate much. It returns
// how many pooled buffers were not released, and the reader's error.
func ReadDamaged(t *testing.T, reader batch.Reader, file []byte) (left int64, err error) {
	const mostMiB = 256
	var before, after runtime.MemStats
	buffers := vector.Outstanding()
	runtime.ReadMemStats(&before)
	err = readSome(t, reader, file)
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		t.Fatalf("%v\n%s", panicked, panicked.Stack)
	}
	runtime.ReadMemStats(&after)
	if took := (after.TotalAlloc - before.TotalAlloc) >> 20; took > mostMiB {
		t.Errorf("reading %d bytes took %d MiB", len(file), took)
	}
	return vector.Outstanding() - buffers, err
}

// readSome stops early, since a few bytes can rightly stand for a great many nulls.
func readSome(t *testing.T, reader batch.Reader, file []byte) error {
	const enoughRows = 1000
	stream, err := reader.Read(t.Context(), Input("damaged", file), batch.Request{})
	if err != nil {
		return err
	}
	defer stream.Close()
	var rows []string
	for b, err := range stream.Batches() {
		if err != nil || b.Count()+int64(len(rows)) > enoughRows {
			return err
		}
		rows = appendRows(rows, stream.Schema(), b.RecordBatch)
	}
	return nil
}
