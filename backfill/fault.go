package backfill

import (
	"context"
	"errors"
	"net"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Passing reports whether the same run may succeed later: after a time-out, a
// network error, or an error whose Temporary method says so. Bad data never passes.
func Passing(err error) bool {
	if _, bad := errors.AsType[*batch.BadRow](err); bad {
		return false
	}
	fault, ok := errors.AsType[interface {
		error
		Temporary() bool
	}](err)
	if !ok || fault.Temporary() {
		return ok
	}
	// A connector knows best, but package net calls even a refused connection permanent.
	_, unjudged := fault.(net.Error) // only the outermost judgement counts
	_, network := errors.AsType[*net.OpError](fault)
	return unjudged && network
}

// Uncertain marks the failure of a run whose rows may have been appended all
// the same. It is not retried, and is left out of [Report.Rerun].
func Uncertain(err error) error { return uncertain{err} }

type uncertain struct{ error }

func (u uncertain) Unwrap() error { return u.error }
func (uncertain) Temporary() bool { return false }

// ErrConfig marks a job that cannot be backfilled as it is configured.
var ErrConfig = errors.New("the job cannot be backfilled")

type configError struct{ error }

func (c configError) Unwrap() error      { return c.error }
func (configError) Is(target error) bool { return target == ErrConfig }

// watchedSink notes that a commit has begun, after which a failure no longer
// proves that nothing was written.
type watchedSink struct {
	batch.Sink
	committing *bool
}

func (w watchedSink) Begin(ctx context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	tx, err := w.Sink.Begin(ctx, columns, scope)
	if err != nil {
		return nil, err
	}
	return watchedTx{tx, w.committing}, nil
}

type watchedTx struct {
	batch.Tx
	committing *bool
}

func (w watchedTx) Commit(ctx context.Context) error {
	*w.committing = true
	return w.Tx.Commit(ctx)
}
