package vector

import (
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
		values := Values[int64](a)
		return func(b *block, spans []span) uint64 { return b.spellInts(spans, values[b.start:b.end]) }
	case schema.Float64:
		values := Values[float64](a)
		return func(b *block, spans []span) uint64 { return b.spellFloats(spans, values[b.start:b.end]) }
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

func shortFiller[T any](values []T, spell func([]value.Short, []T)) filler {
	const size = int(unsafe.Sizeof(value.Short{}))
	return func(b *block, spans []span) (left uint64) {
		at := b.reserve(size * len(spans))
		shorts := View[value.Short](b.text[at:])
		spell(shorts, values[b.start:b.end])
		for i := range spans {
			if spans[i] = (span{uint32(at + i*size), uint32(shorts[i].Len)}); shorts[i].Len == 0 {
				left |= 1 << i
			}
		}
		return left
	}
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
