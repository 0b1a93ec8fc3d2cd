package asset

import (
	"context"
	"fmt"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// covering returns the asset's partitions that overlap a consumer's window. It is
// nil, for all of them, when the window says nothing about the asset's partitions.
func (a *Asset) covering(ctx context.Context, stored batch.Destination, consumer partition.Scheme, window partition.Window) (partition.Window, error) {
	own := a.Partitioning
	switch {
	case window == nil || own.IsZero():
		return nil, nil
	case own.Every == "" && consumer.Every == "" && own.Column == consumer.Column:
		return window, nil
	case own.Every == "" || consumer.Every == "":
		return nil, nil
	}
	wall, instants, err := consumer.Ranges(window)
	if err != nil {
		return nil, err
	}
	kind := schema.Timestamp
	if own.Location().String() != consumer.Location().String() {
		if kind, err = a.partitionKind(ctx, stored); err != nil {
			return nil, err
		}
	}
	// Text may hold times of either sort.
	var keys partition.Window
	if kind != schema.Date && kind != schema.DateTime {
		keys = periodsIn(instants, func(t time.Time) (partition.Key, time.Time) {
			p := own.At(t)
			return p.Key, p.Instants.End
		})
	}
	if kind == schema.Date || kind == schema.DateTime || kind == schema.String {
		keys = append(keys, periodsIn(wall, func(t time.Time) (partition.Key, time.Time) {
			p := own.AtWall(t)
			return p.Key, p.Wall.End
		})...)
	}
	if keys = partition.Union(keys); len(keys) > partition.MaxWindow {
		return nil, fmt.Errorf("the window %s needs more than %d of its partitions", window, partition.MaxWindow)
	}
	return keys, nil
}

// periodsIn stops as soon as there are too many.
func periodsIn(ranges []partition.Range, at func(time.Time) (key partition.Key, end time.Time)) (keys partition.Window) {
	for _, r := range ranges {
		for t := r.Start; t.Before(r.End) && len(keys) <= partition.MaxWindow; {
			key, end := at(t)
			if t = end; len(keys) == 0 || keys[len(keys)-1] != key {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// partitionKind returns the kind of the partition column, as declared or stored. Before
// either is known it is a timestamp, which is what a time.Time becomes.
func (a *Asset) partitionKind(ctx context.Context, stored batch.Destination) (schema.Kind, error) {
	columns := a.Schema
	if columns.Len() == 0 {
		target, err := stored.Describe(ctx, batch.Scope{Mode: batch.Replace, Scheme: a.Partitioning})
		if err != nil {
			return 0, err
		}
		columns = target.Schema
	}
	if at := schema.Match([]string{a.Partitioning.Column}, columns.Names())[0]; at >= 0 {
		return columns.Fields()[at].Type.Kind, nil
	}
	return schema.Timestamp, nil
}
