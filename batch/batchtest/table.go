// Package batchtest checks implementations of the contracts in package batch,
// and makes tables to check them with.
package batchtest

import (
	"context"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Table is a [batch.Source] held in memory.
type Table struct {
	Schema schema.Schema
	Record arrow.RecordBatch
	// BatchRows is the most rows in one batch. Zero puts them all in one.
	BatchRows int
	// Failure, if set, ends the stream after the last row.
	Failure error
}

// Open implements [batch.Source].
func (t Table) Open(context.Context, batch.Request) (batch.Stream, error) {
	batches := func(yield func(batch.Batch, error) bool) {
		total, step := t.Record.NumRows(), int64(t.BatchRows)
		if step == 0 {
			step = total
		}
		for start := int64(0); start < total; start += step {
			record := t.Record.NewSlice(start, min(start+step, total))
			rows := batch.Batch{RecordBatch: record, Origin: batch.RowOrigin("table", start+1, t.Schema, record)}
			more := yield(rows, nil)
			rows.Release()
			if !more {
				return
			}
		}
		if t.Failure != nil {
			yield(batch.Batch{}, t.Failure)
		}
	}
	return batch.NewStream(t.Schema, batches, nil), nil
}

// Rows returns each row as a JSON object.
func (t Table) Rows() []string { return appendRows(nil, t.Schema, t.Record) }

// Release frees the table's memory.
func (t Table) Release() { t.Record.Release() }

func appendRows(rows []string, s schema.Schema, record arrow.RecordBatch) []string {
	format := vector.Object("", s.Fields(), record.Columns(), "").Formatter()
	for row := range int(record.NumRows()) {
		rows = append(rows, string(format(nil, row)))
	}
	return rows
}

// Read returns a source's settled schema and each of its rows as a JSON object.
// Any error or bad row fails the test.
func Read(t testing.TB, source batch.Source, request batch.Request) (schema.Schema, []string) {
	t.Helper()
	request.Settled = true
	stream, err := source.Open(t.Context(), request)
	if err != nil {
		t.Fatalf("opening the source: %v", err)
	}
	defer stream.Close()
	var rows []string
	for b, err := range stream.Batches() {
		if err == nil && len(b.Rejected) > 0 {
			err = &b.Rejected[0]
		}
		if err != nil {
			t.Fatalf("reading the source: %v", err)
		}
		rows = appendRows(rows, stream.Schema(), b.RecordBatch)
	}
	return stream.Schema(), rows
}
