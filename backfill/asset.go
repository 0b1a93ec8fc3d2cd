package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/asset"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

// Materialize backfills an asset, whose function must be safe for concurrent use.
// An error means that nothing was started. The report counts the rows of the
// first destination.
func (p Pool) Materialize(ctx context.Context, a *asset.Asset, selection Selection) (*Report, error) {
	if a == nil || a.Partitioning.IsZero() || len(a.Destinations) == 0 || slices.Contains(a.Destinations, nil) {
		return nil, configError{errors.New("a backfill needs an asset with a Partitioning and Destinations")}
	}
	window, err := selection.parse(a.Partitioning)
	if err != nil {
		return nil, err
	}
	var job asset.Asset
	pending, _, err := retry(ctx, p, func(ctx context.Context) (_ partition.Window, err error) {
		if job, err = prepareAsset(ctx, *a, window); err != nil || !selection.Missing {
			return window, err
		}
		if a.Mode == batch.Append && len(a.Destinations) > 1 {
			return nil, configError{errors.New("appending what one destination lacks would double it in another")}
		}
		return gaps(ctx, a.Partitioning, window, a.Destinations...)
	})
	if err != nil {
		return nil, fmt.Errorf("asset %q: %w", a.Name, err)
	}
	report := NewReport(a.Partitioning, pending, p.Progress)
	report.Skipped = len(window) - len(pending)
	p.each(ctx, a.Partitioning, pending, func(ctx context.Context, unit partition.Window) (pipeline.Report, error) {
		return materialize(ctx, job, unit)
	}, report.Add)
	return report, nil
}

// prepareAsset lets the runs settle a new destination's columns between them,
// since a function's rows cannot be surveyed without calling it twice.
func prepareAsset(ctx context.Context, a asset.Asset, window partition.Window) (asset.Asset, error) {
	undecided := a.Schema.Len() == 0
	for _, sink := range a.Destinations {
		target, err := sink.Describe(ctx, a.Scope(window[:1]))
		if err != nil {
			return a, err
		}
		if !target.Partitioned {
			return a, configError{fmt.Errorf("each partition would replace the last in %s", target.Name)}
		}
		undecided = undecided && target.Schema.Len() == 0
	}
	if undecided {
		a.Widen, a.Extra = true, cmp.Or(a.Extra, batch.KeepExtra)
	}
	return a, nil
}

func materialize(ctx context.Context, a asset.Asset, unit partition.Window) (pipeline.Report, error) {
	var committing bool
	a.Destinations = slices.Clone(a.Destinations)
	for i, sink := range a.Destinations {
		a.Destinations[i] = watchedSink{sink, &committing}
	}
	result, err := a.Materialize(ctx, unit)
	if err != nil && committing && a.Mode == batch.Append {
		err = Uncertain(err)
	}
	if err != nil {
		return pipeline.Report{}, err
	}
	report := result.Reports[0]
	for _, other := range result.Reports[1:] {
		report.Notices = append(report.Notices, other.Notices...)
	}
	return report, nil
}
