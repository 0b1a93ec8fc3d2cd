package xlsxfmt

import (
	"context"
	"fmt"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// limits rejects the rows whose text excelize would cut or alter without a word.
type limits struct{}

func (limits) Push(request batch.Request) batch.Request { return request }

func (limits) Bind(_ context.Context, s schema.Schema) (batch.Step, error) {
	apply := func(_ context.Context, rows batch.Batch) (batch.Batch, error) {
		var faults []batch.Fault
		var text []byte
		for i, field := range s.Fields() {
			if kind := field.Type.Kind; kind != schema.String && kind != schema.Bytes && kind < schema.JSON {
				continue
			}
			spell := vector.Text(field.Type, rows.Column(i))
			for row := range int(rows.NumRows()) {
				text = spell(text[:0], row)
				if cause := misfit(text, field.Truncate); cause != "" {
					faults = append(faults, batch.Fault{Row: row, Column: field.Name, Value: string(text), Cause: cause})
				}
			}
		}
		return rows.Reject(faults), nil
	}
	return batch.Step{Schema: s, Apply: apply}, nil
}

// chainedEscapes is text that looks like two escapes with one underscore between
// them. excelize protects only the first from being decoded.
var chainedEscapes = regexp.MustCompile(`^_x[[:xdigit:]]{4}_x[[:xdigit:]]{4}_`)

// misfit says why a cell cannot hold text, or returns "".
func misfit(text []byte, mayCut bool) string {
	const remedy = "remove it, or write another format"
	units := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0xFFFE, r == 0xFFFF, r == utf8.RuneError && size == 1:
			return fmt.Sprintf("a cell cannot hold the character %q; %s", text[at:at+size], remedy)
		case r == '_' && at+1 < len(text) && text[at+1] == 'x' && chainedEscapes.Match(text[at:]):
			return fmt.Sprintf("a spreadsheet would take %q for escapes; %s", chainedEscapes.Find(text[at:]), remedy)
		}
		at, units = at+size, units+utf16.RuneLen(r)
	}
	if units > excelize.TotalCellChars && !mayCut {
		return fmt.Sprintf("a cell holds %d characters and this has %d; write another format, or consent to the cut with truncate: true in a schema file",
			excelize.TotalCellChars, units)
	}
	return ""
}
