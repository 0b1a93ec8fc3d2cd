package weft

import (
	"context"
	"fmt"
	"io"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// rowSink hands a run's rows to Go code. It is its own transaction, and the last
// processors: decoding happens on the run's workers, and can reject rows like any step.
type rowSink[T any] struct {
	// take returns false when it wants no more rows.
	take func([]T) bool
	// restart forgets the rows taken so far. Without it the schema must be no guess.
	restart func()

	members   []schema.Member
	reconcile bool
	full      bool
}

func (s *rowSink[T]) open(options *settings) (_ batch.Sink, err error) {
	s.reconcile = options.reconcile
	s.members, err = marshal.Columns(reflect.TypeFor[T]())
	return s, err
}

func (s *rowSink[T]) Describe(context.Context, batch.Scope) (batch.Target, error) {
	target := batch.Target{Name: reflect.TypeFor[[]T]().String(), Prepare: []batch.Processor{s}}
	if s.restart == nil {
		target.Settled, target.Prepare = true, append(target.Prepare, stopper{&s.full})
	}
	return target, nil
}

func (s *rowSink[T]) Push(r batch.Request) batch.Request {
	if s.members != nil {
		r.Declared, r.Reconcile = marshal.Declared(s.members), s.reconcile
		r.Columns = schema.Names(schema.MemberFields(s.members))
	}
	return r
}

func (s *rowSink[T]) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	decoder, err := marshal.NewDecoder(reflect.TypeFor[T](), in, s.reconcile)
	switch {
	case err != nil && in.Len() == 0: // an empty JSON array lacks no column
		return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
			if b.NumRows() > 0 {
				return batch.Batch{}, err
			}
			return b.Reject(nil), nil
		}}, nil
	case err != nil:
		return batch.Step{}, err
	}
	for _, name := range decoder.InUTC {
		batch.Notify(ctx, batch.Notice{Topic: "assumed-utc", Column: name, Message: fmt.Sprintf(
			"column %q has times without a zone, which are taken in UTC; the tag option tz= names the zone", name)})
	}
	return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		return decode[T](decoder, b), nil
	}}, nil
}

// decoded carries a record batch's Go rows to the sink.
type decoded[T any] struct {
	arrow.RecordBatch
	rows []T
}

func decode[T any](decoder *marshal.Decoder, b batch.Batch) batch.Batch {
	all, failures := decoder.Decode(b.RecordBatch)
	rows := all.Interface().([]T)
	if len(failures) > 0 {
		failed := make([]bool, len(rows))
		for _, failure := range failures {
			failed[failure.Row] = true
		}
		good := rows[:0]
		for i, row := range rows {
			if !failed[i] {
				good = append(good, row)
			}
		}
		rows = good
	}
	b = b.Reject(batch.Faults(failures))
	b.RecordBatch = decoded[T]{b.RecordBatch, rows}
	return b
}

func (s *rowSink[T]) Begin(context.Context, schema.Schema, batch.Scope) (batch.Tx, error) {
	if s.restart != nil {
		s.restart()
	}
	return s, nil
}

func (s *rowSink[T]) Write(_ context.Context, _ partition.Key, b batch.Batch) error {
	s.full = !s.take(b.RecordBatch.(decoded[T]).rows)
	return nil
}

func (s *rowSink[T]) Commit(context.Context) error { return nil }
func (s *rowSink[T]) Abort(context.Context) error  { return nil }

// stopper ends a run in good order once its sink is full.
type stopper struct{ full *bool }

func (stopper) Push(r batch.Request) batch.Request { return r }

func (s stopper) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	return batch.Step{Schema: in, Ordered: true, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		if *s.full {
			return b.Head(0), io.EOF
		}
		b.Retain()
		return b, nil
	}}, nil
}
