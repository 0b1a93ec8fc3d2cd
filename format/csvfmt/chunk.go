package csvfmt

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/vector"
)

// chunk is a run of whole records. It is also the origin of their batch.
type chunk struct {
	*file
	buffer      []byte // pooled; holds text
	text        []byte
	line        int64 // on which text starts
	lines       int
	first, last bool
	emptyRows   int64      // left out after the text
	footer      []grid.Row // its last rows, once they were needed

	rowBuffer  []byte   // pooled; holds rows
	rows       []uint32 // where each row that was loaded starts in text
	references atomic.Int32

	// Lines are counted on demand, from the place that was last asked about.
	counting     sync.Mutex
	countedBytes uint32
	countedLines int64
}

func (c *chunk) Retain() { c.references.Add(1) }

func (c *chunk) Release() {
	if c.references.Add(-1) == 0 {
		vector.Free(c.buffer)
		vector.Free(c.rowBuffer)
	}
}

func (c *chunk) Size() int { return len(c.text) }

func (c *chunk) Survey() (*grid.Evidence, error) { return c.load(nil).Evidence(), nil }

func (c *chunk) Parse(plan *grid.Plan) (batch.Batch, *grid.Evidence, error) {
	loader := c.load(plan)
	rows, err := loader.Finish()
	return rows, loader.Evidence(), err
}

// windowBytes keeps a block's text and cells in the cache, yet gives each column
// enough rows to be worth a loop. With very many columns the rows matter more.
func windowBytes(columns int) int { return max(min(512*columns, 128<<10), 32<<10, 128*columns) }

func (c *chunk) load(plan *grid.Plan) *grid.Loader {
	if c.rowBuffer == nil {
		c.rowBuffer = vector.Alloc(4 * (c.lines + 1))
	}
	c.rows = vector.View[uint32](c.rowBuffer)[:0]
	width := len(c.header.Names)
	loader := c.header.NewLoader(plan, c, min(c.lines, len(c.text)/width+1))
	if c.first {
		for _, notice := range c.notices {
			loader.Notify(notice)
		}
		loader.Begin()
	}
	t := newTokenizer(&c.dialect)
	defer t.release()
	window := windowBytes(width)
	if plan == nil {
		window /= 32 // cells are read one by one until the evidence knows their kind
	}
	for done := 0; done < len(c.text); window = min(4*window, windowBytes(width)) {
		length := t.scan(c.text[done:], window)
		c.loadRecords(loader, t, uint32(done))
		done += length
	}
	if c.last {
		if c.footer == nil {
			c.footer = c.lastRows()
		}
		loader.End(c.footer, c.emptyRows)
	}
	return loader
}

// loadRecords loads what the tokenizer found at an offset in the text.
func (c *chunk) loadRecords(loader *grid.Loader, t *tokenizer, offset uint32) {
	const mostCells = 1 << 18 // in one block of padded rows
	if c.isRectangular(t) {
		start := offset
		for _, r := range t.records {
			c.rows, start = append(c.rows, start), offset+r.end
		}
		loader.Load(&t.block)
		return
	}
	t.startShaping()
	for i := range t.records {
		start, end := t.bounds(i)
		text := c.text[offset+start.end : offset+end.end]
		switch added, cause := c.shape(t, i, text); {
		case added:
			c.rows = append(c.rows, offset+start.end)
		case cause != "":
			c.reject(loader, t.flawOf(i), batch.BadRow{Position: c.positionAt(offset + start.end), Cause: cause}, text)
		}
		if len(t.shaped.Starts) >= mostCells {
			loader.Load(&t.shaped)
			t.startShaping()
		}
	}
	loader.Load(&t.shaped)
}

// reject lists a record that cannot be split. A stray quote may have joined many rows into it.
func (c *chunk) reject(loader *grid.Loader, why flaw, bad batch.BadRow, text []byte) {
	bad.Record = chunked.RawRecord(trimLineEnd(text))
	loader.Reject(bad)
	if more := countLines(trimLineEnd(text)); more > 0 && why == textAfterQuote {
		loader.Notify(batch.Notice{Topic: "joined-lines", Message: fmt.Sprintf(
			"%s: quotes join lines %d to %d into one bad row; if they are several rows, mend the quote or give --quote none", c.name, bad.Line, bad.Line+more)})
	}
}

// lastRows returns the last rows that were loaded, with an empty one for each
// other line among them.
func (c *chunk) lastRows() (rows []grid.Row) {
	end := len(c.text)
	addGap := func(start int) {
		rows = append(rows, make([]grid.Row, min(countLines(c.text[start:end]), grid.FooterRows))...)
	}
	for row := len(c.rows) - 1; row >= 0 && len(rows) < grid.FooterRows; row-- {
		t, length := c.rescan(row)
		cells := make([]string, len(t.shaped.Starts))
		for i := range cells {
			cells[i] = string(t.shaped.Cell(i))
		}
		t.release()
		addGap(int(c.rows[row]) + length)
		rows, end = append(rows, grid.Row{Position: c.Position(row), Cells: cells}), int(c.rows[row])
	}
	if len(rows) < grid.FooterRows {
		addGap(0)
	}
	rows = rows[:min(len(rows), grid.FooterRows)]
	slices.Reverse(rows)
	return rows
}

// rescan returns a tokenizer whose shaped block is one row, and that row's length.
func (c *chunk) rescan(row int) (*tokenizer, int) {
	text := c.text[c.rows[row]:]
	if row+1 < len(c.rows) {
		text = c.text[c.rows[row]:c.rows[row+1]]
	}
	t := newTokenizer(&c.dialect)
	t.scan(text, windowBytes(1))
	t.startShaping()
	c.shape(t, 0, text)
	return t, int(t.records[0].end)
}

func (c *chunk) Record(row int) json.RawMessage {
	t, _ := c.rescan(row)
	defer t.release()
	return c.header.Record(&t.shaped, 0)
}

func (c *chunk) Position(row int) batch.Position { return c.positionAt(c.rows[row]) }

func (c *chunk) positionAt(offset uint32) batch.Position {
	c.counting.Lock()
	defer c.counting.Unlock()
	if offset >= c.countedBytes {
		c.countedLines += countLines(c.text[c.countedBytes:offset])
	} else {
		c.countedLines -= countLines(c.text[offset:c.countedBytes])
	}
	c.countedBytes = offset
	return batch.Position{Source: c.name, Line: c.line + c.countedLines}
}
