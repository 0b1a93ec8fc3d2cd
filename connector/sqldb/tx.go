package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// tx is one write. Its rows go straight into the table if all that must happen
// first is known at the start. Otherwise they go into a temporary table, the
// stage, and the table is locked and changed only at the commit.
type tx struct {
	*target
	input  schema.Schema
	plan   plan
	stage  *stage // nil for a direct write
	need   *merge.Need
	loader batch.Encoder
	stop   context.CancelFunc // interrupts the loader

	router  *route.Router // nil unless partitions are counted
	written route.Tally
	had     int64 // in the whole table, where that matters
	ended   bool
}

// Begin starts a write of rows that have passed through [batch.Target.Prepare].
// The write fails if ctx ends before the commit.
func (t *Table) Begin(ctx context.Context, input schema.Schema, scope batch.Scope) (batch.Tx, error) {
	session, err := t.db.driver.Connect(ctx, Write)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	w := &tx{target: &target{stored: &stored{Table: t, session: session}, scope: scope}, input: input, written: route.Tally{}}
	if err := w.begin(ctx); err != nil {
		return nil, errors.Join(t.explain(ctx, err), w.Abort(ctx))
	}
	return w, nil
}

func (w *tx) begin(ctx context.Context) (err error) {
	if err := w.look(ctx); err != nil {
		return err
	}
	if err := w.session.Begin(ctx); err != nil {
		return err
	}
	intent := w.scope.Intent()
	if !w.scope.Scheme.IsZero() && (intent == batch.Replace || intent == "") {
		if w.router, err = route.NewRouter(w.scope.Scheme, w.input); err != nil {
			return err
		}
	}
	w.need = merge.NewNeed(w.fixed(), w.input)
	into := w.quoted
	switch {
	// ALTER TABLE waits for the table's readers, and the source may be one.
	case intent == batch.Upsert || w.router != nil || w.exists() && w.plan.needsDDL():
		w.stage = newStage(w.target, w.plan)
		into, err = w.stage.quoted, w.stage.create(ctx, w.plan.keys)
	case intent == batch.Append && w.exists() && !w.dialect.ReadsBlockWrites:
		err = w.makeRoom(ctx) // appends need not wait for each other
	default:
		err = w.claim(ctx)
	}
	if err != nil {
		return err
	}
	ctx, w.stop = context.WithCancel(ctx)
	w.loader, err = w.session.Load(ctx, into, w.plan.columns)
	return err
}

// look plans the write for the table as it is now.
func (w *tx) look(ctx context.Context) error {
	s, err := w.inspect(ctx, w.session)
	if err != nil {
		return err
	}
	found, err := s.target(ctx, w.scope)
	if err != nil {
		return err
	}
	w.target = found
	if w.plan, err = found.plan(w.input); err != nil {
		return err
	}
	if !slices.EqualFunc(w.plan.columns, w.input.Fields(), func(c Column, f schema.Field) bool { return c.Type.Equal(f.Type) }) {
		return fmt.Errorf("%w: the rows were not prepared for its columns", errRaced)
	}
	return nil
}

// claim locks the table, gives it the planned columns and makes room in it.
// Another writer may have created or altered it before the lock was granted.
func (w *tx) claim(ctx context.Context) error {
	if err := w.session.Lock(ctx, w.name); err != nil {
		return err
	}
	if err := w.look(ctx); err != nil {
		return err
	}
	if w.plan.needsDDL() {
		if err := w.reshape(ctx, w.plan); err != nil {
			return err
		}
		if w.dialect.CommitsDDL {
			if err := w.session.Begin(ctx); err != nil {
				return err
			}
		}
		s, err := w.inspect(ctx, w.session)
		if err != nil {
			return err
		}
		w.stored = s
	}
	return w.makeRoom(ctx)
}

// makeRoom deletes the rows that the write replaces, and counts those that the rules ask about.
func (w *tx) makeRoom(ctx context.Context) (err error) {
	switch {
	case w.router != nil:
		return w.clearPartitions(ctx, w.scope, w.written)
	case w.scope.Intent() == batch.Replace:
		w.had, err = w.session.Exec(ctx, "DELETE FROM "+w.quoted)
	case w.scope.Mode == "":
		w.had, err = countRows(ctx, w.session, w.quoted)
	}
	return err
}

var errEnded = errors.New("the write has ended")

// Write takes rows of any partitions, and finds those itself.
func (w *tx) Write(ctx context.Context, _ partition.Key, rows batch.Batch) error {
	if w.ended {
		return w.explain(ctx, errEnded)
	}
	w.watchWidenings(rows)
	w.written.Count(w.router, rows.RecordBatch)
	return w.explain(ctx, w.loader.Write(rows))
}

func (w *tx) Commit(ctx context.Context) error {
	if w.ended {
		return w.explain(ctx, errEnded)
	}
	if err := errors.Join(w.complete(ctx), ctx.Err()); err != nil {
		return w.explain(ctx, err)
	}
	// Interrupting the commit would only hide its outcome.
	if err := w.session.Commit(context.WithoutCancel(ctx)); err != nil {
		if isLost(err) {
			return &Error{Where: w.String(), Err: fmt.Errorf("the connection was lost during the commit, which may or may not have happened: %w", err),
				temporary: w.scope.Intent() == batch.Replace || w.scope.Intent() == batch.Upsert}
		}
		return w.explain(context.WithoutCancel(ctx), err)
	}
	w.ended = true
	w.stop()
	_ = w.session.Close() // the rows are safe
	return nil
}

func (w *tx) complete(ctx context.Context) error {
	if err := w.loader.Finish(); err != nil {
		return err
	}
	if w.stage != nil {
		if err := w.spareWidenings(ctx); err != nil {
			return err
		}
		if err := w.claim(ctx); err != nil {
			return err
		}
		if err := w.stage.merge(ctx, w.plan); err != nil {
			return err
		}
	}
	if !w.scope.Scheme.IsZero() {
		return nil
	}
	_, err := w.scope.Decide(ctx, w.String(), batch.Change{Has: w.had, Gets: w.written[partition.Key{}]})
	return err
}

// Abort cannot fail: a database rolls back for a connection that is lost.
func (w *tx) Abort(context.Context) error {
	if w.ended {
		return nil
	}
	w.ended = true
	if w.loader != nil {
		w.stop() // the server may be waiting for a lock
		w.loader.Discard()
	}
	if w.stage != nil {
		w.stage.discard()
	}
	_ = w.session.Close()
	return nil
}
