package xlsxfmt

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
)

// splitter shares out the rows of an area below its header.
type splitter struct {
	*area
	header      *grid.Header
	options     *grid.Options
	first, last int64 // the rows of data
	emptyRows   int64 // left out after the last
	next        int64
	ended       bool
}

func newSplitter(a *area, o *grid.Options, request batch.Request) (chunked.Splitter[*grid.Evidence, *grid.Plan], error) {
	sample := a.spelled(a.top, min(a.top+grid.SampleRows-1, a.bottom))
	header, err := o.FindHeader(grid.Sample{Source: a.source, Rows: sample}, request)
	if err != nil {
		if a.top == 0 && a.choice != "" {
			err = fmt.Errorf("%w (%s)", err, a.choice)
		}
		return nil, err
	}
	s := &splitter{area: a, header: header, options: o, first: a.top + int64(header.Rows), last: a.bottom}
	s.next = s.first
	switch {
	case o.SkipFooter > 0:
		end := max(a.bottom-int64(o.SkipFooter), s.first-1)
		if s.last = end; !o.KeepEmptyRows {
			s.last = max(a.lastWithValues(end), s.first-1)
		}
		s.emptyRows = end - s.last
	case o.KeepEmptyRows:
		s.last = a.rows[len(a.rows)-1].number
	default:
		s.emptyRows = int64(len(a.from(a.bottom + 1)))
	}
	return s, nil
}

func (s *splitter) Close() error { return nil }

func (s *splitter) Next() (chunked.Chunk[*grid.Evidence, *grid.Plan], error) {
	if s.ended {
		return nil, io.EOF
	}
	c := &chunk{splitter: s, start: s.next}
	size := 0
	for r := range s.between(s.next, s.last) {
		size += 4 * s.width
		for _, cell := range r.cells {
			size += len(s.textOf(r, cell))
		}
		if size > chunked.MaxRecordBytes+s.options.ChunkBytes {
			return nil, fmt.Errorf("%s: the row is longer than the limit of %d MiB", s.position(r.number), chunked.MaxRecordBytes>>20)
		}
		if s.next++; size >= s.options.ChunkBytes {
			break
		}
	}
	c.end, c.size, s.ended = s.next-1, size, s.next > s.last
	return c, nil
}

// chunk is a run of rows, and the origin of the batch made from them.
type chunk struct {
	*splitter
	start, end int64
	size       int
	loaded     []row
}

// A sheet is left to the garbage collector.
func (c *chunk) Retain()  {}
func (c *chunk) Release() {}

func (c *chunk) Size() int { return c.size }

func (c *chunk) Position(row int) batch.Position { return c.position(c.loaded[row].number) }

func (c *chunk) Record(row int) json.RawMessage { return c.record(c.loaded[row]) }

func (c *chunk) record(r row) json.RawMessage {
	var block grid.Block
	c.addTo(&block, r)
	return c.header.Record(&block, 0)
}

func (c *chunk) Survey() (*grid.Evidence, error) { return c.load(nil).Evidence(), nil }

func (c *chunk) Parse(plan *grid.Plan) (batch.Batch, *grid.Evidence, error) {
	loader := c.load(plan)
	rows, err := loader.Finish()
	return rows, loader.Evidence(), err
}

func (c *chunk) load(plan *grid.Plan) *grid.Loader {
	const blockCells = 4096
	rows := int(c.end - c.start + 1)
	loader := c.header.NewLoader(plan, c, rows)
	if c.start == c.first {
		if c.choice != "" {
			loader.Notify(batch.Notice{Topic: "sheet", Message: c.source + ": " + c.choice})
		}
		loader.Begin()
	}
	c.loaded = make([]row, 0, rows)
	var block grid.Block
	for r := range c.between(c.start, c.end) {
		if at := slices.IndexFunc(r.cells, func(c cell) bool { return c.form == uncalculated }); at >= 0 {
			loader.Reject(c.uncalculated(r, r.cells[at]))
			continue
		}
		c.loaded = append(c.loaded, r)
		if c.addTo(&block, r); len(block.Starts) >= blockCells {
			loader.Load(&block)
			block.Reset()
		}
	}
	loader.Load(&block)
	if c.end == c.last {
		loader.End(c.spelled(max(c.first, c.last-grid.FooterRows+1), c.last), c.emptyRows)
	}
	return loader
}

func (c *chunk) uncalculated(r row, formula cell) batch.BadRow {
	return batch.BadRow{
		Position: c.position(r.number), Column: c.header.Names[int(formula.column)-c.left], Value: c.textOf(r, formula), Record: c.record(r),
		Cause: fmt.Sprintf("the formula in %s has no stored value; open the workbook in a spreadsheet and save it again",
			cellName(int(formula.column), r.number)),
	}
}
