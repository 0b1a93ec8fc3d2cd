package sqldb

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Integers reads an array of bools, integers, days or time units. A uint64 keeps its bits.
func Integers(t schema.Type, a arrow.Array) func(row int) int64 {
	switch t.Kind {
	case schema.Bool:
		bools := a.(*array.Boolean)
		return func(row int) int64 {
			if bools.Value(row) {
				return 1
			}
			return 0
		}
	case schema.Int8:
		return converted[int8, int64](a)
	case schema.Uint8:
		return converted[uint8, int64](a)
	case schema.Int16:
		return converted[int16, int64](a)
	case schema.Uint16:
		return converted[uint16, int64](a)
	case schema.Uint32:
		return converted[uint32, int64](a)
	}
	if a.DataType().(arrow.FixedWidthDataType).BitWidth() == 32 {
		return converted[int32, int64](a)
	}
	return converted[int64, int64](a)
}

// Floats reads an array of either kind of float.
func Floats(t schema.Type, a arrow.Array) func(row int) float64 {
	if t.Kind == schema.Float32 {
		return converted[float32, float64](a)
	}
	return converted[float64, float64](a)
}

func converted[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | float32 | float64, Wide int64 | float64](a arrow.Array) func(int) Wide {
	values := vector.Values[T](a)
	return func(row int) Wide { return Wide(values[row]) }
}
