// Package batch defines how tables flow through Weft as streams of Arrow
// record batches: from a [Source], through each [Processor], into a [Sink].
package batch

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
)

// Batch is a run of consecutive input rows: those that go on, those that were
// rejected, and a count of those that were filtered out.
//
// A Batch that is passed or yielded is lent until the call returns; Retain it
// to keep it. A Batch that is returned belongs to the caller, who releases it.
// Its columns have the one Arrow type that stands for each schema type.
type Batch struct {
	arrow.RecordBatch
	Origin   Origin   // nil when the source knows no positions
	Rejected []BadRow // in input order
	Filtered int64
	// DecimalComma says that the input's text may have decimal commas, which
	// whoever reads a rejected row again has to know.
	DecimalComma bool

	// filteredBefore counts the filtered rows that precede a row. Nil puts them all last.
	filteredBefore func(row int) int64
}

// Origin traces a batch's rows back to the input. It is asked only about bad
// rows, so it may work its answers out on demand.
type Origin interface {
	Position(row int) Position
	// Record returns the row as it was read: a JSON object by column name.
	Record(row int) json.RawMessage
	Retain()
	Release()
}

// Retain keeps the rows and their origin alive until a matching Release.
func (b Batch) Retain() {
	b.RecordBatch.Retain()
	if b.Origin != nil {
		b.Origin.Retain()
	}
}

// Release undoes one Retain. The last one returns the buffers to the pool.
func (b Batch) Release() {
	b.RecordBatch.Release()
	if b.Origin != nil {
		b.Origin.Release()
	}
}

// Count returns the number of input rows that the batch accounts for.
func (b Batch) Count() int64 { return b.NumRows() + int64(len(b.Rejected)) + b.Filtered }

// With returns the same rows with other columns. It takes over the caller's
// reference to columns.
func (b Batch) With(columns arrow.RecordBatch) Batch {
	b.RecordBatch = columns
	if b.Origin != nil {
		b.Origin.Retain()
	}
	return b
}

// Keep returns the rows whose mask entry is true and counts the rest as filtered.
func (b Batch) Keep(mask []bool) Batch {
	rows := positions(mask)
	kept := b.take(rows)
	if kept.NumRows() < b.NumRows() {
		kept.Filtered += b.NumRows() - kept.NumRows()
		earlier := kept.filteredUpTo
		kept.filteredBefore = func(row int) int64 { return earlier(row) + int64(int(rows[row])-row) }
	}
	return kept
}

func positions(mask []bool) []int32 {
	rows := make([]int32, len(mask)+1)
	n := 0
	for row, keep := range mask {
		rows[n] = int32(row)
		if keep {
			n++
		}
	}
	return rows[:n]
}

func (b Batch) filteredUpTo(row int) int64 {
	if b.filteredBefore == nil || row < 0 {
		return 0
	}
	return b.filteredBefore(row)
}

// Fault is what is wrong with one row of a batch. Its fields are
//
//	Row    int
//	Column string
//	Value  string
//	Cause  string // with the remedy
type Fault = vector.Failure

// Reject returns the batch with the faulty rows moved to Rejected. The first
// fault listed for a row is the one reported.
func (b Batch) Reject(faults []Fault) Batch {
	if len(faults) == 0 {
		b.Retain()
		return b
	}
	mask := slices.Repeat([]bool{true}, int(b.NumRows()))
	rejected := slices.Clone(b.Rejected)
	for _, fault := range faults {
		if !mask[fault.Row] {
			continue
		}
		mask[fault.Row] = false
		bad := BadRow{Position: b.position(fault.Row), Column: fault.Column, Value: fault.Value, Cause: fault.Cause}
		if b.Origin != nil {
			bad.Record = b.Origin.Record(fault.Row)
		}
		rejected = append(rejected, bad)
	}
	slices.SortStableFunc(rejected, func(x, y BadRow) int { return x.compare(y.Position) })
	kept := b.take(positions(mask))
	kept.Rejected = rejected
	return kept
}

// Head returns the batch as if the input had ended after its first n rows.
func (b Batch) Head(n int) Batch {
	head := b.With(b.NewSlice(0, int64(n)))
	head.Filtered = b.filteredUpTo(n - 1)
	head.Rejected = slices.DeleteFunc(slices.Clone(b.Rejected), func(bad BadRow) bool {
		return n == 0 || bad.compare(b.position(n-1)) > 0
	})
	return head
}

// Part returns the given rows, which are in ascending order, as a batch with no
// rejected or filtered ones. It divides a batch whose rows are already counted.
// Consecutive rows are not copied.
func (b Batch) Part(rows []int32) Batch {
	b.Rejected, b.Filtered, b.filteredBefore = nil, 0, nil
	if len(rows) == 0 || int(rows[len(rows)-1]-rows[0]) >= len(rows) {
		return b.take(rows)
	}
	part := b.With(b.NewSlice(int64(rows[0]), int64(rows[0])+int64(len(rows))))
	if b.Origin != nil {
		part.Origin = subset{b.Origin, rows}
	}
	return part
}

func (b Batch) position(row int) Position {
	if b.Origin == nil {
		return Position{}
	}
	return b.Origin.Position(row)
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Row, other.Row))
}

func (b Batch) take(rows []int32) Batch {
	if int64(len(rows)) == b.NumRows() {
		b.Retain()
		return b
	}
	taken := b.With(vector.Take(b.RecordBatch, rows))
	if b.Origin != nil {
		taken.Origin = subset{b.Origin, rows}
	}
	if earlier := b.filteredBefore; earlier != nil {
		taken.filteredBefore = func(row int) int64 { return earlier(int(rows[row])) }
	}
	return taken
}

// subset is the origin of some of a batch's rows.
type subset struct {
	Origin
	rows []int32
}

func (s subset) Position(row int) Position      { return s.Origin.Position(int(s.rows[row])) }
func (s subset) Record(row int) json.RawMessage { return s.Origin.Record(int(s.rows[row])) }
