package memstore

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

type tx struct {
	store   *Store
	columns schema.Schema
	need    *merge.Need
	scope   batch.Scope
	written map[partition.Key][]arrow.RecordBatch
	repeats int64 // the rows of an upsert that lost to a later one
}

func (t *tx) Write(_ context.Context, key partition.Key, rows batch.Batch) error {
	t.need.Look(rows.RecordBatch)
	rows.RecordBatch.Retain()
	t.written[key] = append(t.written[key], rows.RecordBatch)
	return nil
}

func (t *tx) Abort(context.Context) error {
	for _, records := range t.written {
		for _, record := range records {
			record.Release()
		}
	}
	clear(t.written)
	return nil
}

func (t *tx) Commit(ctx context.Context) error {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	old := t.store.contents
	next, err := t.evolve(old)
	if err != nil {
		return err
	}
	for _, key := range t.scope.Touched(slices.Collect(maps.Keys(t.written))) {
		if next.parts[key], err = t.merge(ctx, next, key); err != nil {
			return err
		}
	}
	merge.Announce(ctx, name, old.binding(), next.columns)
	merge.AnnounceRepeats(ctx, t.scope.Keys, t.repeats)
	t.store.contents = next
	return t.Abort(ctx)
}

// evolve returns the stored rows with the columns that they will have.
func (t *tx) evolve(old contents) (next contents, err error) {
	if err := old.admit(t.scope.Scheme); err != nil {
		return next, err
	}
	next = contents{scheme: t.scope.Scheme, parts: map[partition.Key]arrow.RecordBatch{}}
	if next.columns, err = merge.Columns(old.binding(), t.need.Columns(), t.scope); err != nil {
		return next, err
	}
	for key, record := range old.parts {
		switch {
		case next.columns.Equal(old.columns):
		case record.NumRows() == 0:
			record, err = join(next.columns)
		default:
			record, err = convert(old.columns, next.columns, record)
		}
		if next.parts[key] = record; err != nil {
			return next, err
		}
	}
	return next, nil
}

// convert is like join for records that have other columns.
func convert(from, to schema.Schema, records ...arrow.RecordBatch) (arrow.RecordBatch, error) {
	reshape, err := merge.NewReshape(from, to)
	if err != nil {
		return nil, err
	}
	reshaped := make([]arrow.RecordBatch, len(records))
	for i, record := range records {
		if reshaped[i], err = reshape(record); err != nil {
			return nil, err
		}
		defer reshaped[i].Release()
	}
	return join(to, reshaped...)
}

// merge returns what a partition holds after the write.
func (t *tx) merge(ctx context.Context, c contents, key partition.Key) (arrow.RecordBatch, error) {
	rows, err := convert(t.columns, c.columns, t.written[key]...)
	if err != nil {
		return nil, err
	}
	old := c.parts[key]
	if old == nil {
		old = rows.NewSlice(0, 0)
	}
	mode, err := t.scope.Decide(ctx, name, batch.Change{Key: key, Has: old.NumRows(), Gets: rows.NumRows()})
	switch {
	case err != nil:
		return nil, err
	case mode == batch.Replace:
		return rows, nil
	case mode == batch.Append:
		return join(c.columns, old, rows)
	}
	upsert := merge.NewUpsert(c.columns, t.scope.Keys, t.columns.Names(), rows)
	t.repeats += upsert.Repeats()
	updated, err := upsert.Update(old)
	if err != nil {
		return nil, err
	}
	defer updated.Release()
	inserts := upsert.Inserts()
	defer inserts.Release()
	return join(c.columns, updated, inserts)
}
