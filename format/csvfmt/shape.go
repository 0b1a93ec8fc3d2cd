package csvfmt

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// isRectangular reports whether the tokenizer's records are the header's rows as they stand.
func (f *file) isRectangular(t *tokenizer) bool {
	width, cells := uint32(len(f.header.Names)), uint32(0)
	for _, r := range t.records {
		if cells += width; r.cells != cells {
			return false
		}
	}
	return len(t.flaws) == 0 && f.options.Columns == 0
}

func (f *file) pads() bool {
	return f.options.PadRagged || f.options.Columns > 0 || f.header.Named < len(f.header.Names)
}

func (t *tokenizer) startShaping() {
	t.shaped.Reset()
	t.shaped.Text, t.shaped.Quote = t.block.Text, t.block.Quote
}

// shape adds record i to the tokenizer's shaped block, with a cell for each
// column. If it does not, the record is a blank line, or a bad row for that cause.
func (f *file) shape(t *tokenizer, i int, text []byte) (added bool, cause string) {
	if why := t.flawOf(i); why != sound {
		return false, f.explain(why, text)
	}
	start, end := t.bounds(i)
	first, cells, width := int(start.cells), int(end.cells-start.cells), len(f.header.Names)
	if cells == 1 && width > 1 && isBlank(text) {
		return false, ""
	}
	from, to := f.keptCells(cells)
	from, to = first+from, first+to
	short := to-from < f.header.Named && !f.options.PadRagged && f.options.Columns == 0
	if short || to-from > width {
		if !t.isEmpty(from, to) {
			return false, f.explainWidth(to-from, text)
		}
		to = from
	}
	b := &t.shaped
	b.Starts, b.Ends = append(b.Starts, t.block.Starts[from:to]...), append(b.Ends, t.block.Ends[from:to]...)
	for range width - (to - from) {
		b.Starts, b.Ends = append(b.Starts, b.NullAt()), append(b.Ends, b.NullAt())
	}
	return true, ""
}

func trimLineEnd(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

func isBlank(line []byte) bool { return len(value.Trim(trimLineEnd(line))) == 0 }

func (t *tokenizer) isEmpty(from, to int) bool {
	for cell := from; cell < to; cell++ {
		if len(value.Trim(t.block.Cell(cell))) > 0 {
			return false
		}
	}
	return true
}

func (f *file) explainWidth(cells int, text []byte) string {
	counts := fmt.Sprintf("the row has %d values and the header has %d", cells, f.header.Named)
	if cells == 1 {
		counts = fmt.Sprintf("the row has 1 value and the header has %d", f.header.Named)
	}
	switch {
	case cells < f.header.Named:
		return counts + "; --ragged pad fills short rows with nulls, and --skip-footer drops last lines"
	case f.seemsEscaped(text):
		return counts + escapeRemedy
	case f.header.Named == 1 && f.delimiter == ",":
		return counts + "; if the commas are part of the values, give --delimiter ';', or --decimal , for numbers"
	}
	return fmt.Sprintf("%s; put quotes around values that hold %q, or give the right --delimiter or --header-row", counts, f.delimiter)
}

const escapeRemedy = `; if a backslash escapes the next character, give --escape '\'`

func (d *dialect) seemsEscaped(text []byte) bool {
	return d.escape == absent && (bytes.Contains(text, []byte{'\\', d.quote}) || bytes.Contains(text, []byte(`\`+d.delimiter)))
}

func (f *file) explain(why flaw, text []byte) string {
	remedy := "; write a quote inside a value twice, or give --quote none if quotes are plain text"
	if f.seemsEscaped(text) {
		remedy = escapeRemedy
	}
	switch why {
	case unclosedQuote:
		return "a quote is never closed" + remedy
	case textAfterQuote:
		return "text follows a closing quote, or an earlier quote is never closed" + remedy
	case invalidUTF8:
		return fmt.Sprintf("the text is not valid %s; name the file's encoding with --encoding, as in windows-1252, macintosh or shift_jis", cmp.Or(f.options.Encoding, "UTF-8"))
	}
	return fmt.Sprintf("the row has more values than the limit of %d columns", schema.MaxColumns)
}
