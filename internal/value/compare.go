package value

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"time"

	"github.com/weft-data/weft/schema"
)

// Compare orders two values: numbers of any kinds exactly, a date as the start of
// its day beside a datetime, and otherwise values of one kind. It returns false
// for null, NaN, nested values and kinds that have no common order.
func Compare(a, b any) (order int, ok bool) {
	x, y := KindOf(a), KindOf(b)
	switch {
	case x.IsNumber() && y.IsNumber():
		return compareNumbers(a, b)
	case x == schema.Date && y == schema.DateTime:
		return Compare(DateTimeOf(a.(Date).Time()), b)
	case x == schema.DateTime && y == schema.Date:
		return Compare(a, DateTimeOf(b.(Date).Time()))
	case x != y:
		return 0, false
	}
	switch a := a.(type) {
	case string, bool, UUID:
		return cmp.Compare(Text(a), Text(b)), true
	case []byte:
		return bytes.Compare(a, b.([]byte)), true
	case Date:
		return cmp.Compare(a, b.(Date)), true
	case Time:
		return cmp.Compare(a, b.(Time)), true
	case DateTime:
		return a.Compare(b.(DateTime)), true
	case time.Time:
		return a.Compare(b.(time.Time)), true
	case time.Duration:
		return cmp.Compare(a, b.(time.Duration)), true
	}
	return 0, false
}

func compareNumbers(a, b any) (int, bool) {
	m, mNegative, mInteger := integerOf(a)
	n, nNegative, nInteger := integerOf(b)
	f, aFloat := floatOf(a)
	g, bFloat := floatOf(b)
	switch {
	case mInteger && nInteger && mNegative == nNegative:
		return cmp.Compare(m, n), true
	case math.IsNaN(f) || math.IsNaN(g):
		return 0, false
	case aFloat && bFloat || math.IsInf(f, 0) || math.IsInf(g, 0):
		return cmp.Compare(f, g), true
	}
	return ratOf(a, nInteger).Cmp(ratOf(b, mInteger)), true
}

// ratOf takes a float by its bits beside an integer, and by its shortest spelling
// beside a decimal, as conversions to those kinds do.
func ratOf(v any, besideInteger bool) *big.Rat {
	if f, ok := floatOf(v); ok && besideInteger {
		return new(big.Rat).SetFloat64(f)
	}
	exact, _ := new(big.Rat).SetString(Text(v))
	return exact
}
