package route

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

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
	grouper, counts := router.NewGrouper(), Tally{}
	for rows, err := range stream.Batches() {
		if err != nil {
			return nil, err
		}
		if len(rows.Rejected) > 0 {
			return nil, &rows.Rejected[0]
		}
		counts.Add(grouper.Group(rows.RecordBatch))
	}
	return counts.List(scheme), nil
}

// Tally counts rows by partition.
type Tally map[partition.Key]int64

// Add counts the rows of one batch.
func (t Tally) Add(groups Groups) {
	rows := make([]int64, len(groups.Keys))
	for _, run := range groups.Runs {
		rows[run.Group] += int64(run.End - run.Start)
	}
	for group, n := range rows {
		if n > 0 {
			t[groups.Keys[group]] += n
		}
	}
}

// Count adds a batch's rows under their partitions, or under the zero key if router is nil.
func (t Tally) Count(router *Router, rows arrow.RecordBatch) {
	if router == nil {
		t[partition.Key{}] += rows.NumRows()
	} else {
		t.Add(router.Group(rows))
	}
}

// List returns the partitions in key order. A null time is in no period.
func (t Tally) List(scheme partition.Scheme) (partitions []batch.Partition) {
	for _, key := range slices.SortedFunc(maps.Keys(t), partition.Key.Compare) {
		if !key.Null || scheme.Every == "" {
			partitions = append(partitions, batch.Partition{Key: key, Rows: t[key]})
		}
	}
	return partitions
}
