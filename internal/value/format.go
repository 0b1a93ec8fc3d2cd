package value

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// AppendInt appends n in decimal.
func AppendInt(dst []byte, n int64) []byte {
	if n < 0 {
		return AppendUint(append(dst, '-'), -uint64(n))
	}
	return AppendUint(dst, uint64(n))
}

// AppendUint appends n in decimal.
func AppendUint(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendWord(AppendUint(dst, n/1e8), spread(n%1e8)|zeroDigits, 8)
	}
	digits := spread(n)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return appendWord(dst, (digits|zeroDigits)>>(8*zeros), 8-zeros)
}

// spread returns the eight digits of n < 1e8, one a byte, the first lowest.
func spread(n uint64) uint64 {
	high := uint32(n) / 10000
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(n)-high*10000])<<32
}

var fourDigits = func() (table [10000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// appendWord appends the low bytes of a word. It may write to all eight.
func appendWord(dst []byte, word uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+count]
}

// appendPadded appends n, which has at most width digits, with leading zeros.
func appendPadded(dst []byte, n uint64, width int) []byte {
	if width > 8 {
		dst, n, width = appendPadded(dst, n/1e8, width-8), n%1e8, 8
	}
	return appendWord(dst, (spread(n)|zeroDigits)>>(64-8*width), width)
}

// leastPlainFloat is the least magnitude that is spelled without an exponent.
const leastPlainFloat = 1e-6

// AppendFloat appends the shortest spelling that reads back as the same float of
// 32 or 64 bits, and never as an integer: 3.0, 1e+21, NaN, -Infinity.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	if f != f {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	// A spelling of up to 15 digits that reads as f is the only one.
	if millionths := int64(f*1e6 + 0.5); f < 1e9 && float64(millionths)/1e6 == f && bitSize == 64 {
		fraction := spread(uint64(millionths)%1e6) >> 8 // starts with a zero, where the point goes
		dst = AppendUint(dst, uint64(millionths)/1e6)
		return appendWord(dst, (fraction|zeroDigits)^('0'^'.'), 8-bits.LeadingZeros64(fraction|1<<8)/8)
	}
	switch {
	case bitSize == 64 && isEveryday(f):
		var s [1]Short
		SpellFloats(s[:], []float64{f})
		return append(dst, s[0].Text[s[0].Start:s[0].End]...)
	case f > math.MaxFloat64:
		return append(dst, "Infinity"...)
	case f >= 1e21 || f < leastPlainFloat && f != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	}
	if dst = strconv.AppendFloat(dst, f, 'f', -1, bitSize); f == math.Trunc(f) {
		return append(dst, ".0"...)
	}
	return dst
}

// AppendDecimal128 is [AppendDecimal] for a value of two words.
func AppendDecimal128(dst []byte, hi int64, lo uint64, scale int) []byte {
	return AppendDecimal(dst, Words{lo, uint64(hi), uint64(hi >> 63), uint64(hi >> 63)}, scale)
}

// AppendDecimal appends unscaled / 10^scale with exactly scale digits after the point.
func AppendDecimal(dst []byte, unscaled Words, scale int) []byte {
	if unscaled.negative() {
		dst, unscaled = append(dst, '-'), unscaled.negated()
	}
	if n := unscaled[0]; unscaled[1]|unscaled[2]|unscaled[3] == 0 && 0 < scale && scale <= wordDigits {
		return appendPadded(append(AppendUint(dst, n/pow10[scale]), '.'), n%pow10[scale], scale)
	}
	start := len(dst)
	dst = appendMagnitude(dst, unscaled)
	for ; scale < 0 && unscaled != (Words{}); scale++ {
		dst = append(dst, '0')
	}
	if scale <= 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendMagnitude(dst []byte, w Words) []byte {
	if w[1]|w[2]|w[3] == 0 {
		return AppendUint(dst, w[0])
	}
	low := w.divide(pow10[wordDigits])
	return appendPadded(appendMagnitude(dst, w), low, wordDigits)
}

// AppendUUID appends id in lower case with hyphens.
func AppendUUID(dst []byte, id [16]byte) []byte {
	le := binary.LittleEndian
	dst = slices.Grow(dst, 36)[:len(dst)+36]
	text := (*[36]byte)(dst[len(dst)-36:])
	second, third := hexDigits(le.Uint32(id[4:])), hexDigits(le.Uint32(id[8:]))
	le.PutUint64(text[0:], hexDigits(le.Uint32(id[0:])))
	le.PutUint32(text[9:], uint32(second))
	le.PutUint32(text[14:], uint32(second>>32))
	le.PutUint32(text[19:], uint32(third))
	le.PutUint32(text[24:], uint32(third>>32))
	le.PutUint64(text[28:], hexDigits(le.Uint32(id[12:])))
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
	return dst
}

// hexDigits spells four bytes, the first lowest.
func hexDigits(four uint32) uint64 {
	const each = 0x0101010101010101
	w := (uint64(four) | uint64(four)<<16) & 0x0000FFFF0000FFFF
	w = (w | w<<8) & 0x00FF00FF00FF00FF
	w = (w>>4 | w<<8) & (each * 0x0F)
	return w + zeroDigits + (w+each*6)>>4&each*('a'-'0'-10)
}

// AppendBytes appends data in base64.
func AppendBytes(dst, data []byte) []byte { return base64.StdEncoding.AppendEncode(dst, data) }
