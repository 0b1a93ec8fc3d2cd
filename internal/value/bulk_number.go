package value

import (
	"math"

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
	if rule.scientific || rule.startsLong(c) {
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
func (r *numeralRule) startsLong(c *Cells) bool {
	const shortDigits = 8
	long := uint64(0)
	for _, row := range [...]int{0, c.Rows / 2, c.Rows - 1} {
		at, length := c.walker().cell(row)
		long += bit(length > shortDigits+bit(*(*byte)(at) == '-')+r.plain&1)
	}
	return long > 1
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
