package value

import (
	"math"
	"math/bits"
)

// floatDigits is how many decimal digits always survive a trip through a float64.
const floatDigits = 15

// pow10Float holds the powers of ten that a float64 holds exactly.
var pow10Float = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// mostPower keeps any 19 digits times ten to that power among the normal floats.
const mostPower = 288

// wideTen is a power of ten as high:low × 2^(exponent-127), with the top bit set.
type wideTen struct {
	high, low uint64
	exponent  int
}

// wideTens starts at 10^-mostPower.
var wideTens [2*mostPower + 1]wideTen

func init() {
	for _, step := range []int{1, -1} {
		w, exponent := Words{2: 1 << 63}, 0 // the top word is room to multiply in
		for power := 0; power*step <= mostPower; power += step {
			wideTens[mostPower+power] = wideTen{w[2], w[1], exponent}
			if step > 0 {
				w.mulAdd(10, 0)
			} else {
				w.mulAdd(16, 0)
				w.divide(10)
				exponent -= 4
			}
			excess := bits.Len64(w[3])
			for i := range 3 {
				w[i] = w[i]>>excess | w[i+1]<<(64-excess)
			}
			w[3], exponent = 0, exponent+excess
		}
	}
}

// exactFloat takes the numerals that need only one division of exact floats.
func exactFloat(digits uint64, power int) (f float64, ok bool) {
	if digits >= 1e15 || uint(-power) >= uint(len(pow10Float)) {
		return 0, false
	}
	return float64(int64(digits)) / pow10Float[-power], true
}

// quickFloat returns the float nearest to digits × 10^power and how they fit. It
// is not sure of close calls. The product is that of Eisel and Lemire.
func quickFloat(digits uint64, power int) (f float64, fit floatFit, sure bool) {
	for digits >= pow10[floatDigits] && digits%10 == 0 {
		digits, power = digits/10, power+1
	}
	if f, exact := exactFloat(digits, power); exact {
		return f, fitShortest, true
	}
	if digits == 0 || uint(power+mostPower) >= uint(len(wideTens)) {
		return 0, 0, false
	}
	ten, zeros := &wideTens[power+mostPower], bits.LeadingZeros64(digits)&63
	high, low := bits.Mul64(digits<<zeros, ten.high)
	more, _ := bits.Mul64(digits<<zeros, ten.low)
	low, carry := bits.Add64(low, more, 0)
	high += carry
	spare := 10 + high>>63 // the bits below the mantissa
	part := high<<(-spare&63) | low>>spare
	pattern := uint64(ten.exponent-zeros+int(spare)+1075)<<52 + high>>spare + part>>63
	// From here on, neighbouring floats are 2^48 apart.
	const half, margin, fraction = 1 << 47, 1 << 12, 1<<52 - 1
	off := int64(part) >> 16
	sure = half-abs(off) > margin
	if digits < pow10[floatDigits] {
		return math.Float64frombits(pattern), fitShortest, sure
	}
	// The numeral lies off above the float, and shorter ones lie 10 units apart. At a
	// power of two the floats' spacing changes.
	unit := int64(ten.high >> ((16 + spare - uint64(zeros)) & 63))
	below := off - int64(digits%10)*unit
	toShorter, toOwn := min(abs(below), abs(below+10*unit))-half, 2*abs(off)-unit
	fit = max(fitLong*floatFit(bit(toShorter < 0)), fitRounded*floatFit(bit(toOwn > 0)))
	return math.Float64frombits(pattern), fit, sure && pattern&fraction != 0 && min(abs(toShorter), abs(toOwn)) > margin
}

func abs(n int64) int64 { return n ^ n>>63 - n>>63 }
