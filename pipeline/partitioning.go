package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/partition"
)

// Partitioning is how a job divides into parts that can run one by one.
type Partitioning struct {
	Scheme partition.Scheme
	// OfSource says that the scheme is the source's own, so it applies before any processor.
	OfSource bool
}

// Partitioning finds the scheme for the configuration's window: its own, or else
// the destination's, or else the source's.
func (b Builder) Partitioning(ctx context.Context, c *config.Config) (Partitioning, error) {
	if !c.Scheme.IsZero() {
		return Partitioning{Scheme: c.Scheme}, nil
	}
	if err := b.Preflight(c); err != nil {
		return Partitioning{}, err
	}
	probe := b.assemble(c)
	defer func() { _ = closeAll(probe.env.closers) }() // nothing was written through them
	for i, component := range []any{probe.sink(ctx), probe.source(ctx)} {
		destination, ok := component.(batch.Destination)
		if !ok {
			continue
		}
		scheme, err := storedScheme(ctx, destination, c.Window)
		if err != nil {
			return Partitioning{}, fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
		if !scheme.IsZero() {
			return Partitioning{Scheme: scheme, OfSource: i == 1}, nil
		}
	}
	return Partitioning{}, errors.Join(errNoPartitioning, probe.err())
}

var errNoPartitioning = errors.New("a window needs a partitioning, and neither the source nor the destination has one on record: " +
	"give --partition, or the key partition in a pipeline file")

// ErrUnreachable marks an error of [Builder.Build] that is the source's or the
// destination's, and not the configuration's.
var ErrUnreachable = errors.New("cannot look up the partitioning")

// storedScheme lets a destination look only inside the window, if it can.
func storedScheme(ctx context.Context, destination batch.Destination, window string) (partition.Scheme, error) {
	if narrow, ok := destination.(interface {
		SchemeFor(ctx context.Context, window string) (partition.Scheme, error)
	}); ok {
		return narrow.SchemeFor(ctx, window)
	}
	return destination.Scheme(ctx)
}
