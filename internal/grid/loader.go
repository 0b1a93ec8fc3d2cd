package grid

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Loader collects the evidence of one chunk and, given a plan, builds its batch.
// It is used from one goroutine, and ends in Finish or, without a plan, Evidence.
type Loader struct {
	header   *Header
	plan     *Plan
	origin   batch.Origin
	evidence *Evidence
	readers  []columnReader
	expected int // rows
	rows     int
	faults   []batch.Fault
	rejected []batch.BadRow
	filtered int64
	missed   bool // an undeclared value did not fit the plan

	bulk    value.Bulk
	scratch []int64
	rest    []int32
	dense   Block // the cells of one sparse column
}

// NewLoader starts a chunk of about the expected number of rows. The origin
// traces the rows that are loaded, counted from 0. A nil plan only surveys.
func (h *Header) NewLoader(plan *Plan, origin batch.Origin, expected int) *Loader {
	l := &Loader{header: h, plan: plan, origin: origin, evidence: h.newEvidence(), expected: expected}
	l.readers = make([]columnReader, len(h.columns))
	for i := range l.readers {
		l.readers[i] = l.newReader(&l.evidence.columns[i])
	}
	return l
}

// Begin marks the chunk as the first of its input, so that it brings the header's notices.
func (l *Loader) Begin() { l.evidence.notices = append(l.evidence.notices, l.header.notices...) }

// Notify adds a notice of the format's own.
func (l *Loader) Notify(notice batch.Notice) { l.evidence.notices = append(l.evidence.notices, notice) }

// End marks the chunk as the last of its input. It takes the last [FooterRows]
// rows that were loaded, and the number of empty rows left out after them.
func (l *Loader) End(last []Row, emptyRows int64) {
	if notice, ok := l.header.footerNotice(last); ok {
		l.Notify(notice)
	}
	if l.filtered = emptyRows; emptyRows > 0 {
		l.Notify(emptyRowsNotice(l.header.source, emptyRows))
	}
}

// Reject lists a row that is in no block. Rows are rejected in input order.
func (l *Loader) Reject(bad batch.BadRow) { l.rejected = append(l.rejected, bad) }

// Load reads a block, column by column. It may change the block's Starts and Ends.
func (l *Loader) Load(b *Block) {
	width := len(l.readers)
	rows := len(b.Starts) / width
	if rows == 0 {
		return
	}
	b.readNulls(l.header.options.Nulls)
	l.scratch, l.rest = slices.Grow(l.scratch[:0], rows)[:rows], slices.Grow(l.rest[:0], rows)[:rows]
	for i := range l.readers {
		c := cells{value.Cells{Text: b.Text, Starts: b.Starts[i:], Ends: b.Ends[i:], Stride: width, Rows: rows}, b, i, l.rows}
		if r := &l.readers[i]; r.skipNulls(&c) {
			r.read(&c)
		}
	}
	l.rows += rows
}

// Evidence returns what the blocks so far have shown.
func (l *Loader) Evidence() *Evidence { return l.evidence }

// Finish returns the batch, which takes a reference to the origin, or
// [batch.ErrWrongGuess].
func (l *Loader) Finish() (batch.Batch, error) {
	if l.missed {
		for _, r := range l.readers {
			if r.out != nil {
				r.out.Release()
			}
		}
		return batch.Batch{}, batch.ErrWrongGuess
	}
	arrays := make([]arrow.Array, len(l.plan.columns))
	for i := range l.readers {
		if r := &l.readers[i]; r.out != nil {
			arrays[l.plan.index[r.key]] = r.finish()
		}
	}
	for i, field := range l.plan.schema.Fields() {
		if arrays[i] == nil {
			arrays[i] = l.plan.columns[i].absent(field.Type, l.rows)
		}
	}
	all := batch.Batch{RecordBatch: vector.NewRecord(l.plan.arrow, arrays, l.rows), Origin: l.origin, Rejected: l.rejected, Filtered: l.filtered}
	defer all.RecordBatch.Release()
	all.DecimalComma = l.header.locale.CommaIsLikely()
	// In input order, because an origin counts lines on from its last answer.
	slices.SortStableFunc(l.faults, func(a, b batch.Fault) int { return a.Row - b.Row })
	return all.Reject(l.faults), nil
}

// finish returns the column, parsing it first if its cells hold JSON.
func (r *columnReader) finish() arrow.Array {
	built := r.out.Finish()
	if r.present != nil {
		defer built.Release()
		return vector.Spread(built, r.present, r.loader.rows)
	}
	if !r.holdsJSON() {
		return built
	}
	defer built.Release()
	parsed, faults := jsoncol.FromText(built.(*array.String), *r.declared)
	for _, fault := range faults {
		fault.Column = r.name
		r.loader.faults = append(r.loader.faults, fault)
	}
	return parsed
}

func (c *column) holdsJSON() bool { return c.declared != nil && c.declared.Type.Kind >= schema.JSON }

// absent returns the column for an input that lacks it, though another has it.
func (c *column) absent(t schema.Type, rows int) arrow.Array {
	if c.declared == nil || c.declared.Stored || c.declared.Default == nil {
		return vector.Nulls(t, rows)
	}
	// Where this fails, conforming reports it: the nulls, or the default itself.
	fill, _ := value.DefaultOf(c.declared.Field)
	return vector.Repeat(t, fill, rows)
}
