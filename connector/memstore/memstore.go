// Package memstore is a destination in memory, with the same rules as datasets
// and database tables. It suits tests, and the steps between assets.
package memstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

const name = "the table in memory"

// Store holds one table, whole or in partitions. The zero Store is empty and
// ready for use. It is safe for concurrent use and needs no closing.
type Store struct {
	mu       sync.Mutex
	contents contents
}

var _ batch.Destination = (*Store)(nil)

// contents is never changed, only replaced, so a reader needs no lock. Its
// records are in the garbage collector's memory, not the pool's.
type contents struct {
	scheme  partition.Scheme
	columns schema.Schema
	parts   map[partition.Key]arrow.RecordBatch
}

func (s *Store) snapshot() contents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.contents
}

// binding returns the columns that new rows must fit. Without rows they are mere guesses.
func (c contents) binding() schema.Schema {
	for _, record := range c.parts {
		if record.NumRows() > 0 {
			return c.columns
		}
	}
	return schema.Schema{}
}

// records returns the partitions that may hold rows within the bounds, in key order.
func (c contents) records(bounds []batch.Bound) []arrow.RecordBatch {
	keys := slices.SortedFunc(maps.Keys(c.parts), partition.Key.Compare)
	for _, bound := range bounds {
		if bound.Op == batch.InWindow && bound.Scheme.Equal(c.scheme) {
			inside := bound.Window.Set()
			keys = slices.DeleteFunc(keys, func(key partition.Key) bool { return !inside[key] })
		}
	}
	records := make([]arrow.RecordBatch, len(keys))
	for i, key := range keys {
		records[i] = c.parts[key]
	}
	return records
}

// Open implements [batch.Source]. Later writes do not reach the stream.
func (s *Store) Open(_ context.Context, request batch.Request) (batch.Stream, error) {
	c := s.snapshot()
	return batch.NewStream(c.columns, func(yield func(batch.Batch, error) bool) {
		row := int64(1)
		for _, record := range c.records(request.Bounds) {
			record.Retain()
			rows := batch.Batch{RecordBatch: record, Origin: batch.RowOrigin(name, row, c.columns, record)}
			more := record.NumRows() == 0 || yield(rows, nil)
			if rows.Release(); !more {
				return
			}
			row += record.NumRows()
		}
	}, nil), nil
}

// Table returns the partitions of a window, or all under a nil one, as one table
// in the store's own representation, "arrow".
func (s *Store) Table(window partition.Window) (table.Table, error) {
	c := s.snapshot()
	var bounds []batch.Bound
	if window != nil {
		if c.parts != nil && c.scheme.IsZero() {
			return table.Table{}, fmt.Errorf("%s has no partitions", name)
		}
		bounds = []batch.Bound{{Op: batch.InWindow, Scheme: c.scheme, Window: window}}
	}
	// The empty table gives the result its columns, and makes it a copy.
	empty, err := join(c.columns)
	if err != nil {
		return table.Table{}, err
	}
	var tables []table.Table
	for _, record := range append(c.records(bounds), empty) {
		t, err := table.From(record)
		if err != nil {
			return table.Table{}, err
		}
		tables = append(tables, t)
	}
	return tables[0].Concat(tables[1:]...)
}

// join copies records into one that the garbage collector frees.
func join(columns schema.Schema, records ...arrow.RecordBatch) (arrow.RecordBatch, error) {
	empty := vector.Empty(columns)
	defer empty.Release()
	return vector.Concat(append([]arrow.RecordBatch{empty, empty}, records...))
}

// Scheme implements [batch.Destination].
func (s *Store) Scheme(context.Context) (partition.Scheme, error) { return s.snapshot().scheme, nil }

// Partitions implements [batch.Destination]. Under the store's own scheme it
// lists empty partitions too.
func (s *Store) Partitions(ctx context.Context, scheme partition.Scheme) ([]batch.Partition, error) {
	c := s.snapshot()
	if c.parts != nil && !scheme.IsZero() && !scheme.Equal(c.scheme) {
		return route.Count(ctx, s, scheme)
	}
	var partitions []batch.Partition
	for _, key := range slices.SortedFunc(maps.Keys(c.parts), partition.Key.Compare) {
		partitions = append(partitions, batch.Partition{Key: key, Rows: c.parts[key].NumRows()})
	}
	return partitions, nil
}

func (c contents) admit(scheme partition.Scheme) error {
	if c.parts == nil || c.scheme.Equal(scheme) {
		return nil
	}
	return fmt.Errorf("%s is partitioned by %q, not by %q", name, c.scheme, scheme)
}

// Describe implements [batch.Sink].
func (s *Store) Describe(ctx context.Context, scope batch.Scope) (batch.Target, error) {
	c := s.snapshot()
	fitTo := c.binding()
	if scope.Widen && fitTo.Len() > 0 {
		vacancy := merge.NewVacancy(fitTo)
		for _, record := range c.parts {
			vacancy.Look(record)
		}
		fitTo = vacancy.Columns()
	}
	merge.AnnounceKeyReach(ctx, fitTo, scope)
	return batch.Target{
		Name: name, Schema: c.binding(), Effect: scope.Effect(name), Partitioned: true,
		Prepare: merge.Prepare(fitTo, scope),
	}, c.admit(scope.Scheme)
}

// Begin implements [batch.Sink].
func (s *Store) Begin(_ context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	return &tx{store: s, columns: columns, need: merge.NewNeed(s.snapshot().binding(), columns), scope: scope, written: map[partition.Key][]arrow.RecordBatch{}}, nil
}
