package value

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/weft-data/weft/schema"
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

// numeralRule says which numerals can be taken in bulk, and what becomes of them.
// The assembly knows its layout.
type numeralRule struct {
	// factors scales a numeral's digits by how many follow the mark, up to seven:
	// it divides them for a float and multiplies them otherwise. Zero refuses.
	factors      [8]uint32
	below, above uint64 // the largest magnitude on each side of zero, after multiplying
	mark         uint64
	float        uint64 // all ones for a float
	plain        uint64 // all ones to take numerals with a mark, unless they are groupLike
	groupLike    uint64 // likewise for three digits after one to three, which may read two ways
	whole, scale uint32 // the most digits taken before and after the mark

	typ  schema.Type
	fits [fitOverflow]bool // which numerals past 15 digits to take; the others may be news
}

func (b *Bulk) numbers(c *Cells, p *Parser, e *Evidence, locale *Locale, out []int64) (rest, empty []int32) {
	rule := b.newRule(p, e, locale)
	rest, empty = b.sort(c, rule.readShort(c, out, b.rest), out)
	rest = b.readLong(&rule, c, out, rest)
	e.whole, e.scale = max(e.whole, int(rule.whole)), max(e.scale, int(rule.scale))
	e.counts[numbers] += int64(len(out) - len(rest) - len(empty))
	return rest, empty
}

func (b *Bulk) newRule(p *Parser, e *Evidence, locale *Locale) (r numeralRule) {
	r.typ, r.below, r.above = p.typ, math.MaxInt64, math.MaxInt64
	r.fits[fitShortest], r.fits[fitLong] = true, e.has(notShortest)
	r.mark, r.plain, r.groupLike = p.plainMark(e, locale)
	switch kind := p.typ.Kind; {
	case kind.IsFloat():
		r.float = math.MaxUint64
		r.fits[fitRounded] = b.surveying && e.has(notFloat)
		for scale := range r.factors {
			r.factors[scale] = uint32(pow10[scale])
		}
		return r
	case kind.IsInteger():
		least, most := integerRange(kind)
		r.below, r.above = min(-uint64(least), r.below), min(most, r.above)
	case p.typ.Precision < wordDigits:
		r.below, r.above = pow10[p.typ.Precision]-1, pow10[p.typ.Precision]-1
	}
	r.fits[fitRounded] = !p.inferred || e.has(notFloat)
	for scale := range r.factors {
		if shift := p.typ.Scale - scale; 0 <= shift && shift <= 9 {
			r.factors[scale] = uint32(pow10[shift])
		}
	}
	return r
}

// plainMark returns the decimal mark to look for, and which numerals with that
// mark the evidence already knows of.
func (p *Parser) plainMark(e *Evidence, locale *Locale) (mark, plain, groupLike uint64) {
	if e.mark() == ',' {
		comma := p.Locale.Mark == ',' || p.inferred || locale.CommaIsLikely()
		chosen := p.Locale.Mark == ',' || p.Convention.mark == ','
		return ',', -bit(comma && e.hasAll(fractional|commaOnly)), -bit(comma && chosen && e.has(commaOrGroup))
	}
	point := p.Locale.Mark != ','
	plain = -bit(point && e.hasAll(fractional|pointOnly))
	if !locale.CommaIsLikely() {
		return '.', plain, plain
	}
	return '.', plain, -bit(point && p.Convention.mark == '.' && e.has(pointOrGroup))
}

// readLong takes what it can of the given rows, which are not empty, and returns the others.
func (b *Bulk) readLong(r *numeralRule, c *Cells, out []int64, rows []int32) []int32 {
	w, left := c.walker(), 0
	for _, row := range rows {
		low, high, ok := r.take(w.cell(int(row)))
		if ok && high != low>>63 {
			b.Highs = append(b.Highs, High{row, high})
		}
		out[row], rows[left] = low, row
		left += int(1 ^ bit(ok))
	}
	return rows[:left]
}

func (r *numeralRule) take(at unsafe.Pointer, length uint64) (low, high int64, ok bool) {
	negative := bit(*(*byte)(at) == '-')
	digits, whole, scale, ok := splitNumeral(unsafe.Add(at, negative), length-negative, byte(r.mark))
	allowed := r.plain | -bit(scale == 0)
	if scale == 3 && whole-1 < 3 {
		allowed = r.groupLike
	}
	if !ok || allowed == 0 {
		return 0, 0, false
	}
	if r.float != 0 {
		var f float64
		f, ok = r.toFloat(digits, whole, scale)
		low = int64(math.Float64bits(f) | negative<<63)
		high = low >> 63
	} else {
		low, high, ok = r.toScaled(digits, whole, scale, negative)
	}
	if ok {
		r.whole, r.scale = max(r.whole, uint32(whole)), max(r.scale, uint32(scale))
	}
	return low, high, ok
}

// toScaled returns an integer, or a decimal's unscaled value.
func (r *numeralRule) toScaled(digits, whole, scale, negative uint64) (low, high int64, ok bool) {
	shift := uint64(r.typ.Scale) - scale
	hi, lo := bits.Mul64(digits, pow10[min(shift, wordDigits)])
	ok = hi == 0 && lo <= r.above+(r.below-r.above)&-negative ||
		whole < wordDigits && int(whole) <= r.typ.Precision-r.typ.Scale && r.typ.Kind == schema.Decimal
	if ok && !r.fits[fitRounded] && digits >= pow10[floatDigits] && (scale > 0 || digits > 1<<53) {
		_, fit, sure := quickFloat(digits, -int(scale))
		ok = sure && r.fits[fit]
	}
	lo, borrowed := bits.Sub64(lo^-negative, -negative, 0)
	hi, _ = bits.Sub64(hi^-negative, -negative, borrowed)
	return int64(lo), int64(hi), ok && shift <= wordDigits
}

func (r *numeralRule) toFloat(digits, whole, scale uint64) (float64, bool) {
	const float32Digits, float32Scale = 6, 10 // within these, rounding twice does no harm
	if digits >= pow10[floatDigits] {
		f, fit, sure := quickFloat(digits, -int(scale))
		// An integer of 19 digits may be past int64, which would be news.
		return f, sure && r.fits[fit] && whole < wordDigits && r.typ.Kind == schema.Float64
	}
	f := float64(int64(digits)) / pow10Float[scale]
	if r.typ.Kind == schema.Float32 {
		return float64(float32(f)), digits < pow10[float32Digits] && scale <= float32Scale
	}
	return f, true
}

// splitNumeral reads up to 19 digits with at most one mark among them and no
// needless leading zero. A lone zero does not count as a whole digit.
func splitNumeral(at unsafe.Pointer, length uint64, mark byte) (digits, whole, scale uint64, ok bool) {
	for run := uint64(8); run == 8 && whole < length; whole += run {
		run = uint64(bits.TrailingZeros64(nonDigits(load(at, whole)^zeroDigits))) / 8
	}
	whole = min(whole, length)
	digits, ok = longDigits(at, whole)
	zero := bit(*(*byte)(at) == '0')
	if !ok || zero&bit(whole > 1) != 0 {
		return 0, 0, 0, false
	}
	if whole == length {
		return digits, whole - zero, 0, true
	}
	scale = length - whole - 1
	fraction, ok := longDigits(unsafe.Add(at, whole+1), scale)
	if !ok || *(*byte)(unsafe.Add(at, whole)) != mark || whole-zero+scale > wordDigits {
		return 0, 0, 0, false
	}
	return digits*pow10[scale] + fraction, whole - zero, scale, true
}
