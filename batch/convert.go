package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/marshal"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// Converter turns Go rows into batches. It makes five choices:
//
//  1. Batches follow the rows' order and hold BatchRows rows, all but the last.
//  2. The schema is the one given. Otherwise it is the data's own or, where that is
//     open, the one that holds every row, never a sample.
//  3. No rows give a schema and no batch. Uneven keys are unioned, and an absent one is null.
//  4. Nil is null and a zero never is. Structs, slices and maps nest, and mixed values
//     become json. A value that would be lost or changed is an error, never cut.
//  5. The result is a [Source], whose [Stream] yields an iter.Seq2[Batch, error].
type Converter struct {
	// BatchRows is the number of rows in a batch. Zero aims at a megabyte.
	BatchRows int
	// Schema, if it has columns, is what each row is converted to, by name. A key or
	// field that it lacks is an error.
	Schema schema.Schema
	// Reconcile converts exact values of another kind for Schema, such as "12" for an integer.
	Reconcile bool
	// FirstRow takes the first row's columns in place of the union. See [table.Table.FirstRow].
	FirstRow bool
}

// FromTable is [Converter.Source] with the default choices.
func FromTable(data any) Source { return Converter{}.Source(data) }

// Source returns the rows of anything that [table.From] takes, which must not change
// while they are read. Errors come when the source is opened.
//
// data may also be an iter.Seq[T] or iter.Seq2[T, error] of structs, pointers to
// structs, map[string]any or table.Record, which may reuse its rows and can be read
// once. It streams if its types are known. Otherwise it is first read to its end,
// into a temporary file if it is long.
func (c Converter) Source(data any) Source {
	if v := reflect.ValueOf(data); v.Kind() == reflect.Func {
		return &iteratorSource{Converter: c, iterator: v}
	}
	return tableSource{c, data}
}

type tableSource struct {
	Converter
	data any
}

func (s tableSource) Open(ctx context.Context, _ Request) (Stream, error) {
	t, err := table.From(s.data)
	if err == nil && s.FirstRow {
		t, err = t.FirstRow()
	}
	if err != nil {
		return nil, err
	}
	for _, message := range t.Notices() {
		Notify(ctx, Notice{Topic: "table", Message: message})
	}
	if t.Key() == arrowKey && s.Schema.Len() == 0 {
		return s.openArrow(ctx, t.Data()), nil
	}
	rows, err := s.prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	return NewStream(rows.Schema(), s.encode(ctx, rows, 0), nil), nil
}

// prepare takes maps, structs and frames as they lie in memory, and all else through rows.
func (c Converter) prepare(ctx context.Context, t table.Table) (rows *marshal.Table, err error) {
	switch maps, isMaps := t.Data().([]map[string]any); {
	case c.Schema.Len() > 0:
		return c.prepareAs(t)
	case isMaps:
		rows, err = marshal.FromMaps(maps, parallel.Threads(ctx))
	case t.Key() == "structs":
		rows, err = marshal.FromStructs(reflect.ValueOf(t.Data()))
	case t.Key() == "columns":
		rows = marshal.FromFrame(t.Data().(*table.Frame))
	default:
		rows, err = prepareRows(t)
	}
	if err != nil {
		return nil, err
	}
	for _, field := range rows.Schema().Fields() {
		if value.HasTimesAsText(field) {
			notifyTimesAsText(ctx, field.Name)
		}
	}
	return rows, nil
}

func notifyTimesAsText(ctx context.Context, column string) {
	Notify(ctx, Notice{Topic: "time-as-text", Column: column, Message: fmt.Sprintf(
		"column %q has nanoseconds beside a year that they cannot reach, such as the zero time, so it is written as text; "+
			"a nil *time.Time is null, and the tag options type=timestamp,truncate cut to microseconds", column)})
}

