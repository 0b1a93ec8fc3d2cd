// Package columnar holds what the formats with types of their own, Parquet and
// Arrow IPC, have in common.
package columnar

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Select returns the columns that a request wants of a file, and their
// positions in it. It announces the repeated names that it makes unique.
func Select(ctx context.Context, source string, stored *arrow.Schema, request batch.Request) (schema.Schema, []int, error) {
	if stored.NumFields() > schema.MaxColumns {
		return schema.Schema{}, nil, fmt.Errorf("it has %d columns, and the limit is %d", stored.NumFields(), schema.MaxColumns)
	}
	all, renamed := vector.SchemaOf(stored)
	for _, r := range renamed {
		batch.Notify(ctx, batch.Notice{Topic: "repeated-name", Column: r.To, Message: source + ": " + r.String()})
	}
	declared := batch.Request{Declared: request.Declared, Rename: request.Rename}.Declarations(nil, all.Names())
	var fields []schema.Field
	var positions []int
	for i, wanted := range request.Wanted(all.Names()) {
		field := all.Fields()[i]
		if declared[i] != nil {
			field.Type = loosen(field.Type, declared[i].Type)
		}
		if wanted {
			fields, positions = append(fields, field), append(positions, i)
		}
	}
	return schema.New(fields...), positions, nil
}

// loosen reads text as bytes, and a decimal with more digits, where it is declared
// so. That is the way to get at values that are not what their type says.
func loosen(stored, declared schema.Type) schema.Type {
	if isText(stored) && declared.Kind == schema.Bytes {
		return declared
	}
	if stored.Kind == declared.Kind {
		stored.Precision = max(stored.Precision, min(declared.Precision-declared.Scale+stored.Scale, schema.MaxPrecision))
		stored.Fields = slices.Clone(stored.Fields)
		for i, at := range schema.Match(schema.Names(stored.Fields), schema.Names(declared.Fields)) {
			if at >= 0 {
				stored.Fields[i].Type = loosen(stored.Fields[i].Type, declared.Fields[at].Type)
			}
		}
	}
	return stored
}

func isText(t schema.Type) bool { return t.Kind == schema.String || t.Kind == schema.JSON }

// Batch takes over a record whose first row, counted from 1, is firstRow in the
// source. It rejects the rows with values that their own types do not allow.
func Batch(source string, firstRow int64, s schema.Schema, record arrow.RecordBatch) batch.Batch {
	return checked(s, batch.Batch{RecordBatch: record, Origin: batch.RowOrigin(source, firstRow, s, record)})
}

// SparseBatch is like [Batch] for a record that holds only some rows, each counted from firstRow.
func SparseBatch(source string, firstRow int64, rows []int32, s schema.Schema, record arrow.RecordBatch) batch.Batch {
	return checked(s, batch.Batch{RecordBatch: record, Origin: sparseOrigin{batch.RowOrigin(source, firstRow, s, record), rows}})
}

type sparseOrigin struct {
	batch.Origin
	rows []int32
}

func (o sparseOrigin) Position(row int) batch.Position { return o.Origin.Position(int(o.rows[row])) }

func checked(s schema.Schema, all batch.Batch) batch.Batch {
	defer all.Release()
	return all.Reject(append(nullFaults(s, all.RecordBatch), Check(checkValues).Faults(s, all.RecordBatch)...))
}

// MaxArrowDepth is how deep Arrow's libraries nest types in IPC messages.
const MaxArrowDepth = 63

// Depth returns how many Arrow arrays lie above the deepest one.
func Depth(s schema.Schema) int { return depthOf(s.Fields()) - 1 }

func depthOf(fields []schema.Field) (depth int) {
	for _, field := range fields {
		inner := depthOf(field.Type.Fields)
		if field.Type.Kind == schema.Map {
			inner++ // the struct of entries
		}
		depth = max(depth, 1+inner)
	}
	return depth
}
