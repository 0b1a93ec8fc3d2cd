package batchtest

import (
	"bytes"
	"testing"

	"github.com/weft-data/weft/batch"
)

// Encode returns the file that a writer makes of the table. Any error fails the test.
func (t Table) Encode(tb testing.TB, writer batch.Writer) []byte {
	tb.Helper()
	var out bytes.Buffer
	encoder, err := writer.Begin(tb.Context(), &out, t.Schema)
	if err != nil {
		tb.Fatal(err)
	}
	defer encoder.Discard()
	if err := encoder.Write(batch.Batch{RecordBatch: t.Record}); err != nil {
		tb.Fatal(err)
	}
	if err := encoder.Finish(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}
