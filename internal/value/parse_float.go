package value

import (
	"bytes"
	"math"
	"strconv"
)

// floatDigits is how many decimal digits always survive a trip through a float64.
const floatDigits = 15

// pow10Float holds the powers of ten that a float64 holds exactly.
var pow10Float = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// floatFit says how a numeral relates to the float nearest to it.
type floatFit uint8

const (
	fitShortest floatFit = iota // it equals the float's shortest spelling
	fitLong                     // it is the float printed with more digits
	fitRounded                  // the float has lost some of its digits
	fitOverflow
)

func (fit floatFit) err() error {
	return [...]error{fitRounded: ErrInexact, fitOverflow: ErrRange}[fit]
}

// ParseFloat reads a float of 32 or 64 bits. The text must be some spelling of
// that float, so 0.1 and NaN fit, and 9007199254740993 is inexact.
func ParseFloat(text []byte, bits int) (float64, error) {
	if n, ok := scanNumber(text, '.'); ok {
		f, fit := n.float(bits)
		return f, fit.err()
	}
	if f, ok := nonFinite(text); ok {
		return f, nil
	}
	return 0, ErrSyntax
}

func nonFinite(text []byte) (float64, bool) {
	sign := 1
	if hasPrefix(text, "-") {
		sign, text = -1, text[1:]
	} else if hasPrefix(text, "+") {
		text = text[1:]
	}
	if isWord(text, "nan") {
		return math.NaN(), true
	}
	return math.Inf(sign), isWord(text, "inf") || isWord(text, "infinity")
}

func (n *number) float(bits int) (f float64, fit floatFit) {
	ok := false
	if bits == 64 {
		f, ok = n.quickFloat()
	}
	if !ok {
		f, fit = n.checkedFloat(bits)
	}
	if n.sign == '-' {
		f = -f
	}
	return f, fit
}

// quickFloat returns the magnitude when it is cheap to prove that the numeral
// equals that float's shortest spelling.
func (n *number) quickFloat() (float64, bool) {
	power := n.exponent - len(n.fraction)
	if power <= -len(pow10Float) || power >= len(pow10Float) {
		return 0, false
	}
	if n.length() > wordDigits {
		if first, _, _ := n.significant(); n.length()-first > wordDigits {
			return 0, false
		}
	}
	switch {
	case n.mantissa >= pow10[floatDigits]:
		if power > 0 {
			return 0, false
		}
		return shortestQuotient(n.mantissa, pow10Float[-power])
	case power < 0:
		return float64(n.mantissa) / pow10Float[-power], true
	}
	return float64(n.mantissa) * pow10Float[power], true
}

// shortestQuotient returns the float nearest to digits/scale if those 16 or 17
// digits are its shortest spelling. It gives up on close calls.
func shortestQuotient(digits uint64, scale float64) (float64, bool) {
	const margin, fractionBits, exponentMask = 1e-6, 52, 0x7FF << 52
	if digits >= pow10[17] {
		return 0, false
	}
	high := float64(int64(digits))
	low := float64(int64(digits) - int64(high))
	f := high / scale
	f -= (math.FMA(f, scale, -high) - low) / scale
	// In units of the last digit: how far the float lies above the numeral, and
	// how far a numeral may lie from the float and still read as it.
	off := math.FMA(f, scale, -high) - low
	pattern := math.Float64bits(f)
	reach := math.Float64frombits(pattern&exponentMask-(fractionBits+1)<<fractionBits) * scale
	below := float64(int64(digits%10)) + off // to the next shorter numeral
	return f, pattern&^exponentMask != 0 && math.Abs(off)+margin < min(reach, 0.5) && min(below, 10-below) > reach+margin
}

// checkedFloat finds the magnitude with strconv and prints it again to see what was lost.
func (n *number) checkedFloat(bits int) (float64, floatFit) {
	first, end, power := n.significant()
	if first == end {
		return 0, fitShortest
	}
	var numeral, printed [48]byte
	text := numeral[:0]
	for i := first; i < end; i++ {
		text = append(text, n.digit(i))
	}
	count := len(text)
	text = strconv.AppendInt(append(text, 'e'), int64(power), 10)
	f, err := strconv.ParseFloat(borrow(text), bits)
	switch {
	case err != nil:
		return 0, fitOverflow
	case sameDigits(strconv.AppendFloat(printed[:0], f, 'e', -1, bits), text[:count]):
		return f, fitShortest
	case sameDigits(strconv.AppendFloat(printed[:0], f, 'e', count-1, bits), text[:count]):
		return f, fitLong
	}
	return f, fitRounded
}

// sameDigits reports whether a float printed as d.ddde±xx has these digits.
func sameDigits(printed, digits []byte) bool {
	printed = printed[:bytes.IndexByte(printed, 'e')]
	return printed[0] == digits[0] && bytes.Equal(printed[min(2, len(printed)):], digits[1:])
}
