package weft

import (
	"context"
	"io"
	"iter"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/table"
)

// Read returns all rows of a file, a glob of files or a dataset. T is a struct, a
// pointer to one, map[string]any or table.Record.
//
// A struct reads the columns that it names, and text is parsed straight into its
// fields' types. A missing column, or a null for a field that cannot be null, is an
// error and never a zero. An error about one row is a [*batch.BadRow].
func Read[T any](ctx context.Context, path string, options ...Option) ([]T, error) {
	return read[T](ctx, fromPath(path), options)
}

// ReadFrom is like [Read] for a stream, whose format [From] must name.
func ReadFrom[T any](ctx context.Context, r io.Reader, options ...Option) ([]T, error) {
	return read[T](ctx, fromReader(r), options)
}

// ReadSource is like [Read] for any source, such as a database query.
func ReadSource[T any](ctx context.Context, source batch.Source, options ...Option) ([]T, error) {
	return read[T](ctx, given(source), options)
}

// ReadTable is like [Read] but returns the rows by columns, with their types. The table
// holds an arrow.Table, which need not be released; [table.Table.Frame] makes Go slices of it.
func ReadTable(ctx context.Context, path string, options ...Option) (table.Table, error) {
	return readTable(ctx, fromPath(path), options)
}

// ReadTableFrom is like [ReadTable] for a stream, whose format [From] must name.
func ReadTableFrom(ctx context.Context, r io.Reader, options ...Option) (table.Table, error) {
	return readTable(ctx, fromReader(r), options)
}

// ReadTableSource is like [ReadTable] for any source, such as a database query.
func ReadTableSource(ctx context.Context, source batch.Source, options ...Option) (table.Table, error) {
	return readTable(ctx, given(source), options)
}

// Scan is like [Read] but yields the rows one by one, in bounded memory. An error
// comes last: a bad row's follows the rows before it. Leaving the loop early, or
// ending the context, stops the reading at that row.
func Scan[T any](ctx context.Context, path string, options ...Option) iter.Seq2[T, error] {
	return scan[T](ctx, fromPath(path), options)
}

// ScanFrom is like [Scan] for a stream, whose format [From] must name.
func ScanFrom[T any](ctx context.Context, r io.Reader, options ...Option) iter.Seq2[T, error] {
	return scan[T](ctx, fromReader(r), options)
}

// ScanSource is like [Scan] for any source, such as a database query.
func ScanSource[T any](ctx context.Context, source batch.Source, options ...Option) iter.Seq2[T, error] {
	return scan[T](ctx, given(source), options)
}

func read[T any](ctx context.Context, source sourceOpener, options []Option) ([]T, error) {
	sink := &sliceSink[T]{}
	if err := transfer(ctx, source, sink.open, configure(options)); err != nil {
		return nil, err
	}
	return sink.rows, nil
}

func readTable(ctx context.Context, source sourceOpener, options []Option) (table.Table, error) {
	sink := &tableSink{}
	if err := transfer(ctx, source, sink.open, configure(options)); err != nil {
		return table.Table{}, err
	}
	return table.From(sink.table)
}

func scan[T any](ctx context.Context, source sourceOpener, options []Option) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		sink := &loopSink[T]{yield: yield}
		err := transfer(ctx, source, sink.open, configure(options))
		if sink.panicked != nil {
			panic(sink.panicked)
		}
		if err != nil && !sink.left {
			yield(*new(T), err)
		}
	}
}
