package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/schema"
)

type retyping struct{ from, to Column }

// widened never gives up an array for JSON, or exact decimals for the floats that
// their text is inferred as. A duration may be stored as a count of its units,
// which would mean less under finer ones.
func widened(stored, input schema.Type) schema.Type {
	common, ok := schema.Common(stored, input)
	if !ok || stored.Kind == schema.List || stored.Kind == schema.Duration || stored.Kind == schema.Decimal && common.Kind != schema.Decimal {
		return stored
	}
	return common
}

// findVacant leaves an empty table alone: its types are someone's choice.
func (t *target) findVacant(ctx context.Context) error {
	texts := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Type.Kind != schema.String })
	if len(texts) == 0 {
		return nil
	}
	counts, err := Fetch(ctx, t.session, "SELECT count(*), "+t.each(texts, "count(%s)", ", ")+" FROM "+t.quoted)
	if err != nil {
		return err
	}
	t.vacant = map[string]bool{}
	for i, column := range texts {
		t.vacant[column.Name] = counts[0][0] != "0" && counts[0][i+1] == "0"
	}
	return nil
}

// watchWidenings notes the columns whose stored type or limits some rows exceed.
func (w *tx) watchWidenings(rows batch.Batch) {
	w.need.Look(rows.RecordBatch)
	for _, change := range w.plan.widened {
		at := w.input.Index(change.to.Name)
		exceeded := func(l Limit) bool { return !l.Harmless && l.broken(change.to.Type, rows.Column(at)) != nil }
		if change.from.Type.Kind.IsNumber() && slices.ContainsFunc(change.from.Limits, exceeded) {
			w.need.Insist(at)
		}
	}
}

// spareWidenings gives staged columns the table's type if that holds all their values.
func (w *tx) spareWidenings(ctx context.Context) error {
	w.input = w.need.Columns()
	for _, change := range w.plan.widened {
		if w.input.Fields()[w.input.Index(change.to.Name)].Type.Equal(change.from.Type) {
			change.from.Comment = "" // the stage needs none
			if err := w.session.Retype(ctx, w.stage.name, change.to, change.from); err != nil {
				return err
			}
		}
	}
	return nil
}

// widen checks all columns before it changes any, which MySQL could not undo.
func (t *target) widen(ctx context.Context, changes []retyping) error {
	for _, change := range changes {
		if err := t.checkWidening(ctx, change); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if err := t.session.Retype(ctx, t.name, change.from, change.to); err != nil {
			return err
		}
		if err := t.comment(ctx, change.to); err != nil {
			return err
		}
		merge.AnnounceWidening(ctx, t.String(), change.from.Field, change.to.Type)
	}
	return nil
}

// checkWidening reads every stored value, since a database rounds what does not fit.
func (t *target) checkWidening(ctx context.Context, change retyping) error {
	to := change.to
	to.NotNull = false
	return t.scan(ctx, change.from, condition{}, func(one schema.Schema) (func(batch.Batch) error, error) {
		step, err := Fit(ctx, one, []Column{to}, []int{0})
		return func(rows batch.Batch) error {
			fitted, err := step.Apply(ctx, rows)
			if err != nil {
				return err
			}
			defer fitted.Release()
			if bad := fitted.Rejected; len(bad) > 0 {
				return fmt.Errorf("column %q cannot be widened to %s, which would change its stored value %s; --type chooses another type", to.Name, to.Type, bad[0].Value)
			}
			return nil
		}, err
	})
}
