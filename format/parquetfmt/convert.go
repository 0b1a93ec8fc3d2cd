package parquetfmt

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// convert changes stored values into the layout of the leaf's Arrow type.
func (v *values) convert(leaf *node) error {
	switch kind := leaf.typ.Kind; {
	case kind == schema.Int8:
		return narrow[int8](v)
	case kind == schema.Int16:
		return narrow[int16](v)
	case kind == schema.Uint8:
		return narrow[uint8](v)
	case kind == schema.Uint16:
		return narrow[uint16](v)
	case kind == schema.Decimal:
		return v.widenDecimals(leaf)
	case leaf.physical == parquet.Int96:
		v.convertInt96(leaf.typ)
	case kind == schema.Float32 && leaf.width == float16Bytes:
		v.widenHalves()
	case kind == schema.Bytes && leaf.width > 0:
		if len(v.data) > math.MaxInt32 {
			return errTooMuchText
		}
		for i, offsets := 0, vector.View[int32](extend(&v.offsets, 4*(v.count+1))); i < len(offsets); i++ {
			offsets[i] = int32(i * leaf.width)
		}
	case leaf.seconds && leaf.width == 4:
		return toSeconds[int32](v)
	case leaf.seconds:
		return toSeconds[int64](v)
	}
	return nil
}

// replace gives v a new buffer of the given width and returns the old values,
// which the caller frees.
func (v *values) replace(width int) values {
	old := *v
	v.data, v.offsets = vector.Alloc(width*v.count + slack)[:width*v.count], nil
	return old
}

func narrow[T int8 | int16 | uint8 | uint16](v *values) error {
	narrowed := vector.View[T](v.data)
	for i, wide := range vector.View[int32](v.data) {
		if narrowed[i] = T(wide); int32(T(wide)) != wide {
			return damaged("the value %d does not fit the column's type", wide)
		}
	}
	v.data = v.data[:v.count*binary.Size(T(0))]
	return nil
}

func toSeconds[T int32 | int64](v *values) error {
	values := vector.View[T](v.data)
	for i, milliseconds := range values {
		if values[i] /= 1000; milliseconds%1000 != 0 {
			return damaged("its Arrow schema gives whole seconds, but a value has %d milliseconds", milliseconds%1000)
		}
	}
	return nil
}

func (v *values) widenHalves() {
	old := v.replace(4)
	defer old.free()
	floats := vector.View[float32](v.data)
	for i, half := range vector.View[uint16](old.data) {
		floats[i] = vector.WidenHalf(half)
	}
}

func (v *values) widenDecimals(leaf *node) error {
	size := leaf.arrowType.(arrow.FixedWidthDataType).Bytes()
	old := v.replace(size)
	defer old.free()
	switch leaf.physical {
	case parquet.Int32:
		signExtend(vector.View[int64](v.data), vector.View[int32](old.data), size/8)
		return nil
	case parquet.Int64:
		signExtend(vector.View[int64](v.data), vector.View[int64](old.data), size/8)
		return nil
	}
	for i := range v.count {
		stored := old.data[i*leaf.width:][:leaf.width]
		if leaf.width == 0 {
			stored = old.texts().At(i)
		}
		if !fromBigEndian(v.data[i*size:][:size], stored) {
			return damaged("a value of %d bytes does not fit %s", len(stored), leaf.typ)
		}
	}
	return nil
}

func signExtend[T int32 | int64](dst []int64, values []T, words int) {
	for i, value := range values {
		dst[i*words] = int64(value)
		for word := 1; word < words; word++ {
			dst[i*words+word] = int64(value) >> 63
		}
	}
}

// fromBigEndian writes a two's complement number in little-endian order, if it fits.
func fromBigEndian(dst, stored []byte) bool {
	if len(stored) == 0 {
		return false
	}
	sign := byte(int8(stored[0]) >> 7)
	for len(stored) > len(dst) && stored[0] == sign && byte(int8(stored[1])>>7) == sign {
		stored = stored[1:]
	}
	n := copy(dst, stored)
	slices.Reverse(dst[:n])
	fill(dst[n:], sign)
	return n == len(stored)
}
