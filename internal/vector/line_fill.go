package vector

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// filler spells a block of a column's values as its plain text formatter would,
// or leaves some unspelled. It also meets the arbitrary values of null rows.
type filler func(block)

// fillerOf returns nil for a column whose values are seldom short or seldom met.
func fillerOf(t schema.Type, a arrow.Array) filler {
	switch t.Kind {
	case schema.Int8:
		return integerFiller(Values[int8](a))
	case schema.Int16:
		return integerFiller(Values[int16](a))
	case schema.Int32:
		return integerFiller(Values[int32](a))
	case schema.Int64:
		return integerFiller(Values[int64](a))
	case schema.Float64:
		values := Values[float64](a)
		return func(b block) { value.SpellFloats(b.shorts, b.stride, values[b.start:b.end]) }
	case schema.Bool:
		return boolFiller(a.(*array.Boolean))
	case schema.Date:
		values := Values[int32](a)
		return func(b block) { value.SpellDates(b.shorts, b.stride, values[b.start:b.end]) }
	case schema.DateTime, schema.Timestamp:
		values := Values[int64](a)
		return func(b block) { value.SpellMoments(b.shorts, b.stride, values[b.start:b.end], t) }
	case schema.String:
		if texts := TextsOf(a); len(texts.All()) <= a.Len()*value.ShortBytes/2 {
			return texts.fill
		}
	}
	return nil
}

func integerFiller[T int8 | int16 | int32 | int64](values []T) filler {
	return func(b block) { value.SpellInts(b.shorts, b.stride, values[b.start:b.end]) }
}

func boolFiller(bools *array.Boolean) filler {
	words := [2][8]byte{{'f', 'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}}
	return func(b block) {
		for row := b.start; row < b.end; row++ {
			s, truth := b.at(row), bit(bools.Value(row))
			*(*[8]byte)(s.Text[:]), s.Len = words[truth&1], 5-truth
		}
	}
}

// fill leaves empty text unspelled, since CSV must tell it from null.
func (t Texts) fill(b block) {
	last := len(t.Data) - value.ShortBytes
	for row := b.start; row < b.end; row++ {
		s, start := b.at(row), int(t.Offsets[row])
		if start > last {
			s.Len = value.Unspelled
			continue
		}
		moveShort(unsafe.Pointer(s), unsafe.Pointer(&t.Data[start]))
		s.Len = uint8(min(uint32(int(t.Offsets[row+1])-start-1), math.MaxUint8-1) + 1)
	}
}
