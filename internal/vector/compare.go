package vector

import (
	"bytes"
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/weft-data/weft/schema"
)

// Order is how one value stands to another.
type Order uint8

// The orders. NaN is Unordered beside everything.
const (
	Unordered Order = iota
	Less
	Equal
	Greater
)

// OrderOf turns the result of a comparison function into an Order.
func OrderOf(sign int) Order { return Order(int(Equal) + cmp.Compare(sign, 0)) }

// Compare orders each row of a against the same row of b, or against its only
// row. Both are of the type t, which is not nested. A null's order is arbitrary.
func Compare(t schema.Type, a, b arrow.Array) []Order {
	switch kind := t.Kind; {
	case kind == schema.Float64:
		return compareValues(Values[float64](a), Values[float64](b))
	case kind == schema.Float32:
		return compareValues(Values[float32](a), Values[float32](b))
	case kind == schema.Uint64:
		return compareValues(Values[uint64](a), Values[uint64](b))
	case kind == schema.Int32 || kind == schema.Date || isTime32(t):
		return compareValues(Values[int32](a), Values[int32](b))
	case kind == schema.Int64 || kind.HasUnit():
		return compareValues(Values[int64](a), Values[int64](b))
	}
	compare, orders, step := rowComparer(t, a, b), make([]Order, a.Len()), min(b.Len()-1, 1)
	for row := range orders {
		orders[row] = OrderOf(compare(row, row*step))
	}
	return orders
}

func compareValues[T cmp.Ordered](a, b []T) []Order {
	orders, step := make([]Order, len(a)), min(len(b)-1, 1)
	for row, x := range a {
		y := b[row*step]
		orders[row] = Order(bit(x < y))*Less | Order(bit(x == y))*Equal | Order(bit(x > y))*Greater
	}
	return orders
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
