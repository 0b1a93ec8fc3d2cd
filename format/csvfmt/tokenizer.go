package csvfmt

import (
	"slices"
	"sync"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/schema"
)

// flaw is why a record cannot be split into cells.
type flaw uint8

const (
	sound flaw = iota
	unclosedQuote
	textAfterQuote
	invalidUTF8
	tooManyCells
)

// tokenizer finds the cells of a few records at a time. It works on a copy of
// their text, which stays in the cache while the columns are read and in which
// values can be unescaped.
type tokenizer struct {
	*dialect
	marks
	block grid.Block
	flaws []flaw // one for each record, or none if all are sound

	shaped grid.Block // room for rows that had to be rearranged
}

var tokenizers = sync.Pool{New: func() any { return new(tokenizer) }}

func newTokenizer(d *dialect) *tokenizer {
	t := tokenizers.Get().(*tokenizer)
	t.dialect = d
	return t
}

func (t *tokenizer) release() {
	const mostKept = 4 << 20
	if cap(t.block.Text) <= mostKept {
		tokenizers.Put(t)
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// scan reads the records that fit in a window at the start of text, or else the
// first record, and returns their length. The text holds whole records.
func (t *tokenizer) scan(text []byte, window int) int {
	if window = min(window, len(text)); window < len(text) && text[window] == '\n' {
		window++ // it may be the second half of a line end
	}
	if t.take(text[:window]); !t.splitRegular() {
		return t.splitAny(text)
	}
	return int(t.records[len(t.records)-1].end)
}

// take copies a window of the text.
func (t *tokenizer) take(window []byte) {
	words := (len(window) + bytescan.Word - 1) / bytescan.Word
	b := &t.block
	b.Text, b.Quote = resize(b.Text, words*bytescan.Word+len(grid.Padding)), t.quote
	clear(b.Text[copy(b.Text, window):])
	t.ends = resize(t.ends, words)
}

// splitAny finishes a scan, whatever the dialect and the text.
func (t *tokenizer) splitAny(text []byte) int {
	ascii := t.mark()
	if len(t.records) == 0 {
		window, _ := t.skipRecords(text, 1)
		if window == 0 && text[len(text)-1] == '\r' {
			window = len(text) // skipRecords waits for a line feed
		}
		t.take(text[:window])
		if ascii = t.mark(); len(t.records) == 0 {
			return t.giveUp(len(text), unclosedQuote)
		}
		if t.records[0].cells > 2*schema.MaxColumns {
			return t.giveUp(window, tooManyCells)
		}
	}
	last := t.records[len(t.records)-1]
	b := &t.block
	b.Starts = bytescan.Positions(resize(b.Starts, t.startCount+bytescan.Spare), t.starts, t.startCount)[:last.cells]
	b.Ends = bytescan.Positions(resize(b.Ends, t.endCount+bytescan.Spare), t.ends, t.endCount)[:last.cells]
	t.checkText(ascii)
	t.decodeCells()
	return int(last.end)
}

// mark finds the marks of the window.
func (t *tokenizer) mark() (ascii bool) {
	words, text := len(t.ends), t.block.Text
	t.masks, t.starts = resize(t.masks, words+1), resize(t.starts, words)
	t.masks[words] = bytescan.Masks{}
	ascii = bytescan.Classify(t.masks[:words], text, t.wanted())
	t.refine(t.dialect, text)
	t.find(t.dialect, text)
	return ascii
}

func (d *dialect) wanted() [4]byte {
	return [4]byte{delimiterMask: d.delimiter[len(d.delimiter)-1], quoteMask: d.quote, lfMask: '\n', crMask: '\r'}
}

// giveUp makes the text one flawed record without cells.
func (t *tokenizer) giveUp(length int, why flaw) int {
	t.records, t.flaws = append(t.records[:0], record{end: uint32(length)}), append(t.flaws[:0], why)
	t.block.Starts, t.block.Ends = t.block.Starts[:0], t.block.Ends[:0]
	return length
}

// bounds returns where record i starts and ends.
func (t *tokenizer) bounds(i int) (start, end record) {
	if i > 0 {
		start = t.records[i-1]
	}
	return start, t.records[i]
}

func (t *tokenizer) flawOf(i int) flaw {
	if len(t.flaws) == 0 {
		return sound
	}
	return t.flaws[i]
}

func (t *tokenizer) setFlaw(i int, why flaw) {
	if len(t.flaws) == 0 {
		t.flaws = resize(t.flaws, len(t.records))
		clear(t.flaws)
	}
	t.flaws[i] = max(t.flaws[i], why)
}

// checkText starts the flaws with those of the records that are not UTF-8.
func (t *tokenizer) checkText(ascii bool) {
	if t.flaws = t.flaws[:0]; ascii || bytescan.ValidUTF8(t.block.Text[:t.records[len(t.records)-1].end]) {
		return
	}
	for i := range t.records {
		if start, end := t.bounds(i); !bytescan.ValidUTF8(t.block.Text[start.end:end.end]) {
			t.setFlaw(i, invalidUTF8)
		}
	}
}

// decodeCells rewrites the cells that are not yet their values.
func (t *tokenizer) decodeCells() {
	ends := t.block.Ends
	if !t.isPlain() {
		for cell := range ends {
			t.decodeCell(cell)
		}
		return
	}
	cell := 0
	for odd := t.odd; len(odd) > 0; cell++ {
		for cell < len(ends) && ends[cell] < odd[0] {
			cell++
		}
		if cell == len(ends) {
			return
		}
		for len(odd) > 0 && odd[0] <= ends[cell] {
			odd = odd[1:]
		}
		t.decodeCell(cell)
	}
}

func (t *tokenizer) decodeCell(cell int) {
	b := &t.block
	from, to := int(b.Starts[cell]), int(b.Ends[cell])
	if from > 0 && b.Text[from-1] == t.quote {
		from--
	}
	if b.Text[to] == t.quote {
		to++
	} else if !isLineEnd(b.Text[to]) {
		to -= len(t.delimiter) - 1
	}
	start, end, ok := t.decode(b.Text[from:to])
	b.Starts[cell], b.Ends[cell] = uint32(from+start), uint32(from+end)
	if !ok {
		i, _ := slices.BinarySearchFunc(t.records, cell+1, func(r record, cells int) int { return int(r.cells) - cells })
		t.setFlaw(i, textAfterQuote)
	}
}

// strings returns the cells of all records.
func (t *tokenizer) strings() []string {
	b := &t.block
	if len(b.Starts) == 0 {
		return nil
	}
	text, cells := string(b.Text[:t.records[len(t.records)-1].end]), make([]string, len(b.Starts))
	for i := range cells {
		cells[i] = text[b.Starts[i]:b.Ends[i]]
	}
	return cells
}
