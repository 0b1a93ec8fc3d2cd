package value

import (
	"slices"
	"unsafe"

	"github.com/weft-data/weft/schema"
)

// Bulk parses the plainly spelled cells of a column and adds them to its
// evidence in one go. It takes only cells that show nothing new, and leaves the
// rest to [Evidence.AddCell] and [Parser.Parse]. Together they
// give the same result as those two alone.
//
// The zero Bulk is ready for use, and holds scratch memory for one goroutine.
type Bulk struct {
	// Highs lists the decimals of the last Read that need a second word.
	Highs []High

	rest, empty []int32
	bounds      [][2]uint32
	numerals    []numeral
	discard     []int64
	surveying   bool // values are discarded, so they need not be exact
}

// High is the second of a value's [Words]. Where there is none, it repeats the
// sign of the first.
type High struct {
	Row  int32
	Word int64
}

// Read sets out[row] to the first of a cell's [Words], or to 0 if it is empty. It
// returns the rows that it left and the empty ones, in order and valid until the
// next call. With no parser it only tells those two apart. With one, a word for null
// counts as empty once the evidence has seen any.
func (b *Bulk) Read(c *Cells, p *Parser, e *Evidence, locale *Locale, out []int64) (rest, empty []int32) {
	b.rest, b.empty = slices.Grow(b.rest[:0], c.Rows)[:c.Rows], slices.Grow(b.empty[:0], c.Rows)[:c.Rows]
	if b.Highs = b.Highs[:0]; p == nil || p.format != "" {
		return b.sort(c, -1, nil, out)
	}
	left := -1
	switch kind := p.typ.Kind; {
	case kind == schema.Bool:
		left = b.bools(c, e, out)
	case kind.IsNumber() && e.hasAll(1<<numbers|finite|plainNumber|locale.traits()):
		return b.numbers(c, p, e, locale, out)
	case isDated(kind) && locale.Dates == nil:
		left = b.moments(c, p, e, out)
	}
	return b.sort(c, left, e, out)
}

// Survey is Read for a column whose values are not wanted.
func (b *Bulk) Survey(c *Cells, e *Evidence, locale *Locale) (rest []int32) {
	p := Parser{inferred: true, ParseRules: ParseRules{Convention: e.Convention()}}
	switch {
	case e.has(1<<numbers | 1<<codes):
		p.typ.Kind = schema.Float64
		if !e.has(fractional) {
			p.typ.Kind = schema.Int64
		}
	case e.has(zoned):
		p.typ.Kind = schema.Timestamp
	case e.has(timed):
		p.typ.Kind = schema.DateTime
	case e.has(1 << moments):
		p.typ.Kind = schema.Date
	case e.has(1 << bools):
		p.typ.Kind = schema.Bool
	}
	if e.has(needsNanos) {
		p.typ.Unit = schema.Nanosecond
	}
	b.discard = slices.Grow(b.discard[:0], c.Rows)[:c.Rows]
	b.surveying = true
	rest, _ = b.Read(c, &p, e, locale, b.discard)
	b.surveying = false
	return countCodes(c, e, locale, rest)
}

func (b *Bulk) everyRow() []int32 {
	for row := range b.rest {
		b.rest[row] = int32(row)
	}
	return b.rest
}

// sort takes the first n rows of b.rest, or all rows if n is negative, and moves
// the empty ones to b.empty.
func (b *Bulk) sort(c *Cells, n int, e *Evidence, out []int64) (rest, empty []int32) {
	if n < 0 {
		n = len(b.everyRow())
	}
	w, rest, empty, kept, words := c.walker(), b.rest[:n], b.empty[:n], 0, e != nil && e.has(nullWord)
	for i, row := range rest {
		at, length := w.cell(int(row))
		if words && IsNullWord(unsafe.Slice((*byte)(at), length)) {
			length = 0
		}
		rest[kept], empty[i-kept], out[row] = row, row, 0
		kept += int(bit(length > 0))
	}
	return rest[:kept], empty[:n-kept]
}

func (e *Evidence) hasAll(traits trait) bool { return traits&^e.traits == 0 }

func (b *Bulk) bools(c *Cells, e *Evidence, out []int64) (left int) {
	const lower, yes, no = 0x20 * ones, 0x65757274, 0x65736C6166 // "true", "false"
	if !e.has(1 << bools) {
		return -1
	}
	w, rest := c.walker(), b.rest
	for row := range out {
		at, length := w.cell(row)
		word := load(at, 0) | lower
		truth := bit(length == 4) & bit(uint32(word) == yes)
		out[row], rest[left] = int64(truth), int32(row)
		left += int(1 ^ (truth | bit(length == 5)&bit(word<<24>>24 == no)))
	}
	e.counts[bools] += int64(len(out) - left)
	return left
}

// countCodes takes cells such as 007 and +4930 out of the rest.
func countCodes(c *Cells, e *Evidence, locale *Locale, rest []int32) []int32 {
	if !e.has(1<<codes) || locale.Dates != nil || len(rest) == 0 {
		return rest
	}
	w, before := c.walker(), len(rest)
	rest = slices.DeleteFunc(rest, func(row int32) bool {
		at, length := w.cell(int(row))
		lead := *(*byte)(at)
		_, digits := longDigits(unsafe.Add(at, 1), length-1)
		return digits && (lead == '0' || lead == '+')
	})
	e.counts[codes] += int64(before - len(rest))
	return rest
}
