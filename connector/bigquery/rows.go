package bigquery

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"time"

	bq "cloud.google.com/go/bigquery"
	"cloud.google.com/go/civil"
	"google.golang.org/api/iterator"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

const batchRows = 8192

// newStream calls fetch only when rows are wanted, so that asking for the schema costs nothing.
func newStream(ctx context.Context, subject fmt.Stringer, columns bq.Schema, fetch func(context.Context) (*bq.RowIterator, error)) (batch.Stream, error) {
	if err := checkReadable(columns); err != nil {
		return nil, explain(subject, err)
	}
	r := reading{source: subject.String(), columns: schema.New(fieldsOf(columns)...)}
	return batch.NewStream(r.columns, func(yield func(batch.Batch, error) bool) {
		rows, err := fetch(ctx)
		if err == nil {
			err = r.pump(rows, yield)
		}
		if err != nil {
			yield(batch.Batch{}, explain(subject, err))
		}
	}, nil), nil
}

func eachRow(rows *bq.RowIterator) iter.Seq2[[]bq.Value, error] {
	return func(yield func([]bq.Value, error) bool) {
		for {
			var row []bq.Value
			if err := rows.Next(&row); errors.Is(err, iterator.Done) || !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// reading turns the client's rows into batches.
type reading struct {
	source  string
	columns schema.Schema
	done    int64
}

// pump ends a batch with its page at the latest, which bounds its bytes.
func (r *reading) pump(rows *bq.RowIterator, yield func(batch.Batch, error) bool) error {
	var page [][]bq.Value
	for row, err := range eachRow(rows) {
		if err != nil {
			return err
		}
		if page = append(page, row); len(page) < batchRows && rows.PageInfo().Remaining() > 0 {
			continue
		}
		if !slices.Equal(names(rows.Schema), r.columns.Names()) {
			return errors.New("the columns changed while they were read")
		}
		b := r.convert(page)
		more := yield(b, nil)
		if b.Release(); !more {
			return nil
		}
		page = page[:0]
	}
	return nil
}

func (r *reading) convert(rows [][]bq.Value) batch.Batch {
	var faults []batch.Fault
	columns := make([]*vector.Column, r.columns.Len())
	for at, field := range r.columns.Fields() {
		columns[at] = vector.NewColumn(field.Type, len(rows))
		for i, row := range rows {
			v := goValue(field.Type, row[at])
			converted, err := value.Convert(v, field, true)
			if err == nil {
				err = columns[at].AppendConverted(converted)
			}
			if err != nil {
				columns[at].Truncate(i)
				columns[at].AppendNull()
				faults = append(faults, batch.Fault{Row: i, Column: field.Name, Value: value.Text(v),
					Cause: err.Error() + "; a query that casts it to STRING keeps it"})
			}
		}
	}
	record := vector.FinishRecord(vector.ArrowSchema(r.columns), columns, len(rows))
	b := batch.Batch{RecordBatch: record, Origin: batch.RowOrigin(r.source, r.done+1, r.columns, record)}
	defer b.Release()
	r.done += int64(len(rows))
	return b.Reject(faults)
}

// goValue brings one of the client's values into Weft's form. A decimal becomes its
// exact text, which is then held to the column's digits.
func goValue(t schema.Type, v bq.Value) any {
	switch v := v.(type) {
	case []bq.Value:
		return nestedValue(t, v)
	case *bq.RangeValue:
		return nestedValue(t, []bq.Value{v.Start, v.End})
	case *big.Rat:
		digits, _ := v.FloatPrec() // it was parsed from decimal text
		return v.FloatString(digits)
	case civil.Date:
		return value.DateOf(v.In(time.UTC))
	case civil.DateTime:
		return value.DateTimeOf(v.In(time.UTC))
	case civil.Time:
		return value.TimeOf(time.Date(1970, 1, 1, v.Hour, v.Minute, v.Second, v.Nanosecond, time.UTC))
	case *bq.IntervalValue:
		return v.String()
	case string:
		if t.Kind == schema.JSON {
			return value.JSON(v)
		}
	}
	return v
}

func nestedValue(t schema.Type, parts []bq.Value) any {
	values := make([]any, len(parts))
	for i, part := range parts {
		var inner schema.Type // stays open where the table has changed, and the conversion fails
		if t.Kind == schema.List {
			inner = t.Elem()
		} else if i < len(t.Fields) {
			inner = t.Fields[i].Type
		}
		values[i] = goValue(inner, part)
	}
	if t.Kind == schema.Struct && len(parts) == len(t.Fields) {
		return value.Record{Names: schema.Names(t.Fields), Values: values}
	}
	return values
}
