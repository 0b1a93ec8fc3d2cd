package vector

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// filler spells a block of a column's values as its plain text formatter would,
// and returns a bit for each row that it leaves to the formatter. It also meets
// the arbitrary values of null rows.
type filler func(b *block, spans []span) (left uint64)

// fillerOf returns nil for a column that has no quicker way than its formatter.
func fillerOf(t schema.Type, a arrow.Array) filler {
	switch t.Kind {
	case schema.Int8:
		return narrowFiller(Values[int8](a))
	case schema.Int16:
		return narrowFiller(Values[int16](a))
	case schema.Int32:
		return narrowFiller(Values[int32](a))
	case schema.Int64:
		return numberFiller(Values[int64](a), (*block).spellInts, value.SpellInts)
	case schema.Float64:
		return numberFiller(Values[float64](a), (*block).spellFloats, value.SpellFloats)
	case schema.Bool:
		return boolFiller(a.(*array.Boolean))
	case schema.Date:
		return shortFiller(Values[int32](a), value.SpellDates)
	case schema.DateTime, schema.Timestamp:
		return shortFiller(Values[int64](a), func(shorts []value.Short, ticks []int64) { value.SpellMoments(shorts, ticks, t) })
	}
	return nil
}

func narrowFiller[T int8 | int16 | int32](values []T) filler {
	return func(b *block, spans []span) uint64 {
		var wide [mostBlockRows]int64
		for i, v := range values[b.start:b.end] {
			wide[i] = int64(v)
		}
		return b.spellInts(spans, wide[:len(spans)])
	}
}

func boolFiller(bools *array.Boolean) filler {
	truths := Validity{bitmap: bufferOf(bools, 1), offset: bools.Data().Offset()}
	return func(b *block, spans []span) uint64 {
		words, set := [2]span{b.addConstant("false"), b.addConstant("true")}, truths.bitsFrom(b.start)
		b.reserve(len("false") * len(spans)) // the text's length bounds that of the lines
		for i := range spans {
			spans[i], set = words[set&1], set>>1
		}
		return 0
	}
}

// numberFiller tries a kernel for numbers with few digits, and spells those that it leaves.
func numberFiller[T int64 | float64](values []T, kernel func(*block, []span, []T) uint64, spell func([]value.Short, []T)) filler {
	const restBlocks = 16
	var (
		resting int // blocks for which the kernel is not tried, as it took few rows
		picked  []T
	)
	return func(b *block, spans []span) uint64 {
		some := values[b.start:b.end]
		if resting > 0 {
			resting--
			return spellShorts(b, spans, rowBits(len(spans)), some, spell)
		}
		left := kernel(b, spans, some)
		if left == 0 {
			return 0
		}
		picked = slices.Grow(picked[:0], len(spans))
		for rows := left; rows != 0; rows &= rows - 1 {
			picked = append(picked, some[bits.TrailingZeros64(rows)])
		}
		if len(picked) > len(spans)*3/4 {
			resting = restBlocks
		}
		return spellShorts(b, spans, left, picked, spell)
	}
}

func shortFiller[T any](values []T, spell func([]value.Short, []T)) filler {
	return func(b *block, spans []span) uint64 {
		return spellShorts(b, spans, rowBits(len(spans)), values[b.start:b.end], spell)
	}
}

// spellShorts fills the spans of some rows, given their values.
func spellShorts[T any](b *block, spans []span, rows uint64, values []T, spell func([]value.Short, []T)) (left uint64) {
	const size = int(unsafe.Sizeof(value.Short{}))
	at := b.reserve(size * len(values))
	shorts := View[value.Short](b.text[at:])
	spell(shorts, values)
	for i := range shorts {
		s, row := &shorts[i], bits.TrailingZeros64(rows)
		if spans[row] = (span{uint32(at+i*size) + uint32(s.Start), uint32(s.End - s.Start)}); s.End == 0 {
			left |= 1 << row
		}
		rows &= rows - 1
	}
	return left
}

// textFiller copies a block's values as one. It leaves those that are empty or
// hold a special byte.
func textFiller(t Texts, special bytescan.Special) filler {
	return func(b *block, spans []span) uint64 {
		offsets := t.Offsets[b.start : b.end+1]
		first, end := offsets[0], offsets[len(spans)]
		left := cutSpans(spans, offsets, uint32(len(b.text))-uint32(first))
		b.text = append(b.text, t.Data[first:end]...)
		for row := 0; ; row++ {
			found := special.Index(t.Data[offsets[row]:end])
			if found < 0 {
				return left
			}
			for at := offsets[row] + int32(found); offsets[row+1] <= at; {
				row++
			}
			left |= 1 << row
		}
	}
}

// cutSpansPortable makes spans of offsets, moved by shift, and returns the empty rows.
func cutSpansPortable(spans []span, offsets []int32, shift uint32) (empty uint64) {
	for i := range spans {
		spans[i] = span{uint32(offsets[i]) + shift, uint32(offsets[i+1] - offsets[i])}
		empty |= uint64(bit(spans[i].size == 0)) << i
	}
	return empty
}
