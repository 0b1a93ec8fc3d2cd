package grid

import (
	"bytes"
	"encoding/json"

	"github.com/weft-data/weft/internal/value"
)

// Kind is what a format knows about a cell beyond its text.
type Kind uint8

// The kinds of cell.
const (
	Untyped Kind = iota // read as a CSV cell is; also true and false
	Literal             // text, which is inferred to be a number or a date only beside such cells
	Number              // with a decimal point and no groups
	Moment              // a date, or a date and time, in ISO 8601
)

// Block is consecutive rows, each with a cell for every name of their header.
// Cell i, counted row by row, is Text[Starts[i]:Ends[i]].
type Block struct {
	// Text is valid UTF-8 within the cells, and ends in [Padding].
	Text         []byte
	Starts, Ends []uint32
	// Kinds has one entry a cell, or is nil if all are Untyped.
	Kinds []Kind
	// Quote follows an empty cell that is "" in a text column. Any other empty
	// cell is null.
	Quote byte
}

// Padding ends the text of a block, so that cells can be read a word at a time.
var Padding [value.Slack + 1]byte

// Add appends a cell to a block that is built cell by cell. An empty Literal is
// the empty string, and any other empty cell is null.
func (b *Block) Add(text string, kind Kind) {
	b.Text, b.Quote = b.Text[:max(len(b.Text)-len(Padding), 0)], '"'
	b.Starts = append(b.Starts, uint32(len(b.Text)))
	b.Text = append(b.Text, text...)
	b.Ends, b.Kinds = append(b.Ends, uint32(len(b.Text))), append(b.Kinds, kind)
	after := byte(0)
	if kind == Literal {
		after = b.Quote
	}
	b.Text = append(append(b.Text, after), Padding[:]...)
}

// Reset empties the block and keeps its memory.
func (b *Block) Reset() {
	b.Text, b.Starts, b.Ends, b.Kinds = b.Text[:0], b.Starts[:0], b.Ends[:0], b.Kinds[:0]
}

// Cell returns the text of cell i.
func (b *Block) Cell(i int) []byte { return b.Text[b.Starts[i]:b.Ends[i]] }

// IsNull reports whether cell i is empty, and not the empty string.
func (b *Block) IsNull(i int) bool { return b.Starts[i] == b.Ends[i] && b.Text[b.Ends[i]] != b.Quote }

// NullAt returns where a null cell can start and end.
func (b *Block) NullAt() uint32 { return uint32(len(b.Text) - len(Padding)) }

// readNulls makes the cells null that have one of the user's spellings of it.
func (b *Block) readNulls(spellings []string) {
	for _, spelling := range spellings {
		for i := range b.Starts {
			if string(value.Trim(b.Cell(i))) == spelling {
				b.Starts[i], b.Ends[i] = b.NullAt(), b.NullAt()
			}
		}
	}
}

// Record returns a row of a block as a JSON object of its cells' text. A cell
// that is declared to hold JSON, and does, appears as that JSON.
func (h *Header) Record(b *Block, row int) json.RawMessage {
	b.readNulls(h.options.Nulls)
	record := []byte{'{'}
	for column, name := range h.Names {
		i := row*len(h.Names) + column
		if column >= h.Named && len(b.Cell(i)) == 0 {
			continue
		}
		if column > 0 {
			record = append(record, ',')
		}
		record = append(value.AppendQuoted(record, []byte(name)), ':')
		var inline bytes.Buffer
		switch {
		case b.IsNull(i):
			record = append(record, "null"...)
		case h.columns[column].holdsJSON() && json.Compact(&inline, b.Cell(i)) == nil:
			record = append(record, inline.Bytes()...)
		default:
			record = value.AppendQuoted(record, b.Cell(i))
		}
	}
	return append(record, '}')
}
