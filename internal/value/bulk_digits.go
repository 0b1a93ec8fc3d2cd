package value

import (
	"math/bits"
	"unsafe"
)

// eightDigits returns the number whose digits are a word's bytes, the first lowest.
func eightDigits(values uint64) uint64 {
	values = values * (1 + 10<<8) >> 8 & 0x00FF00FF00FF00FF
	values = values * (1 + 100<<16) >> 16 & 0x0000FFFF0000FFFF
	return values * (1 + 10000<<32) >> 32
}

// leading moves the first 1 to 8 bytes of a word to its end, behind zeros.
func leading(values, length uint64) uint64 { return values << (-(8 * length) & 63) }

// longDigits reads 1 to 19 digits.
func longDigits(at unsafe.Pointer, length uint64) (n uint64, ok bool) {
	if length-1 >= wordDigits {
		return 0, false
	}
	done := (length-1)%8 + 1
	values := leading(load(at, 0)^zeroDigits, done)
	n, others := eightDigits(values), nonDigits(values)
	for ; done < length; done += 8 {
		values = load(at, done) ^ zeroDigits
		n, others = n*1e8+eightDigits(values), others|nonDigits(values)
	}
	return n, others == 0
}

// numeral is a cell that holds a sign, up to 19 digits and an exponent of up to three.
// The assembly knows its layout, and does not count zeros at the start, so its scale may be 22.
type numeral struct {
	digits       uint64
	whole, scale uint8 // the digits before and after the mark; a lone zero does not count
	negative     uint8
	ok           bool // it has digits on both sides of its mark, and no needless zero
	power        int16
	exponent     exponentForm
}

type exponentForm uint8

const (
	noExponent exponentForm = iota
	unsignedExponent
	signedExponent
)

func (w walker) splitNumeralsPortable(numerals []numeral, from int, r *numeralRule) {
	for row := from; row < len(numerals); row++ {
		at, length := w.cell(row)
		negative := bit(*(*byte)(at) == '-') & bit(length > 0)
		n, rest := splitNumeral(unsafe.Add(at, negative), length-negative, byte(r.mark))
		if n.negative = uint8(negative); rest > 0 {
			n.ok = n.ok && r.scientific && n.readExponent(load(at, length-rest), rest)
		}
		numerals[row] = n
	}
}

// splitNumeral also returns how many bytes of the cell follow the digits.
func splitNumeral(at unsafe.Pointer, length uint64, mark byte) (_ numeral, rest uint64) {
	whole, zero := digitRun(at, length), bit(*(*byte)(at) == '0')
	digits, ok := longDigits(at, whole)
	n := numeral{digits: digits, whole: uint8(whole - zero), ok: ok && zero&bit(whole > 1) == 0}
	if !n.ok || whole == length || *(*byte)(unsafe.Add(at, whole)) != mark {
		return n, length - whole
	}
	at = unsafe.Add(at, whole+1)
	scale := digitRun(at, length-whole-1)
	fraction, ok := longDigits(at, scale)
	if n.ok = ok && whole-zero+scale <= wordDigits; n.ok {
		n.digits, n.scale = digits*pow10[scale]+fraction, uint8(scale)
	}
	return n, length - whole - 1 - scale
}

// readExponent reads the first bytes of a word, such as e-07.
func (n *numeral) readExponent(word, length uint64) bool {
	const mostDigits = 3
	sign := byte(word >> 8)
	signed := bit(sign == '-') | bit(sign == '+')
	digits := length - 1 - signed
	values := leading(word>>(8+8*signed)^zeroDigits, digits)
	n.power, n.exponent = int16(eightDigits(values))*(1-2*int16(bit(sign == '-'))), unsignedExponent+exponentForm(signed)
	return byte(word)|0x20 == 'e' && digits-1 < mostDigits && nonDigits(values) == 0
}

// digitRun counts the digits at the start of a cell.
func digitRun(at unsafe.Pointer, length uint64) (count uint64) {
	for run := uint64(8); run == 8 && count < length; count += run {
		run = uint64(bits.TrailingZeros64(nonDigits(load(at, count)^zeroDigits))) / 8
	}
	return min(count, length)
}
