package run

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/schema"
)

// attempt is one pass over the source under one schema. Counts, notices and
// rejects belong to it and are dropped with it.
type attempt struct {
	job     Job
	target  batch.Target
	schema  schema.Schema
	shared  []batch.Step // run on the workers
	ordered []batch.Step // run in input order: the first ordered step and all after it
	router  *route.Router
	tx      batch.Tx
	rejects rejectLog
	notices notices

	written, filtered int64
	// final marks a failure that no other schema would mend.
	final bool
}

func (a *attempt) listen(ctx context.Context) context.Context {
	return batch.WithNotices(ctx, a.notices.add)
}

func (a *attempt) bind(ctx context.Context, p plan, s schema.Schema) (err error) {
	if err := checkWidth(s); err != nil {
		a.final = true
		return err
	}
	for _, processor := range p.processors {
		step, err := processor.Bind(ctx, s)
		if err != nil {
			return err
		}
		switch s = step.Schema; {
		case step.Apply == nil:
		case step.Ordered || a.ordered != nil:
			a.ordered = append(a.ordered, step)
		default:
			a.shared = append(a.shared, step)
		}
	}
	if a.schema = s; p.target.Partitioned && !p.target.Routes && !a.job.Scope.Scheme.IsZero() {
		if a.router, err = route.NewRouter(a.job.Scope.Scheme, s); err != nil {
			return err
		}
	}
	return checkWidth(s)
}

func (a *attempt) run(ctx context.Context, p plan, stream batch.Stream) (err error) {
	if err := a.bind(ctx, p, stream.Schema()); err != nil {
		return err
	}
	if err := a.rejects.begin(ctx, a.job.Rejects); err != nil {
		a.final = true
		return err
	}
	defer func() { err = abandon(err, a.rejects.discard()) }()
	if a.tx, err = a.job.Sink.Begin(ctx, a.schema, a.job.Scope); err != nil {
		return err
	}
	defer func() { err = abandon(err, a.tx.Abort(context.WithoutCancel(ctx))) }()
	if err := a.pump(ctx, stream); err != nil {
		return err
	}
	a.final = true
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// The rejects go first: a crash between the two must not lose rows.
	if err := a.rejects.publish(a.read()); err != nil {
		return err
	}
	return a.tx.Commit(ctx)
}

func (a *attempt) read() int64 { return a.written + a.filtered + a.rejects.count }

// errEnough stops the reading when a step wants no more rows.
var errEnough = errors.New("enough rows")

// pump moves every batch through the steps into the transaction.
func (a *attempt) pump(ctx context.Context, stream batch.Stream) (err error) {
	queue := parallel.NewQueue(ctx, func(w *work) error { return a.deliver(ctx, w) }, (*work).release)
	defer queue.Discard()
	for rows, readErr := range stream.Batches() {
		if readErr != nil {
			// An earlier bad row is the better error, whatever the number of threads.
			if err = queue.Wait(); err == nil {
				err, a.final = readErr, !errors.Is(readErr, batch.ErrWrongGuess)
			}
			break
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err = a.submit(ctx, queue, rows); err != nil {
			break
		}
	}
	if err == nil {
		err = queue.Wait()
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// work is a batch on its way through the steps.
type work struct {
	rows  batch.Batch
	parts []route.Part
	// unreadable counts the rows that the source itself rejected.
	unreadable int
	last       bool
}

func (w *work) release() {
	w.rows.Release()
	for _, part := range w.parts {
		part.Batch.Release()
	}
}

func (a *attempt) submit(ctx context.Context, queue *parallel.Queue[*work], rows batch.Batch) error {
	rows.Retain()
	w := &work{rows: rows, unreadable: len(rows.Rejected)}
	if a.shared == nil && a.router == nil {
		defer w.release()
		return a.deliver(ctx, w)
	}
	return queue.Go(func() (done *work, _ error) {
		defer func() {
			if done == nil {
				w.release()
			}
		}()
		if err := w.apply(ctx, a.shared); err != nil {
			return nil, err
		}
		if a.ordered == nil {
			a.split(w)
		}
		return w, nil
	})
}

func (w *work) apply(ctx context.Context, steps []batch.Step) error {
	for _, step := range steps {
		before := w.rows.Count()
		rows, err := step.Apply(ctx, w.rows)
		stops := err == io.EOF //nolint:errorlint // a wrapped EOF is a failure
		if err != nil && !stops {
			return err
		}
		w.rows.Release()
		w.rows, w.last = rows, w.last || stops
		if after := rows.Count(); after < before && !stops {
			return fmt.Errorf("a processor lost %d rows without rejecting or filtering them", before-after)
		}
	}
	return nil
}

func (a *attempt) split(w *work) {
	if a.router != nil && w.rows.NumRows() > 0 {
		w.parts = a.router.Split(w.rows)
	}
}

// deliver is the ordered stage: it counts rows, records rejects and writes.
func (a *attempt) deliver(ctx context.Context, w *work) error {
	if a.ordered != nil {
		if err := w.apply(ctx, a.ordered); err != nil {
			return err
		}
		a.split(w)
	}
	if err := a.rejects.add(w.rows); err != nil {
		a.final = a.job.Rejects == nil && w.unreadable == len(w.rows.Rejected)
		return err
	}
	parts := w.parts
	if a.router == nil && w.rows.NumRows() > 0 {
		parts = []route.Part{{Batch: w.rows}}
	}
	for _, part := range parts {
		if err := a.tx.Write(ctx, part.Key, part.Batch); err != nil {
			return err
		}
		a.written += part.Batch.NumRows()
	}
	if a.filtered += w.rows.Filtered; a.job.Progress != nil {
		a.job.Progress(a.read())
	}
	if w.last {
		return errEnough
	}
	return nil
}
