package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/weft-data/weft/internal/gotype"
	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/table"
)

// chunkRows is about how many of an iterator's rows are held in memory at a time.
const chunkRows = 1 << 15

// iteratorSource reads an iterator as a series of slices.
type iteratorSource struct {
	Converter
	iterator reflect.Value
	opened   atomic.Bool
}

// rowType returns the type of the slices' elements: a struct, not a pointer to one.
func (s *iteratorSource) rowType() (reflect.Type, []value.Member, error) {
	t := s.iterator.Type()
	if s.iterator.IsNil() || !t.CanSeq() && (!t.CanSeq2() || t.In(0).In(1) != reflect.TypeFor[error]()) {
		return nil, nil, fmt.Errorf("a %s is no iter.Seq[T] or iter.Seq2[T, error] that can be read", t)
	}
	row, err := marshal.RowOf(t.In(0).In(0))
	if err != nil {
		return nil, nil, err
	}
	return gotype.Indirect(t.In(0).In(0)), row.Members, nil
}

func (s *iteratorSource) Open(ctx context.Context, request Request) (Stream, error) {
	row, members, err := s.rowType()
	if err != nil {
		return nil, err
	}
	if s.opened.Swap(true) {
		return nil, errors.New("an iterator can be read only once: collect its rows into a slice to read them again")
	}
	chunks := s.chunks(ctx, row)
	if s.Schema.Len() == 0 && (members == nil || slices.ContainsFunc(members, value.Member.Open)) {
		return s.openUnknown(ctx, request, chunks)
	}
	none, err := tableSource{s.Converter, reflect.Zero(reflect.SliceOf(row)).Interface()}.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	return NewStream(none.Schema(), func(yield func(Batch, error) bool) {
		for part, err := range chunks {
			var rows *marshal.Table
			if err == nil {
				rows, err = s.prepareChunk(ctx, part)
			}
			if err != nil {
				yield(Batch{}, err)
				return
			}
			for b, err := range s.encode(ctx, rows, part.earlier) {
				if !yield(b, err) || err != nil {
					return
				}
			}
		}
	}, none.Close), nil
}

// chunk is a slice of consecutive rows.
type chunk struct {
	rows    reflect.Value
	earlier int
	last    bool
}

func (s *iteratorSource) prepareChunk(ctx context.Context, part chunk) (*marshal.Table, error) {
	t, err := table.From(part.rows.Interface())
	if err != nil {
		return nil, err
	}
	rows, err := s.prepare(ctx, t)
	if misfit, ok := errors.AsType[*table.ValueError](err); ok {
		misfit.Row += part.earlier
	}
	return rows, err
}

// chunks ends with one that is marked last, unless it fails.
func (s *iteratorSource) chunks(ctx context.Context, row reflect.Type) iter.Seq2[chunk, error] {
	size, refers := chunkRows, marshal.Refers(row)
	if s.BatchRows > 0 {
		size = max(chunkRows/s.BatchRows, 1) * s.BatchRows
	}
	return func(yield func(chunk, error) bool) {
		part := chunk{rows: reflect.New(reflect.SliceOf(row)).Elem()}
		for v, err := range s.rows {
			n := part.rows.Len()
			if err == nil && v.Kind() == reflect.Pointer && v.IsNil() {
				err = fmt.Errorf("row %d is a nil pointer", part.earlier+n+1)
			}
			if err = cmp.Or(err, context.Cause(ctx)); err != nil {
				yield(chunk{}, err)
				return
			}
			// Every row is held against the first under that policy, so they stay together.
			if n == size && !s.FirstRow {
				if !yield(part, nil) {
					return
				}
				part, n = chunk{rows: reflect.New(part.rows.Type()).Elem(), earlier: part.earlier + n}, 0
				part.rows.Grow(size)
			}
			part.rows.Grow(1)
			part.rows.SetLen(n + 1)
			if part.rows.Index(n).Set(reflect.Indirect(v)); refers {
				marshal.Detach(part.rows.Index(n))
			}
		}
		part.last = true
		yield(part, nil)
	}
}

// rows ranges over either form of iterator.
func (s *iteratorSource) rows(yield func(reflect.Value, error) bool) {
	if s.iterator.Type().CanSeq() {
		s.iterator.Seq()(func(row reflect.Value) bool { return yield(row, nil) })
		return
	}
	s.iterator.Seq2()(func(row, failure reflect.Value) bool {
		err, _ := failure.Interface().(error)
		return yield(row, err)
	})
}

// openUnknown reads all rows to learn their types.
func (s *iteratorSource) openUnknown(ctx context.Context, request Request, chunks iter.Seq2[chunk, error]) (_ Stream, err error) {
	var kept spill
	defer func() {
		if err != nil {
			err = errors.Join(err, kept.close())
		}
	}()
	for part, err := range chunks {
		if err != nil {
			return nil, err
		}
		if part.last && part.earlier == 0 {
			return tableSource{s.Converter, part.rows.Interface()}.Open(ctx, request)
		}
		rows, err := s.prepareChunk(ctx, part)
		if err != nil {
			return nil, err
		}
		if err := kept.add(rows.Schema(), s.encode(ctx, rows, part.earlier)); err != nil {
			return nil, err
		}
	}
	return kept.stream(ctx)
}
