package ipcfmt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// layout is an open file or stream.
type layout interface {
	schema() *arrow.Schema
	// next lends a record batch until the next call, or returns io.EOF.
	next() (arrow.RecordBatch, error)
	// count returns the number of rows, in place of reading them.
	count() (int64, error)
	close() error
}

func damaged(cause error) error {
	var panicked *parallel.PanicError
	if errors.As(cause, &panicked) {
		cause = fmt.Errorf("%v", panicked.Value)
	}
	return fmt.Errorf("the file is damaged: %w", cause)
}

func blame(in batch.Input, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.Name(), err)
}

type reader struct{}

func (reader) Summarize(ctx context.Context, in batch.Input) (batch.Summary, error) {
	l, err := open(ctx, in, new(allocator))
	if err != nil {
		return batch.Summary{}, err
	}
	rows, err := l.count()
	return batch.Summary{Rows: rows, Metadata: l.schema().Metadata().ToMap()}, errors.Join(blame(in, err), l.close())
}

func (reader) Read(ctx context.Context, in batch.Input, request batch.Request) (batch.Stream, error) {
	memory := new(allocator)
	l, err := open(ctx, in, memory)
	if err != nil {
		return nil, err
	}
	s := &source{in: in, layout: l, memory: memory}
	if s.schema, s.positions, err = columnar.Select(ctx, in.Name(), l.schema(), request); err != nil {
		return nil, errors.Join(blame(in, err), l.close())
	}
	s.target = vector.ArrowSchema(s.schema)
	fields := make([]arrow.Field, len(s.positions))
	for i, at := range s.positions {
		fields[i] = l.schema().Field(at)
	}
	s.stored = arrow.NewSchema(fields, nil)
	return batch.NewStream(s.schema, s.batches(ctx), l.close), nil
}

type source struct {
	in        batch.Input
	layout    layout
	memory    *allocator
	schema    schema.Schema
	positions []int // of its columns in the file
	stored    *arrow.Schema
	target    *arrow.Schema
}

// piece is some rows as they are stored. It owns the record.
type piece struct {
	record   arrow.RecordBatch
	firstRow int64
}

// batches reads record batches in turn, and normalises pieces of them in parallel.
func (s *source) batches(ctx context.Context) iter.Seq2[batch.Batch, error] {
	return func(yield func(batch.Batch, error) bool) {
		pull, stop := iter.Pull2(s.pieces)
		defer stop()
		next := func() (piece, error) {
			p, err, _ := pull()
			return p, err
		}
		parallel.Map(ctx, next, s.normalize, batch.Batch.Release)(yield)
	}
}

// pieces ends with an error, which is io.EOF when all is well.
func (s *source) pieces(yield func(piece, error) bool) {
	for firstRow, more := int64(1), true; more; {
		record, err := s.nextRecord()
		if s.memory.settle(err); err != nil {
			if err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off file
				err = blame(s.in, err)
			}
			yield(piece{}, err)
			return
		}
		for slice := range columnar.Split(record, batchBytes) {
			slice.Retain()
			p := piece{slice, firstRow}
			firstRow += slice.NumRows()
			if more = yield(p, nil); !more {
				break
			}
		}
		record.Release()
	}
}

// nextRecord returns the wanted columns of the next record batch, checked.
func (s *source) nextRecord() (arrow.RecordBatch, error) {
	record, err := s.layout.next()
	if err != nil {
		return nil, err
	}
	columns := make([]arrow.Array, len(s.positions))
	for i, at := range s.positions {
		columns[i] = record.Column(at)
		if err := checkColumn(columns[i], record.NumRows()); err != nil {
			return nil, fmt.Errorf("column %q: %w", record.ColumnName(at), damaged(err))
		}
	}
	return array.NewRecordBatch(s.stored, columns, record.NumRows()), nil
}

func (s *source) normalize(p piece) (batch.Batch, error) {
	defer p.record.Release()
	record, err := vector.Normalize(p.record, s.schema, s.target)
	if err != nil {
		return batch.Batch{}, blame(s.in, err)
	}
	return columnar.Batch(s.in.Name(), p.firstRow, s.schema, record), nil
}
