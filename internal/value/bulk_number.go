package value

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft-data/weft/schema"
)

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

	scientific bool // take numerals with an exponent
	typ        schema.Type
	fits       [fitOverflow]bool // which numerals past 15 digits to take; the others may be news
}

func (b *Bulk) numbers(c *Cells, p *Parser, e *Evidence, locale *Locale, out []int64) (rest, empty []int32) {
	rule := b.newRule(p, e, locale)
	if startsLong(c) {
		rest, empty = b.sort(c, len(b.readLong(&rule, c, out, b.everyRow())), e, out)
	} else {
		rest, empty = b.sort(c, rule.readShort(c, out, b.rest), e, out)
		rest = b.readLong(&rule, c, out, rest)
	}
	e.whole, e.scale = max(e.whole, int(rule.whole)), max(e.scale, int(rule.scale))
	e.counts[numbers] += int64(len(out) - len(rest) - len(empty))
	return rest, empty
}

// startsLong guesses whether readShort would leave most cells.
func startsLong(c *Cells) bool {
	const longest = len("-1234.5678")
	return len(c.At(0))+len(c.At(c.Rows/2))+len(c.At(c.Rows-1)) > 3*longest
}

func (b *Bulk) newRule(p *Parser, e *Evidence, locale *Locale) (r numeralRule) {
	r.typ, r.below, r.above = p.typ, math.MaxInt64, math.MaxInt64
	r.fits[fitShortest], r.fits[fitLong] = true, e.has(notShortest)
	r.mark, r.plain, r.groupLike = p.plainMark(e, locale)
	switch kind := p.typ.Kind; {
	case kind.IsFloat():
		r.float = math.MaxUint64
		r.scientific = kind == schema.Float64 && e.hasAll(scientific|fractional)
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

// readLong takes what it can of the given rows, and returns the others.
func (b *Bulk) readLong(r *numeralRule, c *Cells, out []int64, rows []int32) []int32 {
	b.numerals = slices.Grow(b.numerals[:0], len(rows))[:len(rows)]
	w, left := c.walker(), 0
	w.splitNumerals(b.numerals, rows, byte(r.mark))
	for i, row := range rows {
		n := &b.numerals[i]
		whole, scale, negative := uint64(n.whole), uint64(n.scale), uint64(n.negative)
		allowed := r.plain | -bit(scale == 0)
		if scale == 3 && whole-1 < 3 && n.after == 0 {
			allowed = r.groupLike
		}
		exponent, ok := 0, n.ok && allowed != 0
		if ok && n.after != 0 {
			at, length := w.cell(int(row))
			exponent, ok = r.exponent(load(at, length-uint64(n.after)), uint64(n.after), scale > 0)
		}
		switch {
		case !ok:
		case r.float != 0:
			f, fit, sure := quickFloat(n.digits, exponent-int(scale))
			// An integer of 19 digits may be past int64, which would be news.
			if ok = sure && r.fits[fit] && whole < wordDigits; r.typ.Kind == schema.Float32 {
				f, ok = narrowFloat(f, n)
			}
			out[row] = int64(math.Float64bits(f) | negative<<63)
		default:
			var high int64
			if out[row], high, ok = r.toScaled(n.digits, whole, scale, negative); ok && high != out[row]>>63 {
				b.Highs = append(b.Highs, High{row, high})
			}
		}
		if ok {
			r.whole, r.scale = max(r.whole, uint32(whole)), max(r.scale, uint32(scale))
		} else {
			rows[left] = row
			left++
		}
	}
	return rows[:left]
}

// exponent reads the first bytes of a word, such as e-07. With neither a sign there
// nor a mark before it, the numeral may be a code.
func (r *numeralRule) exponent(word, length uint64, marked bool) (exponent int, ok bool) {
	const mostDigits = 3
	sign := byte(word >> 8)
	signed := bit(sign == '-') | bit(sign == '+')
	digits := length - 1 - signed
	values := leading(word>>(8+8*signed)^zeroDigits, digits)
	ok = r.scientific && byte(word)|0x20 == 'e' && digits-1 < mostDigits && nonDigits(values) == 0 && (marked || signed != 0)
	return int(eightDigits(values)) * (1 - 2*int(bit(sign == '-'))), ok
}

// narrowFloat takes the numerals for which rounding twice does no harm.
func narrowFloat(f float64, n *numeral) (float64, bool) {
	const mostDigits, mostScale = 6, 10
	return float64(float32(f)), n.digits < pow10[mostDigits] && n.scale <= mostScale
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
