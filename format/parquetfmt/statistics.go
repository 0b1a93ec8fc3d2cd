package parquetfmt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"

	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// maxStatisticBytes is the length to which a byte array is cut in statistics.
const maxStatisticBytes = 64

// extremes holds the least and greatest of some values in their stored form, or
// nil if there are none. Floats are in IEEE total order, so a NaN is an extreme.
// A byte array keeps one byte more than statistics do, to show that it is longer.
type extremes struct{ least, greatest []byte }

// extremesOf scans the values of a page.
func extremesOf(leaf *node, values []byte) extremes {
	unsigned := leaf.typ.Kind.IsUnsigned()
	switch physical := leaf.physical; {
	case len(values) == 0:
		return extremes{}
	case physical == parquet.ByteArray:
		return textExtremes(values)
	case physical == parquet.FixedLenByteArray:
		return fixedExtremes(leaf, values)
	case physical == parquet.Boolean:
		return numberExtremes[int8](values, 0, 0)
	case physical == parquet.Float:
		return numberExtremes[int32](values, 0, math.MaxInt32)
	case physical == parquet.Double:
		return numberExtremes[int64](values, 0, math.MaxInt64)
	case physical == parquet.Int32 && unsigned:
		return numberExtremes[int32](values, math.MinInt32, 0)
	case physical == parquet.Int32:
		return numberExtremes[int32](values, 0, 0)
	case unsigned:
		return numberExtremes[int64](values, math.MinInt64, 0)
	}
	return numberExtremes[int64](values, 0, 0)
}

// numberExtremes compares all numbers as signed integers, once it has flipped
// some bits in each of them and some in the negative ones.
func numberExtremes[T int8 | int32 | int64](plain []byte, flip, flipNegative T) extremes {
	key := func(v T) T { return v ^ flip ^ v>>(8*unsafe.Sizeof(v)-1)&flipNegative }
	values := vector.View[T](plain)
	least, greatest := key(values[0]), key(values[0])
	for _, v := range values {
		least, greatest = min(least, key(v)), max(greatest, key(v))
	}
	stored := func(v T) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(v))[:unsafe.Sizeof(v)] }
	return extremes{stored(key(least)), stored(key(greatest))}
}

// textExtremes needs slack after the values.
func textExtremes(values []byte) extremes {
	least, rest := cutText(values)
	greatest := least
	for {
		if rest = compareByFirstWord(rest, &least, &greatest); len(rest) == 0 {
			break
		}
		var text []byte
		if text, rest = cutText(rest); bytes.Compare(text, least) < 0 {
			least = text
		} else if bytes.Compare(text, greatest) > 0 {
			greatest = text
		}
	}
	kept := func(text []byte) []byte { return append([]byte{}, text[:min(len(text), maxStatisticBytes+1)]...) }
	return extremes{kept(least), kept(greatest)}
}

// firstWord sorts as the first 8 bytes of a text with slack do.
func firstWord(text []byte) uint64 {
	return bits.ReverseBytes64(*(*uint64)(unsafe.Pointer(unsafe.SliceData(text))) & keyMasks[min(uint(len(text)), 8)][0])
}

// compareByFirstWord widens the extremes until it meets a value whose first word
// leaves that open, and returns the values from there on.
func compareByFirstWord(values []byte, least, greatest *[]byte) []byte {
	from, low, high := unsafe.Pointer(unsafe.SliceData(values)), firstWord(*least), firstWord(*greatest)
	for done := 0; done < len(values); {
		text := unsafe.Slice((*byte)(unsafe.Add(from, done+lengthBytes)), *(*uint32)(unsafe.Add(from, done)))
		switch word := firstWord(text); {
		case low < word && word < high:
		case word > high:
			*greatest, high = text, word
		case word < low:
			*least, low = text, word
		case len(text) > 8 || word == low && len(text) != len(*least) || word == high && len(text) != len(*greatest):
			return values[done:]
		}
		done += lengthBytes + len(text)
	}
	return nil
}

func fixedExtremes(leaf *node, values []byte) extremes {
	var e extremes
	for value := range slices.Chunk(values, leaf.width) {
		e.merge(leaf, extremes{value, value})
	}
	return extremes{bytes.Clone(e.least), bytes.Clone(e.greatest)}
}

func (e *extremes) merge(leaf *node, other extremes) {
	if other.least == nil {
		return
	}
	if e.least == nil || compareStored(leaf, other.least, e.least) < 0 {
		e.least = other.least
	}
	if e.greatest == nil || compareStored(leaf, other.greatest, e.greatest) > 0 {
		e.greatest = other.greatest
	}
}

func compareStored(leaf *node, a, b []byte) int {
	switch {
	case leaf.physical == parquet.FixedLenByteArray && leaf.typ.Kind == schema.Decimal:
		return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
	case leaf.physical == parquet.FixedLenByteArray, leaf.physical == parquet.ByteArray:
		return bytes.Compare(a, b)
	case bytes.Equal(a, b):
		return 0
	case bytes.Equal(extremesOf(leaf, slices.Concat(a, b)).least, a):
		return -1
	}
	return 1
}

// statistics returns bounds as the specification wants them, or none.
func (e extremes) statistics(leaf *node) (s statistics) {
	least, greatest := e.least, e.greatest
	switch {
	case least == nil:
		return s
	case leaf.typ.Kind.IsFloat():
		least, greatest = floatBound(least, 0x80), floatBound(greatest, 0)
	case leaf.physical == parquet.ByteArray:
		isText := leaf.typ.Kind != schema.Bytes
		least, greatest = cutBound(least, isText), upperBound(greatest, isText)
	}
	if least != nil && greatest != nil {
		s.Min, s.Max = least, greatest
		s.MinExact.Set(len(e.least) <= maxStatisticBytes)
		s.MaxExact.Set(len(e.greatest) <= maxStatisticBytes)
	}
	return s
}

// floatBound gives a zero the stated sign. It returns nil for NaN: readers
// disagree on its order, so some would skip it wrongly under any bounds.
func floatBound(stored []byte, zeroSign byte) []byte {
	value := float64(math.Float32frombits(binary.LittleEndian.Uint32(stored)))
	if len(stored) == 8 {
		value = math.Float64frombits(binary.LittleEndian.Uint64(stored))
	}
	switch {
	case math.IsNaN(value):
		return nil
	case value == 0:
		return append(make([]byte, len(stored)-1), zeroSign)
	}
	return stored
}

// cutBound cuts a long value, and text between characters.
func cutBound(value []byte, isText bool) []byte {
	if len(value) <= maxStatisticBytes {
		return value
	}
	end := maxStatisticBytes
	for isText && end > 0 && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end:end]
}

// upperBound returns a short value that is no less than value, or nil.
func upperBound(value []byte, isText bool) []byte {
	if len(value) <= maxStatisticBytes {
		return value
	}
	for bound := bytes.Clone(cutBound(value, isText)); len(bound) > 0; {
		last, size := utf8.DecodeLastRune(bound)
		switch end := len(bound) - 1; {
		case isText && last != utf8.RuneError && utf8.ValidRune(last+1):
			return utf8.AppendRune(bound[:len(bound)-size], last+1)
		case isText:
			bound = bound[:len(bound)-size]
		case bound[end] < math.MaxUint8:
			bound[end]++
			return bound
		default:
			bound = bound[:end]
		}
	}
	return nil
}
