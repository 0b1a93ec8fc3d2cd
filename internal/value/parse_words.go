package value

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// Words is a fixed-width value in physical form: a little-endian two's
// complement integer. The first word alone holds a bool, an integer, the bits of
// a float64, or a count of days or time units. A decimal's unscaled value takes
// all four, of which 38 digits need two. A UUID's bytes fill the first two.
type Words [4]uint64

// Int returns an integer or a count of days or time units.
func (w Words) Int() int64 { return int64(w[0]) }

// Float returns a float. A float32 is held widened.
func (w Words) Float() float64 { return math.Float64frombits(w[0]) }

// UUID returns a UUID's bytes.
func (w Words) UUID() (id [16]byte) {
	binary.LittleEndian.PutUint64(id[:], w[0])
	binary.LittleEndian.PutUint64(id[8:], w[1])
	return id
}

// Big returns a decimal's unscaled value.
func (w Words) Big() *big.Int {
	if w.negative() {
		magnitude := w.negated().unsignedBig()
		return magnitude.Neg(magnitude)
	}
	return w.unsignedBig()
}

func (w Words) unsignedBig() *big.Int {
	var raw [32]byte
	for i, word := range w {
		binary.BigEndian.PutUint64(raw[24-8*i:], word)
	}
	return new(big.Int).SetBytes(raw[:])
}

// WordsOfBig returns n as a decimal's unscaled value, or false if it is too large.
func WordsOfBig(n *big.Int) (w Words, ok bool) {
	if n.BitLen() > 255 {
		return w, false
	}
	var raw [32]byte
	n.FillBytes(raw[:])
	for i := range w {
		w[i] = binary.BigEndian.Uint64(raw[24-8*i:])
	}
	if n.Sign() < 0 {
		w = w.negated()
	}
	return w, true
}

func wordsOfInt(n int64) Words {
	sign := uint64(n >> 63)
	return Words{uint64(n), sign, sign, sign}
}

func wordsOfUUID(id [16]byte) Words {
	return Words{binary.LittleEndian.Uint64(id[:]), binary.LittleEndian.Uint64(id[8:])}
}

func (w Words) negative() bool { return int64(w[3]) < 0 }

func (w Words) negated() Words {
	var borrowed uint64
	for i := range w {
		w[i], borrowed = bits.Sub64(0, w[i], borrowed)
	}
	return w
}

func (w *Words) mulAdd(factor, carry uint64) {
	for i := range w {
		hi, lo := bits.Mul64(w[i], factor)
		w[i], carry = bits.Add64(lo, carry, 0)
		carry += hi
	}
}

// divide treats w as unsigned and returns the remainder.
func (w *Words) divide(divisor uint64) (rest uint64) {
	for i := len(w) - 1; i >= 0; i-- {
		w[i], rest = bits.Div64(rest, w[i], divisor)
	}
	return rest
}
