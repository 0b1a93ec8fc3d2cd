package vector

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/schema"
)

var errTooLarge = errors.New("over 2 GiB of values in one batch")

// Normalize returns the same values in the Arrow types that stand for s, which
// is the [SchemaOf] the record's schema; target is the [ArrowSchema] of s.
func Normalize(record arrow.RecordBatch, s schema.Schema, target *arrow.Schema) (arrow.RecordBatch, error) {
	return buildRecord(target, int(record.NumRows()), func(c int) (arrow.Array, error) {
		return normalize(record.Column(c), s.Fields()[c].Type, target.Field(c).Type)
	})
}

func normalize(a arrow.Array, t schema.Type, target arrow.DataType) (arrow.Array, error) {
	if arrow.TypeEqual(a.DataType(), target, arrow.CheckMetadata()) {
		return retained(a), nil
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		return normalize(a.Storage(), t, target)
	case *array.Dictionary:
		return decode(a.Dictionary(), dictionaryIndexes(a), t, target)
	case *array.RunEndEncoded:
		return decode(a.Values(), runIndexes(a), t, target)
	case *array.Struct:
		fields, err := normalizeChildren(childrenOf(a), t, target)
		if err != nil {
			return nil, err
		}
		return withNullsOf(a, target, fields), nil
	case array.ListLike:
		return normalizeList(a, t, target)
	case array.ViewLike:
		return normalizeViews(a, target)
	case *array.LargeString, *array.LargeBinary:
		return narrowOffsets(a, target)
	case *array.Timestamp:
		data := array.NewData(target, a.Len(), a.Data().Buffers(), nil, a.Data().NullN(), a.Data().Offset())
		defer data.Release()
		return array.MakeFromData(data), nil
	}
	column := newColumn(t, target, a.Len())
	defer column.Release()
	appendRow := rowCopier(a, column)
	for row := range a.Len() {
		if a.IsNull(row) {
			column.AppendNull()
		} else if err := appendRow(row); err != nil {
			return nil, err
		}
	}
	return column.Finish(), nil
}

// narrowOffsets shares the bytes of text that has 64-bit offsets.
func narrowOffsets(a arrow.Array, target arrow.DataType) (arrow.Array, error) {
	wide := []int64{0}
	if a.Len() > 0 {
		wide = View[int64](bufferOf(a, 1))[a.Data().Offset():][:a.Len()+1]
	}
	size := wide[a.Len()] - wide[0]
	if size > math.MaxInt32 {
		return nil, errTooLarge
	}
	buffer, offsets := allocValues[int32](len(wide))
	for i, offset := range wide {
		offsets[i] = int32(offset - wide[0])
	}
	data := memory.NewBufferBytes(nil)
	if size > 0 {
		data = memory.SliceBuffer(a.Data().Buffers()[2], int(wide[0]), int(size))
	}
	return withNullsOf(a, target, nil, buffer, data), nil
}

// rowCopier returns a function that appends one valid row of a flat array to c.
func rowCopier(a arrow.Array, c *Column) func(row int) error {
	switch a := a.(type) {
	case *array.String: // read as bytes
		return textCopier(TextsOf(a).At, c)
	case interface{ Value(int) []byte }:
		return textCopier(a.Value, c)
	case *array.Float16:
		return valueCopier(c, func(row int) float32 { return WidenHalf(a.Value(row).Uint16()) })
	case *array.Int8:
		return valueCopier(c, func(row int) bool { return a.Value(row) != 0 })
	case *array.Date64:
		return func(row int) error {
			const millisPerDay = 86_400_000
			days := a.Value(row) / millisPerDay
			if days*millisPerDay != a.Value(row) || days != arrow.Date64(int32(days)) {
				return fmt.Errorf("the date64 value %d is not a whole day in the range of dates", a.Value(row))
			}
			Append(c, int32(days))
			return nil
		}
	}
	return decimalCopier(a, c)
}

