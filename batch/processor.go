package batch

import (
	"context"

	"github.com/weft-data/weft/schema"
)

// Processor turns one stream of batches into another.
type Processor interface {
	// Bind checks the processor against its input's schema and returns the step
	// for one attempt. A run may call it again with a corrected schema.
	Bind(context.Context, schema.Schema) (Step, error)
	// Push turns what the later stages ask of this one into what it asks of the
	// stage before it. Returning the zero Request is always safe.
	Push(Request) Request
}

// Step is a processor bound to a schema.
type Step struct {
	Schema schema.Schema // of the batches that Apply returns
	// Apply borrows a batch and returns one that the caller releases. It drops
	// rows only through [Batch.Keep], [Batch.Reject] and [Batch.Head]. It may
	// return io.EOF with its last batch to stop the reading. Nil changes nothing.
	Apply func(context.Context, Batch) (Batch, error)
	// Ordered gives Apply one batch at a time, in input order. Otherwise it is
	// called from several goroutines at once.
	Ordered bool
}
