package weft

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// tableSink gathers a run's batches as the chunks of an Arrow table. As the run's last
// step it copies them out of the pool, on the workers. It is its own transaction.
type tableSink struct {
	columns schema.Schema
	chunks  []arrow.RecordBatch
	table   arrow.Table
}

func (s *tableSink) open(*settings) (batch.Sink, error) { return s, nil }

func (s *tableSink) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{Name: "a table in memory", Prepare: []batch.Processor{s}}, nil
}

func (s *tableSink) Push(r batch.Request) batch.Request { return r }

func (s *tableSink) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		copied, err := marshal.Unpooled(in, b.RecordBatch)
		if err != nil {
			return batch.Batch{}, err
		}
		return b.With(copied), nil
	}}, nil
}

func (s *tableSink) Begin(_ context.Context, columns schema.Schema, _ batch.Scope) (batch.Tx, error) {
	s.columns, s.chunks = columns, nil
	return s, nil
}

func (s *tableSink) Write(_ context.Context, _ partition.Key, b batch.Batch) error {
	b.RecordBatch.Retain()
	s.chunks = append(s.chunks, b.RecordBatch)
	return nil
}

func (s *tableSink) Commit(context.Context) error {
	s.table = array.NewTableFromRecords(vector.ArrowSchema(s.columns), s.chunks)
	return nil
}

func (s *tableSink) Abort(context.Context) error { return nil }
