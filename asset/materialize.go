package asset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
)

// Materialize calls the function once and writes its rows to every destination.
// Upstream assets are read as they are stored: [Run] materialises them first.
// A nil window sets no limit. The result is valid also with an error.
func (a *Asset) Materialize(ctx context.Context, window partition.Window) (Result, error) {
	if _, err := order([]*Asset{a}); err != nil {
		return Result{}, err
	}
	return (&session{}).materialize(ctx, a, window)
}

// session is what the materialisations of one run share.
type session struct {
	// memory holds the rows of upstream assets that no destination gives back.
	memory map[*Asset]*memstore.Store
	// fresh holds the partitions that were written, since a database keeps no trace
	// of an empty one. An asset that was written without a window has an empty entry.
	fresh map[*Asset]partition.Window
}

func (s *session) materialize(ctx context.Context, a *Asset, window partition.Window) (Result, error) {
	result := Result{Asset: a.Name, Window: window}
	in, err := s.input(ctx, a, window)
	if err != nil {
		return result, a.explain(err)
	}
	returned, err := parallel.Guard(func() (any, error) { return a.Func(ctx, in) })
	if err != nil {
		return result, a.explain(err)
	}
	source, err := unwrap(returned)
	if err != nil {
		return result, a.explain(err)
	}
	result.Reports, err = a.write(ctx, source, s.sinks(a), a.Scope(window))
	return result, a.explain(err)
}

func (s *session) sinks(a *Asset) []batch.Sink {
	switch store := s.memory[a]; {
	case store != nil:
		return append(slices.Clip(a.Destinations), store)
	case len(a.Destinations) == 0:
		return []batch.Sink{&memstore.Store{}} // the rows are still checked
	}
	return a.Destinations
}

func (s *session) input(ctx context.Context, a *Asset, window partition.Window) (Input, error) {
	in := Input{Window: window, upstream: map[*Asset]Upstream{}}
	switch {
	case window != nil && a.Partitioning.IsZero():
		return in, errors.New("a window needs a Partitioning")
	case window != nil && len(window) == 0:
		return in, errors.New("the window has no partitions")
	case window != nil && a.Partitioning.Every != "":
		_, instants, err := a.Partitioning.Ranges(window)
		if err != nil {
			return in, err
		}
		in.Start, in.End = instants[0].Start, instants[len(instants)-1].End
	}
	for _, producer := range a.Upstream {
		upstream, err := s.upstream(ctx, producer, a.Partitioning, window)
		if err != nil {
			return in, fmt.Errorf("upstream asset %q: %w", producer.Name, err)
		}
		in.upstream[producer] = upstream
	}
	return in, nil
}

// write streams into a single sink. For several, it first conforms all rows, so
// that the source is read once and a bad row reaches none of them.
func (a *Asset) write(ctx context.Context, source batch.Source, sinks []batch.Sink, scope batch.Scope) ([]Report, error) {
	if len(sinks) == 1 {
		report, err := run.Run(ctx, run.Job{Source: shaped{source, a.Schema}, Processors: a.conform(), Sink: sinks[0], Scope: scope})
		return []Report{report}, err
	}
	if a.Schema.Len() > 0 {
		source = shaped{source, a.Schema}
	}
	var rows buffer
	defer rows.clear()
	conformed, err := run.Run(ctx, run.Job{Source: source, Processors: a.conform(), Sink: &rows})
	if err != nil {
		return nil, err
	}
	var reports []Report
	for i, sink := range sinks {
		report, err := run.Run(ctx, run.Job{Source: shaped{Source: &rows}, Sink: sink, Scope: scope})
		report.Notices = append(slices.Clip(conformed.Notices), report.Notices...)
		if reports = append(reports, report); err != nil {
			return reports, fmt.Errorf("destination %d of %d, with %d written: %w", i+1, len(sinks), i, err)
		}
	}
	return reports, nil
}
