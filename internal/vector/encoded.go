package vector

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/encoded"

	"github.com/weft-data/weft/schema"
)

// dictionaryIndexes gives a null row the index just past the dictionary.
func dictionaryIndexes(a *array.Dictionary) []int32 {
	var indexes []int32
	switch stored := a.Indices(); stored.DataType().(arrow.FixedWidthDataType).Bytes() {
	case 1:
		indexes = asIndexes(Values[uint8](stored))
	case 2:
		indexes = asIndexes(Values[uint16](stored))
	case 4:
		indexes = asIndexes(Values[uint32](stored))
	default:
		indexes = asIndexes(Values[uint64](stored))
	}
	for _, row := range NullRows(a.Indices()) {
		indexes[row] = int32(a.Dictionary().Len())
	}
	return indexes
}

func asIndexes[T integer](stored []T) []int32 {
	indexes := make([]int32, len(stored))
	for row, index := range stored {
		indexes[row] = int32(index)
	}
	return indexes
}

func runIndexes(a *array.RunEndEncoded) []int32 {
	indexes := make([]int32, a.Len())
	for row := range indexes {
		indexes[row] = int32(encoded.FindPhysicalIndex(a.Data(), a.Data().Offset()+row))
	}
	return indexes
}

// decode returns the values at the indexes, and null for an index past their end.
func decode(values arrow.Array, indexes []int32, t schema.Type, target arrow.DataType) (arrow.Array, error) {
	plain, err := normalize(values, t, target)
	if err != nil {
		return nil, err
	}
	defer plain.Release()
	if plain.Len() == 0 {
		return Nulls(t, len(indexes)), nil
	}
	var nulls []int
	for row, index := range indexes {
		if int(index) == plain.Len() {
			nulls, indexes[row] = append(nulls, row), 0
		}
	}
	if isText(t) && spanOf(OffsetsOf(plain), indexes) > math.MaxInt32 {
		return nil, errTooLarge
	}
	taken := TakeArray(plain, indexes)
	defer taken.Release()
	return withNullRows(taken, nulls), nil
}

func spanOf(offsets, rows []int32) (size int) {
	for _, row := range rows {
		size += int(offsets[row+1] - offsets[row])
	}
	return size
}
