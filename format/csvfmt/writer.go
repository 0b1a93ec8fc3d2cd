package csvfmt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/textout"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// NewWriter returns a writer of RFC 4180 CSV with \n line ends. Null is an empty
// cell and the empty string is "".
func NewWriter(options format.WriteOptions) (batch.Writer, error) {
	d, err := newDialect(format.ReadOptions{Delimiter: cmp.Or(options.Delimiter, ",")})
	if err != nil {
		return nil, err
	}
	return writer{d.delimiter}, nil
}

// NewTSVWriter is [NewWriter] with a tab as the default delimiter.
func NewTSVWriter(options format.WriteOptions) (batch.Writer, error) {
	options.Delimiter = cmp.Or(options.Delimiter, "\t")
	return NewWriter(options)
}

const (
	alwaysQuoted = "\"\r\n"
	// usualDelimiters are those that readers detect. No number or time holds one.
	usualDelimiters = ",;\t|"
)

type writer struct{ delimiter string }

func (w writer) Begin(ctx context.Context, out io.Writer, s schema.Schema) (batch.Encoder, error) {
	if s.Len() == 0 {
		return nil, errors.New("CSV cannot hold a table with no columns")
	}
	return textout.Begin(ctx, out, textout.Layout{
		Header: w.header(s.Names()),
		Line: func(rows arrow.RecordBatch) vector.Line {
			cells := make([]vector.Cell, s.Len())
			for i, field := range s.Fields() {
				if cells[i] = w.cell(field.Type, rows.Column(i), s.Len() == 1); i > 0 {
					cells[i].Prefix = w.delimiter
				}
			}
			return vector.Line{Cells: cells, End: "\n"}
		},
	})
}

func (w writer) header(names []string) string {
	var line []byte
	for i, name := range names {
		if i > 0 {
			line = append(line, w.delimiter...)
		}
		misleading := strings.HasPrefix(name, "\uFEFF") || strings.HasPrefix(strings.ToLower(name), "sep=")
		if misleading || w.misleads([]byte(name)) {
			line = appendInQuotes(line, []byte(name))
		} else {
			line = append(line, name...)
		}
	}
	return string(line) + "\n"
}

func (w writer) cell(t schema.Type, column arrow.Array, alone bool) vector.Cell {
	switch kind := t.Kind; {
	case kind == schema.String && !alone:
		return w.textCell(column)
	case (kind.IsNumber() || kind.HasUnit() || kind == schema.Date || kind == schema.Bool || kind == schema.UUID) &&
		strings.Contains(usualDelimiters, w.delimiter):
		return vector.TextCell(t, column)
	}
	return vector.CellOf(column, w.quoting(vector.Text(t, column)))
}
