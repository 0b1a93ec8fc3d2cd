package route

import (
	"context"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
)

// Count reads a source to list the partitions that its rows fall into, in key order.
func Count(ctx context.Context, source batch.Source, scheme partition.Scheme) ([]batch.Partition, error) {
	stream, err := source.Open(ctx, batch.Request{Columns: []string{scheme.Column}, Settled: true})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	router, err := NewRouter(scheme, stream.Schema())
	if err != nil {
		return nil, err
	}
	grouper, counts := router.NewGrouper(), map[partition.Key]int64{}
	for rows, err := range stream.Batches() {
		if err != nil {
			return nil, err
		}
		if len(rows.Rejected) > 0 {
			return nil, &rows.Rejected[0]
		}
		groups := grouper.Group(rows.RecordBatch)
		for _, run := range groups.Runs {
			counts[groups.Keys[run.Group]] += int64(run.End - run.Start)
		}
	}
	if scheme.Every != "" {
		delete(counts, nullKey) // such rows are in no period
	}
	var partitions []batch.Partition
	for _, key := range slices.SortedFunc(maps.Keys(counts), partition.Key.Compare) {
		partitions = append(partitions, batch.Partition{Key: key, Rows: counts[key]})
	}
	return partitions, nil
}
