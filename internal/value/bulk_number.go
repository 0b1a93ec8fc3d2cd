package value

import (
	"math"
	"math/bits"
	"slices"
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

// unsigned steps over a minus sign.
func unsigned(at unsafe.Pointer, length uint64) (_ unsafe.Pointer, _, negative uint64) {
	negative = bit(*(*byte)(at) == '-') & bit(length > 0)
	return unsafe.Add(at, negative), length - negative, negative
}

func (b *Bulk) numbers(c *Cells, p *Parser, e *Evidence, locale *Locale, out []int64) (left int) {
	if !e.hasAll(1<<numbers | finite | plainNumber | locale.traits()) {
		return -1
	}
	// Past 15 digits a number may be news to the evidence about floats.
	anyDigits := !p.inferred || e.has(notFloat)
	if kind := p.typ.Kind; kind.IsInteger() {
		least, most := integerRange(kind)
		if most = min(most, math.MaxInt64); !anyDigits {
			most = 1 << 53
		}
		left = b.integers(c, e, out, uint64(-max(least, -int64(most))), most)
	} else {
		b.shapes = slices.Grow(b.shapes[:0], c.Rows)[:c.Rows]
		mark, allowed := p.plainMark(e, locale)
		b.numerals(c, mark, out)
		b.screen(e, allowed)
		if kind == schema.Decimal {
			left = b.decimals(p.typ, anyDigits, out)
		} else {
			left = b.floats(kind, e, out)
		}
	}
	e.counts[numbers] += int64(len(out) - left)
	return left
}

// integers reads those from -below to above.
func (b *Bulk) integers(c *Cells, e *Evidence, out []int64, below, above uint64) (left int) {
	w, rest, largest := c.walker(), b.rest, uint64(0)
	for row := range out {
		at, length, negative := unsigned(w.cell(row))
		values := load(at, 0) ^ zeroDigits
		wrong := bit(length == 0) | bit(byte(values) == 0)&bit(length > 1)
		values = leading(values, length)
		n := eightDigits(values)
		if length > 8 {
			var ok bool
			n, ok = longDigits(at, length)
			values = -bit(!ok)
		}
		wrong |= bit(nonDigits(values) != 0) | bit(n > above+(below-above)&-negative)
		largest = max(largest, n&(wrong-1))
		out[row], rest[left] = int64(n^-negative+negative), int32(row)
		left += int(wrong)
	}
	for e.whole < wordDigits && largest >= pow10[e.whole] {
		e.whole++
	}
	return left
}

// shape describes a numeral that has been read as its digits alone.
type shape struct {
	whole    uint8 // digits before the mark; none for a lone zero
	scale    uint8 // digits after it
	negative uint8
	wrong    uint8 // 1 if the cell is left to others
}

// fractions says which numerals with a mark the evidence already knows of.
type fractions struct {
	plain     bool
	groupLike bool // three digits after one to three, which may read two ways
}

// plainMark returns the decimal mark to look for.
func (p *Parser) plainMark(e *Evidence, locale *Locale) (byte, fractions) {
	if e.mark() == ',' {
		comma := p.Locale.Mark == ',' || p.inferred || locale.commaIsLikely()
		chosen := p.Locale.Mark == ',' || p.Convention.mark == ','
		return ',', fractions{comma && e.hasAll(fractional|commaOnly), comma && chosen && e.has(commaOrGroup)}
	}
	point := p.Locale.Mark != ','
	plain := point && e.hasAll(fractional|pointOnly)
	if !locale.commaIsLikely() {
		return '.', fractions{plain, plain}
	}
	return '.', fractions{plain, point && p.Convention.mark == '.' && e.has(pointOrGroup)}
}

// numerals reads digits with at most one mark among them.
func (b *Bulk) numerals(c *Cells, mark byte, out []int64) {
	w, shapes := c.walker(), b.shapes[:len(out)]
	for row := range out {
		at, length, negative := unsigned(w.cell(row))
		values := load(at, 0) ^ zeroDigits
		whole := uint64(bits.TrailingZeros64(nonDigits(values))) / 8
		marked := bit(whole < length)
		digits := length - marked
		if digits > 8 {
			out[row], shapes[row] = longNumeral(at, length, mark, negative)
			continue
		}
		whole = min(whole, length)
		zero := bit(byte(values) == 0)
		wrong := bit(whole == 0) | zero&bit(whole > 1) |
			marked&(bit(*(*byte)(unsafe.Add(at, whole)) != mark)|bit(whole == digits))
		before := ^uint64(0) >> (-(8 * whole) & 63) // the bytes before the mark
		values = leading(values&before|(load(at, 1)^zeroDigits)&^before, digits)
		wrong |= bit(nonDigits(values) != 0)
		out[row] = int64(eightDigits(values))
		shapes[row] = shape{uint8(whole - zero), uint8(digits - whole), uint8(negative), uint8(wrong)}
	}
}

func longNumeral(at unsafe.Pointer, length uint64, mark byte, negative uint64) (int64, shape) {
	if length > 2*wordDigits {
		return 0, shape{wrong: 1}
	}
	whole := uint64(0)
	for run := uint64(8); run == 8 && whole < length; whole += run {
		run = uint64(bits.TrailingZeros64(nonDigits(load(at, whole)^zeroDigits))) / 8
	}
	whole = min(whole, length)
	n, ok := longDigits(at, whole)
	ok = ok && (whole == 1 || *(*byte)(at) != '0')
	s := shape{whole: uint8(whole - bit(n == 0)), negative: uint8(negative)}
	if whole < length {
		s.scale = uint8(length - whole - 1)
		fraction, digits := longDigits(unsafe.Add(at, whole+1), uint64(s.scale))
		ok = ok && digits && *(*byte)(unsafe.Add(at, whole)) == mark
		n = n*pow10[min(s.scale, wordDigits)] + fraction
	}
	// An integer of 19 digits may be past int64, which would be news.
	if !ok || s.whole+s.scale > wordDigits || s.whole == wordDigits {
		return 0, shape{wrong: 1}
	}
	return int64(n), s
}

// screen leaves out the numerals that would be news, and records the others' digits.
func (b *Bulk) screen(e *Evidence, allowed fractions) {
	if !allowed.plain || !allowed.groupLike {
		noPlain, noGroupLike := bit(!allowed.plain), bit(!allowed.groupLike)
		for row, s := range b.shapes {
			groupLike := bit(s.scale == 3) & bit(s.whole-1 < 3)
			b.shapes[row].wrong |= uint8(groupLike&noGroupLike | (groupLike^1)&bit(s.scale > 0)&noPlain)
		}
	}
	var whole, scale uint32
	for _, s := range b.shapes {
		whole, scale = max(whole, uint32(s.whole&(s.wrong-1))), max(scale, uint32(s.scale&(s.wrong-1)))
	}
	e.whole, e.scale = max(e.whole, int(whole)), max(e.scale, int(scale))
}

// floats turns each numeral's digits into the bits of its float.
func (b *Bulk) floats(kind schema.Kind, e *Evidence, out []int64) (left int) {
	const float32Digits, float32Scale = 6, 10 // within these, rounding twice does no harm
	rest, shapes := b.rest, b.shapes[:len(out)]
	for row, s := range shapes {
		digits, wrong := uint64(out[row]), uint64(s.wrong)
		f := float64(int64(digits)) / pow10Float[min(s.scale, wordDigits)]
		if kind == schema.Float32 {
			f = float64(float32(f))
			wrong |= bit(digits >= pow10[float32Digits]) | bit(s.scale > float32Scale)
		} else if digits >= pow10[floatDigits] {
			var fit floatFit
			var sure bool
			f, fit, sure = quickFloat(digits, -int(s.scale))
			wrong |= bit(!sure || !e.hasAll(fit.traits()) || fit == fitRounded && !b.surveying)
		}
		out[row], rest[left] = int64(math.Float64bits(f)|uint64(s.negative)<<63), int32(row)
		left += int(wrong)
	}
	return left
}

// decimals turns each numeral's digits into an unscaled value that fits one word.
func (b *Bulk) decimals(t schema.Type, anyDigits bool, out []int64) (left int) {
	rest, shapes := b.rest, b.shapes[:len(out)]
	mostWhole := min(t.Precision, wordDigits-1) - t.Scale
	for row, s := range shapes {
		digits, shift, negative := uint64(out[row]), uint(t.Scale-int(s.scale)), uint64(s.negative)
		wrong := uint64(s.wrong) | bit(int(s.whole) > mostWhole) | bit(shift > wordDigits) |
			bit(!anyDigits)&bit(digits >= pow10[floatDigits])
		out[row], rest[left] = int64(digits*pow10[min(shift, wordDigits)]^-negative+negative), int32(row)
		left += int(wrong)
	}
	return left
}