func prepareRows(t table.Table) (*marshal.Table, error) {
	rows, err := t.Rows()
	if err != nil {
		return nil, err
	}
	if rows.Schema.Len() > 0 {
		return marshal.FromRows(rows, rows.Schema.Fields()), nil
	}
	fields := slices.Clone(rows.Infer().Fields())
	for i := range fields {
		fields[i].NotNull = false // the rows of the next write may have nulls
	}
	return marshal.FromRows(rows, fields), nil
}

func (c Converter) prepareAs(t table.Table) (*marshal.Table, error) {
	rules := value.Rules{Reconcile: c.Reconcile}
	if t.Key() == "structs" {
		return marshal.StructsAs(reflect.ValueOf(t.Data()), c.Schema, rules)
	}
	var records []table.Record
	switch data := t.Data().(type) {
	case []table.Record:
		records = data
	case []map[string]any:
		for _, m := range data {
			records = append(records, value.SortedRecord(m))
		}
	default:
		rows, err := t.Rows()
		if err != nil {
			return nil, err
		}
		records = rows.Records()
	}
	return marshal.RecordsAs(records, c.Schema, rules), nil
}

// Bounds on a batch whose size is left open.
const (
	usualBatchBytes = 1 << 20
	mostBatchRows   = 1 << 14
	fewRows         = 128 // not worth measuring
)

func (c Converter) batchRows(rows *marshal.Table) int {
	switch {
	case c.BatchRows > 0:
		return c.BatchRows
	case rows.Rows <= fewRows:
		return fewRows
	}
	return min(usualBatchBytes/rows.RowBytes()+1, mostBatchRows)
}

// encode yields the rows, which come after a number of earlier ones, in parallel.
func (c Converter) encode(ctx context.Context, rows *marshal.Table, earlier int) iter.Seq2[Batch, error] {
	size, next := c.batchRows(rows), 0
	encodeFrom := func(start int) (Batch, error) {
		record, failures := rows.Encode(start, min(start+size, rows.Rows))
		b := Batch{RecordBatch: record, Origin: goOrigin{rows, start, earlier}}
		defer b.Release()
		return b.Reject(failures), nil
	}
	if 0 < rows.Rows && rows.Rows <= size {
		return func(yield func(Batch, error) bool) {
			only, _ := encodeFrom(0)
			lend(only, yield)
		}
	}
	return parallel.Map(parallel.WithThreads(ctx, min(parallel.Threads(ctx), rows.Rows/size+1)),
		func() (int, error) {
			if next >= rows.Rows {
				return 0, io.EOF
			}
			next += size
			return next - size, nil
		},
		encodeFrom, Batch.Release)
}

// goOrigin traces a batch back to Go values, which need no reference counting.
type goOrigin struct {
	rows           *marshal.Table
	start, earlier int
}

func (o goOrigin) Position(row int) Position {
	return Position{Row: int64(o.earlier + o.start + row + 1)}
}
func (o goOrigin) Record(row int) json.RawMessage { return o.rows.Record(o.start + row) }
func (goOrigin) Retain()                          {}
func (goOrigin) Release()                         {}

// Collect reads a whole source into one record batch, which is a table for
// [table.From]. The first bad row is an error. The result lies in memory that the
// garbage collector manages, so strings taken from it outlive its Release.
func Collect(ctx context.Context, source Source) (arrow.RecordBatch, error) {
	stream, err := source.Open(ctx, Request{Settled: true})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return collect(stream.Schema(), stream.Batches())
}

func collect(s schema.Schema, batches iter.Seq2[Batch, error]) (arrow.RecordBatch, error) {
	records, err := retainAll(batches)
	defer releaseAll(records)
	if err != nil {
		return nil, err
	}
	return marshal.Unpooled(s, records...)
}

// retainAll returns record batches for the caller to release, also with an error.
func retainAll(batches iter.Seq2[Batch, error]) (records []arrow.RecordBatch, _ error) {
	for b, err := range batches {
		if err != nil {
			return records, err
		}
		if len(b.Rejected) > 0 {
			return records, &b.Rejected[0]
		}
		b.RecordBatch.Retain()
		records = append(records, b.RecordBatch)
	}
	return records, nil
}

func releaseAll(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
}
