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

func (fit floatFit) traits() trait {
	return [...]trait{fitLong: notShortest, fitRounded: notShortest | notFloat, fitOverflow: notShortest | notFloat}[fit]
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
	sure := false
	if bits == 64 && n.fitsWord() {
		f, fit, sure = quickFloat(n.mantissa, n.exponent-len(n.fraction))
	}
	if !sure {
		f, fit = n.checkedFloat(bits)
	}
	if n.sign == '-' {
		f = -f
	}
	return f, fit
}

func (n *number) fitsWord() bool {
	if n.length() <= wordDigits {
		return true
	}
	first, _, _ := n.significant()
	return n.length()-first <= wordDigits
}

// quickFloat returns the float nearest to digits × 10^power and how they fit,
// where float arithmetic can prove both.
func quickFloat(digits uint64, power int) (f float64, fit floatFit, sure bool) {
	for digits >= pow10[floatDigits] && digits%10 == 0 {
		digits, power = digits/10, power+1
	}
	switch short := digits < pow10[floatDigits]; {
	case power <= -len(pow10Float) || power >= len(pow10Float) || power > 0 && !short:
		return 0, 0, false
	case !short:
		return longQuotient(digits, pow10Float[-power])
	case power < 0:
		return float64(int64(digits)) / pow10Float[-power], fitShortest, true
	}
	return float64(int64(digits)) * pow10Float[power], fitShortest, true
}

// longQuotient is quickFloat for 16 to 19 digits that do not end in zero. It is
// not sure of close calls, nor at a power of two, where the floats' spacing changes.
func longQuotient(digits uint64, scale float64) (f float64, fit floatFit, sure bool) {
	const margin, fractionBits, exponentMask = 1e-6, 52, 0x7FF << 52
	high, low := float64(int64(digits>>11))*(1<<11), float64(int64(digits&(1<<11-1)))
	f = (high + low) / scale
	f -= (math.FMA(f, scale, -high) - low) / scale
	// In units of the last digit: how far the float lies above the numeral, how far
	// a numeral may lie and still read as that float, and how far the nearest
	// shorter numeral does lie.
	off := math.FMA(f, scale, -high) - low
	pattern := math.Float64bits(f)
	reach := math.Float64frombits(pattern&exponentMask-(fractionBits+1)<<fractionBits) * scale
	shorter := 5 - math.Abs(float64(int64(digits%10))+off-5)
	if shorter < reach {
		fit = fitLong
	}
	if off = math.Abs(off); off > 0.5 {
		fit = fitRounded
	}
	return f, fit, pattern&^exponentMask != 0 && off+margin < reach && math.Abs(off-0.5) > margin && math.Abs(shorter-reach) > margin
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
