package batch

import (
	"context"
	"errors"
	"slices"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// ParseText returns a settled stream with its string columns parsed into the types
// that the request declares for them. It serves the [Reader] of a format whose
// values have no types. A value that does not parse is a bad row. The result takes
// over the stream, which is closed on an error.
func ParseText(ctx context.Context, stream Stream, request Request) (Stream, error) {
	declarations := request.Declarations(nil, stream.Schema().Names())
	for _, stored := range []bool{false, true} {
		step, err := parseStep(stream.Schema().Fields(), declarations, stored)
		if err != nil {
			return nil, errors.Join(err, stream.Close())
		}
		stream = Then(ctx, stream, step)
	}
	return stream, nil
}

// parseStep parses the columns that the destination declared, or else those that the user did.
func parseStep(have []schema.Field, declarations []*Declaration, stored bool) (Step, error) {
	want := slices.Clone(have)
	for i, d := range declarations {
		if d != nil && d.Stored == stored && have[i].Type.Kind == schema.String {
			want[i] = d.Field
			want[i].Name, want[i].NotNull = have[i].Name, false // both are the conform step's work
		}
	}
	plan, err := vector.NewConform(have, want, vector.Rules{Reconcile: true, Stored: stored})
	if err != nil {
		return Step{}, err
	}
	return Step{Schema: plan.Schema, Apply: func(_ context.Context, b Batch) (Batch, error) {
		record, failures := plan.Apply(b.RecordBatch)
		parsed := b.With(record)
		defer parsed.Release()
		return parsed.Reject(failures), nil
	}}, nil
}
