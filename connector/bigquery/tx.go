package bigquery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// tx sends nothing before Commit.
type tx struct {
	table   *Table
	columns schema.Schema
	scope   batch.Scope
	spool   *spool
	router  *route.Router // nil without a scheme
	written route.Tally
}

// Begin implements [batch.Sink]. The rows must have passed the target's Prepare steps.
func (t *Table) Begin(ctx context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	w := &tx{table: t, columns: columns, scope: scope, written: route.Tally{}}
	c, err := w.prepare(ctx)
	if err == nil && !scope.Scheme.IsZero() {
		w.router, err = route.NewRouter(scope.Scheme, columns)
	}
	if err == nil {
		w.spool, err = newSpool(ctx, c.plan.columns, scope.Mode == batch.Upsert)
	}
	if err != nil {
		return nil, explain(t, err)
	}
	return w, nil
}

func (w *tx) Write(_ context.Context, _ partition.Key, rows batch.Batch) error {
	w.written.Count(w.router, rows.RecordBatch)
	return explain(w.table, w.spool.write(rows))
}

func (w *tx) Abort(context.Context) error { return w.spool.discard() }

func (w *tx) Commit(ctx context.Context) error {
	err := w.commit(ctx)
	if errors.Is(err, ErrUnclear) && ctx.Err() != nil { // an interrupted run reports only the interruption
		batch.Notify(ctx, batch.Notice{Topic: "unclear", Message: explain(w.table, err).Error()})
	}
	if err != nil {
		return explain(w.table, err)
	}
	_ = w.spool.discard() // the rows are stored, whatever becomes of their copy
	return nil
}

func (w *tx) commit(ctx context.Context) error {
	if err := w.spool.encoder.Finish(); err != nil {
		return err
	}
	c, err := w.prepare(ctx)
	if err != nil {
		return err
	}
	if c.has, err = w.decide(ctx, c); err != nil {
		return err
	}
	if config, ok := c.directLoad(); ok {
		_, err = w.spool.load(ctx, c.connection, slices.Concat(c.Schema, c.plan.added), config)
	} else {
		err = c.throughStaging(ctx)
	}
	if err == nil && c.exists {
		for _, column := range c.plan.added {
			batch.Notify(ctx, batch.Notice{Topic: "new-column", Column: column.Name, Message: fmt.Sprintf(
				"column %q was added to %s, as --extra keep allows", column.Name, w.table)})
		}
	}
	return err
}

// prepare looks at the table as it is now, which another run may have just created.
func (w *tx) prepare(ctx context.Context) (*change, error) {
	s, err := w.table.inspect(ctx)
	if err != nil {
		return nil, err
	}
	p, err := s.plan(w.columns, w.scope)
	if err != nil {
		return nil, err
	}
	if !w.columns.Equal(schema.New(fieldsOf(p.columns)...)) {
		return nil, errRival
	}
	c := &change{stored: s, plan: p, scope: w.scope, spool: w.spool}
	if !w.scope.Scheme.IsZero() {
		c.window = append(partition.Window{}, w.scope.Touched(slices.Collect(maps.Keys(w.written)))...)
	}
	return c, nil
}

// decide applies the shared rules, and returns the rows that the touched partitions
// have. An append or upsert that was asked for does not depend on them.
func (w *tx) decide(ctx context.Context, c *change) (has int64, err error) {
	if !c.exists || w.scope.Mode == batch.Append || w.scope.Mode == batch.Upsert {
		return 0, nil
	}
	counts, err := c.count(ctx, w.scope.Scheme, c.window)
	if err != nil {
		return 0, err
	}
	for _, key := range w.scope.Touched(c.window) {
		if _, err := w.scope.Decide(ctx, w.table.String(), batch.Change{Key: key, Has: counts[key], Gets: w.written[key]}); err != nil {
			return 0, err
		}
		has += counts[key]
	}
	return has, nil
}
