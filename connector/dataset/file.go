package dataset

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

// encoding writes the files of one manifest.
type encoding struct {
	manifest
	sink *files.Sink
}

func (d *Dataset) newEncoding(m manifest) (encoding, error) {
	text, err := m.encode()
	if err != nil {
		return encoding{}, err
	}
	options := files.SinkOptions{Formats: d.options.Formats, Format: string(m.kind), Compression: d.options.Compression}
	if d.hasFooter(m.kind) {
		options.Metadata = map[string]string{footerKey: string(text)}
	}
	sink, err := files.NewSink(options, files.At(d.store, storage.Join(d.dir, m.kind.fileName())))
	return encoding{m, sink}, err
}

// fileWriter writes one staged file.
type fileWriter struct {
	ctx  context.Context
	path string
	tx   batch.Tx
}

func (e encoding) create(ctx context.Context, stage storage.Stage) (*fileWriter, error) {
	path, draft, err := stage.Create()
	if err != nil {
		return nil, err
	}
	tx, err := e.sink.BeginDraft(ctx, draft, e.fileColumns())
	if err != nil {
		return nil, err
	}
	return &fileWriter{ctx, path, tx}, nil
}

// visitor borrows rows.
type visitor func(arrow.RecordBatch) error

func (w *fileWriter) write(rows arrow.RecordBatch) error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	if rows.NumRows() == 0 {
		return nil
	}
	return w.tx.Write(w.ctx, partition.Key{}, batch.Batch{RecordBatch: rows})
}

// finish completes the file, or discards it if there was a failure.
func (w *fileWriter) finish(failure error) error {
	if failure == nil {
		failure = w.tx.Commit(w.ctx)
	}
	if failure != nil {
		return errors.Join(failure, w.tx.Abort(w.ctx))
	}
	return nil
}

// ownFile is a file that Weft wrote, in the dataset or on the stage.
type ownFile struct {
	fs   storage.FileSystem
	info storage.Info
	// written is the manifest whose types the file's text is parsed into.
	written manifest
}

// readOwn visits a file's rows, converted for the given columns.
func (d *Dataset) readOwn(ctx context.Context, file ownFile, as schema.Schema, visit visitor) error {
	source, err := files.NewListedSource(d.ownOptions(file.written.kind), file.fs, file.info)
	if err != nil {
		return err
	}
	stream, err := source.Open(internal(ctx), batch.Request{Declared: file.written.fileColumns().Fields(), Reconcile: true, Settled: true})
	if err != nil {
		return err
	}
	defer stream.Close()
	reshape, err := merge.NewReshape(stream.Schema(), as, file.written.scheme.Column)
	if err != nil {
		return fmt.Errorf("%s: %w", file.info.Name, err)
	}
	for rows, err := range stream.Batches() {
		if err != nil {
			return err
		}
		if len(rows.Rejected) > 0 {
			return &rows.Rejected[0]
		}
		reshaped, err := reshape(rows.RecordBatch)
		if err != nil {
			return misfit{file.info.Name, err}
		}
		if err := lend(reshaped, visit); err != nil {
			return err
		}
	}
	return nil
}

// misfit is a file whose values do not fit the dataset's new columns.
type misfit struct {
	file  string
	cause error
}

func (m misfit) Error() string {
	return fmt.Sprintf("cannot widen %s: %v; declare a type for both the old and the new values with --type", m.file, m.cause)
}

// lend visits rows and releases them.
func lend(rows arrow.RecordBatch, visit visitor) error {
	defer rows.Release()
	return visit(rows)
}

func (d *Dataset) countRows(ctx context.Context, m manifest, info storage.Info) (rows int64, err error) {
	if m.revision == 0 {
		return 0, nil
	}
	err = d.readOwn(ctx, ownFile{d.store, info, m}, m.fileColumns(), func(record arrow.RecordBatch) error {
		rows += record.NumRows()
		return nil
	})
	return rows, err
}
