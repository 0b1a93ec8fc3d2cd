package jsonfmt

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/textout"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// NewWriter returns a writer of one JSON array, with a record on each line.
func NewWriter(format.WriteOptions) (batch.Writer, error) {
	return writer{Layout: textout.Layout{Header: "[", Footer: "\n]\n", Separator: len(",")}, before: ",\n"}, nil
}

// NewLinesWriter returns a writer of JSON Lines.
func NewLinesWriter(format.WriteOptions) (batch.Writer, error) { return writer{after: "\n"}, nil }

type writer struct {
	textout.Layout
	before, after string // each record
}

func (w writer) Begin(ctx context.Context, out io.Writer, s schema.Schema) (batch.Encoder, error) {
	w.Line = func(rows arrow.RecordBatch) vector.Line {
		return vector.Object(w.before, s.Fields(), rows.Columns(), w.after)
	}
	return textout.Begin(ctx, out, w.Layout)
}
