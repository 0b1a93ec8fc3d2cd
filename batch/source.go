package batch

import (
	"context"
	"errors"
	"iter"

	"github.com/weft-data/weft/schema"
)

// Source is a table that can be read, more than once if need be.
type Source interface {
	Open(context.Context, Request) (Stream, error)
}

// Stream is one reading of a table. It stops when the context that opened it ends.
type Stream interface {
	// Schema is known even when there are no rows. It is a guess unless the
	// request asked for a settled one.
	Schema() schema.Schema
	// Batches yields the rows in input order, once. It ends with
	// [ErrWrongGuess] if the rest of the input contradicts a guessed schema.
	Batches() iter.Seq2[Batch, error]
	// Settle checks a guessed schema against the whole input. If the guess was
	// wrong it returns a new stream from the first row, and otherwise nil.
	Settle(context.Context) (Stream, error)
	Close() error
}

// ErrWrongGuess ends a stream whose guessed schema did not hold.
var ErrWrongGuess = errors.New("the guessed schema does not fit the whole input")

// NewStream returns a stream whose schema is no guess. closer may be nil.
func NewStream(s schema.Schema, batches iter.Seq2[Batch, error], closer func() error) Stream {
	return settledStream{s, batches, closer}
}

type settledStream struct {
	schema  schema.Schema
	batches iter.Seq2[Batch, error]
	closer  func() error
}

func (s settledStream) Schema() schema.Schema                  { return s.schema }
func (s settledStream) Batches() iter.Seq2[Batch, error]       { return s.batches }
func (s settledStream) Settle(context.Context) (Stream, error) { return nil, nil }

func (s settledStream) Close() error {
	if s.closer == nil {
		return nil
	}
	return s.closer()
}

// Then returns a settled stream with a step applied to each batch. Closing it closes the stream.
func Then(ctx context.Context, stream Stream, step Step) Stream {
	if step.Apply == nil {
		return stream
	}
	return NewStream(step.Schema, func(yield func(Batch, error) bool) {
		for rows, err := range stream.Batches() {
			if err == nil {
				rows, err = step.Apply(ctx, rows)
			}
			if err != nil {
				yield(Batch{}, err)
				return
			}
			if !lend(rows, yield) {
				return
			}
		}
	}, stream.Close)
}

func lend(b Batch, yield func(Batch, error) bool) bool {
	defer b.Release()
	return yield(b, nil)
}
