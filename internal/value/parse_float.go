package value

import (
	"bytes"
	"math"
	"strconv"
)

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
