package weft

import (
	"cmp"
	"context"
	"io"
	"iter"
	"runtime"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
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

// Scan is like [Read] but yields the rows one by one, in bounded memory. An error
// comes last, and leaving the loop early stops the reading.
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
	var parts [][]T
	sink := &rowSink[T]{
		restart: func() { parts = nil },
		take: func(rows []T) bool {
			parts = append(parts, rows)
			return true
		},
	}
	s := configure(options)
	if err := transfer(ctx, source, sink.open, s); err != nil {
		return nil, err
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return join(parts, s.threads), nil
}

// join copies on every core, since most of its time goes to touching fresh memory.
func join[T any](parts [][]T, threads int) []T {
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + len(part)
	}
	rows := make([]T, starts[len(parts)])
	_ = parallel.Each(cmp.Or(max(threads, 0), runtime.GOMAXPROCS(0)), len(parts), func(i int) error { // copying cannot fail
		copy(rows[starts[i]:], parts[i])
		return nil
	})
	return rows
}

func scan[T any](ctx context.Context, source sourceOpener, options []Option) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		// The run turns a panic into an error, but one in the loop's body is the caller's.
		var panicked any
		sink := &rowSink[T]{take: func(rows []T) bool {
			defer func() { panicked = recover() }()
			return !slices.ContainsFunc(rows, func(row T) bool { return !yield(row, nil) })
		}}
		err := transfer(ctx, source, sink.open, configure(options))
		if panicked != nil {
			panic(panicked)
		}
		if err != nil && !sink.full {
			yield(*new(T), err)
		}
	}
}
