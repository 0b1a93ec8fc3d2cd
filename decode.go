package weft

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/schema"
)

// decoding is the last processor before Go code takes the rows. As a processor it
// runs on the workers, tells the reader the fields' types, and can reject rows.
type decoding[T any] struct {
	row       *marshal.Row
	reconcile bool
	// lazy leaves rows that cannot fail to the sink, which decodes them straight into their place.
	lazy bool
}

func (d *decoding[T]) configure(s *settings) (err error) {
	d.reconcile = s.reconcile
	d.row, err = marshal.RowOf(reflect.TypeFor[T]())
	return err
}

func (d *decoding[T]) Push(r batch.Request) batch.Request {
	if d.row.Members != nil {
		r.Declared, r.Rename, r.Columns, r.Reconcile = d.row.Declared, d.row.Rename, d.row.Names, d.reconcile
	}
	return r
}

func (d *decoding[T]) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	decoder, err := d.row.Decoder(in, d.reconcile)
	switch {
	case err != nil && in.Len() == 0: // an empty JSON array lacks no column
		return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
			if b.NumRows() > 0 {
				return batch.Batch{}, err
			}
			b.Retain()
			return b, nil
		}}, nil
	case err != nil:
		return batch.Step{}, err
	}
	for _, name := range decoder.InUTC {
		batch.Notify(ctx, batch.Notice{Topic: "assumed-utc", Column: name, Message: fmt.Sprintf(
			"column %q has times without a zone, which are taken in UTC; the tag option tz= names the zone", name)})
	}
	for _, absent := range decoder.Absent {
		batch.Notify(ctx, batch.Notice{Topic: "absent-field", Column: absent.Path, Message: fmt.Sprintf("no row has the field %q: %s", absent.Path, absent.Remedy)})
	}
	return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		return d.apply(decoder, b), nil
	}}, nil
}

// decoded carries a record batch's Go rows to the sink, or else the decoder that will make them.
type decoded[T any] struct {
	arrow.RecordBatch
	rows    []T
	decoder *marshal.Decoder
}

func (d *decoding[T]) apply(decoder *marshal.Decoder, b batch.Batch) batch.Batch {
	if d.lazy && decoder.CannotFail(b.RecordBatch) {
		b.Retain()
		b.RecordBatch = decoded[T]{RecordBatch: b.RecordBatch, decoder: decoder}
		return b
	}
	rows := make([]T, b.NumRows())
	faults := decoder.Decode(reflect.ValueOf(rows), b.RecordBatch)
	b = b.Reject(faults)
	b.RecordBatch = decoded[T]{RecordBatch: b.RecordBatch, rows: without(rows, faults)}
	return b
}

func without[T any](rows []T, faults []batch.Fault) []T {
	if len(faults) == 0 {
		return rows
	}
	failed := make([]bool, len(rows))
	for _, fault := range faults {
		failed[fault.Row] = true
	}
	good := rows[:0]
	for i, row := range rows {
		if !failed[i] {
			good = append(good, row)
		}
	}
	return good
}
