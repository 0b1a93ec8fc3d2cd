// Package weft reads and writes tables as Go values, and copies them between files,
// databases and datasets. It never changes a value unannounced, and a write that
// fails leaves its destination as it was.
//
//	type Order struct {
//		ID   int64     `weft:"order_id"`
//		Day  time.Time `weft:"day,type=date"`
//		Note *string   `weft:"note"` // nil is null
//	}
//
//	orders, err := weft.Read[Order](ctx, "orders.csv")
//	err = weft.Write(ctx, "orders.parquet", orders)
//
// A path's extension gives its format. [schema.Of] describes the tags, and package
// [table] works on tables in memory. This package links no database driver and no
// cloud SDK: [Transfer] and [ReadSource] take a connector that the program imports itself.
package weft

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
)

// Write stores data in a file, all of it or none. data is a table of any registered
// representation, such as a slice of structs or of maps, or an iterator of rows as
// [batch.Converter.Source] describes.
func Write(ctx context.Context, path string, data any, options ...Option) error {
	return transfer(ctx, given(batch.FromTable(data)), toPath(path), configure(options))
}

// WriteTo is like [Write] for a stream, which it does not close. The format is CSV
// unless [To] names another. What was written before an error stays written.
func WriteTo(ctx context.Context, w io.Writer, data any, options ...Option) error {
	return transfer(ctx, given(batch.FromTable(data)), toWriter(w), configure(options))
}

// Copy converts a file, a glob of files or a dataset into another file, all of it or none.
func Copy(ctx context.Context, from, to string, options ...Option) error {
	return transfer(ctx, fromPath(from), toPath(to), configure(options))
}

// CopyStream is like [Copy] for streams, which it does not close. [From] must name the
// input's format. The output is CSV unless [To] names another.
func CopyStream(ctx context.Context, from io.Reader, to io.Writer, options ...Option) error {
	return transfer(ctx, fromReader(from), toWriter(to), configure(options))
}

// Transfer is like [Copy] for any source and sink, such as a database table.
// [Path] stands for a file or dataset on either side, and [batch.FromTable] for Go values.
func Transfer(ctx context.Context, from batch.Source, to batch.Sink, options ...Option) error {
	open := func(*settings) (batch.Sink, error) { return to, nil }
	if path, ok := to.(Path); ok {
		open = toPath(string(path))
	}
	return transfer(ctx, given(from), open, configure(options))
}

func fromReader(r io.Reader) sourceOpener {
	return func(s *settings) (batch.Source, error) {
		if r == nil {
			return nil, errors.New("the reader is nil")
		}
		source, err := files.NewSource(s.source, files.FromReader("the input", r))
		s.sink.Source = source
		return source, err
	}
}

func toWriter(w io.Writer) sinkOpener {
	return func(s *settings) (batch.Sink, error) {
		if w == nil {
			return nil, errors.New("the writer is nil")
		}
		s.sink.Format = cmp.Or(s.sink.Format, "csv")
		return files.NewSink(s.sink, files.ToWriter("the output", w))
	}
}
