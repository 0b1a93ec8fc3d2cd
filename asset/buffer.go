package asset

import (
	"context"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// buffer is a sink that can then be read many times. Unlike a destination it keeps
// the schema's contracts and each row's origin, which a later bad row names.
type buffer struct {
	columns schema.Schema
	batches []batch.Batch
}

func (*buffer) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{}, nil
}

// Begin drops the rows of an attempt under a wrong guess, so Abort has nothing to do.
func (b *buffer) Begin(_ context.Context, columns schema.Schema, _ batch.Scope) (batch.Tx, error) {
	b.clear()
	b.columns = columns
	return b, nil
}

func (b *buffer) Write(_ context.Context, _ partition.Key, rows batch.Batch) error {
	rows.Retain()
	b.batches = append(b.batches, rows)
	return nil
}

func (*buffer) Commit(context.Context) error { return nil }
func (*buffer) Abort(context.Context) error  { return nil }

func (b *buffer) Open(context.Context, batch.Request) (batch.Stream, error) {
	return batch.NewStream(b.columns, func(yield func(batch.Batch, error) bool) {
		for _, rows := range b.batches {
			if !yield(rows, nil) {
				return
			}
		}
	}, nil), nil
}

func (b *buffer) clear() {
	for _, rows := range b.batches {
		rows.Release()
	}
	b.batches = nil
}
