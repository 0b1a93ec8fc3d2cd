package value

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/weft-data/weft/schema"
)

// Decimal is an exact number of up to 76 digits. It keeps its scale, so 1.50 and
// 1.5 differ under == but not under Compare. The zero Decimal is 0.
type Decimal struct {
	unscaled Words
	scale    int32
}

// NewDecimal returns unscaled / 10^scale.
func NewDecimal(unscaled int64, scale int) Decimal {
	return decimalFromWords(wordsOfInt(unscaled), scale)
}

// decimalFromWords is [NewDecimal] for an unscaled value of four words.
func decimalFromWords(unscaled Words, scale int) Decimal { return Decimal{unscaled, int32(scale)} }

// DecimalFrom128 is [NewDecimal] for an unscaled value of two words.
func DecimalFrom128(hi int64, lo uint64, scale int) Decimal {
	return decimalFromWords(Words{lo, uint64(hi), uint64(hi >> 63), uint64(hi >> 63)}, scale)
}

// Scale returns the number of digits after the point.
func (d Decimal) Scale() int { return int(d.scale) }

// Rat returns the number as a fraction.
func (d Decimal) Rat() *big.Rat {
	exact, _ := new(big.Rat).SetString(d.String())
	return exact
}

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 {
	nearest, _ := strconv.ParseFloat(d.String(), 64)
	return nearest
}

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Compare(other Decimal) int {
	if d.scale == other.scale {
		return d.unscaled.Big().Cmp(other.unscaled.Big())
	}
	return d.Rat().Cmp(other.Rat())
}

func (d Decimal) String() string { return Text(d) }

// MarshalText spells the number with all the digits of its scale.
func (d Decimal) MarshalText() ([]byte, error) { return appendText(nil, d), nil }

// MarshalJSON spells the number bare.
func (d Decimal) MarshalJSON() ([]byte, error) { return d.MarshalText() }

// UnmarshalText reads a number, with as much scale as its digits need.
func (d *Decimal) UnmarshalText(text []byte) error {
	digits, exponent, _ := bytes.Cut(bytes.ToLower(text), []byte("e"))
	_, fraction, _ := bytes.Cut(digits, []byte("."))
	shift, _ := strconv.ParseInt(string(exponent), 10, 16)
	scale := min(max(len(fraction)-int(shift), 0), schema.MaxPrecision)
	unscaled, err := ParseDecimal(text, schema.MaxPrecision, scale)
	return store(d, decimalFromWords(unscaled, scale), text, err)
}

// UnmarshalJSON reads a number, bare or quoted.
func (d *Decimal) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return d.UnmarshalText(bytes.Trim(text, `"`))
}

// QuickWords returns d in the physical form of the decimal type t. It declines some
// values that [Convert] would take, and is much quicker.
func QuickWords(d Decimal, t *schema.Type) (_ Words, ok bool) {
	n, shift := d.unscaled.Int(), t.Scale-d.Scale()
	if d.unscaled != wordsOfInt(n) || shift < 0 || shift >= wordDigits {
		return Words{}, false
	}
	high, low := bits.Mul64(uint64(max(n, -n)), pow10[shift])
	return wordsOfInt(n * int64(pow10[shift])), high == 0 && low < pow10[min(t.Precision, wordDigits-1)]
}

// QuickDecimal returns the decimal of a given scale that a float's shortest spelling
// equals. It declines those of more digits than every float keeps.
func QuickDecimal(f float64, scale int) (_ Decimal, ok bool) {
	if scale > floatDigits {
		return Decimal{}, false
	}
	n := math.Round(f * pow10Float[scale])
	return NewDecimal(int64(n), scale), math.Abs(n) < pow10Float[floatDigits] && n/pow10Float[scale] == f && (f != 0 || !math.Signbit(f))
}

// QuickFloat is the reverse of [QuickDecimal].
func QuickFloat(d Decimal) (_ float64, ok bool) {
	n := d.unscaled.Int()
	if d.scale < 0 || d.scale > floatDigits || d.unscaled != wordsOfInt(n) {
		return 0, false
	}
	return float64(n) / pow10Float[d.scale], uint64(max(n, -n)) < pow10[floatDigits]
}

// shape returns how many digits stand before and after the point.
func (d Decimal) shape() (whole, scale int) {
	var room [96]byte
	digits := bytes.TrimLeft(AppendDecimal(room[:0], d.unscaled, 0), "-0")
	return max(len(digits)-d.Scale(), 0), max(d.Scale(), 0)
}

// trimmed returns the same number without zeros at the end of its fraction.
func (d Decimal) trimmed() Decimal {
	if d.unscaled.negative() {
		d = Decimal{d.unscaled.negated(), d.scale}.trimmed()
		return Decimal{d.unscaled.negated(), d.scale}
	}
	for d.scale > 0 {
		digits := min(d.scale, wordDigits)
		last := d.unscaled.divide(pow10[digits])
		if d.scale -= digits; last == 0 {
			continue
		}
		for ; last%1e4 == 0; last /= 1e4 {
			digits -= 4
		}
		for ; last%10 == 0; last /= 10 {
			digits--
		}
		d.unscaled.mulAdd(pow10[digits], last)
		return Decimal{d.unscaled, d.scale + digits}
	}
	return d
}

// decimalOf returns a number as a Decimal. A float counts by its shortest spelling.
func decimalOf(v any) (d Decimal, err error) {
	if d, ok := v.(Decimal); ok {
		return d, nil
	}
	if f, ok := floatOf(v); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return d, errors.New("is not a finite number")
	}
	err = d.UnmarshalText(appendText(nil, v))
	return d.trimmed(), err
}
