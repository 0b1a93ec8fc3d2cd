package chunked

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// stream parses every chunk under one plan, and checks the plan as it goes.
type stream[E any, P Plan[E]] struct {
	table[E, P]
	ctx      context.Context
	chunks   *pass[E, P]
	plan     P
	settled  bool // the plan is no guess
	notified bool
	total    tally[E]
	sawAll   bool        // total covers every chunk
	missed   atomic.Bool // the guess failed: the remaining chunks are only surveyed
}

// parsed is the result of one chunk. It has no rows once the guess has failed.
type parsed[E any] struct {
	rows     batch.Batch
	evidence E
}

func (p parsed[E]) release() {
	if p.rows.RecordBatch != nil {
		p.rows.Release()
	}
}

func (s *stream[E, P]) Schema() schema.Schema { return s.plan.Schema() }

func (s *stream[E, P]) Close() error { return s.chunks.close() }

func (s *stream[E, P]) Batches() iter.Seq2[batch.Batch, error] {
	return func(yield func(batch.Batch, error) bool) {
		defer s.notify()
		for chunk, err := range each(s.ctx, s.chunks, s.parse, parsed[E].release) {
			if err == nil {
				err = s.check(chunk)
			}
			if err != nil {
				yield(batch.Batch{}, err)
				return
			}
			if !s.missed.Load() && !yield(chunk.rows, nil) {
				return
			}
		}
		if s.sawAll = true; s.missed.Load() {
			yield(batch.Batch{}, batch.ErrWrongGuess)
		}
	}
}

func (s *stream[E, P]) parse(chunk Chunk[E, P]) (parsed[E], error) {
	defer chunk.Release()
	if chunk.Size() >= HeavyBytes {
		defer reclaim()
		reclaim()
	}
	if s.missed.Load() {
		evidence, err := chunk.Survey()
		return parsed[E]{evidence: evidence}, err
	}
	rows, evidence, err := chunk.Parse(s.plan)
	if errors.Is(err, batch.ErrWrongGuess) {
		return parsed[E]{evidence: evidence}, nil
	}
	return parsed[E]{rows, evidence}, err
}

// reclaim lets the next stage reuse the memory of the last, where the heap would
// otherwise grow by as much again. Pooled buffers take two collections to free.
func reclaim() {
	runtime.GC()
	runtime.GC()
}

// check adds a chunk's evidence and notes whether the guess still holds.
func (s *stream[E, P]) check(chunk parsed[E]) error {
	if err := s.total.add(chunk.evidence, s.parser.Merge); err != nil {
		return err
	}
	fits := chunk.rows.RecordBatch != nil
	if s.settled && !fits {
		return fmt.Errorf("%s changed while it was being read", s.name())
	}
	if !s.settled && !s.missed.Load() && (!fits || !s.plan.Holds(s.total.evidence)) {
		s.missed.Store(true)
	}
	return nil
}

func (s *stream[E, P]) name() string {
	if len(s.inputs) == 1 {
		return s.inputs[0].Name()
	}
	return "one of the inputs"
}

func (s *stream[E, P]) notify() {
	if !s.notified && s.total.started && !s.missed.Load() {
		notify(s.ctx, s.plan.Notices(s.total.evidence))
	}
}

func (s *stream[E, P]) Settle(ctx context.Context) (batch.Stream, error) {
	if s.settled {
		return nil, nil
	}
	evidence := s.total.evidence
	if !s.sawAll {
		var err error
		if evidence, err = s.survey(ctx); err != nil {
			return nil, err
		}
	}
	if !s.missed.Load() && s.plan.Holds(evidence) {
		return nil, nil
	}
	return s.open(ctx, evidence)
}