// WidenHalf returns the value of a float16's bits. arrow-go gets the subnormal ones wrong.
func WidenHalf(half uint16) float32 {
	const sign, exponent = 0x8000, 0x7C00
	if half&exponent != 0 {
		return float16.FromBits(half).Float32()
	}
	// Zeros and subnormals count in steps of 2^-24.
	return math.Float32frombits(uint32(half&sign)<<16 | math.Float32bits(float32(half&^sign)/(1<<24)))
}

func valueCopier[T any](c *Column, at func(int) T) func(int) error {
	return func(row int) error {
		Append(c, at(row))
		return nil
	}
}

func textCopier(at func(int) []byte, c *Column) func(int) error {
	return func(row int) error {
		text := at(row)
		if c.lastOffset()+len(text) > math.MaxInt32 {
			return errTooLarge
		}
		c.AppendBytes(text)
		return nil
	}
}

func decimalCopier(a arrow.Array, c *Column) func(int) error {
	var at func(int) decimal256.Num
	switch a := a.(type) {
	case *array.Decimal32:
		at = func(row int) decimal256.Num { return decimal256.FromI64(int64(a.Value(row))) }
	case *array.Decimal64:
		at = func(row int) decimal256.Num { return decimal256.FromI64(int64(a.Value(row))) }
	case *array.Decimal128:
		at = func(row int) decimal256.Num { return decimal256.FromDecimal128(a.Value(row)) }
	case *array.Decimal256:
		at = a.Value
	}
	zeros := int32(c.typ.Scale) - a.DataType().(arrow.DecimalType).GetScale()
	return func(row int) error {
		n := at(row)
		if zeros > 0 {
			n = n.IncreaseScaleBy(zeros)
		}
		if !n.FitsInPrecision(int32(c.typ.Precision)) {
			return fmt.Errorf("the value %s does not fit its own type %s", n.ToString(int32(c.typ.Scale)), a.DataType())
		}
		c.AppendWords(n.Array())
		return nil
	}
}

func normalizeChildren(children []arrow.Array, t schema.Type, target arrow.DataType) ([]arrow.Array, error) {
	fields := childFields(target)
	return BuildEach(len(children), func(i int) (arrow.Array, error) {
		return normalize(children[i], t.Fields[i].Type, fields[i].Type)
	})
}

// normalizeList serves every list layout by picking each row's elements.
func normalizeList(a array.ListLike, t schema.Type, target arrow.DataType) (arrow.Array, error) {
	buffer, offsets := allocValues[int32](a.Len() + 1)
	defer buffer.Release()
	offsets[0] = 0
	var elements []int32
	first, last := int64(a.ListValues().Len()), int64(0)
	for row := range a.Len() {
		if start, end := a.ValueOffsets(row); a.IsValid(row) && start < end {
			if end > math.MaxInt32 || int64(len(elements))+end-start > math.MaxInt32 {
				return nil, errTooLarge
			}
			first, last = min(first, start), max(last, end)
			for element := start; element < end; element++ {
				elements = append(elements, int32(element))
			}
		}
		offsets[row+1] = int32(len(elements))
	}
	children, err := normalizeElements(a, min(first, last), last, elements, t, target)
	if err != nil {
		return nil, err
	}
	buffer.Retain()
	return withNullsOf(a, target, children, buffer), nil
}

// normalizeElements converts only the elements from first to last, since a
// slice of a long list array shares the whole of its children.
func normalizeElements(a arrow.Array, first, last int64, elements []int32, t schema.Type, target arrow.DataType) ([]arrow.Array, error) {
	children := childrenOf(a)
	for i, child := range children {
		children[i] = array.NewSlice(child, first, last)
	}
	defer ReleaseAll(children)
	plain, err := normalizeChildren(children, t, target)
	if err != nil {
		return nil, err
	}
	inOrder := int64(len(elements)) == last-first
	for i := range elements {
		elements[i] -= int32(first)
		inOrder = inOrder && elements[i] == int32(i)
	}
	if inOrder {
		return plain, nil
	}
	defer ReleaseAll(plain)
	return takeEach(plain, elements), nil
}
