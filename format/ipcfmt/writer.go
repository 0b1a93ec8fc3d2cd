package ipcfmt

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// recordWriter is arrow-go's writer for either layout.
type recordWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

type starter func(io.Writer, ...ipc.Option) (recordWriter, error)

func startFile(out io.Writer, options ...ipc.Option) (recordWriter, error) {
	return ipc.NewFileWriter(out, options...)
}

func startStream(out io.Writer, options ...ipc.Option) (recordWriter, error) {
	return ipc.NewWriter(out, options...), nil
}

type writer struct {
	start       starter
	compression []ipc.Option
	metadata    arrow.Metadata
}

func newWriter(start starter) func(format.WriteOptions) (batch.Writer, error) {
	return func(options format.WriteOptions) (batch.Writer, error) {
		w := writer{start: start, metadata: arrow.MetadataFrom(options.Metadata)}
		switch strings.ToLower(options.Compression) {
		case "", "none", "uncompressed":
		case "lz4":
			w.compression = []ipc.Option{ipc.WithLZ4()}
		case "zstd":
			w.compression = []ipc.Option{ipc.WithZstd()}
		default:
			return nil, fmt.Errorf("cannot compress Arrow with %q: --compression takes one of lz4, zstd, none", options.Compression)
		}
		return w, nil
	}
}

func (w writer) Begin(ctx context.Context, out io.Writer, s schema.Schema) (batch.Encoder, error) {
	if depth := columnar.Depth(s); depth > columnar.MaxArrowDepth {
		return nil, fmt.Errorf("the types are nested %d deep, and Arrow IPC holds %d; write Parquet or JSON instead", depth, columnar.MaxArrowDepth)
	}
	e := &encoder{ctx: ctx, out: bufio.NewWriterSize(out, 32<<10)}
	options := append([]ipc.Option{
		ipc.WithSchema(arrow.NewSchema(vector.ArrowSchema(s).Fields(), &w.metadata)),
		ipc.WithCompressConcurrency(parallel.Threads(ctx)),
	}, w.compression...)
	var err error
	if e.records, err = w.start(e.out, options...); err != nil {
		return nil, err
	}
	return e, nil
}

type encoder struct {
	ctx     context.Context
	out     *bufio.Writer
	records recordWriter // nil once closed
}

func (e *encoder) Write(b batch.Batch) error {
	for slice := range columnar.Split(b.RecordBatch, batchBytes) {
		if err := context.Cause(e.ctx); err != nil {
			return err
		}
		if err := e.records.Write(slice); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) Finish() error {
	err := e.records.Close()
	if e.records = nil; err != nil {
		return err
	}
	return e.out.Flush()
}

// Discard keeps the end marker from the output, where it would make a part of
// the table look like the whole.
func (e *encoder) Discard() {
	if e.records != nil {
		e.out.Reset(io.Discard)
		_ = e.records.Close() // only to free its dictionaries and compressors
		e.records = nil
	}
}
