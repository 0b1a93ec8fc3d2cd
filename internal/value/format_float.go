package value

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// mostFloatScale is the most decimals that a float64 from 1e-6 up needs.
const mostFloatScale = 22

var powersOfFive = func() (table [mostFloatScale + 1]uint64) {
	for i, power := 0, uint64(1); i < len(table); i, power = i+1, power*5 {
		table[i] = power
	}
	return table
}()

// shortestDecimal returns digits / 10^scale, the nearest of the shortest decimals
// that read as f. It is Giulietti's Schubfach for the range in which one product
// is exact: f is from 1e-6 up to 2^52, and no power of two.
func shortestDecimal(f float64) (digits uint64, scale int) {
	mantissa, halvings := math.Float64bits(f)&(1<<52-1)|1<<52, 1075-int(math.Float64bits(f)>>52)
	// At this scale, neighbouring floats are between 1 and 10 apart.
	scale = halvings*1233>>12 + 1
	halfGap, shift := powersOfFive[scale], uint(halvings-scale+1)&63
	high, low := bits.Mul64(2*mantissa, halfGap)
	whole, part := high<<(-shift&63)|low>>shift, low&(1<<shift-1)
	// The ends of what reads as f are odd before the shift, so neither is whole.
	below, above := whole+uint64(int64(part-halfGap)>>shift), whole+(part+halfGap)>>shift
	digits = whole + (part+(1<<shift>>1-1)+whole&1)>>shift // ties go to even
	if tens := above / 10 * 10; tens > below {
		digits = tens
	}
	return digits, scale
}

// appendPointed appends digits / 10^scale without trailing zeros, but with a
// digit on each side of the point. There are 16 or 17 digits.
func appendPointed(dst []byte, digits uint64, scale int) []byte {
	const width, room = 24, 48
	le, top := binary.LittleEndian, digits/1e8
	first, middle, last := top/1e8, spread(top%1e8), spread(digits%1e8)
	zeros := bits.LeadingZeros64(last) / 8
	if last == 0 {
		zeros += bits.LeadingZeros64(middle) / 8
	}
	var padded [width + room]byte
	le.PutUint64(padded[0:], first<<56|zeroDigits)
	le.PutUint64(padded[8:], middle|zeroDigits)
	le.PutUint64(padded[16:], last|zeroDigits)
	whole := max(16+int(min(first, 1))-scale, 1)
	dst = slices.Grow(dst, room)
	text, point := dst[len(dst):][:room], width-scale
	*(*[16]byte)(text) = [16]byte(padded[point-whole:])
	text[whole] = '.'
	*(*[16]byte)(text[whole+1:]) = [16]byte(padded[point:])
	*(*[8]byte)(text[whole+17:]) = [8]byte(padded[point+16:])
	return dst[:len(dst)+whole+1+max(scale-zeros, 1)]
}
