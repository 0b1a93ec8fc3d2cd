package value

import (
	"math"
	"math/bits"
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

// appendShortest appends the [shortestDecimal] of f, with a digit on each side of the point.
func appendShortest(dst []byte, f float64) []byte {
	const places = 16
	fraction, scale := shortestDecimal(f)
	whole := uint64(int64(f))
	dst = append(AppendUint(dst, whole), '.')
	point := len(dst)
	if scale > places { // the whole part is zero
		dst, fraction = appendPadded(dst, fraction/1e16, scale-places), fraction%1e16
	} else {
		fraction = (fraction - whole*pow10[scale]) * pow10[places-scale]
	}
	front, back := spread(fraction/1e8), spread(fraction%1e8)
	dst = appendWord(appendWord(dst, front|zeroDigits, 8), back|zeroDigits, 8-bits.LeadingZeros64(back)/8)
	for back == 0 && len(dst) > point+1 && dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}
