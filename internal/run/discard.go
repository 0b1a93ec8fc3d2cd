package run

import (
	"context"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Discard is a sink that keeps nothing, for runs that only check their rows.
type Discard struct{}

// Describe implements [batch.Sink].
func (Discard) Describe(context.Context, batch.Scope) (batch.Target, error) {
	return batch.Target{Partitioned: true, Routes: true}, nil
}

// Begin implements [batch.Sink].
func (Discard) Begin(context.Context, schema.Schema, batch.Scope) (batch.Tx, error) {
	return discardTx{}, nil
}

type discardTx struct{}

func (discardTx) Write(context.Context, partition.Key, batch.Batch) error { return nil }
func (discardTx) Commit(context.Context) error                            { return nil }
func (discardTx) Abort(context.Context) error                             { return nil }
