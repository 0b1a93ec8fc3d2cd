package vector

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// Line says how rows are spelled: each cell's prefix and value, then End.
type Line struct {
	Cells []Cell
	End   string
}

// Formatter returns a formatter of single rows.
func (l Line) Formatter() Formatter {
	formats := make([]Formatter, len(l.Cells))
	for i, cell := range l.Cells {
		formats[i] = cell.formatter()
	}
	return func(dst []byte, row int) []byte {
		for i, format := range formats {
			dst = format(append(dst, l.Cells[i].Prefix...), row)
		}
		return append(dst, l.End...)
	}
}

// A block has about blockCells cells, so that it stays in the cache, and its
// nulls fit one word of a bitmap.
const blockCells, leastBlockRows, mostBlockRows = 12 << 10, 8, 56

// AppendRows appends the first rows to a pooled buffer, which it may replace. It
// spells a block of rows column by column, and then joins the block into lines.
func (l Line) AppendRows(pooled []byte, rows int) []byte {
	b := idleBlocks.Get().(*block)
	defer idleBlocks.Put(b)
	b.prepare(l)
	for b.start = 0; b.start < rows; b.start = b.end {
		b.text, b.end = b.text[:b.constant], min(b.start+b.stride, rows)
		for i := range l.Cells {
			b.spell(&l.Cells[i], b.spans[i*b.stride:][:b.end-b.start], b.nulls[i])
		}
		if len(b.text) > math.MaxInt32 {
			pooled = l.appendSingly(pooled, b.start, b.end)
			continue
		}
		b.text = slices.Grow(b.text, overshoot)
		pooled = Grow(pooled, len(b.text)+(b.end-b.start)*b.constant+overshoot)
		pooled = b.join(pooled)
	}
	return pooled
}

// appendSingly serves rows too long for spans.
func (l Line) appendSingly(pooled []byte, start, end int) []byte {
	var text []byte
	for row, format := start, l.Formatter(); row < end; row++ {
		text = format(text[:0], row)
		pooled = append(Grow(pooled, len(text)), text...)
	}
	return pooled
}

// span is a part of a block's text.
type span struct{ at, size uint32 }

const (
	// inQuotes is added to the size of a span that is joined between quotes.
	inQuotes = 1 << 31
	// overshoot is how far a move of fixed size may read or write past a span.
	overshoot = 64
)

// block holds the spelled cells of the rows from start up to end.
type block struct {
	start, end int
	text       []byte
	spans      []span // column after column, then empty ones to go with the line's end
	stride     int    // from one column's spans to the next
	prefixes   []span // the last is the line's end; a quote follows each in text
	nulls      []span
	constant   int // how much of text holds those, which is also the most that they and quotes add to a row
	bare       bool
}

var idleBlocks = sync.Pool{New: func() any { return new(block) }}

func (b *block) prepare(l Line) {
	width := len(l.Cells)
	b.stride = min(max(blockCells/(width+1)&^7, leastBlockRows), mostBlockRows)
	b.spans = slices.Grow(b.spans[:0], (width+1)*b.stride)[:(width+1)*b.stride]
	clear(b.spans[width*b.stride:])
	b.text, b.prefixes, b.nulls = b.text[:0], b.prefixes[:0], b.nulls[:0]
	for i := range l.Cells {
		b.prefixes = append(b.prefixes, b.addConstant(l.Cells[i].Prefix))
		b.nulls = append(b.nulls, b.addConstant(l.Cells[i].Null))
	}
	b.prefixes = append(b.prefixes, b.addConstant(l.End))
	b.constant, b.bare = len(b.text), l.isBare()
}

// isBare reports whether the line adds nothing to its values but one byte
// between each two, always the same, and one at the end.
func (l Line) isBare() bool {
	if len(l.Cells) < 2 || l.Cells[0].Prefix != "" || len(l.Cells[1].Prefix) != 1 || len(l.End) != 1 {
		return false
	}
	for i := range l.Cells {
		if c := &l.Cells[i]; c.quoted || i > 0 && c.Prefix != l.Cells[1].Prefix {
			return false
		}
	}
	return true
}

func (b *block) addConstant(text string) span {
	s := span{uint32(len(b.text)), uint32(len(text))}
	b.text = append(append(b.text, text...), '"')
	return s
}

// reserve adds n bytes of any content to the text, and returns where they start.
func (b *block) reserve(n int) (at int) {
	at = len(b.text)
	b.text = slices.Grow(b.text, n)[:at+n]
	return at
}

// spell fills the spans whether rows are null or not, and then overwrites those
// that are, which is quicker than asking of each.
func (b *block) spell(c *Cell, spans []span, null span) {
	all, nulls := rowBits(len(spans)), uint64(0)
	if c.validity.bitmap != nil {
		nulls = all &^ c.validity.bitsFrom(b.start)
	}
	left := all
	if c.fill != nil && nulls != all {
		left = c.fill(b, spans)
	}
	if nulls != 0 || c.quoted {
		settle(spans, nulls, null, span{size: uint32(bit(c.quoted)) * inQuotes})
	}
	text := b.text
	for left &^= nulls; left != 0; left &= left - 1 {
		i, at := bits.TrailingZeros64(left), len(text)
		text = c.format(text, b.start+i)
		spans[i] = span{uint32(at), uint32(len(text) - at)}
	}
	b.text = text
}

// rowBits has a bit for each of the first n rows of a block.
func rowBits(n int) uint64 { return 1<<n - 1 }

// bitsFrom returns the bits of at least mostBlockRows rows, or of all that are left.
func (v Validity) bitsFrom(row int) uint64 {
	at := uint(v.offset + row)
	rest := v.bitmap[at/8:]
	if len(rest) < 8 {
		var last [8]byte
		copy(last[:], rest)
		rest = last[:]
	}
	return binary.LittleEndian.Uint64(rest) >> (at % 8)
}

// settlePortable puts null in the place of the rows in nulls, and adds flag to the rest.
func settlePortable(spans []span, nulls uint64, null, flag span) {
	for i, s := range spans {
		if s.size |= flag.size; nulls>>i&1 != 0 {
			s = null
		}
		spans[i] = s
	}
}

// joinPortable appends the block's lines to dst, which has room for them.
func (b *block) joinPortable(dst []byte) []byte {
	for row := range b.end - b.start {
		for i, prefix := range b.prefixes {
			s := b.spans[i*b.stride+row]
			quotes := s.size / inQuotes
			dst = b.appendPart(dst, prefix.at, prefix.size+quotes)
			dst = b.appendPart(dst, s.at, s.size%inQuotes)
			dst = append(dst, '"')[:len(dst)+int(quotes)]
		}
	}
	return dst
}

func (b *block) appendPart(dst []byte, at, size uint32) []byte {
	const short = 16
	if size > short {
		return append(dst, b.text[at:at+size]...)
	}
	*(*[short]byte)(dst[len(dst):][:short]) = [short]byte(b.text[at:][:short])
	return dst[:len(dst)+int(size)]
}
