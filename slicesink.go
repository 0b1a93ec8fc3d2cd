package weft

import (
	"context"
	"reflect"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// sliceSink gathers a run's rows in a slice of the right size. It is its own transaction.
type sliceSink[T any] struct {
	decoding decoding[T]
	parts    []decoded[T]
	rows     []T
}

func (s *sliceSink[T]) open(options *settings) (batch.Sink, error) {
	s.decoding.lazy = true
	return s, s.decoding.configure(options)
}

func (s *sliceSink[T]) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{Name: "a slice", Prepare: []batch.Processor{&s.decoding}}, nil
}

func (s *sliceSink[T]) Begin(context.Context, schema.Schema, batch.Scope) (batch.Tx, error) {
	return s, nil
}

func (s *sliceSink[T]) Write(_ context.Context, _ partition.Key, b batch.Batch) error {
	part := b.RecordBatch.(decoded[T])
	if part.decoder != nil {
		part.Retain()
	}
	s.parts = append(s.parts, part)
	return nil
}

func (s *sliceSink[T]) Commit(ctx context.Context) error {
	starts := make([]int, len(s.parts)+1)
	for i, part := range s.parts {
		if starts[i+1] = starts[i] + len(part.rows); part.decoder != nil {
			starts[i+1] += int(part.NumRows())
		}
	}
	s.rows = make([]T, starts[len(s.parts)])
	return parallel.Each(parallel.Threads(ctx), len(s.parts), func(i int) error {
		part, place := s.parts[i], s.rows[starts[i]:starts[i+1]]
		if copy(place, part.rows); part.decoder != nil {
			part.decoder.Decode(reflect.ValueOf(place), part.RecordBatch)
		}
		return nil
	})
}

// Abort also follows a Commit, and frees the parts.
func (s *sliceSink[T]) Abort(context.Context) error {
	for _, part := range s.parts {
		if part.decoder != nil {
			part.Release()
		}
	}
	s.parts = nil
	return nil
}
