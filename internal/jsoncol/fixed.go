package jsoncol

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"unsafe"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// fixed builds a column of numbers or dates whose cells are all of the kind that
// spells those, or null, and gathers their evidence in the same pass. It returns
// false, and does nothing, for any other column.
func (b *builder) fixed(n *node, c *column, e *Evidence, out *vector.Column, rows int) bool {
	t := c.Type
	dated := t.Kind == schema.Date || t.Kind == schema.DateTime || t.Kind == schema.Timestamp
	if native := t.Kind.IsNumber() && e.kinds == number || dated && e.kinds == str; !native || vector.IsWide(t) {
		return false
	}
	switch bits := t.Kind.Bits(); {
	case t.Kind == schema.Decimal:
		fill(b, n, c, e, vector.Extend[[2]uint64](out, rows), func(low, high uint64) [2]uint64 { return [2]uint64{low, high} })
	case t.Kind == schema.Float32:
		fill(b, n, c, e, vector.Extend[float32](out, rows), func(low, _ uint64) float32 { return float32(math.Float64frombits(low)) })
	case bits == 8:
		fill(b, n, c, e, vector.Extend[int8](out, rows), lowWord)
	case bits == 16:
		fill(b, n, c, e, vector.Extend[int16](out, rows), lowWord)
	case bits == 32 || t.Kind == schema.Date:
		fill(b, n, c, e, vector.Extend[int32](out, rows), lowWord)
	default:
		fill(b, n, c, e, vector.Extend[int64](out, rows), lowWord)
	}
	b.markValid(n, out, rows, ^null)
	return true
}

func lowWord[T int8 | int16 | int32 | int64](low, _ uint64) T { return T(low) }

// fill parses the plainly spelled cells in bulk and the rest one by one.
func fill[T any](b *builder, n *node, c *column, e *Evidence, slots []T, convert func(low, high uint64) T) {
	direct, _ := any(slots).([]int64)
	if len(n.spans) < len(slots) {
		direct = nil
		clear(slots)
	}
	for first, block := range blocks(n.spans) {
		words := b.words[:len(block)]
		if direct != nil {
			words = direct[first:][:len(block)]
		}
		rest, empty := b.bulk.Read(b.view(block), c.parser, e.scalars(), b.locale(e), words)
		if direct == nil {
			for i, word := range words {
				slots[n.rowOf(first+i)] = convert(uint64(word), uint64(word>>63))
			}
		}
		for _, high := range b.bulk.Highs {
			slots[n.rowOf(first+int(high.Row))] = convert(uint64(words[high.Row]), uint64(high.Word))
		}
		if e.kinds == str && slices.ContainsFunc(empty, func(i int32) bool { return b.kindOf(block[i]) == str }) { // "" is a value in JSON
			rest = slices.Sorted(slices.Values(slices.Concat(rest, empty)))
		}
		for _, i := range rest {
			if v := b.cell(n, first+int(i)); v.kind != null {
				b.learn(e, v)
				w, _ := b.parseFixed(c, v)
				slots[v.row] = convert(w[0], w[1])
			}
		}
	}
}

// surveyScalars gathers the evidence of values that are all numbers or all strings, or null.
func (b *builder) surveyScalars(n *node, e *Evidence) {
	isEmptyString := func(v span) bool { return v.start == v.end && b.kindOf(v) == str }
	for first, block := range blocks(n.spans) {
		if e.strings.IsText() {
			return
		}
		if e.kinds == str && (e.strings.Likeness() != schema.Date || slices.ContainsFunc(block, isEmptyString)) {
			for i := range block {
				b.learn(e, b.cell(n, first+i))
			}
			continue
		}
		for _, i := range b.bulk.Survey(b.view(block), e.scalars(), b.locale(e)) {
			b.learn(e, b.cell(n, first+int(i)))
		}
	}
}

const longestBlock = 1024

// blocks yields ever longer runs of spans, and where each starts. Bulk parsing takes
// only what the evidence has seen the like of, which the first few values show it.
func blocks(spans []span) iter.Seq2[int, []span] {
	return func(yield func(int, []span) bool) {
		for first, size := 0, 4; first < len(spans); first, size = first+size, min(4*size, longestBlock) {
			if !yield(first, spans[first:min(first+size, len(spans))]) {
				return
			}
		}
	}
}

// view presents spans to package value without copying them.
func (b *builder) view(block []span) *value.Cells {
	const stride = 2
	fields := unsafe.Slice(&block[0].start, stride*len(block))
	b.viewed = value.Cells{Text: b.text, Starts: fields, Ends: fields[1:], Stride: stride, Rows: len(block)}
	return &b.viewed
}

// scalars returns the evidence of values that are all numbers or all strings.
func (e *Evidence) scalars() *value.Evidence {
	if e.kinds == number {
		return &e.numbers
	}
	return &e.strings
}

// locale applies to strings alone: JSON has one spelling of numbers.
func (b *builder) locale(e *Evidence) *value.Locale {
	if e.kinds == number {
		return &b.noLocale
	}
	return &b.options.Locale
}

// learn adds one number or string to the evidence.
func (b *builder) learn(e *Evidence, v cell) {
	switch text := b.textOf(v); {
	case v.kind == null:
	case v.kind == number && bytes.IndexByte(text, '.') < 0 && bytes.ContainsAny(text, "eE"): // as a cell, 12E3 might be a code
		e.numbers.AddNumber(text)
	case v.kind == number:
		e.numbers.AddCell(text, &b.noLocale)
	default:
		if b.followsLayout(text) {
			e.strings.AddCell(text, &b.options.Locale)
		} else {
			e.strings.AddString(text)
		}
		if e.strings.NeedsPlace() {
			e.strings.Place(b.locate(int(v.start)))
		}
	}
}

// followsLayout reports whether text is a date in the layout that the user gave.
func (b *builder) followsLayout(text []byte) bool {
	if b.options.Locale.Dates == nil {
		return false
	}
	var alone value.Evidence
	alone.AddCell(text, &b.options.Locale)
	return alone.Reading().Kind >= schema.Date
}
