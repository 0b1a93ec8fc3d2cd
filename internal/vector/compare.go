package vector

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Order is how one value stands to another.
type Order uint8

// The orders. NaN is Unordered beside everything, and Equal has the bits of both Less and Greater.
const (
	Unordered Order = iota
	Less
	Greater
	Equal
)

// OrderOf turns the result of a comparison function into an Order.
func OrderOf(sign int) Order { return Order(bit(sign <= 0))*Less | Order(bit(sign >= 0))*Greater }

// Verdicts holds what a comparison yields for each [Order].
type Verdicts[V ~uint8] [4]V

// VerdictsOf gives yes for the orders that pass a comparison, and otherwise zero.
// It reports false if op is none.
func VerdictsOf[V ~uint8](op string, yes V) (Verdicts[V], bool) {
	verdicts, ok := map[string]Verdicts[V]{
		"==": {Equal: yes},
		"!=": {Less: yes, Greater: yes, Unordered: yes},
		"<":  {Less: yes},
		"<=": {Less: yes, Equal: yes},
		">":  {Greater: yes},
		">=": {Greater: yes, Equal: yes},
	}[op]
	return verdicts, ok
}

// Nearest returns the value of type t next to a Go value, and how it stands to
// that value. It reports false for one of another kind or beyond the type's range.
func Nearest(t schema.Type, literal any) (near any, order Order, ok bool) {
	near, err := value.Convert(literal, schema.Field{Type: t, Truncate: true}, true)
	sign, ordered := value.Compare(near, literal)
	return near, OrderOf(sign), err == nil && ordered
}

// Against returns a function that compares arrays of type t with a Go value
// exactly, or nil where there is no [Nearest] value.
func (v Verdicts[V]) Against(t schema.Type, literal any) func(arrow.Array) []V {
	near, order, ok := Nearest(t, literal)
	if !ok {
		return nil
	}
	v[Equal] = v[order] // no value of the type lies between the two
	return func(a arrow.Array) []V {
		constant := Constant(t, near)
		defer constant.Release()
		return v.Compare(t, a, constant)
	}
}

// Compare judges each row of a against the same row of b, or against its only
// row. Both are of the type t, which is not nested. A null's verdict is arbitrary.
func (v Verdicts[V]) Compare(t schema.Type, a, b arrow.Array) []V {
	switch kind := t.Kind; {
	case kind == schema.Float64:
		return compareValues(v, Values[float64](a), Values[float64](b))
	case kind == schema.Float32:
		return compareValues(v, Values[float32](a), Values[float32](b))
	case kind == schema.Uint64:
		return compareValues(v, Values[uint64](a), Values[uint64](b))
	case kind == schema.Int32 || kind == schema.Date || isTime32(t):
		return compareValues(v, Values[int32](a), Values[int32](b))
	case kind == schema.Int64 || kind.HasUnit():
		return compareValues(v, Values[int64](a), Values[int64](b))
	case isText(t) && b.Len() == 1 && v[Less] == v[Greater]:
		return v.matchTexts(TextsOf(a), TextsOf(b).At(0))
	}
	compare, verdicts, step := rowComparer(t, a, b), make([]V, a.Len()), min(b.Len()-1, 1)
	for row := range verdicts {
		verdicts[row] = v[OrderOf(compare(row, row*step))]
	}
	return verdicts
}

func compareValues[T cmp.Ordered, V ~uint8](v Verdicts[V], a, b []T) []V {
	verdicts, step := make([]V, len(a)), min(len(b)-1, 1)
	for row, x := range a {
		y := b[row*step]
		verdicts[row] = v[(Order(bit(x <= y))*Less|Order(bit(x >= y))*Greater)&3]
	}
	return verdicts
}

// matchTexts tells only equal from unequal. For a short text that takes no branch.
func (v Verdicts[V]) matchTexts(texts Texts, wanted []byte) []V {
	var first [8]byte
	mask := uint64(1)<<(8*copy(first[:], wanted)) - 1
	prefix, isLong := binary.LittleEndian.Uint64(first[:]), len(wanted) > len(first)
	verdicts := make([]V, len(texts.Offsets)-1)
	for row := range verdicts {
		start, end := int(texts.Offsets[row]), int(texts.Offsets[row+1])
		equal := true
		if start+len(first) <= len(texts.Data) {
			equal = (binary.LittleEndian.Uint64(texts.Data[start:])&mask^prefix)|uint64(end-start-len(wanted)) == 0
		}
		if isLong && equal || start+len(first) > len(texts.Data) {
			equal = bytes.Equal(texts.Data[start:end], wanted)
		}
		verdicts[row] = v[(Less|Order(bit(equal))*Greater)&3]
	}
	return verdicts
}

func rowComparer(t schema.Type, a, b arrow.Array) func(i, j int) int {
	switch {
	case isText(t):
		x, y := TextsOf(a), TextsOf(b)
		return func(i, j int) int { return bytes.Compare(x.At(i), y.At(j)) }
	case t.Kind == schema.UUID:
		x, y := Values[[uuidBytes]byte](a), Values[[uuidBytes]byte](b)
		return func(i, j int) int { return bytes.Compare(x[i][:], y[j][:]) }
	case IsWide(t):
		x, y := Values[decimal256.Num](a), Values[decimal256.Num](b)
		return func(i, j int) int { return x[i].Cmp(y[j]) }
	case t.Kind == schema.Decimal:
		x, y := Values[[2]int64](a), Values[[2]int64](b)
		return func(i, j int) int {
			return cmp.Or(cmp.Compare(x[i][1], y[j][1]), cmp.Compare(uint64(x[i][0]), uint64(y[j][0])))
		}
	}
	x, y := wordReader(t, a), wordReader(t, b)
	return func(i, j int) int { return cmp.Compare(x(i), y(j)) }
}
