package files

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

// BeginDraft is like [Sink.Begin] with a draft that the caller has made. Commit
// publishes the draft, and Abort or a failure here discards it.
func (s *Sink) BeginDraft(ctx context.Context, draft storage.Draft, columns schema.Schema) (batch.Tx, error) {
	t := &tx{draft: draft, valve: &valve{out: draft}}
	var err error
	if t.packer, err = compress(ctx, t.valve, s.codec.compression); err != nil {
		return nil, errors.Join(err, draft.Discard())
	}
	encoder, err := s.writer.Begin(ctx, t.packer, columns)
	if err != nil {
		return nil, errors.Join(err, t.Abort(ctx))
	}
	t.encoder = encoder
	return t, nil
}

// tx writes through encoder, packer and valve into draft.
type tx struct {
	encoder batch.Encoder
	packer  io.WriteCloser
	valve   *valve
	draft   storage.Draft
}

func (t *tx) Write(_ context.Context, _ partition.Key, rows batch.Batch) error {
	if err := t.valve.failure(); err != nil {
		return err
	}
	return t.encoder.Write(rows)
}

func (t *tx) Commit(ctx context.Context) error {
	if err := t.valve.failure(); err != nil {
		return err
	}
	if err := t.encoder.Finish(); err != nil {
		return err
	}
	if err := t.packer.Close(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := t.valve.shut(); err != nil {
		return err
	}
	t.encoder.Discard()
	t.encoder = nil
	return t.draft.Publish()
}

func (t *tx) Abort(context.Context) error {
	_ = t.valve.shut() // the run has its reason to abort already
	if t.encoder != nil {
		t.encoder.Discard()
		t.encoder = nil
	}
	_ = t.packer.Close() // only to stop its goroutines
	return t.draft.Discard()
}

var errFinished = errors.New("the write is already over")

// valve remembers the first failed write, and can be shut so that an aborted
// stream does not get the trailer that would make it look complete.
type valve struct {
	mu  sync.Mutex // compressors write from their own goroutines
	out io.Writer
	err error
}

func (v *valve) Write(p []byte) (n int, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.err == nil {
		n, v.err = v.out.Write(p)
	}
	return n, v.err
}

func (v *valve) failure() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.err
}

func (v *valve) shut() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	err := v.err
	v.err = errFinished
	return err
}
