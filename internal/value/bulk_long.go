package value

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft-data/weft/schema"
)

// split takes the given rows apart.
func (b *Bulk) split(r *numeralRule, c *Cells, rows []int32) []numeral {
	n, w := len(rows), c.walker()
	if n < c.Rows {
		b.bounds = slices.Grow(b.bounds[:0], n)[:n]
		for i, row := range rows {
			b.bounds[i][0], b.bounds[i][1] = w.bounds(int(row))
		}
		w = walker{w.text, unsafe.Pointer(&b.bounds[0][0]), unsafe.Pointer(&b.bounds[0][1]), unsafe.Sizeof(b.bounds[0])}
	}
	b.numerals = slices.Grow(b.numerals[:0], n)[:n]
	w.splitNumerals(b.numerals, r)
	return b.numerals
}

// readLong takes what it can of the given rows, which are in order, and returns the others.
func (b *Bulk) readLong(r *numeralRule, c *Cells, out []int64, rows []int32) []int32 {
	if len(rows) == 0 {
		return rows
	}
	numerals := b.split(r, c, rows)
	if r.float != 0 {
		r.toFloats(numerals, rows, out)
	} else {
		b.toScaled(r, numerals, rows, out)
	}
	left, whole, scale := 0, uint8(0), uint8(0)
	for i := range numerals {
		if n := &numerals[i]; n.ok {
			whole, scale = max(whole, n.whole), max(scale, n.scale)
		} else {
			rows[left] = rows[i]
			left++
		}
	}
	r.whole, r.scale = max(r.whole, uint32(whole)), max(r.scale, uint32(scale))
	return rows[:left]
}

// admits reports whether a numeral is spelled as the evidence knows. With neither a
// mark nor a sign in its exponent, it may be a code.
func (r *numeralRule) admits(n *numeral) bool {
	switch {
	case n.scale == 0:
		return n.ok && n.exponent != unsignedExponent
	case r.groupLike != r.plain && n.scale == 3 && n.whole-1 < 3 && n.exponent == noExponent:
		return n.ok && r.groupLike != 0
	}
	return n.ok && r.plain != 0
}

// toFloats and toScaled leave ok set on the numerals that they take.
func (r *numeralRule) toFloats(numerals []numeral, rows []int32, out []int64) {
	for i, row := range rows {
		n := &numerals[i]
		if n.ok = r.admits(n); !n.ok {
			continue
		}
		power := int(n.power) - int(n.scale)
		f, exact := exactFloat(n.digits, power)
		if !exact {
			var fit floatFit
			f, fit, n.ok = quickFloat(n.digits, power)
			// An integer of 19 digits may be past int64, which would be news.
			n.ok = n.ok && r.fits[fit] && n.whole < wordDigits
		}
		if r.typ.Kind == schema.Float32 {
			f, n.ok = narrowFloat(f, n)
		}
		out[row] = int64(math.Float64bits(f) | uint64(n.negative)<<63)
	}
}

func (b *Bulk) toScaled(r *numeralRule, numerals []numeral, rows []int32, out []int64) {
	asIs := min(r.above, pow10[floatDigits]-1) // past that, a float may not hold it
	for i, row := range rows {
		n := &numerals[i]
		if n.ok = r.admits(n); !n.ok {
			continue
		}
		if negative := uint64(n.negative); int(n.scale) == r.typ.Scale && n.digits <= min(asIs, r.below|(negative-1)) {
			out[row] = int64(n.digits ^ -negative + negative)
			continue
		}
		var high int64
		if out[row], high, n.ok = r.scaled(n); n.ok && high != out[row]>>63 {
			b.Highs = append(b.Highs, High{row, high})
		}
	}
}

// narrowFloat takes the numerals for which rounding twice does no harm.
func narrowFloat(f float64, n *numeral) (float64, bool) {
	const mostDigits, mostScale = 6, 10
	return float64(float32(f)), n.digits < pow10[mostDigits] && n.scale <= mostScale
}

// scaled returns an integer, or a decimal's unscaled value.
func (r *numeralRule) scaled(n *numeral) (low, high int64, ok bool) {
	digits, whole, scale, negative := n.digits, uint64(n.whole), uint64(n.scale), uint64(n.negative)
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
