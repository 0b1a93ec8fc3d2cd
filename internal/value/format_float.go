package value

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// mostFloatScale is the greatest power of five below 2^63.
const mostFloatScale = 27

var powersOfFive = func() (table [mostFloatScale + 1]uint64) {
	for i, power := 0, uint64(1); i < len(table); i, power = i+1, power*5 {
		table[i] = power
	}
	return table
}()

// isEveryday reports whether a magnitude is from 2^-37 up to 2^52, and no power of two.
func isEveryday(f float64) bool {
	const least, past = (1023 - 37) << 52, (1023 + 52) << 52
	pattern := math.Float64bits(f)
	return pattern-least < past-least && pattern<<12 != 0
}

// shortestDecimal returns digits / 10^scale, the nearest of the shortest decimals
// that read as f, in 16 or 17 digits. It is Giulietti's Schubfach for everyday
// floats, on which one product is exact.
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

// SpellFloats spells the everyday values as [AppendFloat] does.
func SpellFloats(shorts []Short, values []float64) {
	// Two short loops, whose turns the processor overlaps better. The digits wait in the text.
	for i, f := range values {
		s := &shorts[i]
		if s.End = 0; isEveryday(math.Abs(f)) {
			digits, scale := shortestDecimal(math.Abs(f))
			binary.LittleEndian.PutUint64(s.Text[:], digits)
			s.End = uint8(scale)
		}
	}
	for i, f := range values {
		if s := &shorts[i]; s.End != 0 {
			s.putFloat(f, binary.LittleEndian.Uint64(s.Text[:]), uint64(s.End))
		}
	}
}

// putFloat spells the [shortestDecimal] of f.
func (s *Short) putFloat(f float64, digits, scale uint64) {
	magnitude, negative, first := math.Abs(f), math.Float64bits(f)>>63, digitsEnd-16-bit(digits >= 1e16)
	// Ten times the whole part leaves a zero where the point goes.
	middle, last := s.putDigits(digits + 9*uint64(int64(magnitude))*pow10[min(scale, wordDigits)])
	short := bit(last == 0)
	end := digitsEnd - 8*short - uint64(bits.LeadingZeros64(last|middle&-short))/8
	if magnitude >= leastPlainFloat {
		point := digitsEnd - 1 - scale
		for middle|last == 0 && end > point+2 && s.Text[end-1] == '0' {
			end--
		}
		s.Text[point] = '.'
		s.setSigned(min(first, point)-1, max(end, point+2), negative)
		return
	}
	s.Text[first-1], s.Text[first] = s.Text[first], '.'
	end -= bit(end == first+1)
	power := scale + first + 1 - digitsEnd
	binary.LittleEndian.PutUint32(s.Text[end:], fourDigits[power]|'e'|'-'<<8|'0'<<16|'0'<<24)
	s.setSigned(first-1, end+4, negative)
}
