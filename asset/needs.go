package asset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
)

// stored returns where an asset is read from, or nil.
func (s *session) stored(a *Asset) batch.Destination {
	if store := s.memory[a]; store != nil {
		return store
	}
	return a.readable()
}

// upstream finds what a consumer's window needs of a producer, and checks that it is there.
func (s *session) upstream(ctx context.Context, producer *Asset, scheme partition.Scheme, window partition.Window) (Upstream, error) {
	u := Upstream{from: s.stored(producer)}
	if u.from == nil {
		return u, errors.New("it has no destination that can be read: give it one, or materialise both with Run")
	}
	own := producer.Partitioning
	needed, err := producer.covering(ctx, u.from, scheme, window)
	if err != nil {
		return u, err
	}
	u.stored = batch.Bound{Scheme: own, Window: needed}
	if scheme.Column = own.Column; needed != nil && !scheme.Equal(own) {
		u.narrowed = batch.Bound{Scheme: scheme, Window: window}
	}
	fresh, written := s.fresh[producer]
	switch isFresh := fresh.Set(); {
	case needed != nil:
		return u, requirePartitions(ctx, u.from, own, slices.DeleteFunc(slices.Clone(needed), func(key partition.Key) bool { return isFresh[key] }))
	case written:
		return u, nil
	}
	return u, requireTable(ctx, u.from)
}

func requireTable(ctx context.Context, from batch.Destination) error {
	stream, err := existing{from}.Open(ctx, batch.Request{})
	if errors.Is(err, fs.ErrNotExist) {
		return ErrMissing
	}
	if err != nil {
		return err
	}
	return stream.Close()
}

func requirePartitions(ctx context.Context, from batch.Destination, scheme partition.Scheme, needed partition.Window) error {
	if len(needed) == 0 {
		return nil
	}
	recorded, err := from.Scheme(ctx)
	var stored []batch.Partition
	switch {
	case err != nil:
	case recorded.Equal(scheme):
		stored, err = from.Partitions(ctx, scheme)
	default: // only the rows tell, and the window's are enough
		stored, err = route.Count(ctx, Upstream{from: existing{from}, stored: batch.Bound{Scheme: scheme, Window: needed}}, scheme)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	has := map[partition.Key]bool{}
	for _, p := range stored {
		has[p.Key] = true
	}
	if missing := slices.DeleteFunc(needed, func(key partition.Key) bool { return has[key] }); len(missing) > 0 {
		return fmt.Errorf("%w for %s", ErrMissing, value.ListNames(scheme.Spell(missing)))
	}
	return nil
}

// existing is a destination that does not exist until it has columns.
type existing struct{ batch.Destination }

func (e existing) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	stream, err := e.Destination.Open(ctx, request)
	if err == nil && stream.Schema().Len() == 0 {
		return nil, errors.Join(fs.ErrNotExist, stream.Close())
	}
	return stream, err
}
