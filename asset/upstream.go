package asset

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/table"
)

// ErrMissing says that an upstream asset, or a partition of it, was never written.
var ErrMissing = errors.New("not materialised")

// Input is what an asset's function computes from.
type Input struct {
	// Window holds the partitions to compute, and is nil when there is no limit.
	Window partition.Window
	// Start and End are the half-open bounds of a window of time, in the
	// partitioning's zone. They are zero for any other.
	Start, End time.Time

	upstream map[*Asset]Upstream
}

// Upstream returns the rows that one of the asset's upstream assets has for the
// window. Reading any other asset is an error.
func (in Input) Upstream(a *Asset) Upstream {
	upstream, listed := in.upstream[a]
	switch {
	case a == nil:
		upstream.err = errors.New("the upstream asset is nil")
	case !listed:
		upstream.err = fmt.Errorf("asset %q is not listed in Upstream", a.Name)
	}
	return upstream
}

// Upstream is the part of an upstream asset that a window needs. Nothing is read
// until a method asks for it. As a [batch.Source], it can be streamed with
// weft.ScanSource, or returned as the function's result.
type Upstream struct {
	from batch.Destination
	// stored is the upstream's own partitions that overlap the window, and
	// narrowed is the window itself where the two may differ.
	stored, narrowed batch.Bound
	err              error
}

// Whole returns all rows of the upstream partitions that overlap the window, as
// when each day needs its month's figures.
func (u Upstream) Whole() Upstream {
	u.narrowed = batch.Bound{}
	return u
}

// Table returns the rows in the destination's own representation: that of its
// method Table(partition.Window) if it has one, and otherwise "arrow".
func (u Upstream) Table(ctx context.Context) (table.Table, error) {
	if own, ok := u.from.(interface {
		Table(partition.Window) (table.Table, error)
	}); ok && u.narrowed.Window == nil {
		return own.Table(u.stored.Window)
	}
	record, err := batch.Collect(ctx, u)
	if err != nil {
		return table.Table{}, err
	}
	return table.From(record)
}

// Rows returns the rows one by one, whatever the destination.
func (u Upstream) Rows(ctx context.Context) (table.Rows, error) {
	t, err := u.Table(ctx)
	if err != nil {
		return table.Rows{}, err
	}
	return t.Rows()
}

// To returns the rows in the representation with the given key, as [table.Table.To] does.
func (u Upstream) To(ctx context.Context, key string) (any, error) {
	t, err := u.Table(ctx)
	if err != nil {
		return nil, err
	}
	return t.To(key)
}

// Structs returns an upstream's rows as structs, by the rules of [table.Structs].
func Structs[T any](ctx context.Context, u Upstream) ([]T, error) {
	t, err := u.Table(ctx)
	if err != nil {
		return nil, err
	}
	return table.Structs[T](t)
}

// Open implements [batch.Source].
func (u Upstream) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if u.err != nil {
		return nil, u.err
	}
	var source batch.Source = u.from
	for _, bound := range []batch.Bound{u.stored, u.narrowed} {
		if bound.Window != nil {
			source = windowed{source, route.Window(bound.Scheme, bound.Window)}
		}
	}
	return source.Open(ctx, request)
}

// windowed is the rows of a source in a window. Those outside it are no part of
// the input, so they get no notice and no count.
type windowed struct {
	source batch.Source
	window batch.Processor
}

func (w windowed) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	request.Settled = true
	stream, err := w.source.Open(ctx, w.window.Push(request))
	if err != nil {
		return nil, err
	}
	ctx = batch.WithNotices(ctx, func(batch.Notice) {})
	step, err := w.window.Bind(ctx, stream.Schema())
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	return batch.Then(ctx, stream, batch.Step{Schema: step.Schema, Apply: func(ctx context.Context, rows batch.Batch) (batch.Batch, error) {
		inside, err := step.Apply(ctx, rows)
		return batch.Batch{RecordBatch: inside.RecordBatch, Origin: inside.Origin, Rejected: inside.Rejected, DecimalComma: inside.DecimalComma}, err
	}}), nil
}
