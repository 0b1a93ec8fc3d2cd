package process

import (
	"context"
	"fmt"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Limit keeps the first rows and then stops the reading.
type Limit struct{ Rows int64 }

// Bind implements [batch.Processor].
func (l Limit) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	if l.Rows < 0 {
		return batch.Step{}, fmt.Errorf("limit: %d rows is less than none", l.Rows)
	}
	left := l.Rows
	apply := func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		if b.NumRows() < left {
			left -= b.NumRows()
			b.Retain()
			return b, nil
		}
		head := b.Head(int(left))
		left = 0
		return head, io.EOF
	}
	return batch.Step{Schema: in, Apply: apply, Ordered: true}, nil
}

// Push implements [batch.Processor]. Later bounds would change which rows come
// first, and a guessed schema would never be checked against the rest.
func (Limit) Push(r batch.Request) batch.Request {
	r.Bounds, r.Settled = nil, true
	return r
}
