package weft

import (
	"context"
	"io"
	"sort"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// loopSink hands a run's rows to the body of a range loop. It does so as the run's
// last step, which can end the run at any row, and its transaction does nothing.
type loopSink[T any] struct {
	decoding  decoding[T]
	yield     func(T, error) bool
	setsAside bool // bad rows do not end the run
	left      bool // the loop is over
	panicked  any
}

func (s *loopSink[T]) open(options *settings) (batch.Sink, error) {
	s.setsAside = options.rejects != nil
	return s, s.decoding.configure(options)
}

func (s *loopSink[T]) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{Name: "a loop", Settled: true, Prepare: []batch.Processor{&s.decoding, s}}, nil
}

func (s *loopSink[T]) Push(r batch.Request) batch.Request { return r }

func (s *loopSink[T]) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	return batch.Step{Schema: in, Ordered: true, Apply: s.apply}, nil
}

func (s *loopSink[T]) apply(ctx context.Context, b batch.Batch) (batch.Batch, error) {
	rows := b.RecordBatch.(decoded[T]).rows
	if !s.setsAside && len(b.Rejected) > 0 {
		rows = rows[:beforeRejected(b)]
	}
	switch taken := s.feed(ctx, rows); {
	case s.left:
		return b.Head(taken), io.EOF
	case taken < len(rows):
		return batch.Batch{}, context.Cause(ctx)
	}
	b.Retain()
	return b, nil
}

// beforeRejected returns the number of rows that are known to precede every rejected one.
func beforeRejected(b batch.Batch) int {
	return sort.Search(int(b.NumRows()), func(row int) bool {
		head := b.Head(row + 1)
		defer head.Release()
		return len(head.Rejected) > 0
	})
}

// feed yields rows until the loop is over or the context ends, and says how many.
func (s *loopSink[T]) feed(ctx context.Context, rows []T) (taken int) {
	// The run would turn a panic into an error, but one in the loop's body is the caller's.
	defer func() { s.panicked = recover() }()
	for taken < len(rows) && !s.left && ctx.Err() == nil {
		s.left = true // unless the body returns
		s.left = !s.yield(rows[taken], nil)
		taken++
	}
	return taken
}

func (s *loopSink[T]) Begin(context.Context, schema.Schema, batch.Scope) (batch.Tx, error) {
	return s, nil
}

func (s *loopSink[T]) Write(context.Context, partition.Key, batch.Batch) error { return nil }
func (s *loopSink[T]) Commit(context.Context) error                            { return nil }
func (s *loopSink[T]) Abort(context.Context) error                             { return nil }
