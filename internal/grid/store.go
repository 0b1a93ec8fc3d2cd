package grid

import (
	"math"
	"unsafe"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// extendWide adds words to a column whose values take several, and returns their
// slots. It does nothing to other columns.
func extendWide(out *vector.Column, words []int64) []uint64 {
	var slots []uint64
	switch t := out.Type(); {
	case vector.IsWide(t):
		slots = unsafe.Slice(&vector.Extend[[4]uint64](out, len(words))[0][0], 4*len(words))
		for i, word := range words {
			sign := uint64(word >> 63)
			*(*[4]uint64)(slots[4*i:]) = [4]uint64{uint64(word), sign, sign, sign}
		}
	case t.Kind == schema.Decimal || t.Kind == schema.UUID:
		pairs := vector.Extend[[2]uint64](out, len(words))
		for i, word := range words {
			pairs[i] = [2]uint64{uint64(word), uint64(word >> 63)}
		}
		slots = unsafe.Slice(&pairs[0][0], 2*len(words))
	}
	return slots
}

// extendNarrow adds words to a column whose values take less than one. It does
// nothing to other columns.
func extendNarrow(out *vector.Column, words []int64) {
	switch out.Type().Kind {
	case schema.Bool, schema.Int8, schema.Uint8:
		narrow[int8](out, words)
	case schema.Int16, schema.Uint16:
		narrow[int16](out, words)
	case schema.Int32, schema.Uint32, schema.Date:
		narrow[int32](out, words)
	case schema.Float32:
		slots := vector.Extend[float32](out, len(words))
		for i, word := range words {
			slots[i] = float32(math.Float64frombits(uint64(word)))
		}
	}
}

func narrow[T int8 | int16 | int32](out *vector.Column, words []int64) {
	slots := vector.Extend[T](out, len(words))[:len(words)]
	for i, word := range words {
		slots[i] = T(word)
	}
}

func (r *columnReader) readText(c *cells) {
	l := r.loader
	size, empty := c.Measure(l.rest)
	if c.first == 0 && l.expected > c.Rows && r.present == nil {
		// Room for the whole chunk saves moving the text as it grows.
		r.out.Room(min(size*l.expected/c.Rows*9/8, mostRoom))
	}
	ends, text := r.out.ExtendText(c.Rows, size+value.Slack)
	c.Concat(text, ends, size)
	nulls := empty[:0]
	for _, row := range empty {
		if c.block.IsNull(c.index(int(row))) || r.holdsJSON() {
			nulls = append(nulls, row)
		}
	}
	r.out.MarkNulls(c.first, nulls)
}

// mostRoom bounds what a first block of unusually long cells makes a column reserve.
const mostRoom = 2 << 20

func (r *columnReader) readBytes(c *cells) {
	for row := range c.Rows {
		text := value.Trim(c.At(row))
		decoded, err := value.ParseBytes(r.out.Room(len(text)), text)
		if r.out.EndText(decoded); c.block.IsNull(c.index(row)) {
			r.out.SetNull(c.first + row)
		} else if err != nil {
			r.fail(c, row, func() string { return "not valid base64, which is how text holds bytes; declare the column as string" })
		}
	}
}
