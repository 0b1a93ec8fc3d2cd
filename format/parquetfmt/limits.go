package parquetfmt

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// limits refuses the types that Parquet lacks, and rejects the rows with values
// that it cannot hold.
type limits struct{}

func (limits) Push(request batch.Request) batch.Request { return request }

func (limits) Bind(_ context.Context, s schema.Schema) (batch.Step, error) {
	step := batch.Step{Schema: s}
	if slices.ContainsFunc(s.Fields(), hasSeconds) {
		step.Apply = func(_ context.Context, b batch.Batch) (batch.Batch, error) {
			return b.Reject(columnar.Check(checkSeconds).Faults(s, b.RecordBatch)), nil
		}
	}
	_, err := elementsOf(s)
	return step, err
}

func hasSeconds(field schema.Field) bool {
	return field.Type.Unit == schema.Second || slices.ContainsFunc(field.Type.Fields, hasSeconds)
}

const tooManySeconds = "the time does not fit in the milliseconds that Parquet stores; Arrow holds it"

func fitsMilliseconds[T int32 | int64](seconds T) bool { return seconds*1000/1000 == seconds }

func checkSeconds(t schema.Type, a arrow.Array, from, to int) (faults []batch.Fault) {
	if t.Unit != schema.Second || t.Kind != schema.DateTime && t.Kind != schema.Timestamp {
		return nil
	}
	for i, seconds := range vector.Values[int64](a)[from:to] {
		if !fitsMilliseconds(seconds) {
			faults = append(faults, batch.Fault{Row: from + i, Value: fmt.Sprint(seconds, " s"), Cause: tooManySeconds})
		}
	}
	return faults
}
