package value

import "math"

// wordDigits is how many decimal digits always fit in a uint64.
const wordDigits = 19

var pow10 = [wordDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// number is a decimal numeral taken apart: sign whole.fraction × 10^exponent.
type number struct {
	whole, fraction []byte
	mantissa        uint64 // all the digits as one integer, if they fit
	exponent        int
	sign            byte // '+', '-' or 0
	pointed         bool
	scientific      bool
	signedExponent  bool
}

// scanNumber reads a numeral with the given decimal mark and no grouping.
func scanNumber(text []byte, mark byte) (n number, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.sign, text = text[0], text[1:]
	}
	n.mantissa, n.whole, text = takeDigits(0, text)
	if len(text) > 0 && text[0] == mark {
		n.pointed = true
		n.mantissa, n.fraction, text = takeDigits(n.mantissa, text[1:])
	}
	ok = n.length() > 0 && (len(text) == 0 || text[0]|0x20 == 'e' && n.scanExponent(text[1:]))
	return n, ok
}

func takeDigits(mantissa uint64, text []byte) (_ uint64, digits, rest []byte) {
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	return mantissa, text[:i], text[i:]
}

func (n *number) scanExponent(text []byte) bool {
	const beyondEveryType = 1 << 27
	n.scientific = true
	negative := hasPrefix(text, "-")
	if n.signedExponent = negative || hasPrefix(text, "+"); n.signedExponent {
		text = text[1:]
	}
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
		n.exponent = min(n.exponent*10+int(c-'0'), beyondEveryType)
	}
	if negative {
		n.exponent = -n.exponent
	}
	return len(text) > 0
}

func (n *number) length() int { return len(n.whole) + len(n.fraction) }

func (n *number) digit(i int) byte {
	if i < len(n.whole) {
		return n.whole[i]
	}
	return n.fraction[i-len(n.whole)]
}

// significant returns the range of digits between the leading and the trailing
// zeros, and the power of ten of the last of them. The range is empty for zero.
func (n *number) significant() (first, end, power int) {
	for end = n.length(); end > 0 && n.digit(end-1) == '0'; {
		end--
	}
	for first < end && n.digit(first) == '0' {
		first++
	}
	return first, end, n.exponent + len(n.whole) - end
}

func (n *number) integral() bool { return !n.pointed && !n.scientific }

// isCode reports whether the spelling says more than the number, as in 007 and +4930.
func (n *number) isCode() bool { return n.sign == '+' || len(n.whole) > 1 && n.whole[0] == '0' }

func (n *number) isBareExponent() bool { return n.scientific && !n.pointed && !n.signedExponent }

// decimal returns the number × 10^scale, cut towards zero.
func (n *number) decimal(precision, scale int) (w Words, err error) {
	shift := n.exponent + scale - len(n.fraction)
	if shift >= 0 && n.length()+shift <= min(precision, wordDigits) {
		w[0] = n.mantissa * pow10[shift]
	} else if w, err = n.longDecimal(precision, scale); err == ErrRange { //nolint:errorlint // never wrapped
		return Words{}, err
	}
	if n.sign == '-' {
		w = w.negated()
	}
	return w, err
}

func (n *number) longDecimal(precision, scale int) (w Words, err error) {
	first, end, power := n.significant()
	if first == end {
		return w, nil
	}
	if power += scale; end-first+power > precision {
		return w, ErrRange
	}
	if power < 0 {
		end, err = end+power, ErrInexact
	}
	for first < end {
		count, group := min(end-first, wordDigits), uint64(0)
		for i := range count {
			group = group*10 + uint64(n.digit(first+i)-'0')
		}
		w.mulAdd(pow10[count], group)
		first += count
	}
	for ; power > 0; power -= wordDigits {
		w.mulAdd(pow10[min(power, wordDigits)], 0)
	}
	return w, err
}

// integer returns the number × 10^scale, if it lies in [least, most].
func (n *number) integer(scale int, least int64, most uint64) (uint64, error) {
	w, err := n.decimal(wordDigits+1, scale)
	if w.negative() && (w != wordsOfInt(w.Int()) || w.Int() < least) || !w.negative() && (w[1] != 0 || w[0] > most) {
		return 0, ErrRange
	}
	return w[0], err
}

// shortInt reads up to 18 digits with no plus sign and no leading zero.
func shortInt(text []byte) (n int64, digits int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= wordDigits || text[0] == '0' && len(text) > 1 {
		return 0, 0, false
	}
	for _, c := range text {
		if !isDigit(c) {
			return 0, 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if negative {
		n = -n
	}
	return n, len(text), true
}

// ParseInt reads digits with an optional sign.
func ParseInt(text []byte) (int64, error) {
	if n, _, ok := shortInt(text); ok {
		return n, nil
	}
	n, err := parseInteger(text, math.MinInt64, math.MaxInt64)
	return int64(n), err
}

// ParseUint is like [ParseInt] for an unsigned integer.
func ParseUint(text []byte) (uint64, error) { return parseInteger(text, 0, math.MaxUint64) }

func parseInteger(text []byte, least int64, most uint64) (uint64, error) {
	n, ok := scanNumber(text, '.')
	if !ok || !n.integral() {
		return 0, ErrSyntax
	}
	return n.integer(0, least, most)
}

// ParseDecimal reads a number, with or without an exponent, as its unscaled value.
func ParseDecimal(text []byte, precision, scale int) (Words, error) {
	n, ok := scanNumber(text, '.')
	if !ok {
		return Words{}, ErrSyntax
	}
	return n.decimal(precision, scale)
}
