package batchtest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// generator appends random values. Those that are not extreme fit every destination.
type generator struct {
	*rand.Rand
	extreme bool
	nulls   float64 // their share
}

func (g generator) append(c *vector.Column, notNull bool) {
	t := c.Type()
	switch kind := t.Kind; {
	case kind == schema.Null || !notNull && g.Float64() < g.nulls:
		c.AppendNull()
	case kind == schema.Bool:
		vector.Append(c, g.IntN(2) == 0)
	case kind.IsInteger():
		c.AppendWords(value.Words{g.integer(kind)})
	case kind == schema.Float32:
		vector.Append(c, float32(g.float(math.MaxFloat32, math.SmallestNonzeroFloat32)))
	case kind == schema.Float64:
		vector.Append(c, g.float(math.MaxFloat64, math.SmallestNonzeroFloat64))
	case kind == schema.Decimal:
		g.appendDecimal(c, t.Precision)
	case kind == schema.Date:
		vector.Append(c, int32(g.day()))
	case kind.HasUnit():
		vector.Append(c, g.ticks(t))
	case kind == schema.UUID:
		vector.Append(c, [2]uint64{g.Uint64(), g.Uint64()})
	case kind.IsNested():
		g.appendNested(c)
	default:
		c.AppendString(g.text(kind))
	}
}

func (g generator) rarely() bool { return g.extreme && g.IntN(4) == 0 }

func (g generator) integer(kind schema.Kind) uint64 {
	if g.rarely() {
		sign := uint64(1) << (kind.Bits() - 1)
		return pick(g.Rand, 0, sign, sign-1, math.MaxUint64, g.Uint64())
	}
	return g.Uint64N(100)
}

func (g generator) float(largest, smallest float64) float64 {
	if g.rarely() {
		return pick(g.Rand, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), largest, -largest, smallest, 1e21, 0.1, g.NormFloat64())
	}
	return float64(g.IntN(4000)-2000) / 4
}

func (g generator) appendDecimal(c *vector.Column, precision int) {
	unscaled := big.NewInt(g.Int64N(int64(math.Pow10(min(precision, 6)))))
	if g.rarely() {
		unscaled.SetString(strings.Repeat(pick(g.Rand, "9", "7", "1"), precision), 10)
	}
	if g.IntN(2) == 0 {
		unscaled.Neg(unscaled)
	}
	words, _ := value.WordsOfBig(unscaled) // 76 digits fit
	c.AppendWords(words)
}

func (g generator) day() int64 {
	if g.rarely() {
		return pick(g.Rand, value.DaysOf(1, 1, 1), value.DaysOf(9999, 12, 31), value.DaysOf(1900, 2, 28), -1, 0)
	}
	return value.DaysOf(2000, 1, 1) + g.Int64N(10000)
}

func (g generator) ticks(t schema.Type) int64 {
	perSecond := t.Unit.PerSecond()
	perDay := 86400 * perSecond
	clock := g.Int64N(86400) * perSecond
	if g.rarely() {
		clock = pick(g.Rand, 0, 1, perDay-1, g.Int64N(perDay))
	}
	switch {
	case t.Kind == schema.Time:
		return clock
	case t.Kind == schema.Duration && g.rarely():
		return (g.Int64N(2000)-1000)*perDay + clock
	case t.Kind == schema.Duration:
		return clock
	}
	lastDay := math.MaxInt64/perDay - 1
	return max(-lastDay, min(lastDay, g.day()))*perDay + clock
}

func (g generator) text(kind schema.Kind) string {
	switch {
	case kind == schema.JSON:
		return pick(g.Rand, `5`, `"5"`, `true`, `{}`, `[]`, `[1,"a",null]`, `{"a":{"b":[1.5]}}`, `"é\n"`)
	case kind == schema.Bytes && g.rarely():
		return pick(g.Rand, "", "\x00", "\xff\xfe\x00", "\\N")
	case g.rarely():
		return pick(g.Rand, "", " ", " padded ", "007", "1.50", "NA", "null", `\N`, "true", "2026-03-14", "=1+1", "a,b", "a;b", "a\tb",
			`say "hi"`, `"`, "it's", `back\slash`, "two\nlines", "cr\rlf\r\n", "nul\x00", "\x1b[31m", "\ufeffbom", "\ufffd", "良い 🙂",
			strings.Repeat("long ", 200))
	}
	return fmt.Sprint(pick(g.Rand, "amber", "birch", "crème"), g.IntN(20))
}

func (g generator) appendNested(c *vector.Column) {
	t := c.Type()
	entries := 1
	if t.Kind != schema.Struct {
		entries = g.IntN(4)
	}
	for entry := range entries {
		for i, child := range c.Children {
			switch isKey := t.Kind == schema.Map && i == 0; {
			case isKey && t.Key().Kind == schema.String:
				child.AppendString(fmt.Sprint("key ", entry))
			case isKey && t.Key().Kind.IsInteger():
				child.AppendWords(value.Words{uint64(entry)})
			default:
				g.append(child, t.Fields[i].NotNull)
			}
		}
	}
	c.EndNested()
}
