package sqldb

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/textout"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Tabbed returns the text that both COPY and LOAD DATA read by default: tabs
// between values, backslash escapes, and \N for null. respell returns nil for an
// array whose plain text the server reads rightly.
func Tabbed(columns []Column, respell func(schema.Type, arrow.Array) vector.Formatter) textout.Layout {
	return textout.Layout{Line: func(record arrow.RecordBatch) vector.Line {
		cells := make([]vector.Cell, len(columns))
		for i, column := range columns {
			a := record.Column(i)
			if format := respell(column.Type, a); format != nil {
				cells[i] = vector.CellOf(a, escaped(format))
			} else if cells[i] = vector.TextCell(column.Type, a); isText(column.Type.Kind) {
				texts := vector.TextsOf(a)
				cells[i] = vector.EscapedCell(a, bytescan.Special{'\\'}, func(dst []byte, row int) []byte { return appendEscaped(dst, texts.At(row)) })
			}
			cells[i].Prefix, cells[i].Null = "\t"[:min(i, 1)], `\N`
		}
		return vector.Line{Cells: cells, End: "\n"}
	}}
}

var tabbedEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r', 0: '0'}

func appendEscaped(dst, text []byte) []byte {
	start := 0
	for i, c := range text {
		if escape := tabbedEscapes[c]; escape != 0 {
			dst, start = append(append(dst, text[start:i]...), '\\', escape), i+1
		}
	}
	return append(dst, text[start:]...)
}

func escaped(format vector.Formatter) vector.Formatter {
	var text []byte
	return func(dst []byte, row int) []byte {
		text = format(text[:0], row)
		return appendEscaped(dst, text)
	}
}
